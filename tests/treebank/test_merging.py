import random

from workbench.treebank import edits
from workbench.treebank.io import conllu
from workbench.treebank.merging import merge

(BASE,) = conllu.loads(
    "# sent_id = 1\n# text = we saw bigdogs there\n"
    "1\twe\twe\tPRON\t_\t_\t2\tnsubj\t_\t_\n"
    "2\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_\n"
    "3\tbigdogs\tdog\tNOUN\t_\t_\t2\tobj\t_\t_\n"
    "4\tthere\tthere\tADV\t_\t_\t2\tadvmod\t_\t_\n\n"
)


def changed(sentence, id, **cells):
    copy = sentence.copy()
    for field, value in cells.items():
        setattr(copy.words[id - 1], field, value)
    return copy


def test_exactly_the_cells_that_both_changed_differently_clash(trees):
    draw = random.Random(0)
    for base in trees[:40]:
        cells = [(id, f) for id in range(1, len(base.words) + 1) for f in ("lemma", "misc", "upos")]
        sides, made = [base, base], [{}, {}]
        for side in (0, 1):
            for id, field in draw.sample(cells, len(cells) // 3):
                made[side][id, field] = value = draw.choice(["v1", "v2"])
                sides[side] = changed(sides[side], id, **{field: value})
        merged = merge(base, *sides)
        both = {cell for cell, value in made[0].items() if made[1].get(cell, value) != value}
        assert {(int(clash.row), clash.column.lower()) for clash in merged.clashes} == both
        for chosen, wanted in (([], made[1] | made[0]), (merged.clashes, made[0] | made[1])):
            expected = base
            for (id, field), value in wanted.items():
                expected = changed(expected, id, **{field: value})
            assert conllu.dump(merge(base, *sides, chosen).sentence) == conllu.dump(expected)


def test_an_edit_follows_its_word_when_the_other_side_splits_another():
    split = edits.split_word(BASE, 3, ["big", "dogs"])
    edited = changed(BASE, 1, head=4, lemma="I")
    for sides in ((split, edited), (edited, split)):
        merged = merge(BASE, *sides)
        assert not merged.clashes
        assert conllu.dump(merged.sentence) == conllu.dump(changed(split, 1, head=5, lemma="I"))
    (clash,) = merge(BASE, split, changed(BASE, 3, lemma="hound")).clashes
    assert clash.column == "the words"


def test_heads_that_make_a_cycle_only_together_clash():
    ours, theirs = changed(BASE, 3, head=4), changed(BASE, 4, head=3)
    merged = merge(BASE, ours, theirs)
    assert [clash.place for clash in merged.clashes] == ["HEAD of word 3", "HEAD of word 4"]
    assert merged.sentence.heads == ours.heads
    assert merge(BASE, ours, theirs, merged.clashes).sentence.heads == theirs.heads


def test_comments_merge_by_key_and_the_text_follows_two_respellings():
    ours, theirs = edits.set_field(BASE, 1, "FORM", "We"), edits.set_field(BASE, 4, "FORM", "here")
    ours.set_comment("text_en", "mine")
    theirs.comments.insert(0, "# newpar")
    merged = merge(BASE, ours, theirs)
    assert not merged.clashes
    assert merged.sentence.comments == [
        "# newpar", "# sent_id = 1", "# text = We saw bigdogs here", "# text_en = mine",
    ]  # fmt: skip
    theirs.set_comment("text_en", "theirs")
    assert [clash.place for clash in merge(BASE, ours, theirs).clashes] == ["the comment text_en"]
