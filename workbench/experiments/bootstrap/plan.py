"""What a run will do: its strategy, its settings and its parsers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.strategies import STRATEGIES, Strategy, strategy_named
from workbench.models.encoder.files import Readiness, readiness
from workbench.models.recipe import CHOICES, DEFAULT_PARSER, PARSERS, Recipe
from workbench.settings import Value, make, setting
from workbench.treebank.sentence import MAX_WORDS

AUTO = "auto"
_OTHER_PARSER = (AUTO, *PARSERS)
_MOST_SENTENCES = 100_000
_VOTERS = 8
#: The voters' seeds are this far apart, since a committee gives its members the seeds that follow
#: its own.
_SEEDS_APART = 20
#: These are the titles of a run's learners and teacher, under the prefixes of their settings.
ROLES = {
    "parser": "Parser",
    "partner": "Second parser",
    "third": "Third parser",
    "teacher": "Teacher",
}


@dataclass(frozen=True)
class Method:
    """The defaults are the papers' self-training; each strategy changes some of them."""

    iterations: int = setting(
        6, "Iterations", "How often to add trees and retrain.", low=0, high=200
    )
    batch: int = setting(
        250, "Batch", "Pool sentences parsed for each iteration.", low=1, high=_MOST_SENTENCES
    )
    correct: int = setting(
        75,
        "To correct",
        "How many sentences of each batch you correct. Active learning asks instead about "
        "single words, a share of as many as these hold.",
        low=1,
        high=_MOST_SENTENCES,
    )
    share: float = setting(
        0.47,
        "Share of words",
        "You are asked about the batch's most doubtful words: as many as this share of the words "
        "in the sentences to correct.",
        low=0.01,
        high=1,
    )
    spread: int = setting(
        300,
        "Spread over",
        "The most sentences of a batch in which you are asked about words.",
        low=1,
        high=_MOST_SENTENCES,
    )
    selection: str = setting(
        "random",
        "Selection",
        "Which sentences are taken first: any; those the parser is most or least sure of; those "
        "on which two parsers agree or disagree most; or those with most new words.",
        choices=("random", "confidence", "doubt", "agreement", "disagreement", "diversity"),
    )
    min_words: int = setting(1, "Shortest", "Leave out shorter sentences.", low=1, high=MAX_WORDS)
    max_words: int = setting(
        MAX_WORDS, "Longest", "Leave out longer sentences.", low=1, high=MAX_WORDS
    )
    distinct: bool = setting(
        default=True,
        label="Retweets once",
        help="Take only the first of sentences that are nearly the same.",
    )
    mixed: int = setting(
        0,
        "Self-train between",
        "Sentences to self-train on after each round of correction.",
        low=0,
        high=_MOST_SENTENCES,
    )
    partner: str = setting(
        AUTO,
        "Second parser",
        "With auto, one of another kind than the first.",
        choices=_OTHER_PARSER,
    )
    third: str = setting(
        AUTO, "Third parser", "With auto, one unlike the other two.", choices=_OTHER_PARSER
    )
    teacher: str = setting(
        AUTO,
        "Teacher",
        "With auto, the most accurate parser that is installed.",
        choices=_OTHER_PARSER,
    )
    voters: int = setting(
        1,
        "Voters",
        "How many copies of the parser that labels, each from its own seed, vote on the trees. "
        f"0 takes {_VOTERS}; of a parser on an encoder 1, or 2 where it teaches itself.",
        low=0,
        high=20,
    )
    agreement: str = setting(
        "none",
        "Agreement on",
        "Learn only the whole trees, or only the arcs, on which two parsers agree.",
        choices=("none", "trees", "arcs"),
    )
    disagreement: bool = setting(
        default=False,
        label="Only what is new",
        help="Give a parser only the trees that it would have got wrong.",
    )
    sure: float = setting(
        0.0,
        "Least confidence",
        "Leave out automatic arcs that are less likely than this.",
        low=0,
        high=1,
    )
    weight: float = setting(
        1.0,
        "Weight",
        "What an automatic tree counts for, beside a gold tree's 1.",
        low=0.01,
        high=1,
    )
    gold_last: bool = setting(
        default=False,
        label="Your trees last",
        help="Learn the automatic trees first and then yours alone, and not all at once.",
    )
    relabel: bool = setting(
        default=False,
        label="Label afresh",
        help="Parse the sentences of earlier iterations again each time.",
    )
    tagger: bool = setting(
        default=False,
        label="Retrain the tagger",
        help="The tagger learns from the added sentences too.",
    )
    tags: str = setting(
        "given",
        "Tags",
        "Use the tags that the pool came with, and then those of dev and test, or hide them.",
        choices=("given", "automatic"),
    )
    patience: int = setting(
        0,
        "Patience",
        "Stop after so many iterations with no new best on dev; 0 never stops.",
        low=0,
        high=200,
    )
    seed: int = setting(0, "Seed", "The same seed gives the same run.", low=0, high=2**31 - 1000)


