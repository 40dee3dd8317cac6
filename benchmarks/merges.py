"""Merging through git, where one side deletes, splits or joins a word and the other edits another.

The right result is known, as both edits can also be made one after the other.
"""

import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import SUITES, load, report
from workbench.errors import WorkbenchError
from workbench.project.exchange.sync.syncing import sync
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault

SENTENCES = 1000
FILE = "xx-ud-train.conllu"


class Case(NamedTuple):
    base: Sentence
    reworded: Sentence
    edited: Sentence
    #: What both edits give together.
    right: Sentence


def rewording(base: Sentence, word: int, draw: random.Random) -> Callable[[Sentence], Sentence]:
    form = base.forms[word - 1]
    kind = draw.choice(["delete", "split", "join"] if len(form) > 1 else ["delete", "join"])
    if kind == "split":
        parts = [form[: len(form) // 2].strip(), form[len(form) // 2 :].strip()]
        return lambda each: edits.split_word(each, word, parts)
    return lambda each: (edits.delete_word if kind == "delete" else edits.merge_words)(each, word)


def case(base: Sentence, draw: random.Random) -> Case | None:
    """None if the two edits would touch the same word or cell, which is a true conflict."""
    word, other = draw.sample(range(1, len(base.words) + 1), 2)
    edited, reword = base.copy(), rewording(base, word, draw)
    row, touched = edited.words[other - 1], {word, word + 1}
    column = draw.choice(["lemma", "upos", "feats", "deprel", "misc", "head", "head"])
    if column == "head":
        was, row.head = row.head, draw.randint(1, len(base.words))
        if {was, row.head} & touched or was == row.head or tree_fault(edited.heads):
            return None
    elif column == "misc":
        row.misc = "|".join(item for item in (row.misc, "Note=new") if item != "_")
    else:
        setattr(row, column, "New=New" if column == "feats" else "new")
    is_under_the_root = row.head == word and not base.words[word - 1].head
    if other in touched or is_under_the_root:
        return None
    try:
        return Case(base, reword(base), edited, reword(edited))
    except WorkbenchError:
        return None


def cases(trees: list[Sentence], seed: int) -> list[Case]:
    draw, found = random.Random(seed), []
    for number, tree in enumerate(trees):
        tree.set_comment("sent_id", f"tree-{number}")
        tries = (case(tree, draw) for _ in range(20 if len(tree.words) > 3 else 0))
        if made := next(filter(None, tries), None):
            found.append(made)
    return found


def cells(sentence: Sentence) -> list[object]:
    """The items of MISC may be in any order."""
    plain = sentence.copy()
    for _, row in conllu.rows_of(plain):
        row.misc = "|".join(sorted(row.misc.split("|")))
    return list(conllu.dump(plain).split("\n"))


def merged(scratch: Path, found: list[Case]) -> tuple[int, int]:
    """How many come out wrong, in the project or the file, and how many wait as conflicts."""
    folder = scratch / "repository"
    folder.mkdir()

    def git(*arguments: str) -> None:
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *who, *arguments], cwd=folder, capture_output=True)

    def commit(trees: list[Sentence]) -> None:
        conllu.write(folder / FILE, trees)
        git("add", ".")
        git("commit", "-m", "Edit")

    git("init", "-b", "main")
    commit([each.base for each in found])
    with Project.create(scratch / "project.treebank") as project:
        sync(project, folder)
        git("checkout", "-b", "theirs")
        commit([each.edited if n % 2 else each.reworded for n, each in enumerate(found)])
        git("checkout", "main")
        commit([each.reworded if n % 2 else each.edited for n, each in enumerate(found)])
        sync(project, folder)
        git("merge", "theirs")
        waiting = {conflict.name for conflict in sync(project, folder).conflicts}
        stored = {each.sentence.comment("sent_id"): each.sentence for each in project.entries()}
    sound = conllu.stream(folder / FILE, faults=[])
    written = {each.comment("sent_id"): each for each in sound}
    wrong = abs(len(stored) - len(found))
    for each in found:
        if (name := each.base.comment("sent_id")) not in waiting:
            results = [stored.get(name), written.get(name)]
            if not all(result and cells(result) == cells(each.right) for result in results):
                wrong += 1
    return wrong, len(waiting)


def measure(found: list[Case], name: str, at_once: int) -> None:
    wrong = waiting = 0
    for start in range(0, len(found), at_once):
        with tempfile.TemporaryDirectory() as scratch:
            counts = merged(Path(scratch), found[start : start + at_once])
        wrong, waiting = wrong + counts[0], waiting + counts[1]
    report(f"{len(found):,} sentences, {name}: wrong", wrong, target="0")
    report("  needless conflicts", 100 * waiting / len(found), "%", "under 2")


if __name__ == "__main__":
    if not shutil.which("git"):
        raise SystemExit("Skipped: git is not installed.")
    share = SENTENCES // len(SUITES)
    every = [each for suite in SUITES for each in cases(load(suite, "test")[:300], seed=1)[:share]]
    for place, made in enumerate(every):
        for version in made:
            version.set_comment("sent_id", f"tree-{place}")
    measure(every, "in one merge", len(every))
    # A merge of one sentence is often one that git calls clean.
    measure(every, "a merge for each", 1)
