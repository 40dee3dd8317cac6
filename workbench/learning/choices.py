"""Quick, standard and best: what each gives, and what it costs in this project."""

from dataclasses import dataclass

from workbench import extras
from workbench.learning import pace
from workbench.learning.borrowing import MOST_WORDS
from workbench.learning.training import project_recipe
from workbench.models.encoder import files
from workbench.models.recipe import CHOICES, Recipe
from workbench.project.entry import Split, Status
from workbench.project.project import Project
from workbench.wording import roughly, sized

ABOUT = {
    "quick": "The fastest, with more left to correct.",
    "standard": "Several parsers vote. Right for most projects.",
    "best": "Knows 100 languages. The least to correct.",
}
#: These settings say what the user has, and not how to parse, so every choice keeps them.
_CARRIED = ("spaces_only", "vectors", "encoder")


@dataclass(frozen=True)
class Cost:
    time: str
    download: str


def recipe_for(choice: str, present: Recipe) -> Recipe:
    options = Recipe(choice).options
    carried = {k: v for k, v in present.settings.items() if k in _CARRIED and hasattr(options, k)}
    return Recipe(choice, carried, present.seed)


def choice_of(recipe: Recipe) -> str | None:
    """Return the choice that a recipe is, unless it has another parser or settings of its own."""
    same = (name for name in CHOICES if recipe_for(name, recipe) == recipe)
    return next(same, None)


def training_seconds(choice: str, words: int) -> float:
    return pace.training_seconds(CHOICES[choice], words)


def costs(project: Project) -> dict[str, Cost]:
    """Return the training time and download of each choice, without going online."""
    present, words = project_recipe(project), project.counts(words=True)
    learnt = Status.ACCEPTED, Status.IN_PROGRESS
    own = sum(words[split, status] for split in (Split.TRAIN, Split.POOL) for status in learnt)
    borrowed = min(words[Split.BORROWED, Status.ACCEPTED], MOST_WORDS)
    return {
        name: Cost(_time(name, own, borrowed), _download(recipe_for(name, present)))
        for name in CHOICES
    }


def _time(choice: str, own: int, borrowed: int) -> str:
    mine, once = (roughly(training_seconds(choice, words)) for words in (own, borrowed))
    if borrowed:
        said = f"Learns the borrowed trees once, in {once}"
        return f"{said}; yours in {mine}" if own else said
    if not own:
        return f"Would learn 300 trees in {roughly(training_seconds(choice, pace.USUAL_WORDS))}"
    return f"Learns your trees in {mine}"


def _download(recipe: Recipe) -> str:
    if not hasattr(recipe.options, "encoder"):
        return "No download"
    size = files.usual_size(files.readiness(recipe.options.encoder))
    if size and not extras.is_installed("encoder") and extras.obstacle():
        return "Not for this computer"
    return f"{sized(size)} to download" if size else "Downloaded"
