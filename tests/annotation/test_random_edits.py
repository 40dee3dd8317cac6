"""Random edits of every kind read back as written, and undoing them restores the file."""

import random
from collections import Counter

import pytest

from workbench.annotation.correcting import Correction
from workbench.errors import WorkbenchError
from workbench.project.entry import Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.edits.values import edges
from workbench.treebank.io import conllu
from workbench.treebank.sentence import AS_READ, UNRATED, Author, pairs
from workbench.treebank.validation import validate

TYPED = [
    "a",
    "بارش",
    "a b",
    "x\ty",
    "x\ny",
    "",
    "_",
    "#",
    "1",
    "0",
    "2:obj",
    "A=B",
    "😂",
    "\ud83d",
    "a|b",
]
AWKWARD = """\
#free comment
# text = vámonos al mar
1-2\tvámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tvamos\tir\tVERB\t_\t_\t0\troot\t0:root\tA|A=1|A=2
2\tnos\tyo\tPRON\t_\t_\t1\tobj\t1:obj|2.1:obj\t_
2.1\tir\t_\t_\t_\t_\t_\t_\t1:conj\tCopyOf=1
3-4\tal\t_\t_\t_\t_\t_\t_\t_\t_
3\ta\ta\tADP\t_\t_\t5\tcase\t5:case\t_
4\tel\tel\tDET\t_\t_\t5\tdet\t5:det\t_
5\tmar\tmar\tNOUN\t_\t_\t1\tobl\t1:obl:a\t_

1\ta\t_\t_\t_\t_\t2\tdep\t_\t_
2\tcycle\t_\t_\t_\t_\t1\tdep\t_\t_

1\tnot\t_\t_\t_\t_\t_\t_\t_\t_
2\tparsed\t_\t_\t_\t_\t_\t_\t_\t_

"""


def random_edit(rng, sentence):
    count = len(sentence.words)
    word, place, text = rng.randint(1, count), rng.randint(0, count), rng.choice(TYPED)
    row = rng.choice(conllu.rows_of(sentence))[0]
    form = sentence.forms[word - 1]
    return rng.choice(
        [
            (edits.attach, word, place, rng.choice([None, text])),
            (edits.relabel, word, text),
            (edits.detach, word),
            (edits.confirm, [word]),
            (edits.unlock, [word]),
            (edits.set_field, row, rng.choice(sentence.columns), text),
            (edits.set_feature, row, "Case", text),
            (edits.set_comments, "\n".join([*sentence.comments, text])),
            (edits.toggle_space, word),
            (edits.mark_space, word, word + rng.randint(0, 2)),
            (edits.mark_typo, word, rng.choice([text, f"{form[:1]} {form[1:]}"])),
            (edits.mark_language, [word], rng.choice(["en", None])),
            (edits.split_word, word, rng.choice([[form[:1], form[1:]], [text, "b", "c"]])),
            (edits.merge_words, word),
            (edits.insert_word, place, text),
            (edits.delete_word, word),
            (edits.group_words, word, word + rng.randint(1, 3), text),
            (edits.ungroup_words, word),
            (edits.add_empty_node, place, text),
            (
                edits.delete_empty_node,
                f"{rng.choice([0, *(n.after for n in sentence.empty_nodes)])}.1",
            ),
            (edits.add_edge, row, place, text),
            (edits.remove_edge, row, sentence.heads[word - 1]),
        ]
    )


def check(before, after):
    (read,) = conllu.loads(conllu.dump(after).encode().decode(), after.columns)
    written = after.copy()
    for word in written.words:
        word.authors, word.confidences = AS_READ, UNRATED
        word.marked_by = Author.TOOL
    assert read == written
    if before.comment("text") == before.spelled:
        assert after.comment("text") == after.spelled
    rows = conllu.rows_of(after)
    names = {"0", *(name for name, _ in rows)}
    assert all(head in names - {name} for name, row in rows for head, _ in edges(row.deps))


def exported(project):
    return conllu.dumps([entry.sentence for entry in project.entries()]).encode()


@pytest.mark.parametrize("plus", [False, True])
def test_random_edits_read_back_and_are_all_undone(tmp_path, trees, model, plus):
    rng, path, made = random.Random(plus), tmp_path / "in.conllu", Counter()
    columns = (*trees[0].columns, "LAB:LANG") if plus else None
    conllu.write(path, [*conllu.loads(AWKWARD), *trees[:3]], columns)
    with Project.create(tmp_path / "p.treebank") as project:
        import_file(project, InputFile(path), Split.TRAIN)
        imported = project.revision
        for _ in range(700):
            correction = Correction(project, rng.choice(project.ids()))
            before = correction.sentence
            edit, *arguments = random_edit(rng, before)
            draw = rng.random()
            try:
                if draw < 0.04:
                    edit = correction.split
                    edit(rng.randint(1, len(before.words)), model)
                elif draw < 0.06:
                    edit = correction.merge_with_next
                    edit(model)
                else:
                    edited = edit(before, *arguments)
                    check(before, edited)
                    assert (
                        edited.is_tree
                        or not before.is_tree
                        or "_" in [w.deprel for w in edited.words]
                    )
                    correction.edit("Edit", edited, model)
            except WorkbenchError:
                assert project.entry(correction.entry.id).sentence == before
            else:
                made[edit.__name__] += 1
                check(before, correction.sentence)
        assert len(made) == 24
        last = exported(project)
    with Project.open(tmp_path / "p.treebank") as project:
        while project.revision != imported:
            project.undo()
        assert exported(project) == path.read_bytes()
        while project.redo():
            pass
        assert exported(project) == last


