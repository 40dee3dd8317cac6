"""These commands cross-validate parsers and run the classifier study."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import (
    AsJson,
    Assignments,
    Encoding,
    ParserName,
    Scheduler,
    Seed,
    make_recipe,
    open_project,
    say,
    show,
    show_progress,
    usable_trees,
)
from workbench.cli.sheets import TableFile, check_sheet_files
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.project.project import Project

app = typer.Typer()

Trees = Annotated[Path, typer.Argument(help="Corrected trees, as CoNLL-U.")]
Folds = Annotated[int, typer.Option(min=2, help="Into how many parts the trees are split.")]


@app.command()
def crossval(
    file: Trees,
    folds: Folds = 10,
    parser: ParserName = None,
    assignments: Assignments = None,
    retag: Annotated[bool, typer.Option("--retag", help="Parse from the words alone.")] = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a parser by k-fold cross-validation."""
    from workbench.experiments.crossval import validate_each
    from workbench.learning.evaluation import Start
    from workbench.treebank.gold import Use

    recipe = make_recipe(parser, assignments, seed)
    trees = usable_trees(file, Use.STUDY, encoding)
    start = Start.WORDS if retag else Start.TAGS
    with show_progress() as progress:
        (validation,) = validate_each([recipe], trees, folds, scheduler, progress, start)
    show(validation.as_json() if as_json else validation.table().to_text())


@app.command("best-parser")
def best_parser(
    file: Trees,
    folds: Folds = 5,
    parsers: Annotated[
        list[str] | None,
        typer.Option("--parser", metavar="NAME", help="A candidate, in place of the usual ones."),
    ] = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Rank parsers by cross-validation, and test the lead."""
    from workbench.experiments.best_parser import candidates, find_best
    from workbench.treebank.gold import Use

    recipes = [make_recipe(name, assignments=None, seed=seed) for name in _listed(parsers)]
    if not recipes:
        recipes = candidates(make_recipe(parser=None, assignments=None, seed=seed))
    trees = usable_trees(file, Use.STUDY, encoding)
    with show_progress() as progress:
        ranking = find_best(recipes, trees, folds, scheduler, progress)
    show(ranking.as_json() if as_json else f"{ranking.table().to_text()}\n\n{ranking.verdict}")


@app.command()
def classifiers(
    train: Trees,
    dev: Annotated[Path, typer.Option(help="The trees that each cell is scored on.")],
    names: Annotated[
        list[str] | None,
        typer.Option("--classifier", metavar="NAME", help="Only these, such as decision-tree."),
    ] = None,
    features: Annotated[
        list[str] | None, typer.Option(metavar="SET", help="Only these, such as words+pos.")
    ] = None,
    windows: Annotated[
        list[str] | None,
        typer.Option("--window", metavar="QxS", help="Only these queue and stack sizes: 4x3."),
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(min=0.001, max=1e7, metavar="SECONDS", help="Stop a cell after so long."),
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(metavar="PROJECT", help="Store the cells in this project, and resume there."),
    ] = None,
    by_window: Annotated[
        str | None,
        typer.Option(
            metavar="MEASURE", help="Show features by windows, for accuracy, LAS, UAS or LA."
        ),
    ] = None,
    table: TableFile = None,
    heat_map: Annotated[Path | None, typer.Option(help="Save the heat map of LAS.")] = None,
    scatter: Annotated[Path | None, typer.Option(help="Save accuracy against LAS.")] = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Compare classifiers, features and windows in best-first."""
    from workbench.experiments.classifier_study import grid, running
    from workbench.experiments.classifier_study.results import MEASURES
    from workbench.treebank.gold import Use

    if by_window and by_window.lower() not in MEASURES:
        raise WorkbenchError(
            f"There is no measure {by_window!r}. Choose from: {', '.join(MEASURES)}."
        )
    cells = grid.grid(
        _listed(names) or grid.PAPER_CLASSIFIERS,
        _listed(features) or grid.FEATURE_SETS,
        _listed(windows) or grid.WINDOWS,
    )
    check_sheet_files(train, dev, keep, table=table, chart=heat_map)
    check_sheet_files(train, dev, keep, chart=scatter)
    trees = usable_trees(train, Use.STUDY, encoding)
    material = running.material_of(trees, usable_trees(dev, Use.SCORE, encoding), seed)
    if repeated := len(trees) - len(material.train):
        say(f"{train}: {repeated:,} trees repeat dev sentences, and were left out of training.")
    with _project_to_keep_in(keep) as project, show_progress(kernels=False) as progress:
        results = running.study(
            material, cells, budget or grid.BUDGET, project, scheduler, progress
        )
    shown = results.by_window(by_window.lower()) if by_window else results.table()
    if table:
        shown.save(table)
    for path, draw in ((heat_map, results.heat_map), (scatter, results.scatter)):
        if path:
            from workbench.figures.save import save_figure

            save_figure(draw("las", None, dark=False), path)
    show(results.as_json() if as_json else f"{shown.to_text()}\n\n{results.summary}")


@app.command()
def steps(
    train: Trees,
    dev: Annotated[Path | None, typer.Option(help="Trees to judge the classifier on.")] = None,
    sentence: Annotated[
        str | None, typer.Option(metavar="ID", help="Step through this sent_id or number.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Parse this text, and step through it.")] = None,
    arff: Annotated[Path | None, typer.Option(help="Save the state-action pairs.")] = None,
    rules: Annotated[Path | None, typer.Option(help="Save the state-action rules.")] = None,
    patterns: Annotated[Path | None, typer.Option(help="Save the patterns: .csv, .tex.")] = None,
    assignments: Assignments = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Show the best-first parser's five steps."""
    from workbench.experiments.classifier_study.five_steps import FiveSteps, derive
    from workbench.learning.files import place_of
    from workbench.project.guard import check_output
    from workbench.treebank.gold import Use

    recipe = make_recipe("best-first", assignments, seed)
    for output in filter(None, (arff, rules)):
        check_output(output, train, dev)
    check_sheet_files(train, dev, table=patterns)
    trees = usable_trees(train, Use.STUDY, encoding)
    held_out = usable_trees(dev, Use.SCORE, encoding) if dev else []
    tree = trees[place_of(trees, sentence, train)]
    with show_progress() as progress:
        made = FiveSteps(recipe, trees, held_out, progress)
        derivation = made.derive_text(text) if text else derive(tree, made.model)
    if arff:
        made.save_arff(arff)
    if rules:
        made.save_rules(rules)
    if patterns:
        made.patterns.save(patterns)
    show(f"{derivation.table().to_text()}\n\n{made.confusion.to_text()}\n\n{made.verdict}")


def _project_to_keep_in(path: Path | None) -> AbstractContextManager["Project | None"]:
    """Open the project that `--keep` names, or make it if there is none yet."""
    from workbench.project.project import Project

    if path is None:
        return nullcontext()
    return open_project(path) if path.exists() else Project.create(path)


def _listed(values: list[str] | None) -> list[str]:
    """List the values of an option that may be repeated, or hold several parted by commas."""
    return [part for value in values or () for part in value.split(",")]
