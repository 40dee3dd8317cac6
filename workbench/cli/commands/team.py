"""These commands deal batches to annotators, and collect, compare and settle their trees."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.sheets import (
    Originals,
    TableFile,
    check_sheet_files,
    show_table,
    stand_ins,
)
from workbench.errors import WorkbenchError
from workbench.project.entry import Filter, Split, Status

if TYPE_CHECKING:
    from workbench.project.project import Project

app = typer.Typer()

SourceSet = Annotated[
    common.OwnSet, typer.Option("--set", case_sensitive=False, help="The set to draw from.")
]
Statuses = Annotated[list[Status] | None, typer.Option(help="Only in this status.")]
WithTrees = Annotated[bool, typer.Option("--with-trees", help="Include your accepted trees.")]
Colleague = Annotated[str, typer.Argument(metavar="NAME", help="The colleague.")]
Whose = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Whose trees they are. By default the file tells."),
]
Against = Annotated[
    str | None, typer.Option(metavar="NAME", help="Compare with this colleague, not with you.")
]


@app.command("name")
def own_name(
    name: Annotated[str | None, typer.Argument(help="Your name from now on.")] = None,
) -> None:
    """Show or set the name that your trees are credited to."""
    from workbench.project import person

    common.show(person.own_name() if name is None else person.set_own_name(name))


@app.command()
def deal(
    path: common.ProjectPath,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The colleagues.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the batches.")],
    split: SourceSet = "pool",
    status: Statuses = None,
    size: Annotated[int, typer.Option(min=1, help="How many sentences each gets.")] = 50,
    overlap: Annotated[
        int | None, typer.Option(min=0, help="How many of those all get. By default a fifth.")
    ] = None,
    with_trees: WithTrees = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Send no model.")] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Write CoNLL-U, with no model.")] = False,
    seed: common.Seed = 0,
) -> None:
    """Deal each colleague a batch, with your model."""
    from workbench.learning.sharing import model_to_send
    from workbench.project.exchange.team import dealing

    plan = dealing.Deal(
        names,
        dealing.source_of(Split(split), status),
        size=size,
        overlap=dealing.usual_overlap(size) if overlap is None else overlap,
        with_trees=with_trees,
        plain=plain,
        seed=seed,
    )
    with (
        common.open_project(path) as project,
        common.show_progress(kernels=not no_model) as progress,
    ):
        model_for = None if no_model else partial(model_to_send, project, progress)
        _, notes = dealing.deal(project, plan, output, model_for)
    common.say_all(notes)


@app.command()
def batch(
    path: common.ProjectPath,
    output: common.Output,
    split: SourceSet = "train",
    status: Statuses = None,
    size: Annotated[int, typer.Option(min=1, help="How many sentences, at random.")] = 50,
    with_trees: WithTrees = False,
    annotator: Annotated[str | None, typer.Option(metavar="NAME", help="Whom it is for.")] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**31 - 1, help="Draw by this seed, whatever was dealt before."),
    ] = None,
) -> None:
    """Write sentences for a second annotator, as plain CoNLL-U."""
    from workbench.project.exchange.team import dealing
    from workbench.project.opening import open_writable_if_possible

    with open_writable_if_possible(path, common.say_gone_back) as project:
        notes = dealing.deal_one_file(
            project,
            Filter(Split(split), status or None),
            output,
            size=size,
            with_trees=with_trees,
            seed=seed,
            annotator=annotator,
        )
    common.say_all(notes)


@app.command()
def team(
    path: common.ProjectPath,
    notes: Annotated[bool, typer.Option("--notes", help="List their notes instead.")] = False,
    take_back: Annotated[
        int | None,
        typer.Option(metavar="BATCH", max=2**31, help="Let its sentences be dealt again."),
    ] = None,
    table: TableFile = None,
    originals: Originals = False,
    as_json: common.AsJson = False,
) -> None:
    """Show who has which batch, and what has come back."""
    from workbench.analysis.sheets.agreement import batches_table, notes_table
    from workbench.project.exchange.team import dealing, returning
    from workbench.project.stored import batches

    check_sheet_files(table=table)
    with common.open_project(path, read_only=take_back is None) as project:
        if take_back is not None:
            batches.take_back(project, take_back)
        if notes:
            listed = notes_table(returning.notes(project))
            show_table(listed.hidden(stand_ins(project, originals)), table, as_json)
        else:
            show_table(batches_table(dealing.standings(project)), table, as_json)


@app.command("send-back")
def send_back(
    path: Annotated[Path, typer.Argument(metavar="BATCH", help="The batch that you were dealt.")],
    output: common.Output,
) -> None:
    """Write your trees and notes as the one file to send back."""
    from workbench.project.exchange.team import returning

    with common.open_project(path, read_only=True) as project:
        common.say(returning.send_back(project, output))


@app.command()
def collect(
    path: common.ProjectPath,
    files: Annotated[list[Path], typer.Argument(help="What your colleagues sent back.")],
    annotator: Whose = None,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Keep colleagues' trees and notes beside the corpus."""
    from workbench.project.exchange.team import returning

    with common.open_project(path) as project:
        _, said = returning.collect_files(project, files, annotator, encoding)
    common.say_all(said)


