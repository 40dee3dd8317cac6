"""Running text to trees, beside the published systems: python -m benchmarks.running_text

It trains on the training file of each of six UD treebanks and scores with UD's own scorer.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from udtools import udeval

from benchmarks.common import TREEBANKS, report, workbench
from workbench.treebank.documents import begins_paragraph
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

OFFICIAL = TREEBANKS.parent / "official"


class Published(NamedTuple):
    """UDPipe 2's figures for its UD 2.17 models, and Trankit's for XLM-R large on UD 2.5."""

    sentences: float
    words: float
    las: float
    trankit_las: float | None = None


PUBLISHED = {
    "ta_ttb": Published(97.5, 94.3, 62.1, trankit_las=67.7),
    "mr_ufal": Published(92.6, 94.2, 59.9, trankit_las=63.4),
    "vi_vtb": Published(93.7, 86.1, 49.6),
    "mt_mudt": Published(86.3, 99.8, 80.0),
    "sme_giella": Published(98.8, 99.9, 71.3),
    "qaf_arabizi": Published(7.0, 91.7, 49.9),
}


def running_text(trees: Sequence[Sentence]) -> str:
    """The sentences run on, parted by a space, with a blank line where a paragraph begins."""
    before = ("\n\n" if begins_paragraph(tree) else " " for tree in trees)
    return "".join(space + tree.text for space, tree in zip(before, trees, strict=True)).strip()


def scores_of(model: Path, gold: Path, folder: Path) -> dict[str, float]:
    """Parse the gold file's text as the user would, and return the scorer's F1 for each measure."""
    text, parsed = folder / "text.txt", folder / "parsed.conllu"
    text.write_text(running_text(conllu.read(gold)), "utf-8")
    workbench("parse", model, text, "--layout", "paragraphs", "-o", parsed)
    found = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, parsed)))
    return {measure: 100 * score.f1 for measure, score in found.items()}


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--treebanks", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    command.add_argument("--part", choices=("dev", "test"), default="test")
    command.add_argument("--parser", default="standard")
    options = command.parse_args()
    if not OFFICIAL.is_dir():
        print(f"Skipped: {OFFICIAL} is absent. It belongs beside the folder of the suites.")
        return
    every_las = []
    for name in options.treebanks:
        gold, published = OFFICIAL / f"{name}-ud-{options.part}.conllu", PUBLISHED[name]
        if not gold.is_file():
            print(f"Skipped: {name} has no {options.part} file.")
            continue
        with tempfile.TemporaryDirectory() as folder:
            model, began = Path(folder) / "model.zip", time.perf_counter()
            trees = OFFICIAL / f"{name}-ud-train.conllu"
            workbench("train", trees, "--parser", options.parser, "-o", model)
            report(f"{name}: training", time.perf_counter() - began, "s", "60 with Standard")
            found = scores_of(model, gold, Path(folder))
        for measure, peer in zip(("Sentences", "Words", "LAS"), published, strict=False):
            target = f"UDPipe 2's {peer} on test"
            if measure == "LAS" and published.trankit_las:
                target += f", and with Best Trankit's {published.trankit_las}"
            report(f"{name}: {measure} F1", found[measure], target=target)
        every_las.append(found["LAS"])
    report("Mean LAS", fmean(every_las), target="62.2 with Standard, and 70 with Best")


if __name__ == "__main__":
    main()
