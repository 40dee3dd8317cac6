"""One run as a single HTML page that needs no other file, no script and no network."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from matplotlib.figure import Figure

from workbench.analysis.sheets import errors
from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.comparison import comparison_sheet
from workbench.analysis.sheets.sheet import Sheet
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap import views
from workbench.figures.charts.curves import learning_curves
from workbench.figures.save import figure_bytes
from workbench.figures.tables import Table
from workbench.figures.trees.export import tree_svg
from workbench.files import write_whole
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.direction import project_direction
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role, Run
from workbench.scoring.alignment import characters
from workbench.scoring.attachment import MEASURES, Evaluation
from workbench.scoring.breakdown import Breakdown
from workbench.scoring.groupings import grouping
from workbench.scoring.significance import contrast
from workbench.treebank.anonymise import Anonymiser
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.direction import Direction

_ROWS = 16
_EXAMPLES = 3


def run_curves(run: Run, measures: Sequence[str] = MEASURES) -> Figure:
    _check_scored(run)
    return learning_curves(views.curves_of([run], measures=measures), "Iterations")


def write_run_report(project: Project, run_id: int, path: Path, progress: Progress) -> None:
    """A report is for passing on, so its examples have no user names or URLs."""
    check_output(path)
    run = runs.load_run(project, run_id)
    _check_scored(run)
    parts = []
    for done, part in enumerate(_body(project, run)):
        progress.step(min(done / 24, 1), "Writing the report")
        parts.append(part)
    page = Template(asset("resources/report.html").read_text(encoding="utf-8"))
    text = page.substitute(title=escape(f"Run {run.id}: {run.name}"), body="\n".join(parts))
    write_whole(path, [text.encode()])


def _check_scored(run: Run) -> None:
    if not run.iterations:
        raise WorkbenchError(f"Run {run.id} has no scores to report yet.")


def _body(project: Project, run: Run) -> Iterator[str]:
    yield _paragraph(f"Started on {run.created[:10]}; {views.state_of(run)}.", "note")
    yield _paragraph(views.ending(run))
    yield f"<h2>Settings</h2>{views.settings_table(run).to_html()}"
    yield "<h2>Learning curves</h2>"
    yield _paragraph(f"{views.score_note(run)} The band is the 95% interval of LAS.", "note")
    yield _beside(_picture(run_curves(run), "Learning curves"), views.iteration_table(run))
    name, before, after = _evaluations(project, run)
    if not after.verdicts:
        return
    yield f"<h2>Before and after, on {escape(name)}</h2>"
    if len((learners := views.test_table(run)).rows) > 1:
        yield learners.to_html()
    scores = {"Before": before.scores, "After": after.scores}
    rows: list[list[Any]] = [[key, s.words, s.las, s.uas, s.la] for key, s in scores.items()]
    yield Table(["Model", "Words", *MEASURES], rows).to_html()
    tested = run.outcome and run.outcome.test
    # The run's own figures stand: drawing the bootstrap again would move their last digits.
    comparison = contrast(after, before)
    stored = {key: tested[key] for key in ("p", "low", "high")} if tested else {}
    yield _paragraph(str(replace(comparison, **stored)))
    yield _sheet(comparison_sheet(after, before, grouping("deprel")), "Fixed and broken")
    yield f"<h2>The errors that remain, on {escape(name)}</h2>"
    for by in ("deprel", "arc-length"):
        sheet = errors.breakdown_sheet(Breakdown(after, grouping(by)))
        yield _sheet(sheet, f"By {sheet.title.lower()}")
    confusion = errors.relation_confusion_sheet(after)
    assert confusion.chart
    yield f"<h3>{confusion.title}</h3>{_paragraph(confusion.note, 'note')}"
    yield _picture(confusion.chart.draw(dark=False), confusion.title)
    patterns = errors.patterns_sheet(after)
    yield f"<h3>{patterns.title}</h3>{_paragraph(patterns.note, 'note')}"
    yield Table(patterns.table.headers, patterns.table.rows[:_ROWS]).to_html()
    for row in range(min(_EXAMPLES, len(patterns.table.rows))):
        yield _example(patterns.select(row, 0), project_direction(project))


def _evaluations(project: Project, run: Run) -> tuple[str, Evaluation, Evaluation]:
    """Return the name of a set, and the scores on it before and after the run.

    The set is test once the run has been tested. Until then it is dev.
    """
    if run.outcome and run.outcome.test:
        name = "test"
        wanted = [(Role.TEST, 0), (Role.TEST_BEFORE, 0), (Role.TEST_AFTER, 0)]
    else:
        last = run.outcome.kept if run.outcome else run.iterations[-1].number
        name = f"dev (iterations 0 and {last})"
        wanted = [(Role.DEV, 0), (Role.DEV_PARSE, 0), (Role.DEV_PARSE, last)]
    gold, before, after = (runs.run_trees(project, run.id, *each) for each in wanted)
    hide = privacy.hider(project)
    rows = [_anonymised(hide, gold[id], before[id], after[id]) for id in before if id in after]
    trees, first, second = ([row[place] for row in rows] for place in range(3))
    return name, Evaluation(trees, first), Evaluation(trees, second)


def _anonymised(hide: Anonymiser, *trees: Sentence) -> list[Sentence]:
    """Hide the names and URLs in a gold tree and its parses.

    They must still spell the same text to be compared. If they split a name differently and so do
    not, every form is masked.
    """
    hidden = [hide(tree) for tree in trees]
    if len(set(map(characters, hidden))) == 1:
        return hidden
    masked = [tree.copy() for tree in trees]
    for tree in masked:
        tree.comments = []
        for row in (*tree.words, *(token.row for token in tree.multiword_tokens)):
            row.form, row.lemma, row.misc = "x" * len(row.form.replace(" ", "")), EMPTY, EMPTY
    return masked


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _picture(figure: Figure, description: str) -> str:
    # Each chart is embedded as an image, so that its SVG ids and styles do not clash with
    # another's.
    data = base64.b64encode(figure_bytes(figure, "svg")).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'


def _beside(picture: str, table: Table) -> str:
    return f'<div class="beside">{picture}{table.to_html()}</div>'


def _sheet(sheet: Sheet[ChosenWords], heading: str) -> str:
    picture = _picture(sheet.chart.draw(dark=False), heading) if sheet.chart else ""
    return (
        f"<h3>{escape(heading)}</h3>{_paragraph(sheet.note, 'note')}{_beside(picture, sheet.table)}"
    )


def _example(selection: ChosenWords, direction: Direction) -> str:
    evaluation = selection.evaluation
    gold = evaluation.gold.sentences
    case = min(selection.cases(), key=lambda case: len(gold[case.number].words))
    tree = tree_svg(gold[case.number], evaluation.system_sentence(case.number), direction)
    form = gold[case.number].words[case.first - 1].form
    caption = (
        f"{escape(selection.title)}, at <bdi>{escape(form)}</bdi>. "
        "Above: the gold tree. Below: where the model differs."
    )
    return f"<figure>{tree}<figcaption>{caption}</figcaption></figure>"