@app.command()
def agreement(
    path: Annotated[
        Path, typer.Argument(metavar="PROJECT", help="A project, or one annotator's file.")
    ],
    version: Annotated[
        Path | None, typer.Argument(help="A colleague's trees of the same sentences.")
    ] = None,
    annotator: Whose = None,
    against: Against = None,
    differences: Annotated[
        bool, typer.Option("--differences", help="List the open differences instead.")
    ] = False,
    encoding: common.Encoding = "utf-8",
    table: TableFile = None,
    originals: Originals = False,
    as_json: common.AsJson = False,
) -> None:
    """Measure how far two annotators agree. A project keeps the colleague's trees."""
    from workbench.analysis.sheets.agreement import (
        agreement_remarks,
        agreement_table,
        differences_table,
    )
    from workbench.project.exchange.team import comparing, returning
    from workbench.project.opening import names_project

    def show(review: comparing.PairReview, project: "Project | None") -> None:
        if differences:
            listed = differences_table(review).hidden(stand_ins(project, originals))
            show_table(listed, table, as_json)
        else:
            show_table(agreement_table(review), table, as_json, value=review.agreement.as_json())
        common.say_all(agreement_remarks(review))

    check_sheet_files(path, version, table=table)
    is_file = not names_project(path) or returning.is_batch(path)
    if is_file and version:
        with common.project_if_one(path) as batch:
            show(returning.compare_files(path, version, encoding), batch)
    elif not is_file and (version or annotator):
        with common.open_project(path, read_only=version is None) as project:
            # A misspelt name is refused before anything is kept.
            against = against and comparing.known_name(project, against)
            if version:
                (annotator,), said = returning.collect_files(
                    project, [version], annotator, encoding
                )
                common.say_all(said)
            assert annotator
            show(comparing.review(project, annotator, against), project)
    else:
        raise WorkbenchError("Give a colleague's file too, or a project and --annotator NAME.")


@app.command()
def accept(
    path: common.ProjectPath,
    name: Colleague,
    against: Against = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what it would do, and change nothing.")
    ] = False,
) -> None:
    """Make gold of a colleague's trees that nobody disputes."""
    from workbench.analysis.sheets.agreement import differences_table
    from workbench.learning.keeping_aside import set_on_accepting
    from workbench.project.exchange.team import accepting, comparing
    from workbench.wording import counted

    with common.open_project(path, read_only=dry_run) as project:
        review = comparing.review(project, name, against)
        if dry_run:
            said = accepting.outlook(review)
        else:
            said = accepting.accept_theirs(
                project, review.name, review.undisputed, set_on_accepting
            )
    common.say_all(said)
    if review.disputed_by:
        common.say(f"Others are still to settle with {', '.join(review.disputed_by)}.")
    if review.waiting:
        common.say(
            f"Not accepted, since they go against your own changes: "
            f"{counted(len(review.waiting), 'tree')}. Choose with `settle`."
        )
        questions = [question for each in review.waiting for question in each.questions]
        common.show(differences_table(review, questions).to_text())


@app.command()
def settle(
    path: common.ProjectPath,
    name: Colleague,
    take: Annotated[
        str, typer.Option(metavar="NAME", help="Whose version wins: a name, or `mine`.")
    ],
    against: Against = None,
    rows: Annotated[
        list[int] | None,
        typer.Option("--row", min=1, help="Only this row of `agreement --differences`; repeats."),
    ] = None,
) -> None:
    """Settle the differences between two annotators."""
    from workbench.learning.keeping_aside import set_on_accepting
    from workbench.project.exchange.team import comparing, settling

    with common.open_project(path) as project:
        review = comparing.review(project, name, against)
        other = review.against or "mine"
        if take.casefold() not in (other.casefold(), review.name.casefold()):
            raise WorkbenchError(f"--take must be {other} or {review.name}.")
        theirs = take.casefold() == review.name.casefold()
        said = settling.settle_rows(
            project, review, rows or (), theirs=theirs, set_for=set_on_accepting
        )
    common.say_all(said)
