"""Words F1, calibration and speed of the tokenizer: python -m benchmarks.tokenizer"""

import argparse
import random
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from benchmarks.common import load, report, seconds
from benchmarks.raw_text import UDPIPE
from workbench.experiments import silver
from workbench.learning.training import train_for_use
from workbench.models.recipe import Recipe
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.progress import SILENT
from workbench.project.entry import Split
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.importing import InputFile
from workbench.project.project import Project
from workbench.scoring.alignment import UNALIGNED, align
from workbench.scoring.attachment import percent
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Cell, Sentence

POSTS = 4500


def posts_of(suite: str) -> list[str]:
    return [each.spelled for each in islice(cycle(load(suite, "pool")), POSTS)]


def measure(suite: str, part: str, with_encoder: bool) -> None:
    seed, gold = load(suite, "seed"), load(suite, part)
    encoder = Recipe("encoder").options.open_encoder() if with_encoder else None
    counts = [300] if encoder else [0, 30, 300]
    for count in counts:
        tokenizer = Tokenizer.fit(seed[:count], encoder=encoder)
        found = tokenizer.split([each.spelled for each in gold])
        words = [word for each in found for word in each.words]
        right = sum(partner != UNALIGNED for partner in align(gold, found))
        f1 = percent(2 * right, len(words) + sum(len(each.words) for each in gold))
        target = f"UDPipe's {UDPIPE[suite][0]} on test" if count == 300 else ""
        report(f"{suite}: Words F1, {count} trees", f1, "%", target)
    sure = 100 * fmean(word.confidences[Cell.SPLIT] or 0 for word in words)
    report(f"{suite}: mean confidence less precision", sure - percent(right, len(words)), "%")
    if not encoder:
        posts = posts_of(suite)
        report(f"{suite}: training", seconds(lambda: Tokenizer.fit(seed)), "s", "1.5")
        report(f"{suite}: {POSTS:,} posts", seconds(lambda: tokenizer.split(posts)), "s", "2")


def multiword_tokens(sentence: Sentence) -> set[tuple[int, str, tuple[str, ...]]]:
    """Each multiword token's place among the letters, its form and its words, in small letters."""
    words_of = {
        id(token.row): sentence.forms[token.first - 1 : token.last]
        for token in sentence.multiword_tokens
    }
    found, place = set(), 0
    for row in sentence.tokens:
        if words := words_of.get(id(row)):
            found.add((place, row.form.lower(), tuple(word.lower() for word in words)))
        place += len(row.form.replace(" ", ""))
    return found


def measure_unseen_tokens(train: Path, test: Path) -> None:
    """Learn 300 trees at a time, and count the unseen multiword tokens that come out right."""
    trees, gold = conllu.read(train), conllu.read(test)
    random.Random(0).shuffle(trees)
    right = unseen = false = 0
    for start in (0, 300, 600):
        learnt = trees[start : start + 300]
        seen = {row.form.lower() for tree in learnt for row in tree.tokens}
        found = Tokenizer.fit(learnt).split([each.spelled for each in gold])
        for ours, theirs in zip(*(map(multiword_tokens, s) for s in (found, gold)), strict=True):
            wanted = {token for token in theirs if token[1] not in seen}
            right += len(wanted & ours)
            unseen += len(wanted)
            false += len({token[:2] for token in ours} - {token[:2] for token in theirs})
    report(f"{test.stem}: of {unseen} unseen multiword tokens, right", percent(right, unseen), "%")
    report(f"{test.stem}: false multiword tokens", false, "")


def raw_posts_to_silver(suite: str, folder: Path) -> float:
    path = folder / "posts.txt"
    path.write_text("\n".join(posts_of(suite)), encoding="utf-8")
    with Project.create(folder / "project.treebank") as project:
        trees = [(None, as_entry(tree, Split.TRAIN)) for tree in load(suite, "seed")]
        project.commit("Import", added=trees)
        train_for_use(project, Recipe(), SILENT)
        return seconds(lambda: silver.build(project, InputFile(path), 0, SILENT))


if __name__ == "__main__":
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--suites", nargs="+", choices=UDPIPE, default=list(UDPIPE))
    command.add_argument("--part", choices=("dev", "test"), default="test")
    command.add_argument("--encoder", action="store_true")
    command.add_argument("--multiword", nargs=2, type=Path, metavar=("TRAIN", "TEST"))
    options = command.parse_args()
    if options.multiword:
        measure_unseen_tokens(*options.multiword)
        raise SystemExit
    for suite in options.suites:
        measure(suite, options.part, options.encoder)
    if not options.encoder:
        with tempfile.TemporaryDirectory() as folder:
            taken = raw_posts_to_silver(options.suites[0], Path(folder))
        report(f"{options.suites[0]}: {POSTS:,} raw posts to silver", taken, "s", "20")
