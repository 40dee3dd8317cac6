"""These commands make projects, and move sentences in and out of them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli import common
from workbench.cli.commands.catalogue import Download, agreed_order
from workbench.cli.sheets import Originals, anonymising
from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.project.entry import OWN_SETS, Split, Status

if TYPE_CHECKING:
    from workbench.project.project import Project

app = typer.Typer()

_BORROW_LATER = "To try again: workbench import PROJECT NAME --as borrowed"
_BEST_LATER = "Standard is trained until you download Best: workbench encoder install"


@app.command()
def new(
    path: common.ProjectPath,
    sample: Annotated[
        Literal["urdu", "english"] | None, typer.Option(help="Fill it with a sample.")
    ] = None,
    language: Annotated[str, typer.Option(help="Its English name or its code.")] = "",
    text: Annotated[Path | None, typer.Option(metavar="FILE", help="Text for the pool.")] = None,
    borrow: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="TREEBANK",
            help="A file, a folder or a name in the `catalogue`, to learn from; may be repeated.",
        ),
    ] = None,
    best: Annotated[bool, typer.Option("--best", help="Choose the parser Best.")] = False,
    download: Download = False,
    encoding: common.Encoding = "utf-8",
    layout: common.TextLayout = None,
    column: common.TextColumn = None,
    comments: common.Comments = None,
) -> None:
    """Make a project from your text or a sample. What is borrowed trains its first model."""
    from workbench.learning.catalogue.offer import LanguageOffer
    from workbench.project.exchange.samples import create_sample
    from workbench.project.exchange.source import InputFile
    from workbench.project.exchange.starting import create_project
    from workbench.treebank.languages import language_code

    if sample:
        if language or text or borrow or best:
            raise WorkbenchError("A sample has its own language and text. `import` adds more.")
        create_sample(path, sample).close()
        common.say(f"Made {path}.")
        return
    code = language_code(language)
    source = common.make_source(text, encoding, layout, column, comments) if text else None
    wanted = LanguageOffer.of(code, source).best if best else None
    order, own = agreed_order(borrow or (), wanted, download)
    with common.show_progress(kernels=False) as progress:
        delivery = order.download_treebanks(progress)
    files = [(source, Split.POOL)] if source else []
    files += [(InputFile(each), Split.BORROWED) for each in (*delivery.folders, *own)]
    with common.show_progress(kernels=False) as progress:
        project, reports = create_project(path, code, files, progress)
    with project:
        order.choose_parser(project)
        common.say(f"Made {path}.")
        for report in reports:
            common.say_all([report.summary, *report.notes])
        if delivery.failures:
            common.say_all([*delivery.failures, _BORROW_LATER])
        if order.needs_encoder and (delivery.is_offline or not _fetch_encoder()):
            common.say(_BEST_LATER)
        if delivery.folders or own:
            _train_first_model(project)


def _fetch_encoder() -> bool:
    """Say whether it came. If not, the user is told why."""
    from workbench.models.encoder import files

    try:
        with common.show_progress(kernels=False) as progress:
            files.fetch(files.DEFAULT_ENCODER, progress)
    except WorkbenchError as error:
        common.say(str(error))
        return False
    return True


def _train_first_model(project: "Project") -> None:
    from workbench.annotation.ends.redividing import divide_if_due
    from workbench.annotation.retraining import retrain

    with common.show_progress() as progress:
        outcome = retrain(project, progress)
        model = project.models.load_current()
        divided = divide_if_due(project, model, lambda: None, progress)
    common.say(f"{outcome.message} {divided}".strip())


@app.command("import")
def import_(
    path: common.ProjectPath,
    file: Annotated[
        Path,
        typer.Argument(
            help="CoNLL-U, CoNLL-X, raw text or a table. "
            "To borrow, also a folder or a name in the `catalogue`."
        ),
    ],
    into: Annotated[
        Literal["train", "dev", "test", "pool", "split", "borrowed", common.FactKind],
        typer.Option(
            "--as",
            case_sensitive=False,
            help="The set, or what the file says of the language; `split` deals trees to three.",
        ),
    ],
    dev_share: Annotated[int, typer.Option(help="With `split`: percent for dev.")] = 10,
    test_share: Annotated[int, typer.Option(help="With `split`: percent for test.")] = 10,
    seed: common.Seed = 0,
    encoding: common.Encoding = "utf-8",
    layout: common.TextLayout = None,
    column: common.TextColumn = None,
    comments: common.Comments = None,
    skip_faults: Annotated[
        bool, typer.Option("--skip-faults", help="Import the sound sentences of a faulty file.")
    ] = False,
    download: Download = False,
) -> None:
    """Add a file's sentences to a project, or its spellings, dictionary or rules."""
    from workbench.project.exchange.importing import Shares, import_file
    from workbench.treebank.knowledge.facts import KINDS

    if into in KINDS:
        _import_facts(path, file, into, encoding)
        return
    if into == "borrowed":
        file = _downloaded_if_listed(path, file, download)
    source = common.make_source(file, encoding, layout, column, comments)
    target = Shares(dev=dev_share, test=test_share, seed=seed) if into == "split" else Split(into)
    try:
        with common.open_project(path) as project, common.show_progress(kernels=False) as progress:
            report = import_file(project, source, target, skip_faults, progress)
    except WrongEncoding:
        raise
    except FileFaults as error:
        advice = "" if skip_faults else " With --skip-faults, any sound sentences would be."
        raise WorkbenchError(f"{error}\nNothing was imported.{advice}") from None
    common.say_all([*map(str, report.faults), report.summary, *report.notes])


