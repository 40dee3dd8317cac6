"""The errors that UD's validator finds in proposals, and what keeping to its rules does to LAS.

Each suite's model learns the first 30 or 300 trees of the seed. It parses the test set with and
without `GrammarStep`. Only errors of kinds that the training trees do not make are counted.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from benchmarks.common import SUITES, load, repeated, report
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.steps.grammar.step import GrammarStep
from workbench.models.steps.step import Pipeline
from workbench.models.training import TrainingData, train
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import Sentence
from workbench.treebank.validation import Rules, validate

ALL_SUITES = (*SUITES, "he_iahltwiki", "zh_gsdsimp")
SIZES = (30, 300)
STARTS = {"from words": False, "given tags": True}
TIMED_SUITE, TIMED_WORDS, TIMED_RUNS = "en_tweebank", 150_000, 3


def without_rules(model: Model) -> Model:
    steps = Pipeline(step for step in model.steps if not isinstance(step, GrammarStep))
    return replace(model, steps=steps)


def errors(trees: Sequence[Sentence], language: str) -> Counter[str]:
    problems = (problem for tree in trees for problem in validate(tree, Rules(language)))
    return Counter(problem.code for problem in problems if problem.is_error)


def las(parsed: Sequence[Sentence], gold: Sequence[Sentence]) -> float:
    """Return the percentage of all words with the right head and the right full relation."""
    return 100 * fmean(
        (guess.head, guess.deprel) == (word.head, word.deprel)
        for tree, right in zip(parsed, gold, strict=True)
        for guess, word in zip(tree.words, right.words, strict=True)
    )


def mended_arcs(
    free: Sequence[Sentence], lawful: Sequence[Sentence], gold: Sequence[Sentence]
) -> list[tuple[float, bool, bool]]:
    """Return each changed arc's confidence, whether it is right, and whether it was before."""
    found = []
    for trees in zip(free, lawful, gold, strict=True):
        for words in zip(*(tree.words for tree in trees), strict=True):
            old, new, right = ((word.head, word.deprel) for word in words)
            if old != new:
                found.append((words[1].confidence or 0.0, new == right, old == right))
    return found


def measure(size: int, part: str, with_language: bool) -> None:
    found = {(start, lawful): Counter[str]() for start in STARTS for lawful in (False, True)}
    scores: dict[tuple[str, bool], list[float]] = {key: [] for key in found}
    mended = []
    for suite in ALL_SUITES:
        language, trees, gold = (
            suite.partition("_")[0],
            load(suite, "seed")[:size],
            load(suite, part),
        )
        knowledge = Knowledge(language=language if with_language else "")
        model = train(Recipe(), TrainingData(trees, knowledge=knowledge))
        own = errors(trees, language)
        for start, keep_tags in STARTS.items():
            given = [tree.unparsed(keep_tags=keep_tags) for tree in gold]
            parses = {False: without_rules(model).parse(given), True: model.parse(given)}
            for lawful, parsed in parses.items():
                counts = errors(parsed, language)
                found[start, lawful].update({k: n for k, n in counts.items() if k not in own})
                scores[start, lawful].append(las(parsed, gold))
            mended += mended_arcs(parses[False], parses[True], gold)
    for start in STARTS:
        title, free, lawful = f"{size} trees, {start}", found[start, False], found[start, True]
        report(f"{title}: errors without the rules", free.total())
        report(f"{title}: errors", lawful.total(), target=f"{free.total() // 10} at most")
        print("   ", ", ".join(f"{code} {count}" for code, count in lawful.most_common()) or "none")
        report(f"{title}: LAS without the rules", fmean(scores[start, False]))
        report(f"{title}: LAS", fmean(scores[start, True]), target="no lower")
    titles = ("mean confidence", "right", "right before")
    for title, values in zip(titles, zip(*mended, strict=True), strict=True):
        report(f"{size} trees, {len(mended)} mended arcs: {title}", 100 * fmean(values), "%")


def time_parsing() -> None:
    model = train(Recipe(), load(TIMED_SUITE, "seed"))
    given = [tree.unparsed(keep_tags=False) for tree in repeated(TIMED_SUITE, TIMED_WORDS)]
    models = {"without the rules": without_rules(model), "with the rules": model}
    times: dict[str, list[float]] = {title: [] for title in models}
    for _ in range(TIMED_RUNS):
        for title, each in models.items():
            copies = [sentence.copy() for sentence in given]
            start = time.process_time()
            for _ in each.parse_in_place(copies, rated=False):
                pass
            times[title].append(time.process_time() - start)
    for title, taken in times.items():
        report(f"Tagging and parsing {TIMED_WORDS:,} words {title}", min(taken), "CPU s")


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--part", choices=("dev", "test"), default="test")
    command.add_argument("--no-language", action="store_true", help="as `train` outside a project")
    command.add_argument("--time", action="store_true", help="measure only the cost in time")
    options = command.parse_args()
    if options.time:
        time_parsing()
        return
    for size in SIZES:
        measure(size, options.part, with_language=not options.no_language)


if __name__ == "__main__":
    main()
