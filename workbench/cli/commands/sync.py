"""Keeping a project in step with a folder, and settling conflicts."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli import common
from workbench.errors import FileFaults, WorkbenchError

if TYPE_CHECKING:
    from workbench.project.project import Project

app = typer.Typer()


@app.command()
def sync(
    path: common.ProjectPath,
    folder: Annotated[Path, typer.Argument(help="A folder of CoNLL-U files.")],
    skip_faults: Annotated[
        bool,
        typer.Option("--skip-faults", help="Leave faulty sentences as they are; sync the rest."),
    ] = False,
    repair: Annotated[
        bool, typer.Option("--repair", help="Write _ in the cells that the files leave empty.")
    ] = False,
) -> None:
    """Merge a folder's changes into a project, and write accepted trees back."""
    from workbench.project.exchange.sync import syncing, working

    with common.show_progress(kernels=False) as progress:
        try:
            if os.path.lexists(path):
                with common.open_project(path) as project:
                    report = syncing.sync(
                        project, folder, progress, skip_faults=skip_faults, repair=repair
                    )
                    listed = _described(project)
            else:
                project, report = working.start(
                    path, folder, progress, skip_faults=skip_faults, repair=repair
                )
                with project:
                    listed = _described(project)
                common.say(f"Made {path}.")
        except FileFaults as error:
            advice = "Repair these lines, or go on without their sentences, with --skip-faults."
            raise WorkbenchError(f"{error}\nNothing was synced. {advice}") from None
    common.say("\n".join([report.summary, *report.notes]))
    if report.repairable:
        common.say("To write _ in those cells, sync with --repair.")
    _end(listed)


@app.command()
def conflicts(
    path: common.ProjectPath,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[SENT_ID]...", help="By default, all of them.")
    ] = None,
    keep: Annotated[
        Literal["mine", "theirs", "both"] | None,
        typer.Option(
            case_sensitive=False,
            help="Settle them, with this side where they differ, or as two sentences.",
        ),
    ] = None,
) -> None:
    """List the conflicts that a sync or an import left, or settle them."""
    from workbench.project.exchange.sync import conflicts as open_conflicts
    from workbench.project.exchange.sync.settling import Keep, settle_all
    from workbench.wording import counted

    with common.open_project(path, read_only=not keep) as project:
        found = open_conflicts.conflicts(project)
        if unknown := set(names or ()) - {each.title for each in found}:
            raise WorkbenchError(f"{path}: there is no conflict in {', '.join(sorted(unknown))}.")
        found = [each for each in found if not names or each.title in names]
        if keep:
            settle_all(project, found, Keep(keep))
            common.say(f"Settled {counted(len(found), 'conflict')}.")
        elif found:
            common.say("\n".join(open_conflicts.by_reason(found)))
            _end([each.describe(project) for each in found])
        else:
            common.say("There are no conflicts.")


def _described(project: "Project") -> list[str]:
    from workbench.project.exchange.sync.conflicts import conflicts

    return [each.describe(project) for each in conflicts(project)]


def _end(listed: list[str]) -> None:
    if listed:
        print("\n".join(listed))
        common.say(
            "These wait, unchanged on both sides. Settle them in the window, or with "
            "`workbench conflicts PROJECT --keep mine` or `--keep theirs`."
        )
        raise typer.Exit(1)
