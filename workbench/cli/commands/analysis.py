"""These commands score trees, analyse errors and count what a corpus holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from workbench.cli.common import (
    AsJson,
    Encoding,
    OwnSet,
    Seed,
    print_json,
    project_if_one,
    say,
    show_progress,
)
from workbench.cli.sheets import (
    ChartFile,
    Originals,
    TableFile,
    check_sheet_files,
    stand_ins,
)
from workbench.errors import WorkbenchError
from workbench.project.entry import Split

if TYPE_CHECKING:
    from workbench.analysis.sheets.sheet import Sheet
    from workbench.scoring.attachment import Scores

app = typer.Typer()

NoPunctuation = Annotated[bool, typer.Option("--no-punct", help="Do not score punctuation.")]
NoSubtypes = Annotated[
    bool, typer.Option("--no-subtypes", help="Take nmod:poss for nmod, as UD's scorer does.")
]
_GROUPINGS = (
    "deprel, upos, xpos, form, lemma, feature, feature:NAME, feats, arc-length, direction, "
    "sentence-length, position, depth, branching, projectivity, known"
)


@app.command()
def evaluate(
    gold: Annotated[Path, typer.Argument(help="The right trees.")],
    system: Annotated[Path, typer.Argument(help="A parser's trees of the same text.")],
    against: Annotated[
        Path | None, typer.Option(help="Other trees: is SYSTEM significantly different?")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="GROUPING", help=f"{_GROUPINGS}.")] = None,
    train: Annotated[Path | None, typer.Option(help="The training trees, for --by known.")] = None,
    with_learnt: Annotated[
        bool, typer.Option("--with-learnt", help="Also score trees that the model had learnt.")
    ] = False,
    no_punct: NoPunctuation = False,
    no_subtypes: NoSubtypes = False,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Score trees against gold ones: LAS, UAS, LA and words to fix."""
    from workbench.analysis.unlearnt import evaluate_files
    from workbench.learning.files import read_gold, read_trees
    from workbench.learning.unchecked import too_good_note
    from workbench.scoring.attachment import Conventions
    from workbench.scoring.breakdown import Breakdown
    from workbench.scoring.effort import figures_of
    from workbench.scoring.groupings import grouping

    known = {form for tree in read_trees(train, encoding) for form in tree.forms} if train else None
    groups = None if by is None else grouping(by, known)
    selection, options = read_gold(gold, encoding, say), Conventions(not no_punct, not no_subtypes)
    trees = selection.trees
    paths = [system, against] if against else [system]
    judged = evaluate_files(selection, gold, paths, options, encoding, with_learnt)
    evaluation = judged[0]
    left_out = len(trees) - len(evaluation.gold.sentences)
    if unattached := sum(word.head is None for word in evaluation.system.words):
        say(f"{system}: {unattached:,} words have no head, and count as wrong.")
    result: dict[str, Any] = figures_of(evaluation) | {"left_out": left_out}
    lines = [_summary(evaluation.scores), _to_fix(result)]
    if warning := too_good_note(evaluation):
        say(warning)
        result["warning"] = warning
    if left_out:
        say(f"Left out, as the model had learnt them: {left_out:,} of {len(trees):,} trees.")
    if against:
        from workbench.scoring.significance import contrast

        other = judged[1]
        comparison = contrast(evaluation, other, seed)
        result |= comparison.as_json() | {"against": figures_of(other)}
        lines += [f"Against {against}: {_summary(other.scores)}", str(comparison)]
    if groups:
        from workbench.analysis.sheets.errors import breakdown_sheet

        breakdown = Breakdown(evaluation, groups)
        result["groups"] = {name: group.as_json() for name, group in breakdown.groups.items()}
        lines += ["", breakdown_sheet(breakdown).table.to_text()]
    if as_json:
        print_json(result)
    else:
        typer.echo("\n".join(lines))


