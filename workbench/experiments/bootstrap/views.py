"""Stored runs as tables, curves and sentences, for the window, the terminal and reports."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product
from statistics import fmean, stdev
from typing import Any

from workbench.experiments.bootstrap.plan import ROLES, Method, RunPlan
from workbench.figures.charts.series import Curve
from workbench.figures.tables import Cell, Table
from workbench.learning.evaluation import left_out_note
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, Run, State, Trees
from workbench.scoring.attachment import MEASURES
from workbench.scoring.significance import LEVEL
from workbench.settings import describe
from workbench.wording import counted

#: Runs can be plotted against these, each of which is a field of an iteration.
AXES = {"Iterations": "number", "Words checked": "words_checked", "Corrections made": "corrections"}

_STATES = {
    State.OPEN: "paused",
    State.WAITING: "waits for you",
    State.EMPTIED: "has no sentences left",
    State.CANCELLED: "cancelled",
    State.FINISHED: "finished",
}


def curves_of(
    shown: Sequence[Run], axis: str = "Iterations", measures: Sequence[str] = ("LAS",)
) -> list[Curve]:
    """Return dev scores of each run's parsers, with the 95% band around its student's LAS."""
    curves = []
    for turn, run in enumerate(shown):
        x = [getattr(each, AXES[axis]) for each in run.iterations]
        parsers = list(run.iterations[0].scores) if run.iterations else []
        for line, (parser, measure) in enumerate(product(parsers, measures)):
            scores = [each.scores[parser] for each in run.iterations]
            name = f"{parser} {measure}" if len(parsers) > 1 or len(shown) > 1 else measure
            banded = (parser, measure) == (parsers[0], "LAS")
            band = [(each["low"], each["high"]) for each in scores if banded]
            if len(shown) > 1:
                name, colour, dash = f"Run {run.id}, {run.plan['strategy']}: {name}", turn, line
            elif len(parsers) > 1:
                colour, dash = divmod(line, len(measures))
            else:
                colour = dash = line
            curves.append(
                Curve(
                    name=name,
                    x=x,
                    y=[each[measure] for each in scores],
                    band=band,
                    colour=colour,
                    dash=dash,
                )
            )
    return curves


def iteration_table(run: Run) -> Table:
    others = list(run.iterations[0].scores)[1:] if run.iterations else []
    asks = RunPlan.from_json(run.plan).asks
    headers = ["Iteration", *MEASURES, *(f"LAS, {parser}" for parser in others), "Sentences"]
    if asks:
        headers += ["Words checked", "Corrections"]
    rows: list[list[Cell]] = []
    for each in run.iterations:
        row: list[Cell] = [
            each.number,
            *(each.dev[measure] for measure in MEASURES),
            *(each.scores[parser]["LAS"] for parser in others),
            each.sentences,
        ]
        if asks:
            row += [each.words_checked, each.corrections]
        rows.append(row)
    return Table(headers, rows)


def test_table(run: Run) -> Table:
    """Tabulate each learner's test scores and gain. There are no rows until the run ends."""
    test = (run.outcome and run.outcome.test) or {}
    rows: list[list[Cell]] = [
        [
            name,
            each["before"]["LAS"],
            *(each["after"][measure] for measure in MEASURES),
            each["gain"],
            each["mcnemar_z"],
            f"{each['p']:.3f}",
        ]
        for name, each in test.get("parsers", {}).items()
    ]
    return Table(["On test", "LAS before", *MEASURES, "Gain", "McNemar's z", "p"], rows)


def settings_table(run: Run) -> Table:
    plan = RunPlan.from_json(run.plan)
    strategy = plan.kind
    rows = [["Strategy", strategy.title]]
    for role, recipe in plan.recipes.items():
        changes = "".join(f", {name}={value}" for name, value in recipe.settings.items())
        rows.append([ROLES[role], recipe.parser + changes])
    for each in describe(Method):
        if each.name in strategy.settings and each.name not in ROLES:
            value = getattr(plan.method, each.name)
            if isinstance(value, bool):
                value = "yes" if value else "no"
            rows.append([each.label, str(value)])
    if plan.answers:
        rows.append(["Corrections", "from a gold file"])
    return Table(["Setting", "Value"], rows)


