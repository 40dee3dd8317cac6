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
from workbench.treebank.sentence import AS_READ, UNRATED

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
        assert len(made) == 21
        last = exported(project)
    with Project.open(tmp_path / "p.treebank") as project:
        while project.revision != imported:
            project.undo()
        assert exported(project) == path.read_bytes()
        while project.redo():
            pass
        assert exported(project) == last