def _downloaded_if_listed(project: Path, treebank: Path, agrees: bool) -> Path:
    """Return the folder of the catalogue's treebank of this name. Any other path stays as it is."""
    if treebank.exists():
        return treebank
    # A mistyped project should cost no download.
    common.open_project(project, read_only=True).close()
    order, own = agreed_order([treebank], None, agrees)
    with common.show_progress(kernels=False) as progress:
        delivery = order.download_treebanks(progress)
    if delivery.failures:
        raise WorkbenchError(delivery.failures[0])
    return [*delivery.folders, *own][0]


def _import_facts(path: Path, file: Path, kind: str, encoding: str) -> None:
    from workbench.project.exchange.facts import import_facts

    try:
        with common.open_project(path) as project:
            report = import_facts(project, file, kind, encoding)
    except FileFaults as error:
        raise WorkbenchError(f"{error}\nNothing was imported.") from None
    common.say_all([report.summary, *report.notes])


@app.command()
def export(
    path: common.ProjectPath,
    output: common.Output,
    name: Annotated[
        Literal["train", "dev", "test", "pool", "silver"] | None,
        typer.Option("--set", case_sensitive=False, help="Of train, dev and test: the gold trees."),
    ] = None,
    status: Annotated[
        list[Status] | None, typer.Option(help="Sentences in this status; may be repeated.")
    ] = None,
    search: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Sentences that match a pattern.")
    ] = None,
    format: Annotated[
        Literal["conllu", "conllx", "text"], typer.Option(case_sensitive=False, help="The format.")
    ] = "conllu",
    kind: Annotated[
        common.FactKind | None,
        typer.Option("--as", case_sensitive=False, help="Not sentences, but what you have stated."),
    ] = None,
    anonymise: common.Anonymise = False,
    originals: Originals = False,
) -> None:
    """Write a set, a status or a search's sentences to a file, or what you know of the language."""
    from workbench.project.exchange import exporting
    from workbench.project.exchange.destination import check_destination
    from workbench.project.exchange.facts import export_facts

    style = exporting.ExportOptions(exporting.Format(format), anonymising(anonymise, originals))
    narrowed = bool(status or search)
    if kind:
        if name or narrowed:
            raise WorkbenchError("--as exports no sentences: omit --set, --status and --search.")
        with common.open_project(path, read_only=True) as project:
            written = export_facts(project, kind, output, style.anonymise)
        common.say_all([written.summary, *written.notes])
        return
    if not (name or narrowed):
        raise WorkbenchError("Say what to export with --set, --status, --search or --as.")
    if name == exporting.SILVER and narrowed:
        raise WorkbenchError("The silver treebank is exported whole: omit --status and --search.")
    with (
        common.open_project(path, read_only=True) as project,
        common.show_progress(kernels=False) as progress,
    ):
        check_destination(project, output, style)
        if name and not narrowed:
            report = exporting.export_set(project, name, output, progress, style)
        else:
            split = Split(name) if name else None
            wanted = exporting.narrowed_filter(project, split, status, search, progress)
            report = exporting.export_entries(project, wanted, output, progress, style)
    common.say_all([report.summary, *report.notes])