@app.command()
def analyse(
    gold: Annotated[Path, typer.Argument(help="A project, or a file of gold trees.")],
    system: Annotated[
        str | None,
        typer.Argument(
            help="A file of trees or a model file; in a project also model:ID, run:ID:ITERATION, "
            "run:ID:before or run:ID:after. By default, the project's model."
        ),
    ] = None,
    show: Annotated[
        str,
        typer.Option(
            metavar="VIEW",
            help=f"patterns, confusion, tag-confusion, calibration, tagger, or: {_GROUPINGS}.",
        ),
    ] = "deprel",
    against: Annotated[
        str | None, typer.Option(help="An earlier system: show what was fixed and broken.")
    ] = None,
    split: Annotated[
        OwnSet, typer.Option("--set", case_sensitive=False, help="The project's gold trees.")
    ] = "dev",
    start: Annotated[
        Literal["text", "words", "tags"] | None,
        typer.Option(
            "--from",
            case_sensitive=False,
            help="What models are given. By default, what the project's pool has; else tags.",
        ),
    ] = None,
    retag: Annotated[bool, typer.Option("--retag", help="The same as --from words.")] = False,
    no_punct: NoPunctuation = False,
    no_subtypes: NoSubtypes = False,
    table: TableFile = None,
    chart: ChartFile = None,
    originals: Originals = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Show where a system goes wrong, as a table or a chart."""
    from workbench.analysis import sources
    from workbench.analysis.sheets import views
    from workbench.analysis.sheets.comparison import comparison_sheet
    from workbench.learning.evaluation import Start, describe_basis
    from workbench.scoring.attachment import Conventions
    from workbench.scoring.effort import figures_of
    from workbench.scoring.significance import contrast

    names = [system, against] if against else [system]
    check_sheet_files(gold, *(Path(name) for name in names if name), table=table, chart=chart)
    options = Conventions(not no_punct, not no_subtypes)
    with project_if_one(gold) as project, show_progress() as progress:
        found = [sources.find_source(project, Split(split), name) for name in names]
        source = Split(split) if project else gold
        given = Start[start.upper()] if start else Start.WORDS if retag else None
        judged = sources.judge(project, source, found, given, options, progress, encoding)
        first, *others = judged.systems
        result: dict[str, Any] = figures_of(first.evaluation) | judged.basis
        lines = _summary(first.evaluation.scores), _to_fix(result), describe_basis(result)
        summary = "\n".join([*lines, judged.gold.unlike]).strip()
        if others:
            pair = first.evaluation, others[0].evaluation
            sheet = comparison_sheet(*pair, views.grouping_for(first, show))
            comparison = contrast(*pair, seed)
            result, summary = result | comparison.as_json(), f"{summary}\n{comparison}"
        else:
            sheet = views.error_sheet(first, show, progress)
        sheet = sheet.hidden(stand_ins(project, originals))
    _deliver(sheet, table, chart, result if as_json else None, summary)


@app.command()
def stats(
    sources: Annotated[list[Path], typer.Argument(help="A project, a folder, or files of trees.")],
    show: Annotated[
        str, typer.Option(metavar="VIEW", help="sizes, upos, deprel, feature or sentence-length.")
    ] = "sizes",
    table: TableFile = None,
    chart: ChartFile = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Count sentences, words, tags and relations, by set or file."""
    from workbench.analysis.sheets import corpus
    from workbench.learning.files import read_trees
    from workbench.treebank.borrowing import tree_files
    from workbench.treebank.statistics import Statistics, count

    check_sheet_files(*sources, table=table, chart=chart)
    sets: dict[str, Statistics] = {}
    for path in sources:
        with project_if_one(path) as project, show_progress(kernels=False) as progress:
            if project:
                prefix = f"{path}: " * (len(sources) > 1)
                sets |= {prefix + k: v for k, v in corpus.count_sets(project, progress).items()}
            else:
                sets |= {str(each): count(read_trees(each, encoding)) for each in tree_files(path)}
    sheets = corpus.corpus_sheets(sets)
    if show.lower() not in sheets:
        raise WorkbenchError(f"There is no view {show!r}. Choose from: {', '.join(sheets)}.")
    _deliver(sheets[show.lower()], table, chart, {} if as_json else None)


def _summary(scores: "Scores") -> str:
    words = f"{scores.words:,} words"
    if scores.system_words != scores.words:
        words = f"F1 over {scores.words:,} gold and {scores.system_words:,} system words"
    return f"LAS {scores.las:.2f}  UAS {scores.uas:.2f}  LA {scores.la:.2f}  ({words})"


def _to_fix(figures: dict[str, Any]) -> str:
    return f"Words to fix per 100: {figures['to_fix_per_100']:.2f}"


def _deliver(
    sheet: "Sheet[Any]",
    table: Path | None,
    chart: Path | None,
    result: dict[str, Any] | None,
    summary: str = "",
) -> None:
    """Save what was asked for, and print the sheet: as JSON added to `result`, if given."""
    from workbench.figures.save import save_figure

    if chart:
        if not sheet.chart:
            raise WorkbenchError(f"“{sheet.title}” has no chart. {sheet.note}")
        save_figure(sheet.chart.draw(False), chart)
    if table:
        sheet.table.save(table)
    if result is None:
        typer.echo("\n\n".join([summary, sheet.table.to_text(), sheet.note]).strip())
    else:
        print_json(result | sheet.table.as_json())
