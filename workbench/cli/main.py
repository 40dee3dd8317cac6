"""The `workbench` command runs the command that is named, or else opens the window."""

import errno
import gc
import io
import os
import stat
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from workbench import glibc
from workbench.cli.commands import (
    analysis,
    bin,
    bootstrap,
    catalogue,
    columns,
    divide,
    encoder,
    models,
    privacy,
    projects,
    publish,
    review,
    rewrite,
    simulate,
    study,
    sync,
    team,
    text,
)
from workbench.cli.common import say
from workbench.errors import WorkbenchError, WrongEncoding
from workbench.in_use import cause_of
from workbench.models.encoder import process

# The help is plain text, because importing rich would double the time that `--help` takes.
app = typer.Typer(
    help="Grow a few hundred dependency trees into a treebank.\n\n"
    "With no command, `workbench [PROJECT or FILE]` opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_TOPICS = (
    projects,
    catalogue,
    columns,
    divide,
    sync,
    bin,
    text,
    rewrite,
    models,
    analysis,
    bootstrap,
    simulate,
    study,
    review,
    team,
    publish,
    privacy,
    encoder,
)
for topic in _TOPICS:
    app.add_typer(topic.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from workbench.version import version

        typer.echo(f"Treebank Workbench {version()}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    # Output is flushed here, since at Python's exit a closed pipe or a full disk would be reported
    # as a crash.
    if sys.stdout:
        context.call_on_close(sys.stdout.flush)


@app.command("open")
def open_window(
    path: Annotated[Path | None, typer.Argument(help="A project, CoNLL-U file or folder.")] = None,
) -> None:
    """Open the window (the default)."""
    if path and not path.exists():
        raise WorkbenchError(f"{path}: there is no such file or command. See `workbench --help`.")
    from workbench.gui.app import run

    raise typer.Exit(run(path) or 0)


def main() -> None:
    # When stdout is redirected it has the locale's encoding, which on Windows has no Urdu.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:]
    command = typer.main.get_group(app)
    names_command = any(each in command.commands or each.startswith("-") for each in arguments)
    if len(arguments) < 2 and not names_command:
        arguments.insert(0, "open")
    # OpenBLAS would start threads of its own, which use the processor even while they are idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments[0] != "open":
        _tune_for_throughput(arguments[0])
    process.tell_failures_to(say)
    try:
        command(arguments, prog_name="workbench")
    except WrongEncoding as error:
        _fail(f"{error}\nName it with --encoding, as in cp1256 or cp1252.")
    except WorkbenchError as error:
        _fail(str(error))
    except OSError as error:
        if _is_closed_windows_pipe(error):
            _leave_quietly()
        # The disk under stdout may be full, or a path may be in a folder that cannot be entered.
        _fail(f"{error.filename or 'Input or output'}: {cause_of(error)}.")
    finally:
        # Without this, Python would search every remaining object for cycles as it exits.
        gc.freeze()


def _tune_for_throughput(command: str) -> None:
    # Words hold no cycles, and by default much of reading them is spent looking for some.
    # Nor does numba's import leave any, and it is a good part of a parse.
    gc.set_threshold(1_000_000 if command == "parse" else 100_000)
    # A thread that returns from a kernel waits this long for the GIL, and leaves its core idle.
    sys.setswitchinterval(0.0002)
    if command == "parse":
        # glibc would hand each batch's arrays back to the system, and fault them in again.
        glibc.set_allocator(glibc.TOP_PAD, 64 << 20)
        glibc.set_allocator(glibc.MMAP_THRESHOLD, 32 << 20)


def _is_closed_windows_pipe(error: OSError) -> bool:
    """Say whether the output's reader has gone, as `head` does. Elsewhere typer sees to that."""
    is_refused_write = error.errno == errno.EINVAL and not error.filename
    if sys.platform != "win32" or not is_refused_write or not sys.stdout:
        return False
    return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)


def _leave_quietly() -> NoReturn:
    # Python would try the pipe again at its exit, and report the failure.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(1)


def _fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    sys.exit(1)