@dataclass(frozen=True)
class RunPlan:
    strategy: str
    method: Method
    #: The student comes first, and then the parsers that learn beside it.
    learners: tuple[Recipe, ...]
    teacher: Recipe | None = None
    #: This is the path of a gold file that answers in place of the linguist.
    answers: str = ""
    #: A trial only measures: it changes neither the corpus nor the project's models.
    trial: bool = False
    #: This is the id of the run whose corrections this one is given again.
    repeat_of: int | None = None

    @property
    def kind(self) -> Strategy:
        return STRATEGIES[self.strategy]

    @property
    def asks(self) -> bool:
        return bool(self.kind.asks)

    @property
    def name(self) -> str:
        return f"{self.kind.title}, {self.learners[0].parser}"

    @property
    def recipes(self) -> dict[str, Recipe]:
        """Return each of its parsers, by its key in `ROLES`."""
        learners = dict(zip(ROLES, self.learners, strict=False))
        return learners | ({"teacher": self.teacher} if self.teacher else {})

    @property
    def voters(self) -> list[Recipe]:
        """Return the teacher or student that labels, and then the copies that vote with it."""
        first = self.teacher or self.learners[0]
        # Parsers on an encoder are costly, so only one votes. If it teaches itself, it needs a
        # second opinion, so two do.
        on_encoder = 2 if first.parser == self.learners[0].parser else 1
        count = self.method.voters or (on_encoder if first.reads_encoder else _VOTERS)
        return [replace(first, seed=first.seed + _SEEDS_APART * n) for n in range(count)]

    def with_settings(self, values: Mapping[str, Value]) -> "RunPlan":
        """Return a plan whose parsers have these settings, each named as `ROLE.NAME`."""
        recipes = self.recipes
        own: dict[str, dict[str, Value]] = {role: {} for role in recipes}
        for key, value in values.items():
            role, _, name = key.strip().lower().partition(".")
            if role not in recipes:
                raise WorkbenchError(
                    f"There is no setting {key!r}. The settings of this run's parsers begin with: "
                    f"{', '.join(f'{each}.' for each in recipes)}"
                )
            own[role][name] = value
        return self.with_recipes(
            {role: replace(r, settings=r.settings | own[role]) for role, r in recipes.items()}
        )

    def with_recipes(self, chosen: Mapping[str, Recipe]) -> "RunPlan":
        """Return a plan with each chosen recipe's settings, if its role has the same parser."""
        recipes = self.recipes
        for role, recipe in chosen.items():
            if role in recipes and recipes[role].parser == recipe.parser:
                recipes[role] = replace(recipes[role], settings=recipe.settings)
        teacher = recipes.pop("teacher", None)
        return replace(self, learners=tuple(recipes.values()), teacher=teacher)

    def with_seed(self, seed: int) -> "RunPlan":
        return replace(
            self,
            method=replace(self.method, seed=seed),
            learners=tuple(replace(r, seed=seed + n) for n, r in enumerate(self.learners)),
            teacher=self.teacher and replace(self.teacher, seed=seed),
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "method": asdict(self.method),
            "learners": [recipe.to_json() for recipe in self.learners],
            "teacher": self.teacher and self.teacher.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "RunPlan":
        parts: dict[str, Any] = {
            "method": make(Method, stored["method"]),
            "learners": tuple(map(Recipe.from_json, stored["learners"])),
            "teacher": stored["teacher"] and Recipe.from_json(stored["teacher"]),
        }
        return cls(**stored | parts)


def make_plan(strategy: str, student: Recipe, values: Mapping[str, Value]) -> RunPlan:
    """Return a strategy's preset with `values` in place of some settings, and every parser named.

    A name with a dot, such as `partner.system`, is a setting of one of the parsers.
    """
    of_parsers = {name: value for name, value in values.items() if "." in name}
    values = {name: value for name, value in values.items() if name not in of_parsers}
    chosen = strategy_named(strategy)
    preset = make(Method, chosen.preset)
    method = make(Method, {**chosen.preset, **values})
    for name, value in asdict(method).items():
        if name not in chosen.settings and value != getattr(preset, name):
            raise WorkbenchError(f"The strategy {strategy} has no use for the setting {name}.")
    if method.min_words > method.max_words:
        raise WorkbenchError("The shortest sentence length is greater than the longest.")
    if method.disagreement and method.agreement != "none" and chosen.partners < 2:
        raise WorkbenchError(
            "Two parsers cannot both agree and disagree on a tree. Choose one, or tri-training."
        )
    learners = [student]
    compares = method.agreement != "none" or method.selection.endswith("agreement")
    partners = chosen.partners
    if compares and not partners and not chosen.has_teacher:
        partners = 1  # Agreement needs a second parser to agree with.
    for wanted in (method.partner, method.third)[:partners]:
        learners.append(_unlike(learners, wanted))
    teacher = None
    if chosen.has_teacher:
        wanted = strongest_parser() if method.teacher == AUTO else method.teacher
        teacher = student if wanted == student.parser else Recipe(wanted)
    plan = RunPlan(strategy, method, tuple(learners), teacher)
    return plan.with_settings(of_parsers).with_seed(method.seed)


def _unlike(learners: list[Recipe], wanted: str) -> Recipe:
    taken = [recipe.parser for recipe in learners]
    kinds = ("graph", "arc-eager", "arc-standard")
    return Recipe(next(k for k in kinds if k not in taken) if wanted == AUTO else wanted)


def strongest_parser() -> str:
    """Return the strongest parser that can be trained on this computer."""
    return CHOICES["best"] if readiness() is Readiness.READY else DEFAULT_PARSER
