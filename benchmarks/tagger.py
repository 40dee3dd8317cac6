"""The tagger's accuracy, speed and size: python -m benchmarks.tagger"""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.common import SUITES, load, repeated, report
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger.tagger import Tagger, jackknife
from workbench.treebank.sentence import Sentence

UPOS_TARGETS = {
    "ur_udtb": "90 (UDPipe 84.8)",
    "ga_twittirish": "87 (UDPipe 82.5)",
    "en_tweebank": "85 (UDPipe 72.3)",
}


def accuracy(gold: list[Sentence], system: list[Sentence], column: str) -> float:
    pairs = zip(*((w for s in side for w in s.words) for side in (gold, system)), strict=True)
    return 100 * float(np.mean([getattr(a, column) == getattr(b, column) for a, b in pairs]))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    for suite in SUITES:
        trees, test = load(suite, "seed"), load(suite, "test")
        lexicon = Lexicon.learn([tree.forms for tree in trees])
        tagger = Tagger.fit(trees, lexicon)
        tagged = [tree.unparsed(keep_tags=False) for tree in test]
        tagger.fill(tagged)
        for column in ("upos", "xpos", "feats", "lemma"):
            target = UPOS_TARGETS.get(suite, "") if column == "upos" else ""
            report(f"{suite}: {column.upper()}", accuracy(test, tagged, column), "%", target)
        for name, work, target in (("fit", Tagger.fit, "0.5"), ("jackknife", jackknife, "0.8")):
            report(f"{suite}: {name}", cpu_seconds(partial(work, trees, lexicon)), "CPU s", target)
        text = [tree.unparsed(keep_tags=False) for tree in repeated(suite, 127_000)]
        speed = 127_000 / cpu_seconds(partial(tagger.fill, text))
        report(f"{suite}: tagging on one core", speed, "words/s", "150,000")
        size = sum(
            part.nbytes if isinstance(part, np.ndarray) else len(json.dumps(part))
            for part in tagger.state().values()
        )
        report(f"{suite}: stored size", size / 1e6, "MB")


if __name__ == "__main__":
    main()
