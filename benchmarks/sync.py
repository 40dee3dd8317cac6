"""Syncing a folder of 1.5 million words: the first time, and after one changed sentence."""

import os
import tempfile
from pathlib import Path

from benchmarks.common import repeated, report, seconds
from benchmarks.store import WORDS, command
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence


def numbered(place: int, sentence: Sentence) -> Sentence:
    sentence.set_comment("sent_id", str(place))
    return sentence


def measure(scratch: Path) -> None:
    folder, path = scratch / "treebank", scratch / "big.treebank"
    file = folder / "ur_big-ud-train.conllu"
    folder.mkdir()
    conllu.write(file, (numbered(*each) for each in enumerate(repeated("ur_udtb", WORDS))))
    print(f"ur_udtb: {WORDS:,} words in one file, {file.stat().st_size / 1e6:.0f} MB")

    def timed(name: str, target: str = "") -> None:
        before = sum(os.times()[2:4])
        report(
            f"{name}, whole command", seconds(lambda: command("sync", path, folder)), "s", target
        )
        report("  its CPU time", sum(os.times()[2:4]) - before, "s")

    timed("first sync")
    with Project.open(path) as project:
        entry = project.entry(20_000)
        entry.sentence.words[0].lemma = "changed-here"
        project.commit("Edit", [entry])
    timed("one sentence changed in the project", "under 5")
    data = file.read_bytes()
    assert data.count(b"changed-here") == 1
    file.write_bytes(data.replace(b"changed-here", b"changed-there"))
    timed("one sentence changed in the folder", "under 5")
    with Project.open(path) as project:
        assert project.entry(20_000).sentence.words[0].lemma == "changed-there"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
