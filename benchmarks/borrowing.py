"""What a borrowed treebank adds, and what it costs: python -m benchmarks.borrowing [PARSER]"""

import sys
import time

from benchmarks.common import TREEBANKS, load, report
from workbench.learning.borrowing import borrowed_model, read_borrowed
from workbench.learning.evaluation import GoldSet, Start, score_model
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes
from workbench.models.training import train
from workbench.progress import SILENT
from workbench.treebank.repeats import unseen

#: Each case is a suite, the treebank that it borrows, and the LAS to reach by number of own trees.
CASES = [
    ("ga_twittirish", "ga_idt", {30: "65", 300: "71.5"}),
    ("en_tweebank", "en_ewt", {30: "65", 300: "69"}),
    ("it_twittiro", "it_isdt", {30: "67", 300: "73"}),
    ("en_tweebank", "fi_pud", {30: "at most 0.5 below alone", 300: "as alone"}),
    ("ur_udtb", "fa_perdt", {30: "at most 0.5 below alone", 300: "as alone"}),
]


def main() -> None:
    recipe = Recipe(*sys.argv[1:2])
    for suite, lender, targets in CASES:
        seed, test = load(suite, "seed"), load(suite, "test")
        file = TREEBANKS.parent / "related" / f"{lender}.conllu"
        if not file.exists():
            print(f"Skipped: {file} is absent.")
            continue
        theirs = unseen(read_borrowed([file], print), test)
        borrowed_model(recipe, theirs, SILENT)
        for size, target in targets.items():
            start, cpu = time.perf_counter(), time.process_time()
            model = train(recipe, seed[:size], borrowed=borrowed_model(recipe, theirs, SILENT))
            took, cpu = time.perf_counter() - start, time.process_time() - cpu
            name, gold = f"{suite}, {size} trees", GoldSet(test, Start.WORDS).unlearnt(model)
            report(f"{name}, alone: LAS", las(train(recipe, seed[:size]), gold))
            report(f"{name}, after {lender}: LAS", las(model, gold), target=target)
        report(f"{name}, after {lender}: retraining", took, "s", "15")
        report(f"{name}, after {lender}: retraining", cpu, "CPU s")
        report(f"{name}, after {lender}: model file", len(model_bytes(model)) / 1e6, "MB")


def las(model: Model, gold: GoldSet) -> float:
    return score_model(model, gold).scores.las


if __name__ == "__main__":
    main()
