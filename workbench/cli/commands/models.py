"""These commands train a model, parse with one, and list the parsers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli import common

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.treebank.sentence import Sentence

app = typer.Typer()


@app.command()
def train(
    trees: Annotated[Path, typer.Argument(metavar="TRAIN", help="Corrected trees, as CoNLL-U.")],
    output: common.Output,
    parser: common.ParserName = None,
    dev: Annotated[Path | None, typer.Option(help="Trees to score the model on.")] = None,
    raw: Annotated[
        Path | None, typer.Option(help="More text, raw or as CoNLL-U, to learn word clusters from.")
    ] = None,
    borrow: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE_OR_FOLDER", help="A treebank to learn first; may be repeated."),
    ] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table of form, lemma, upos and feats, or LIFT."),
    ] = None,
    spellings: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A table of form and correct.")
    ] = None,
    rules: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Rules that a project exported.")
    ] = None,
    writing: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Choices about writing that a project exported."),
    ] = None,
    language: Annotated[str, typer.Option(help="Its English name or its code.")] = "",
    scheme: Annotated[
        Literal["ud", "sud"] | None, typer.Option(case_sensitive=False, help="The trees' scheme.")
    ] = None,
    without: common.Without = None,
    include_automatic: Annotated[
        bool, typer.Option("--include-automatic", help="Also learn trees marked as a model's.")
    ] = False,
    assignments: common.Assignments = None,
    seed: common.Seed = 0,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Train a tagger and a parser, and save them in one file."""
    from workbench.learning.standalone import TrainingFiles
    from workbench.project.guard import check_output
    from workbench.treebank.borrowing import tree_files
    from workbench.treebank.languages import language_code
    from workbench.treebank.unannotated import columns_named

    recipe = common.make_recipe(parser, assignments, seed)
    borrowed = [file for path in borrow or () for file in tree_files(path)]
    stated = {"writing": writing, "spellings": spellings, "dictionary": dictionary, "rules": rules}
    facts = [(kind, path) for kind, paths in stated.items() for path in paths or ()]
    inputs = [trees, dev, raw, Path(recipe.options.vectors), *borrowed]
    check_output(output, *inputs, *(path for _, path in facts))
    code, unannotated = language_code(language), columns_named(without or ())
    given = TrainingFiles.read(
        trees, dev, raw, include_automatic, common.say, borrow or (), encoding
    )
    given = given.knowing(facts, code, scheme, common.say, encoding, unannotated)
    with common.show_progress() as progress:
        from workbench.models.kinship import drew_on_borrowed
        from workbench.models.storage import save_model

        model = given.train(recipe, progress)
        scores = _dev_scores(model, given.dev) if dev else None
    save_model(model, output, [*given.trees, *given.raw, *given.borrowed])
    for note in model.notes:
        common.say(note)
    after = ""
    if model.borrowed and drew_on_borrowed(model):
        after = f", after {model.borrowed.trained_on:,} borrowed ones"
    common.say(f"Trained {recipe.parser} on {model.trained_on:,} trees{after}.")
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
    source: Annotated[Path, typer.Argument(metavar="IN", help="CoNLL-U, or raw text.")],
    output: common.Output,
    keep_heads: Annotated[
        bool, typer.Option("--keep-heads", help="Keep the given arcs and fill in the rest.")
    ] = False,
    retag: Annotated[bool, typer.Option("--retag", help="Replace the given tags too.")] = False,
    layout: common.TextLayout = None,
    column: common.TextColumn = None,
    comments: common.Comments = None,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Give each sentence a tree, splitting raw text and tagging the words that have no UPOS."""
    from workbench.learning.parsing import parse_file
    from workbench.project.guard import check_output

    check_output(output, model_file, source)
    given = common.make_source(source, encoding, layout, column, comments)
    parse_file(model_file, given, output, keep_heads, retag, common.announce_compiling)


@app.command()
def parsers(path: common.ProjectPath) -> None:
    """List quick, standard and best, with their times for this project and their downloads."""
    from workbench.learning import choices

    with common.open_project(path, read_only=True) as project:
        for name, cost in choices.costs(project).items():
            typer.echo(f"{name:<10}{choices.ABOUT[name]}\n{'':<10}{cost.time}. {cost.download}.")
