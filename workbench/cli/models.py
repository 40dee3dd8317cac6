"""`train` and `parse`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.errors import Fault, FileFaults, WorkbenchError

if TYPE_CHECKING:
    from workbench.treebank.sentence import Sentence

app = typer.Typer()


@app.command()
def train(
    trees: Annotated[Path, typer.Argument(metavar="TRAIN", help="Corrected trees, as CoNLL-U.")],
    output: common.Output,
    parser: common.ParserName = None,
    dev: Annotated[Path | None, typer.Option(help="Trees to score the model on.")] = None,
    raw: Annotated[
        Path | None, typer.Option(help="More sentences, as CoNLL-U, to learn word clusters from.")
    ] = None,
    assignments: common.Assignments = None,
    seed: common.Seed = 0,
) -> None:
    """Train a tagger and a parser, and save them in one file."""
    from workbench.project.guard import check_output
    from workbench.treebank import conllu

    recipe = common.make_recipe(parser, assignments, seed)
    check_output(output, *filter(None, (trees, dev, raw)))
    training, held_out, texts = (conllu.read(path) if path else [] for path in (trees, dev, raw))

    from workbench.models import model as models
    from workbench.models.storage import save_model
    from workbench.scoring.attachment import score

    with common.show_progress() as progress:
        try:
            model = models.train(recipe, training, raw=texts, progress=progress)
        except models.NoTrees as error:
            raise WorkbenchError(f"{trees}: {error}") from None
        scores = score(held_out, model.parse(held_out)) if dev else None
    save_model(model, output)
    for note in model.notes:
        common.say(note)
    common.say(f"Trained {recipe.parser} on {model.trained_on:,} trees.")
    if scores:
        common.say(f"Dev: LAS {scores.las:.2f}, UAS {scores.uas:.2f}, LA {scores.la:.2f}.")


@app.command()
def parse(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that train made.")],
    source: Annotated[Path, typer.Argument(metavar="IN", help="Sentences, as CoNLL-U.")],
    output: common.Output,
    keep_heads: Annotated[
        bool, typer.Option("--keep-heads", help="Keep the given arcs and fill in the rest.")
    ] = False,
    retag: Annotated[bool, typer.Option("--retag", help="Replace the given tags too.")] = False,
) -> None:
    """Give each sentence a tree, tagging the words that have no UPOS."""
    from workbench.models.storage import load_model
    from workbench.project.guard import check_output
    from workbench.treebank import conllu

    check_output(output, model_file, source)
    model = load_model(model_file)
    sentences = _keepable(source) if keep_heads else conllu.stream(source)
    with common.show_progress():
        conllu.write(output, model.parse_in_place(sentences, keep_heads, retag))


def _keepable(source: Path) -> Iterator["Sentence"]:
    from workbench.treebank import conllu
    from workbench.treebank.sentence import tree_fault

    for sentence in conllu.stream(source):
        if fault := tree_fault(sentence.heads):
            cause = f"this sentence's heads cannot be kept, since {fault}"
            raise FileFaults([Fault(str(source), sentence.line, cause)])
        yield sentence
