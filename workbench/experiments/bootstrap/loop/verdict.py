"""The end of a run: the one look at the test trees, and what it showed, in a sentence."""

from typing import Any

from workbench.experiments.bootstrap.loop.loop import Loop, parse_of
from workbench.learning.evaluation import left_out_note, score_model
from workbench.progress import Progress
from workbench.project.stored.runs import Role, RunResult, Trees
from workbench.scoring.significance import Comparison, contrast


def conclude(loop: Loop, progress: Progress) -> tuple[RunResult, dict[Role, Trees]]:
    """Compare the last model, or the best on dev if dev stalled, with the baseline."""
    last = len(loop.iterations) - 1
    kept = loop.best if loop.stalled else last
    material = loop.material
    progress.step(0, f"Scoring on the {'test' if material.test else 'dev'} trees")
    students = [loop.models(number, progress.quiet())[0] for number in (0, kept)]
    gold = material.gold_set(material.test or material.dev).unlearnt(*students)
    before, after = (score_model(each, gold, progress=progress.quiet()) for each in students)
    found = contrast(after.evaluation, before.evaluation, loop.method.seed)
    scores = before.scores, after.scores
    trees: dict[Role, Trees] = {}
    test: dict[str, Any] | None = None
    if material.test:
        trees = {Role.TEST_BEFORE: parse_of(before), Role.TEST_AFTER: parse_of(after)}
        test = {"before": scores[0].as_json(), "after": scores[1].as_json()}
        test |= {key: getattr(found, key) for key in ("gain", "p", "mcnemar_z", "low", "high")}
        test |= {"from": str(gold.start), "left_out": gold.left_out}
    stopped = ""
    if loop.stalled:
        stopped = f"It stopped early, as dev LAS had not risen since iteration {kept}."
    elif last < loop.method.iterations:
        stopped = f"It stopped after iteration {last}, as the pool had run out."
    verdict = (
        f"{'Test' if trees else 'With no test trees, dev'} LAS of {loop.plan.learners[0].parser} "
        f"went from {scores[0].las:.1f} to {scores[1].las:.1f}, parsing from {gold.start}: "
        f"{_judgement(found)}. {left_out_note(gold.left_out)}"
    ).strip()
    return RunResult(kept, None, False, stopped, test, verdict), trees


def _judgement(found: Comparison) -> str:
    if not found.gain:
        return "no gain"
    change = f"a {'gain' if found.gain > 0 else 'loss'} of {abs(found.gain):.2f} points"
    verdict = "is more than" if found.significant else "may be"
    return f"{change}, which {verdict} noise ({found.p_text})"
