"""The `fine-tuned` parser's accuracy and cost: python -m benchmarks.fine_tuned [CASE ...]

A case is a suite, or SUITE:TREES:LENDER, where LENDER is a file of `related` or "all".
Each takes minutes. With `--keep`, a model that is in that folder is only scored.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.common import TREEBANKS, load, report
from benchmarks.parsers import confidence_auc
from benchmarks.tagger import accuracy
from workbench.learning.borrowing import read_borrowed
from workbench.learning.evaluation import GoldSet, Start, predict
from workbench.models.encoder import cache, files, process
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.storage import load_model, save_model
from workbench.models.training import train, train_borrowed
from workbench.scoring.alignment import UNALIGNED, align
from workbench.scoring.attachment import Evaluation, percent
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank.repeats import unseen

RECIPE = Recipe("fine-tuned")
#: These are the LAS from words of XLM-R base, all of it tuned on a GPU, with a biaffine parser.
ON_A_GPU = {
    "ur_udtb": "79.7",
    "ga_twittirish": "73.6",
    "en_tweebank": "77.9",
    "it_twittiro": "79.2",
    "ar_pud": "85.0",
}
SEVEN = [*ON_A_GPU, "zh_gsdsimp", "he_iahltwiki"]
BORROWING = {
    "ga_twittirish:30:ga_idt": "70",
    "ga_twittirish:300:ga_idt": "77",
    "en_tweebank:30:en_ewt": "75",
    "en_tweebank:300:en_ewt": "82",
    "it_twittiro:30:it_isdt": "77",
    "it_twittiro:300:it_isdt": "83",
    "ur_udtb:30:all": "73",
}


def cpu_seconds() -> float:
    """Count the encoder's process too, which has to end for that."""
    process.stop()
    return sum(os.times()[:4])


@contextmanager
def timed(name: str, target: str) -> Iterator[None]:
    cpu, start = cpu_seconds(), time.perf_counter()
    yield
    report(name, time.perf_counter() - start, "s", target)
    report(name, cpu_seconds() - cpu, "CPU s")


def borrowed_model(treebank: str, folder: Path) -> Model:
    if not (path := folder / f"{treebank}.model").exists():
        related = TREEBANKS.parent / "related"
        trees = read_borrowed(
            [related if treebank == "all" else related / f"{treebank}.conllu"], print
        )
        trees = unseen(trees, (tree for suite in SEVEN for tree in load(suite, "test")))
        words = sum(len(tree.words) for tree in trees)
        with timed(f"{treebank}: learning {words:,} words", "1800 for 50,000"):
            save_model(train_borrowed(RECIPE, trees), path)
    return load_model(path)


def model_of(case: str, folder: Path) -> Model:
    if not (path := folder / f"{case.replace(':', '-')}.model").exists():
        suite, size, treebank = case.split(":") if ":" in case else (case, "300", "")
        trees, borrowed = (
            load(suite, "seed")[: int(size)],
            borrowed_model(treebank, folder) if treebank else None,
        )
        with timed(f"{case}: training", "900"):
            save_model(train(RECIPE, trees, borrowed=borrowed), path)
        report(f"{case}: model file", path.stat().st_size / 1e6, "MB", "100")
    return load_model(path)


def measure(case: str, part: str, folder: Path) -> tuple[float, float | None]:
    """Print a case's figures. Return its LAS from words and, for a suite, its words to fix."""
    model = model_of(case, folder)
    gold = GoldSet(load(case.partition(":")[0], part)).unlearnt(model).trees
    words = sum(len(tree.words) for tree in gold)
    with timed(f"{case}: parsing {words:,} words", f"{words / 500:.0f}, if they are new"):
        parsed = predict(model, gold, Start.WORDS)
    las = Evaluation(gold, parsed).scores.las
    report(f"{case}: LAS from words", las, "%", (ON_A_GPU | BORROWING).get(case, ""))
    if ":" in case:
        return las, None
    for column in ("upos", "feats", "lemma"):
        report(f"{case}: {column.upper()}", accuracy(gold, parsed, column), "%")
    report(f"{case}: confidence", confidence_auc(gold, parsed), "AUC")
    parsed = predict(model, gold, Start.TEXT)
    from_text = Evaluation(gold, parsed)
    aligned = sum(partner != UNALIGNED for partner in align(gold, parsed))
    report(f"{case}: Words F1", percent(2 * aligned, words + from_text.scores.system_words), "%")
    report(f"{case}: words to fix per 100, from raw text", to_fix := to_fix_per_100(from_text))
    return las, to_fix


def between_tunings(suite: str, folder: Path) -> None:
    """Time retraining and re-parsing, once every sentence has been read."""
    tuned, trees = model_of(suite, folder), load(suite, "seed")
    sentences = load(suite, "dev")[:30]
    for recipe in (RECIPE, Recipe("encoder")):
        with timed(f"{suite}: retraining {recipe.parser}", ""):
            model = train(recipe, trees, previous=tuned)
        model.parse(sentences, retag=True)
        start = time.process_time()
        for sentence in sentences:
            model.parse([sentence], retag=True)
        each = 1000 * (time.process_time() - start) / len(sentences)
        report(f"{suite}: re-parsing a sentence with {recipe.parser}", each, "CPU ms")


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("cases", nargs="*", default=[*SEVEN, *BORROWING])
    command.add_argument("--part", choices=("dev", "test"), default="test")
    command.add_argument("--keep", type=Path, help="a folder for the models and the cache")
    command.add_argument(
        "--retrain", action="store_true", help="time retraining on the first suite"
    )
    options = command.parse_args()
    if files.readiness() is not files.Readiness.READY:
        print("Skipped: this needs the encoder extra and `workbench encoder download`.")
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        with patch.object(cache, "cache_file", lambda: folder / "vectors.sqlite"):
            found = {case: measure(case, options.part, folder) for case in options.cases}
            if options.retrain:
                between_tunings(options.cases[0].partition(":")[0], folder)
    if found.keys() >= ON_A_GPU.keys():
        report("Mean LAS from words", fmean(found[suite][0] for suite in ON_A_GPU), "%", "80.5")
    if found.keys() >= set(SEVEN):
        report("Mean words to fix", fmean(found[suite][1] or 0 for suite in SEVEN), "", "30.9")


if __name__ == "__main__":
    main()
