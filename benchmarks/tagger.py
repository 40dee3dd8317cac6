"""The tagger's accuracy, confidence, speed and size: python -m benchmarks.tagger"""

import re
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.common import SUITES, load, report
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.tagger.tagger import Tagger
from workbench.models.training import train
from workbench.treebank.sentence import FIELDS, TAGS, Sentence, Word

#: Each pair is a habit of spelling in `ur_udtb`, and what people write instead.
RESPELLINGS = [(r"ے(?=[^\W_])", "ی"), ("ئے", "یے"), ("ک", "ك"), ("ھ", "ه"), (r"(?<=.)[ً-ْ]", "")]


def _pairs(gold: list[Sentence], system: list[Sentence]) -> list[tuple[Word, Word]]:
    return list(zip(*([w for s in side for w in s.words] for side in (gold, system)), strict=True))


def _right(gold: list[Sentence], system: list[Sentence], *columns: str) -> list[bool]:
    return [all(getattr(a, c) == getattr(b, c) for c in columns) for a, b in _pairs(gold, system)]


def accuracy(gold: list[Sentence], system: list[Sentence], *columns: str) -> float:
    """Return the percentage of words that are right in all these columns."""
    return 100 * float(np.mean(_right(gold, system, *columns)))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def respelling_loss(model: Model, test: list[Sentence], parsed: list[Sentence]) -> float:
    """Return how many points of LAS are lost when the test trees are respelt."""
    respelt = [tree.unparsed(keep_tags=False) for tree in test]
    for word in (word for sentence in respelt for word in sentence.words):
        for pattern, usual in RESPELLINGS:
            word.form = re.sub(pattern, usual, word.form)
    before, after = (
        accuracy(test, each, "head", "deprel") for each in (parsed, model.parse(respelt))
    )
    return before - after


def main() -> None:
    to_fix = []
    for suite in (*SUITES, "zh_gsdsimp", "he_iahltwiki"):
        trees, test = load(suite, "seed"), load(suite, "test")
        start = time.process_time()
        model = train(Recipe(), trees)
        report(f"{suite}: training everything", time.process_time() - start, "CPU s")
        parsed = model.parse([tree.unparsed(keep_tags=False) for tree in test])
        for cell in TAGS:
            right = np.array(_right(test, parsed, FIELDS[cell]))
            sure = np.array([word.confidences[cell] for s in parsed for word in s.words], float)
            # The error compares confidence with accuracy in each tenth of the range.
            gaps = np.bincount(np.minimum(sure * 10, 9).astype(int), sure - right)
            report(f"{suite}: {cell.name}", 100 * right.mean(), "%")
            report(f"{suite}: {cell.name}, calibration error", 100 * abs(gaps).sum() / len(sure))
        report(f"{suite}: LAS from words", accuracy(test, parsed, "head", "deprel"), "%")
        to_fix.append(100 - accuracy(test, parsed, "lemma", "upos", "feats", "head", "deprel"))
        report(f"{suite}: words to fix, from gold words", to_fix[-1], "per 100")
        if suite == "ur_udtb":
            loss = respelling_loss(model, test, parsed)
            report(f"{suite}: LAS lost when respelt as people write", loss, "", "under 0.5")
        fit = partial(Tagger.fit, trees, model.codebook.lexicon)
        report(f"{suite}: fitting the tagger", cpu_seconds(fit), "CPU s")
        # The text is new to the model and never repeats, so that no lemma is merely remembered.
        text = [tree.unparsed(keep_tags=False) for tree in load(suite, "pool")]
        words = sum(len(sentence.words) for sentence in text)
        speed = words / cpu_seconds(partial(model.tagger.fill, text))
        report(f"{suite}: first pass on one core", speed, "words/s")
    report("Words to fix from gold words, mean", float(np.mean(to_fix)), "per 100")


if __name__ == "__main__":
    main()