def runs_table(every: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = []
    for run in every:
        test = (run.outcome and run.outcome.test) or {}
        rows.append(
            [
                run.id,
                run.name,
                run.plan["method"]["seed"],
                state_of(run),
                max(len(run.iterations) - 1, 0),
                test.get("gain"),
                f"{test['p']:.3f}" if test else None,
            ]
        )
    return Table(["Run", "Strategy", "Seed", "State", "Iterations", "Test gain", "p"], rows)


def state_of(run: Run) -> str:
    return _STATES[run.state]


def standing(run: Run, remaining: Sequence[int]) -> str:
    """Say where an unfinished run stands, given the sentences of its batch that are left."""
    if run.state == State.EMPTIED:
        return (
            "The run has nothing to learn from: its pool sentences have been removed, skipped or "
            "moved to dev or test. Bring them back and resume it, or start a new run."
        )
    if not remaining:
        done, wanted = max(len(run.iterations) - 1, 0), run.plan["method"]["iterations"]
        return f"{state_of(run).capitalize()}, with {done} of {wanted} iterations done."
    words = sum(len(run.batch[entry]) for entry in remaining)
    doubtful = f", with {words:,} doubtful words" if words else ""
    return (
        f"Batch {len(run.iterations)} waits for you: {len(remaining):,} of {len(run.batch):,} "
        f"sentences are left{doubtful}. The run goes on by itself when they are done."
    )


def ending(run: Run) -> str:
    """Return what a finished run gained, and what became of its model."""
    if not (outcome := run.outcome):
        return ""
    if outcome.model is None:
        fate = "As a trial, it changed nothing in the project."
    elif outcome.adopted:
        fate = f"The model of iteration {outcome.kept} became the project's model."
    else:
        fate = "The project's model is unchanged."
    reason = outcome.reason and f"Beside the model that was in use: {outcome.reason}"
    return " ".join(filter(None, (outcome.verdict, outcome.stopped, fate, reason)))


def score_note(run: Run) -> str:
    """Say which trees the run's dev scores were measured on, and from what start."""
    last = run.iterations[-1] if run.iterations else None
    moved = len(last.held_out) if last else 0
    notes = (
        f"Dev is parsed from {run.basis.start}.",
        left_out_note(last.left_out if last else 0),
        f"Now in dev or test, so no longer learnt: {counted(moved)}." if moved else "",
        run.basis.note,
    )
    return " ".join(filter(None, notes))


def comparison_note(shown: Sequence[Run]) -> str:
    """Return what to say under the curves of these runs, of which the first is the chosen one."""
    if len({run.basis.start for run in shown}) > 1:
        starts = ", ".join(f"run {run.id} from {run.basis.start}" for run in shown)
        return f"These scores are not alike. Dev is parsed in {starts}."
    return f"{score_note(shown[0])} {summary(shown)}".strip()


def adopted_note(iteration: int) -> str:
    return f"The model of iteration {iteration} is now the project's model."


def summary(repeats: Sequence[Run]) -> str:
    """Return the test gains of several finished runs, in a sentence."""
    tests = [run.outcome.test for run in repeats if run.outcome and run.outcome.test]
    if len(tests) < 2:
        return ""
    gains = [test["gain"] for test in tests]
    clear = sum(test["gain"] > 0 and test["p"] <= LEVEL for test in tests)
    return (
        f"Over {len(tests)} runs, test LAS changed by {fmean(gains):+.2f} on average (standard "
        f"deviation {stdev(gains):.2f}); in {clear} of them the gain is more than noise."
    )


def added_trees(project: Project, run: Run, number: int) -> list[tuple[str, Trees]]:
    """Return what an iteration added to the student's training trees, by where it came from."""
    automatic = runs.run_trees(project, run.id, Role.FOR_STUDENT, number)
    return [
        ("checked", runs.run_trees(project, run.id, Role.CHECKED, number)),
        ("automatic", {e: automatic[e] for e in run.iterations[number].taken if e in automatic}),
    ]


def as_json(run: Run) -> dict[str, Any]:
    iterations = [
        each.dev
        | {key: getattr(each, key) for key in ("sentences", "words_checked", "corrections")}
        | {"parsers": each.scores, "left_out": each.left_out}
        for each in run.iterations
    ]
    result = {"run": run.id, "state": run.state, "plan": run.plan, "iterations": iterations}
    result |= {"from": run.basis.start, "note": score_note(run)}
    if run.outcome:
        return result | asdict(run.outcome)
    return result | {"test": None, "waiting_for": list(run.batch)}
