"""This command counts what correcting a model's trees would cost."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import AsJson, Encoding, print_json, say, show_progress

app = typer.Typer()


@app.command()
def simulate(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    gold: Annotated[Path, typer.Argument(help="The right trees, in CoNLL-U.")],
    retag: Annotated[
        bool, typer.Option("--retag", help="Start from the model's tags, not the file's.")
    ] = False,
    from_text: Annotated[
        bool, typer.Option("--from-text", help="Start from raw text, and fix splits and tags too.")
    ] = False,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Count the corrections needed, with and without re-parsing."""
    from workbench.experiments import simulate as simulation
    from workbench.learning.files import read_gold

    trees = read_gold(gold, encoding, say).trees
    simulation.require_trees(trees, str(gold))
    with show_progress() as progress:
        from workbench.models.storage import load_model

        loaded = load_model(model)
        if from_text:
            result = simulation.simulate_from_text(loaded, trees, progress)
        else:
            result = simulation.simulate(loaded, trees, retag, progress)
    if as_json:
        print_json(result.as_json())
    else:
        print(result)
