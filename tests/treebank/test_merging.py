import random

from workbench.treebank import edits, provenance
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
        "# newpar",
        "# sent_id = 1",
        "# text = We saw bigdogs here",
        "# text_en = mine",
    ]
    theirs.set_comment("text_en", "theirs")
    assert [clash.place for clash in merge(BASE, ours, theirs).clashes] == ["the comment text_en"]


def test_misc_merges_item_by_item():
    base = changed(BASE, 3, misc="Gloss=dog|Translit=a")
    ours = changed(base, 3, misc="Gloss=hound|Translit=a|Note=mine")
    theirs = changed(base, 3, misc="Gloss=dog|MSeg=big-dogs")
    merged = merge(base, ours, theirs)
    assert not merged.clashes
    assert set(merged.sentence.words[2].misc.split("|")) == {
        "Gloss=hound",
        "MSeg=big-dogs",
        "Note=mine",
    }
    (clash,) = merge(base, ours, changed(base, 3, misc="Gloss=cur|Translit=a")).clashes
    assert (clash.place, clash.ours, clash.theirs) == ("MISC Gloss of word 3", "hound", "cur")


def test_both_sides_may_edit_different_words():
    ours = edits.split_word(BASE, 3, ["big", "dogs"])
    merged = merge(BASE, ours, edits.delete_word(BASE, 1))
    assert not merged.clashes
    assert conllu.dump(merged.sentence) == conllu.dump(edits.delete_word(ours, 1))


def test_an_arc_to_a_deleted_word_is_a_clash():
    (clash,) = merge(BASE, edits.delete_word(BASE, 4), changed(BASE, 1, head=4)).clashes
    assert clash.column == "the words"


def test_an_edit_of_one_of_two_like_words_is_not_guessed_onto_the_other():
    base = edits.insert_word(edits.insert_word(BASE, 4, "!"), 4, "!")
    base = changed(changed(base, 5, head=2), 6, head=2)
    provenance.vouch(base)
    for id in (5, 6):
        assert merge(base, edits.delete_word(base, 5), changed(base, id, lemma="x")).clashes
    base = changed(base, 6, xpos="last")
    merged = merge(base, edits.delete_word(base, 5), changed(base, 6, lemma="x"))
    assert (merged.clashes, merged.sentence.words[4].lemma) == ([], "x")


def test_a_held_cell_does_not_give_way():
    theirs = changed(changed(BASE, 1, lemma="I"), 2, lemma="saw")
    merged = merge(BASE, BASE, theirs, held={("1", "LEMMA")})
    assert [clash.place for clash in merged.clashes] == ["LEMMA of word 1"]
    assert [word.lemma for word in merged.sentence.words[:2]] == ["we", "saw"]
