"""The end of a run: the one look at the test trees, and what it showed, in a sentence."""

from typing import Any

from workbench.experiments.bootstrap.loop.loop import Loop, parse_of
from workbench.learning.evaluation import left_out_note, score_model
from workbench.progress import Progress
from workbench.project.stored.runs import Role, RunResult, Trees
from workbench.scoring.significance import Comparison, contrast


def conclude(loop: Loop, progress: Progress) -> tuple[RunResult, dict[Role, Trees]]:
    """Compare each learner's final model with its baseline.

    The final model is the last one, or that of the best iteration if the run stopped early.
    """
    last = len(loop.iterations) - 1
    kept = loop.best if loop.stalled else last
    material = loop.material
    progress.step(0, f"Scoring on the {'test' if material.test else 'dev'} trees")
    models = [loop.models(number, progress.quiet()) for number in (0, kept)]
    gold = material.gold_set(material.test or material.dev).unlearnt(*models[0], *models[1])
    befores, afters = (
        [score_model(model, gold, progress=progress.quiet()) for model in each] for each in models
    )
    tests: dict[str, dict[str, Any]] = {}
    changes: list[str] = []
    for name, before, after in zip(loop.names, befores, afters, strict=True):
        found = contrast(after.evaluation, before.evaluation, loop.method.seed)
        tests[name] = {"before": before.scores.as_json(), "after": after.scores.as_json()}
        tests[name] |= _figures(found)
        change = f"{name} went from {before.scores.las:.1f} to {after.scores.las:.1f}"
        if changes:
            rival = contrast(after.evaluation, afters[0].evaluation, loop.method.seed)
            tests[name]["against_student"] = _figures(rival)
            changes.append(f"That of {change}: {_judgement(found)}.")
        else:
            changes.append(f"LAS of {change}, parsing from {gold.start}: {_judgement(found)}.")
    trees: dict[Role, Trees] = {}
    test: dict[str, Any] | None = None
    if material.test:
        trees = {Role.TEST_BEFORE: parse_of(befores[0]), Role.TEST_AFTER: parse_of(afters[0])}
        test = tests[loop.names[0]] | {"parsers": tests}
        test |= {"from": str(gold.start), "left_out": gold.left_out}
    stopped = ""
    if loop.stalled:
        stopped = f"It stopped early, as dev LAS had not risen since iteration {kept}."
    elif last < loop.method.iterations:
        stopped = f"It stopped after iteration {last}, as the pool had run out."
    scored = "Test" if trees else "With no test trees, dev"
    verdict = " ".join([scored, *changes, left_out_note(gold.left_out)]).strip()
    return RunResult(
        kept=kept, model=None, adopted=False, stopped=stopped, test=test, verdict=verdict
    ), trees


def _figures(found: Comparison) -> dict[str, Any]:
    return {key: getattr(found, key) for key in ("gain", "p", "mcnemar_z", "low", "high")}


def _judgement(found: Comparison) -> str:
    if not found.gain:
        return "no gain"
    change = f"a {'gain' if found.gain > 0 else 'loss'} of {abs(found.gain):.2f} points"
    verdict = "is more than" if found.significant else "may be"
    return f"{change}, which {verdict} noise ({found.p_text})"
