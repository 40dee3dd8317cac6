"""The end of a run: the one look at the test trees, and what it showed, in a sentence."""

from workbench.experiments.bootstrap.loop import Loop
from workbench.progress import Progress
from workbench.project.runs import Outcome, Role, Trees
from workbench.scoring.attachment import score
from workbench.scoring.significance import Comparison, compare


def conclude(loop: Loop, progress: Progress) -> tuple[Outcome, dict[Role, Trees]]:
    """Compare the last model, or the best on dev if dev stalled, with the baseline."""
    last = len(loop.steps) - 1
    kept = loop.best if loop.stalled else last
    trees, test = {}, None
    if held_out := loop.material.test:
        progress.step(0, "Scoring on the test trees")
        for role, number in ((Role.TEST_BEFORE, 0), (Role.TEST_AFTER, kept)):
            student = loop.models(number, progress.quiet())[0]
            trees[role] = loop.parse_unseen(student, held_out, progress.quiet())
        parses = list(trees.values())
    else:
        held_out = loop.material.dev
        parses = [loop.steps[number].trees[Role.DEV_PARSE] for number in (0, kept)]
    gold, before, after = (list(each.values()) for each in (held_out, *parses))
    found = compare(gold, after, before, loop.method.seed)
    scores = score(gold, before), score(gold, after)
    if trees:
        test = {"before": scores[0].as_json(), "after": scores[1].as_json()}
        test |= {key: getattr(found, key) for key in ("gain", "p", "mcnemar_z", "low", "high")}
    stopped = ""
    if loop.stalled:
        stopped = f"It stopped early, as dev LAS had not risen since iteration {kept}."
    elif last < loop.method.iterations:
        stopped = f"It stopped after iteration {last}, as the pool had run out."
    verdict = (
        f"{'Test' if trees else 'With no test trees, dev'} LAS of {loop.plan.learners[0].parser} "
        f"went from {scores[0].las:.1f} to {scores[1].las:.1f}: {_judgement(found)}."
    )
    return Outcome(kept, None, False, stopped, test, verdict), trees


def _judgement(found: Comparison) -> str:
    if not found.gain:
        return "no gain"
    change = f"a {'gain' if found.gain > 0 else 'loss'} of {abs(found.gain):.2f} points"
    verdict = "is more than" if found.significant else "may be"
    return f"{change}, which {verdict} noise ({found.chance})"
