"""`workbench simulate`: what correcting a model's trees would cost."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import AsJson, print_json, say, show_progress

app = typer.Typer()


@app.command()
def simulate(
    model: Annotated[Path, typer.Argument(help="A model file.")],
    gold: Annotated[Path, typer.Argument(help="The right trees, in CoNLL-U.")],
    retag: Annotated[
        bool, typer.Option("--retag", help="Start from the model's tags, not the file's.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Count the corrections needed, with and without re-parsing."""
    from workbench.experiments import simulate as simulation
    from workbench.learning.evaluation import Start, left_out_note
    from workbench.learning.files import read_gold

    trees = read_gold(gold, tell=say).trees
    simulation.require_trees(trees, str(gold))
    with show_progress() as progress:
        from workbench.models.storage import load_model

        result = simulation.simulate(load_model(model), trees, retag, progress).as_json()
    if as_json:
        print_json(result)
        return
    print(f"Corrections per 100 words, re-parsing after each: {result['corrections_per_100']:6.2f}")
    print(f"Corrections per 100 words, without re-parsing:    {result['without_reparse']:6.2f}")
    print(f"Re-parsing saves {result['saved_percent']:.1f}% over {result['words']:,} words.")
    start = Start.WORDS if retag else Start.TAGS
    print(f"Parsed from {start}. {left_out_note(int(result['left_out']))}".strip())