@app.command()
def info(path: common.ProjectPath, as_json: common.AsJson = False) -> None:
    """Count a project's sentences by set and status, and say what its trees cost."""
    from workbench.annotation.meter import Meter
    from workbench.learning import keeping_aside
    from workbench.learning.unchecked import checking_by_set
    from workbench.project.columns import describe_columns
    from workbench.treebank.unannotated import column_names

    with common.open_project(path, read_only=True) as project:
        counts = project.counts()
        offer = "" if as_json else keeping_aside.offer(project)
        notes = [] if as_json else checking_by_set(project)
        meter, unannotated = Meter.of(project), project.knowledge.unannotated()
    table = {str(split): {status: counts[split, status] for status in Status} for split in OWN_SETS}
    if as_json:
        common.print_json(
            {**table, "unannotated": column_names(unannotated), "meter": meter.as_json()}
        )
        return
    print(" " * 6 + "".join(f"{status:>13}" for status in Status))
    for split, row in table.items():
        print(f"{split:<6}" + "".join(f"{count:>13,}" for count in row.values()))
    if borrowed := counts[Split.BORROWED, Status.ACCEPTED]:
        print(f"Borrowed trees: {borrowed:,}")
    if unannotated:
        print(describe_columns(unannotated))
    for note in [*notes, *meter.lines()]:
        print(note)
    if offer:
        common.say(f"{offer} Agree with `workbench keep-aside PROJECT`, or decline with --stop.")


@app.command()
def keep_aside(
    path: common.ProjectPath,
    stop: Annotated[bool, typer.Option("--stop", help="Keep no more aside.")] = False,
    unaided: Annotated[
        bool | None,
        typer.Option(
            "--without-proposal/--with-proposal",
            help="How the Editor opens the sentences that are for dev or test.",
        ),
    ] = None,
) -> None:
    """Keep one in five accepted trees aside as dev, now and from now on."""
    from workbench.learning import keeping_aside

    with common.open_project(path) as project:
        if stop:
            keeping_aside.stop(project)
            common.say("No more trees will be kept aside.")
        else:
            common.say(keeping_aside.start(project))
        if unaided is not None:
            common.say(keeping_aside.set_unaided(project, unaided))


@app.command()
def learn_from_test(path: common.ProjectPath) -> None:
    """Move the accepted test trees to train, so that models learn from them."""
    from workbench.learning import from_test

    with common.open_project(path) as project:
        common.say(from_test.learn_from_test(project))


@app.command()
def undo(
    path: common.ProjectPath,
    redo: Annotated[bool, typer.Option("--redo", help="Redo instead.")] = False,
) -> None:
    """Take back a project's last import or edit."""
    with common.open_project(path) as project:
        change = project.redo() if redo else project.undo()
    if change is None:
        raise WorkbenchError(f"{path}: there is nothing to {'redo' if redo else 'undo'}.")
    common.say(f"{'Redone' if redo else 'Undone'}: {change.label}.")


@app.command()
def backup(path: common.ProjectPath) -> None:
    """Make a backup of a project now."""
    from workbench.project.backups import back_up

    with common.open_project(path, read_only=True) as project:
        print(back_up(project).path)


@app.command()
def restore(
    path: common.ProjectPath,
    number: Annotated[
        int | None, typer.Argument(min=1, help="Which backup; without it, they are listed.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, beside the project.")
    ] = None,
) -> None:
    """List a project's backups, or copy one to a new project."""
    from workbench.project import backups

    found = backups.list_backups(path)
    if not found:
        raise WorkbenchError(f"{path}: there are no backups of a project at this path.")
    if number is None:
        for place, each in enumerate(found, 1):
            other = "" if each.source == path.resolve() else f"  of {each.source}"
            print(f"{place:>2}  {each.time:%Y-%m-%d %H:%M:%S}  {each.size / 1e6:,.1f} MB{other}")
    elif number > len(found):
        raise WorkbenchError(f"{path}: there is no backup {number}; the last is {len(found)}.")
    else:
        print(backups.restore(found[number - 1], path, output))
