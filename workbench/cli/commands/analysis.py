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
    say_all,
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
from workbench.progress import SILENT
from workbench.project.entry import Split

if TYPE_CHECKING:
    from workbench.analysis.sheets.sheet import Sheet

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
    from workbench.analysis import sources
    from workbench.analysis.summaries import summary_of_file
    from workbench.learning.files import read_trees
    from workbench.scoring.attachment import Conventions
    from workbench.scoring.breakdown import Breakdown
    from workbench.scoring.groupings import grouping

    known = sources.forms_of(read_trees(train, encoding)) if train else None
    groups = None if by is None else grouping(by, known)
    try:
        judged = sources.judge(
            project=None,
            gold_source=gold,
            sources=[system, against] if against else [system],
            start=None,
            options=Conventions(punctuation=not no_punct, subtypes=not no_subtypes),
            progress=SILENT,
            encoding=encoding,
            with_learnt=with_learnt,
            tell=say,
        )
    except sources.AllLearnt as error:
        if with_learnt:
            raise
        raise WorkbenchError(
            f"{system}: the model had learnt all {error.count:,} of these trees, so none can "
            "score it. --with-learnt scores them all the same."
        ) from None
    summary = summary_of_file(judged, system, against, seed)
    say_all(summary.remarks)
    if groups:
        from workbench.analysis.sheets.errors import breakdown_sheet

        breakdown = Breakdown(judged.systems[0].evaluation, groups)
        summary.figures["groups"] = {
            name: group.as_json() for name, group in breakdown.groups.items()
        }
        summary.lines += ["", breakdown_sheet(breakdown).table.to_text()]
    if as_json:
        print_json(summary.figures)
    else:
        typer.echo("\n".join(summary.lines))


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
        Literal["running", "text", "words", "tags"] | None,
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
    from workbench.analysis.summaries import summary_with_basis
    from workbench.learning.evaluation import Start
    from workbench.scoring.attachment import Conventions

    names = [system, against] if against else [system]
    check_sheet_files(gold, *(Path(name) for name in names if name), table=table, chart=chart)
    if retag and not start:
        start = "words"
    with project_if_one(gold) as project, show_progress() as progress:
        judged = sources.judge(
            project,
            gold_source=Split(split) if project else gold,
            sources=[sources.find_source(project, Split(split), name) for name in names],
            start=Start[start.upper()] if start else None,
            options=Conventions(punctuation=not no_punct, subtypes=not no_subtypes),
            progress=progress,
            encoding=encoding,
        )
        first = judged.systems[0]
        if against:
            earlier = judged.systems[1].evaluation
            sheet = comparison_sheet(first.evaluation, earlier, views.grouping_for(first, show))
        else:
            sheet = views.error_sheet(first, show, progress)
        sheet = sheet.hidden(stand_ins(project, originals))
    summary = summary_with_basis(judged, seed)
    _save(sheet, table=table, chart=chart)
    if as_json:
        print_json(summary.figures | sheet.table.as_json())
    else:
        typer.echo("\n".join([*summary.lines, "", _text_of(sheet)]))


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
                prefix = f"{path}: " if len(sources) > 1 else ""
                for name, counts in corpus.count_sets(project, progress).items():
                    sets[prefix + name] = counts
            else:
                sets |= {str(each): count(read_trees(each, encoding)) for each in tree_files(path)}
    sheets = corpus.corpus_sheets(sets)
    if show.lower() not in sheets:
        raise WorkbenchError(f"There is no view {show!r}. Choose from: {', '.join(sheets)}.")
    sheet = sheets[show.lower()]
    _save(sheet, table=table, chart=chart)
    if as_json:
        print_json(sheet.table.as_json())
    else:
        typer.echo(_text_of(sheet))


def _text_of(sheet: "Sheet[Any]") -> str:
    return f"{sheet.table.to_text()}\n\n{sheet.note}".strip()


def _save(sheet: "Sheet[Any]", *, table: Path | None, chart: Path | None) -> None:
    from workbench.figures.save import save_figure

    if chart:
        if not sheet.chart:
            raise WorkbenchError(f"“{sheet.title}” has no chart. {sheet.note}")
        save_figure(sheet.chart.draw(dark=False), chart)
    if table:
        sheet.table.save(table)