SPOKEN = """\
# newpar
# sent_id = s1
# parallel_id = demo/s1
# speaker_id = A
# sent_timecode = 0, 800
# text = She won't go, he will.
# text[deu] = Sie geht nicht, er schon.
1 She she PRON _ PronType=Prs 4 nsubj 4:nsubj _
2-3 won't _ _ _ _ _ _ _ _
2 wo will AUX _ _ 4 aux 4:aux _
3 n't not PART _ _ 4 advmod 4:advmod _
4 go go VERB _ _ 0 root 0:root SpaceAfter=No
5 , , PUNCT _ _ 7 punct 7.1:punct SpacesAfter=\\n
6 he he PRON _ PronType=Prs 7 nsubj 7.1:nsubj _
7 will will AUX _ _ 4 conj 7.1:aux SpaceAfter=No
7.1 go go VERB _ _ _ _ 4:conj:and CopyOf=4
8 . . PUNCT _ _ 4 punct 4:punct _
"""
#: What only a linguist can settle after an edit, and the Editor then lists. Any other error is
#: the edit's own fault.
LEFT_TO_DO = (
    "no-tag",
    "unknown-upos",
    "rel-upos",
    "upos-rel",
    "leaf",
    "punct-",
    "right-to-left",
    "too-many",
    "goeswith",
    "obl-should",
)


def spoken():
    lines = [line if line[0] == "#" else line.replace(" ", "\t") for line in SPOKEN.splitlines()]
    (sentence,) = conllu.loads("\n".join(lines))
    for place, word in enumerate(sentence.words):
        times = f"AlignBegin={place * 100}|AlignEnd={place * 100 + 100}"
        word.misc = times if word.misc == "_" else f"{times}|{word.misc}"
    return sentence


def times(sentences):
    miscs = [pairs(word.misc) for sentence in sentences for word in sentence.words]
    return [int(misc[key]) for misc in miscs for key in ("AlignBegin", "AlignEnd") if key in misc]


def test_a_valid_tree_stays_valid_or_says_what_is_left_to_do():
    rng, made = random.Random(0), Counter()
    assert validate(spoken()) == []
    for _ in range(150):
        parts = [spoken()]
        for _ in range(5):
            place = rng.randrange(len(parts))
            before = parts[place]
            word, other = (rng.randint(1, len(before.words)) for _ in range(2))
            form = before.forms[word - 1]
            edit, *arguments = rng.choice(
                [
                    (edits.split_sentence, word),
                    (edits.merge_sentences, *parts[place + 1 :][:1]),
                    (edits.attach, word, rng.choice([0, other])),
                    (edits.split_word, word, rng.choice([[form[:1], form[1:]], ["a", "b"]])),
                    (edits.merge_words, word),
                    (edits.insert_word, word, "new"),
                    (edits.delete_word, word),
                    (edits.group_words, word, word + 1, "ab"),
                    (edits.ungroup_words, word),
                    (edits.toggle_space, word),
                    (edits.add_empty_node, word),
                    (edits.delete_empty_node, f"{word}.1"),
                    (edits.mark_space, word, word),
                    (edits.mark_typo, word, "right"),
                    (edits.set_feature, word, "Case", "Nom,Acc"),
                ]
            )
            try:
                after = edit(before, *arguments) if arguments else ()
            except WorkbenchError:
                continue
            if not after:
                continue
            made[edit.__name__] += 1
            results, timed = list(after) if isinstance(after, tuple) else [after], times(parts)
            parts[place : place + 1 + (edit is edits.merge_sentences)] = results
            assert times(parts) == sorted(times(parts))
            if edit is not edits.delete_word:
                assert not timed or (times(parts)[0], times(parts)[-1]) == (timed[0], timed[-1])
            for result in results:
                keys = [line.partition("=")[0] for line in result.comments]
                assert (len(set(keys)), result.comment("speaker_id")) == (len(keys), "A")
                for problem in validate(result):
                    explained = problem.code.startswith(LEFT_TO_DO) and problem.word_id
                    assert explained or not problem.is_error, (edit, problem, conllu.dump(result))
    assert len(made) == 15
