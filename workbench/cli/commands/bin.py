"""This command lists a project's bin, puts things back, and erases them."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import common
from workbench.errors import WorkbenchError
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.project.bin import Binned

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
        items = _named(bin.contents(project), names or [])
        if erase:
            report = bin.erase(project, items, drop_models)
            common.show(asdict(report) if as_json else "\n".join(report.lines))
            if report.models_kept:
                common.say("To delete those models too, run this again with --drop-models.")
        elif restore:
            label = bin.restore(project, items).label
            done = f"{label}. `workbench undo` takes that back." if items else "The bin is empty."
            common.show({"restored": len({i.sentence_id for i in items})} if as_json else done)
        elif as_json:
            common.print_json([_record(item) for item in items])
        else:
            for item in items:
                when = f"{item.time:%Y-%m-%d %H:%M}"
                state = f"{item.stored.split}, {item.stored.status}"
                cells = [item.name, item.fate, when, item.cause, state, item.sent_id]
                print(*cells, item.text, sep="\t")
            common.say(f"{counted(len(items), 'item')}." if items else "The bin is empty.")


def _named(items: list["Binned"], names: list[str]) -> list["Binned"]:
    if not names:
        return items
    by_number = {item.name: [item] for item in items}
    by_sent_id: dict[str, list[Binned]] = {}
    for item in items:
        by_sent_id.setdefault(item.sent_id, []).append(item)
    chosen: dict[int, Binned] = {}
    for name in names:
        found = by_number.get(name) or by_sent_id.get(name)
        if not found:
            raise WorkbenchError(f"The bin has no item {name}. `workbench bin` lists its items.")
        chosen |= {item.number: item for item in found}
    return list(chosen.values())


def _record(item: "Binned") -> dict[str, Any]:
    return {
        "item": item.name,
        "fate": item.fate,
        "time": item.time.isoformat(timespec="seconds"),
        "step": item.step.label,
        "author": item.step.author,
        "source": item.step.source,
        "sentence": item.sentence_id,
        "sent_id": item.sent_id,
        "set": item.stored.split,
        "status": item.stored.status,
        "note": item.stored.note,
        "text": item.text,
        "conllu": item.stored.text,
    }
