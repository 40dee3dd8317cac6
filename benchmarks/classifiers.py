"""The neural and best-first parsers against their peers; with --grid, the whole study."""

import statistics
import sys
import time

from scipy.stats import spearmanr

from benchmarks.common import SUITES, load, report, seconds
from workbench.experiments.classifier_study import grid, running
from workbench.experiments.classifier_study.results import CellResults
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.progress import Progress
from workbench.project.stored.study import CellScores, GridCell
from workbench.scoring.attachment import Scores, score

PARSITO = {"ur_udtb": 75.4, "ga_twittirish": 62.8, "en_tweebank": 66.5}


def tested(recipe: Recipe, suite: str) -> tuple[Scores, float]:
    """Return the test scores, and the seconds that training took."""
    trees, test = load(suite, "seed"), load(suite, "test")
    start = time.perf_counter()
    model = train(recipe, trees)
    took = time.perf_counter() - start
    return score(test, model.parse(test)), took


def parsers() -> None:
    train(Recipe("neural", {"epochs": 1}), load("ur_udtb", "seed")[:5])
    for suite, peer in PARSITO.items():
        scores, took = tested(Recipe("neural"), suite)
        report(f"neural, {suite}", scores.las, "LAS", f"> {peer} (Parsito)")
        report(f"neural, {suite}, training", took, "s", "< 60")
    gaps, paper_gaps = [], []
    for suite in SUITES:
        level = tested(Recipe("arc-eager", {"features": "basic"}), suite)[0].uas
        gaps.append(level - tested(Recipe("best-first"), suite)[0].uas)
        paper_gaps.append(level - tested(Recipe("best-first", {"dependents": False}), suite)[0].uas)
        report(f"best-first behind basic arc-eager, {suite}", gaps[-1], "UAS", "< 3")
    report("best-first behind basic arc-eager, mean", statistics.fmean(gaps), "UAS", "< 3")
    report("the same with the paper's features only, mean", statistics.fmean(paper_gaps), "UAS")


def whole_grid() -> None:
    material = running.material_of(load("ar_pud", "seed"), load("ar_pud", "dev"), 0)
    outcomes: dict[GridCell, CellScores] = {}
    work = material, grid.grid(), grid.BUDGET, outcomes.__setitem__, None, Progress()
    took = seconds(lambda: running.run_cells(*work))
    results = CellResults(outcomes)
    report(f"the {len(outcomes)} cells on ar_pud", took / 60, "min", "< 30")
    report("cells stopped at their budget", len(outcomes) - len(results.finished))
    accuracy, las = ([results.value(c, m) for c in results.finished] for m in ("accuracy", "las"))
    report("rank correlation of accuracy and LAS", spearmanr(accuracy, las).statistic)
    print(results.summary)
    measures = ("accuracy", "uas", "las", "training_seconds")
    print("Means of", ", ".join(measures), "and µs per relation; the best LAS")
    for side in ("classifier", "features", "window"):
        for name in sorted({getattr(cell, side) for cell in results.finished}):
            own = [outcomes[cell] for cell in results.finished if getattr(cell, side) == name]
            means = [statistics.fmean(getattr(each, m) for each in own) for m in measures]
            speed = 1e6 * statistics.fmean(each.seconds_per_relation for each in own)
            figures = (*means, speed, max(each.las for each in own))
            print(f"{name:<26}", *(f"{figure:8.1f}" for figure in figures))


if __name__ == "__main__":
    if "--grid" in sys.argv:
        whole_grid()
    else:
        parsers()
