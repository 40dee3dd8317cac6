"""This command lists a project's bin, puts things back, and erases them."""

from typing import Annotated

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.wording import counted

app = typer.Typer()


@app.command("bin")
def bin_command(
    path: common.ProjectPath,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ITEM]...",
            help="An item's name, such as bin-12, or a sent_id. By default, all.",
        ),
    ] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Put them back.")] = False,
    erase: Annotated[
        bool, typer.Option("--erase", help="Erase them for good, from the backups too.")
    ] = False,
    drop_models: Annotated[
        bool,
        typer.Option("--drop-models", help="With --erase: delete models that learnt erased words."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List what was removed or replaced, put it back, or erase it for good."""
    from dataclasses import asdict

    from workbench.project import bin

    if restore and erase:
        raise WorkbenchError("Give either --restore or --erase, not both.")
    if drop_models and not erase:
        raise WorkbenchError("--drop-models goes with --erase.")
    with common.open_project(path, read_only=not (restore or erase)) as project:
        items, facts = bin.select(project, names or [])
        if erase:
            report = bin.erase(project, items, drop_models, facts=facts)
            common.show(asdict(report) if as_json else "\n".join(report.lines))
            if report.models_kept:
                common.say("To delete those models too, run this again with --drop-models.")
        elif restore:
            label = bin.restore(project, items, facts).label
            if as_json:
                count = len({item.sentence_id for item in items}) + len(facts)
                common.print_json({"restored": count})
            elif items or facts:
                common.show(f"{label}. `workbench undo` takes that back.")
            else:
                common.show("The bin is empty.")
        elif as_json:
            common.print_json([*map(bin.item_as_json, items), *(each.as_json() for each in facts)])
        else:
            for item in items:
                when = f"{item.time:%Y-%m-%d %H:%M}"
                state = f"{item.stored.split}, {item.stored.status}"
                cells = [item.name, item.fate, when, item.cause, state, item.sent_id]
                print(*cells, item.text, sep="\t")
            for each in facts:
                cells = [each.name, each.fate, f"{each.time:%Y-%m-%d %H:%M}", each.step.cause]
                print(*cells, each.kind, "", each.text, sep="\t")
            count = len(items) + len(facts)
            common.say(f"{counted(count, 'item')}." if count else "The bin is empty.")
