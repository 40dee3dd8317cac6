"""What raw text costs the linguist on the seven suites: python -m benchmarks.raw_text"""

import argparse
import time
from statistics import fmean

from benchmarks.common import load, report
from workbench.experiments.simulate import simulate_from_text
from workbench.learning.evaluation import GoldSet, Start, predict
from workbench.models.recipe import DEFAULT_PARSER, Recipe
from workbench.models.training import train
from workbench.scoring.alignment import UNALIGNED, align
from workbench.scoring.attachment import Conventions, Evaluation, percent
from workbench.scoring.effort import to_fix_per_100

MEASURES = ("Words F1", "LAS", "words to fix per 100")
#: UDPipe 1.4's, as published with the suites.
UDPIPE = {
    "ur_udtb": (100.0, 64.5, 51.6),
    "ga_twittirish": (98.1, 53.7, 55.9),
    "en_tweebank": (97.6, 45.1, 63.6),
    "it_twittiro": (98.2, 58.0, 48.5),
    "ar_pud": (96.5, 47.3, 66.5),
    "zh_gsdsimp": (70.0, 27.1, 73.4),
    "he_iahltwiki": (74.3, 35.4, 72.7),
}


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--suites", nargs="+", choices=UDPIPE, default=list(UDPIPE))
    command.add_argument("--part", choices=("dev", "test"), default="test")
    command.add_argument("--parser", default=DEFAULT_PARSER)
    command.add_argument("--trees", type=int, default=300, help="the first so many of the seed")
    options = command.parse_args()
    to_fix, saved = [], []
    for suite in options.suites:
        trees, began = load(suite, "seed")[: options.trees], time.perf_counter()
        model = train(Recipe(options.parser), trees)
        report(f"{suite}: training", time.perf_counter() - began, "s", "10 with Standard")
        gold = GoldSet(load(suite, options.part)).unlearnt(model).trees
        parsed = predict(model, gold, Start.TEXT)
        # UD's scorer, by which the peer was measured, ignores subtypes.
        scores = Evaluation(gold, parsed, Conventions(subtypes=False)).scores
        aligned = sum(partner != UNALIGNED for partner in align(gold, parsed))
        words_f1 = percent(2 * aligned, scores.words + scores.system_words)
        to_fix.append(to_fix_per_100(Evaluation(gold, parsed)))
        ours = words_f1, scores.las, to_fix[-1]
        for measure, value, peer in zip(MEASURES, ours, UDPIPE[suite], strict=True):
            report(f"{suite}: {measure}", value, target=f"UDPipe's {peer} on test, or better")
        simulated = simulate_from_text(model, gold).as_json()
        saved.append(simulated["saved_percent"])
        report(f"{suite}: the same, re-parsing after each fix", simulated["to_fix_per_100"])
        report(f"{suite}: fixes saved", saved[-1], "%")
    target = "60 after 30 trees and 42 after 300, or 28 with Best"
    report("Mean words to fix per 100", fmean(to_fix), target=target)
    report("Mean fixes saved", fmean(saved), "%", "15")


if __name__ == "__main__":
    main()
