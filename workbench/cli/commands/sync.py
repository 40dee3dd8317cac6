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
    if report.facts.waiting:
        common.say("`workbench offers PROJECT` lists them; --accept or --decline answers.")
    _end(listed)
    if report.facts.waiting:
        raise typer.Exit(1)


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
    from workbench.project.db import journal
    from workbench.project.exchange import offered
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
        if offered.waiting(project, journal.FOLDER):
            common.say("Changes to spellings, entries or rules wait too: see `workbench offers`.")


@app.command()
def offers(
    path: common.ProjectPath,
    numbers: Annotated[
        list[int] | None, typer.Argument(metavar="[NUMBER]...", help="By default, all of them.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="NAME", help="A colleague, a model's file, or `folder`."),
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Make these changes.")] = False,
    decline: Annotated[bool, typer.Option("--decline", help="Keep what you have.")] = False,
) -> None:
    """List the spellings, entries and rules that wait for you, or answer them."""
    from workbench.project.exchange import offered

    if accept and decline:
        raise WorkbenchError("Give either --accept or --decline, not both.")
    with common.open_project(path, read_only=not (accept or decline)) as project:
        found = offered.waiting(project, source)
        if unknown := set(numbers or ()) - {each.id for each in found}:
            raise WorkbenchError(f"{path}: no offer numbered {min(unknown)} is waiting.")
        found = [each for each in found if not numbers or each.id in numbers]
        if not found:
            common.say("No offer is waiting.")
        elif accept:
            common.say(offered.accept(project, found))
        elif decline:
            common.say(offered.decline(project, found))
        else:
            known = project.knowledge.current()
            for each in found:
                print(each.id, *offered.offer_row(known, each), sep="\t")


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
