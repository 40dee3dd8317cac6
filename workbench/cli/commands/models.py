"""`train` and `parse`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.errors import Fault, FileFaults, WorkbenchError

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.treebank.sentence import Sentence

app = typer.Typer()

_FILLED = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")


@app.command()
def train(
    trees: Annotated[Path, typer.Argument(metavar="TRAIN", help="Corrected trees, as CoNLL-U.")],
    output: common.Output,
    parser: common.ParserName = None,
    dev: Annotated[Path | None, typer.Option(help="Trees to score the model on.")] = None,
    raw: Annotated[
        Path | None, typer.Option(help="More sentences, as CoNLL-U, to learn word clusters from.")
    ] = None,
    include_automatic: Annotated[
        bool, typer.Option("--include-automatic", help="Also learn trees marked as a model's.")
    ] = False,
    assignments: common.Assignments = None,
    seed: common.Seed = 0,
) -> None:
    """Train a tagger and a parser, and save them in one file."""
    from workbench.learning.files import stream_trees
    from workbench.project.guard import check_output
    from workbench.treebank import gold, repeats

    recipe = common.make_recipe(parser, assignments, seed)
    check_output(output, trees, dev, raw, Path(recipe.options.vectors))
    given = list(stream_trees(trees))
    if not include_automatic:
        selection = gold.select(given, gold.Use.LEARN)
        given = selection.trees
        for note in selection.notes:
            common.say(f"{trees}: {note} --include-automatic learns from them too.")
    held_out = common.usable_trees(dev, gold.Use.SCORE) if dev else []
    texts = list(stream_trees(raw)) if raw else []
    training, texts = (repeats.unseen(each, held_out) for each in (given, texts))
    if len(training) < len(given):
        common.say(f"Left out, as {dev} has them too: {len(given) - len(training):,} sentences.")

    from workbench.models import training as models
    from workbench.models.storage import save_model

    with common.show_progress() as progress:
        try:
            model = models.train(recipe, training, raw=texts, progress=progress)
        except models.NoTrees as error:
            raise WorkbenchError(f"{trees}: {error}") from None
        scores = _dev_scores(model, held_out) if dev else None
    save_model(model, output)
    for note in model.notes:
        common.say(note)
    common.say(f"Trained {recipe.parser} on {model.trained_on:,} trees.")
    if scores:
        common.say(scores)


def _dev_scores(model: "Model", dev: list["Sentence"]) -> str:
    from workbench.learning.evaluation import GoldSet, describe_basis, score_model

    found = score_model(model, GoldSet(dev)).as_json()
    figures = "Dev: LAS {LAS:.2f}, UAS {UAS:.2f}, LA {LA:.2f}. " if found["trees"] else "Dev: "
    return figures.format_map(found) + describe_basis(found)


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
    from workbench.treebank import gold
    from workbench.treebank.io import conllu, conllx, formats

    check_output(output, model_file, source)
    model = load_model(model_file)
    with common.show_progress():
        parsed = model.parse_in_place(_to_parse(model, source, keep_heads), keep_heads, retag)
        # The mark is a comment in CoNLL-U, and MaltParser's tools read no comments.
        writer = conllx if formats.is_conllx(source) and formats.is_conllx(output) else conllu
        writer.write(output, map(gold.mark_parsed, parsed))


def _to_parse(model: "Model", source: Path, keep_heads: bool) -> Iterator["Sentence"]:
    from workbench.learning.files import stream_trees
    from workbench.treebank import gold
    from workbench.treebank.sentence import COLUMNS
    from workbench.treebank.tree import tree_fault

    for sentence in stream_trees(source):
        if sentence.columns != COLUMNS:
            # A stream is written in its first sentence's columns, which must hold them all.
            sentence.columns = tuple(dict.fromkeys(sentence.columns + _FILLED))
        (gold.credit_given if keep_heads else gold.read_marks)(sentence)
        if keep_heads and (fault := tree_fault(sentence.heads)):
            cause = f"this sentence's heads cannot be kept, since {fault}"
            raise FileFaults([Fault(str(source), sentence.line, cause)])
        gold.mark_learnt(sentence, model.has_learnt(sentence))
        yield sentence
