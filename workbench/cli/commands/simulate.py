"""This command counts what correcting a model's trees would cost."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import AsJson, Encoding, print_json, say, show_progress

app = typer.Typer()
_TREES = 100


@app.command()
def simulate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="[MODEL] GOLD",
            help="A model file, which --keys can do without, and the right trees, in CoNLL-U.",
        ),
    ],
    retag: Annotated[
        bool, typer.Option("--retag", help="Start from the model's tags, not the file's.")
    ] = False,
    from_text: Annotated[
        bool, typer.Option("--from-text", help="Start from raw text, and fix splits and tags too.")
    ] = False,
    keys: Annotated[
        bool, typer.Option("--keys", help="Count the keys from raw text, training as trees come.")
    ] = False,
    most: Annotated[
        int | None,
        typer.Option(
            "--trees", min=1, help=f"Take only the first so many trees; with --keys, {_TREES}."
        ),
    ] = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Count the corrections needed, with and without re-parsing, or the keys."""
    from workbench.experiments import simulate as simulation
    from workbench.experiments.keys.building import KeyCount
    from workbench.learning.files import read_gold

    *models, gold = files
    if len(models) > 1 or not (models or keys):
        raise typer.BadParameter("give MODEL and GOLD, or with --keys just GOLD.")
    trees = read_gold(gold, encoding, say).trees[: most or (_TREES if keys else None)]
    simulation.require_trees(trees, str(gold))
    with show_progress() as progress:
        from workbench.models.storage import load_model

        model = load_model(models[0]) if models else None
        result: simulation.Simulation | KeyCount
        if keys or not model:
            result = simulation.simulate_keys(model, trees, progress)
        elif from_text:
            result = simulation.simulate_from_text(model, trees, progress)
        else:
            result = simulation.simulate(model, trees, retag, progress)
    if as_json:
        print_json(result.as_json())
    else:
        print(result)
