"""The commands share these options, and these ways to open projects, show progress and print."""

import functools
import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.errors import WorkbenchError
from workbench.progress import Progress, TimeLeft
from workbench.settings import Value

if TYPE_CHECKING:
    from workbench.models.recipe import Recipe
    from workbench.project.exchange.source import InputFile
    from workbench.project.project import Project
    from workbench.treebank.gold import Use
    from workbench.treebank.sentence import Sentence

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project file.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Without = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Do not annotate LEMMA, XPOS or FEATS; may be repeated."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Seed = Annotated[
    int, typer.Option("--seed", min=0, max=2**31 - 1, help="The same seed gives the same result.")
]
OwnSet = Literal["train", "dev", "test", "pool"]
FactKind = Literal["dictionary", "spellings", "rules", "writing"]
ParserName = Annotated[
    str | None,
    typer.Option("--parser", metavar="NAME", help="quick, standard, best, or a parser's name."),
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="K=V", help="A setting; may be repeated.")
]
Encoding = Annotated[str, typer.Option("--encoding", help="The input's text encoding.")]
TextLayout = Annotated[
    Literal["lines", "paragraphs", "csv", "tsv", "jsonl", "table"] | None,
    typer.Option("--layout", help="How raw text is laid out. By default the file tells."),
]
TextColumn = Annotated[
    str | None, typer.Option("--column", help="The column or JSON key that holds the text.")
]
Comments = Annotated[
    list[str] | None,
    typer.Option(
        "--comment", metavar="COLUMN[=KEY]", help="Keep a column as a comment; may be repeated."
    ),
]
Anonymise = Annotated[
    bool, typer.Option("--anonymise", help="Replace user names, URLs and phone numbers.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]

_SECONDS_BETWEEN_LINES = 1.0


def say(message: str) -> None:
    """Tell the user something, on stderr."""
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def show(result: object) -> None:
    """Print text as it is, and anything else as JSON."""
    if isinstance(result, str):
        typer.echo(result)
    else:
        print_json(result)


def say_all(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_gone_back(notice: str) -> None:
    """Pass on the notice that a project has gone back in time, with the command that helps."""
    say(f"{notice} `workbench restore` copies it to a new project.")


def open_project(path: Path, *, read_only: bool = False) -> "Project":
    from workbench.project import opening

    return opening.open_project(path, say_gone_back, read_only=read_only)


def project_if_one(path: Path) -> AbstractContextManager["Project | None"]:
    """Open a project for reading, or give None if the path is another file or a folder."""
    from workbench.project import opening

    return opening.project_if_one(path, say_gone_back)


def read_assignments(assignments: Iterable[str] | None) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise WorkbenchError(f"--set takes NAME=VALUE, not {assignment!r}.")
        values[key] = value
    return values


def make_recipe(parser: str | None, assignments: Iterable[str] | None, seed: int = 0) -> "Recipe":
    """Make the recipe that `--parser`, `--set` and `--seed` describe."""
    from workbench.models.recipe import DEFAULT_PARSER, Recipe

    return Recipe(parser or DEFAULT_PARSER, read_assignments(assignments), seed)


def make_source(
    path: Path, encoding: str, layout: str | None, column: str | None, comments: list[str] | None
) -> "InputFile":
    """Describe an input file by `--encoding`, `--layout`, `--column` and `--comment`."""
    from workbench.project.exchange.source import InputFile
    from workbench.treebank.io.posts.layouts import Layout

    return InputFile(
        path,
        encoding,
        layout=Layout(layout) if layout else None,
        column=column,
        comments=tuple(comments) if comments else None,
        tell=lambda note: say(f"{path}: {note}"),
    )


def usable_trees(path: Path, use: "Use", encoding: str) -> "list[Sentence]":
    """Read the trees that the rule for gold allows for this use, and tell the user of the rest."""
    from workbench.learning.files import read_usable

    return read_usable(path, use, say, encoding)


@functools.cache
def announce_compiling() -> None:
    say("Compiling the parser's kernels. This takes a while, the first time only.")


@contextmanager
def show_progress(*, kernels: bool = True) -> Iterator[Progress]:
    """Show progress as a bar on a terminal, or as a line now and then in a log.

    Work that runs no model passes `kernels=False`, which spares it the import of numba.
    """
    if kernels:
        from workbench.models.jit import on_compile

        on_compile(announce_compiling)
    if not sys.stderr.isatty():
        yield Progress(_Log())
        return
    from rich import console, progress

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TextColumn("{task.fields[left]}"),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task, left = bar.add_task("", total=1, left=""), TimeLeft()
        yield Progress(
            lambda done, text: bar.update(
                task, completed=done, description=text or None, left=left.at(done)
            )
        )


class _Log:
    """This reports progress in plain lines, at most one a second, where stderr is no terminal."""

    def __init__(self) -> None:
        self._message = self._written = ""
        self._due = 0.0
        self._left = TimeLeft()

    def __call__(self, done: float, message: str) -> None:
        self._message = message or self._message
        left = self._left.at(done)
        line = f"{self._message} ({left})" if left else self._message
        if line != self._written and time.monotonic() >= self._due:
            say(f"{done:4.0%} {line}")
            self._written, self._due = line, time.monotonic() + _SECONDS_BETWEEN_LINES
