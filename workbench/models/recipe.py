"""The parsers by name, and the recipe of a model. Nothing here imports numba."""

import dataclasses
import pkgutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from workbench.errors import WorkbenchError
from workbench.models.parsers.best_first.settings import BestFirstSettings
from workbench.models.parsers.parsito.settings import NeuralSettings
from workbench.models.parsers.settings import (
    CommitteeSettings,
    EncoderSettings,
    FineTunedSettings,
    GraphSettings,
    ParserSettings,
)
from workbench.models.parsers.transition import settings as transition
from workbench.settings import Value, make

if TYPE_CHECKING:
    from workbench.models.parsers.parser import Parser

MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Kind:
    title: str
    help: str
    settings: type[ParserSettings]
    #: The parser's class as "module:name", imported when first needed.
    location: str

    def load(self) -> "type[Parser]":
        return pkgutil.resolve_name(f"workbench.models.parsers.{self.location}")


_TRANSITION = "transition.parser:TransitionParser"

PARSERS = {
    "committee": Kind(
        "Committee",
        "Several parsers of different kinds vote on each arc. The most accurate without a "
        "download, and the best judge of its own doubts.",
        CommitteeSettings,
        "committee:Committee",
    ),
    "graph": Kind(
        "Graph",
        "Weighs every possible arc and picks the best whole tree. Arcs may cross.",
        GraphSettings,
        "graph.parser:GraphParser",
    ),
    "arc-eager": Kind(
        "Arc-eager",
        "Reads word by word and attaches each as early as it can. The quickest; "
        "MaltParser's default system.",
        transition.ArcEagerSettings,
        _TRANSITION,
    ),
    "arc-standard": Kind(
        "Arc-standard",
        "Reads word by word and attaches a word only when it has all its own dependents.",
        transition.ArcStandardSettings,
        _TRANSITION,
    ),
    "covington": Kind(
        "Covington",
        "Tries each new word with the earlier ones, nearest first. Arcs may cross.",
        transition.CovingtonSettings,
        _TRANSITION,
    ),
    "stack": Kind(
        "Stack",
        "Like arc-standard, but it may swap words to build arcs that cross.",
        transition.StackSettings,
        _TRANSITION,
    ),
    "planar": Kind(
        "Planar",
        "Builds any tree whose arcs do not cross, with separate moves to attach and to move on.",
        transition.PlanarSettings,
        _TRANSITION,
    ),
    "2-planar": Kind(
        "2-planar",
        "The planar parser with two stacks, so that arcs of one may cross arcs of the other.",
        transition.TwoPlanarSettings,
        _TRANSITION,
    ),
    "neural": Kind(
        "Neural",
        "A small neural network chooses each move, as in Parsito and UDPipe. "
        "It gains most on larger treebanks.",
        NeuralSettings,
        "parsito.parser:NeuralParser",
    ),
    "best-first": Kind(
        "Best-first",
        "Jaf and Ramsay's NDParser: any classifier recommends actions, and an agenda lets it "
        "turn back. Made for comparing classifiers.",
        BestFirstSettings,
        "best_first.parser:BestFirstParser",
    ),
    "encoder": Kind(
        "Encoder",
        "Adds a large pretrained model that already knows the words of 100 languages. More "
        "accurate and slower than the committee; it needs a download.",
        EncoderSettings,
        "committee:Committee",
    ),
    "fine-tuned": Kind(
        "Fine-tuned",
        "Also tunes the pretrained model on your trees, which takes minutes. The most accurate; "
        "it needs a download.",
        FineTunedSettings,
        "fine_tuned:FineTuned",
    ),
}
DEFAULT_PARSER = "committee"
#: What the user is offered first. A recipe takes these names too, and stores the parser's own.
CHOICES = {"quick": "arc-eager", "standard": DEFAULT_PARSER, "best": "fine-tuned"}


@dataclass(frozen=True)
class Recipe:
    """How to train a model. `settings` holds those that were chosen; the rest are defaults."""

    parser: str = DEFAULT_PARSER
    settings: dict[str, Value] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        name = self.parser.strip().lower()
        object.__setattr__(self, "parser", CHOICES.get(name, name))
        if self.parser not in PARSERS:
            raise WorkbenchError(
                f"There is no parser {self.parser!r}. Choose from: {', '.join(PARSERS)}."
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise WorkbenchError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")
        typed = dataclasses.asdict(self.options)
        names = (key.strip().lower().replace("-", "_") for key in self.settings)
        object.__setattr__(self, "settings", {name: typed[name] for name in names})

    @property
    def options(self) -> Any:
        """All the settings, as an instance of the parser's declaration."""
        return make(PARSERS[self.parser].settings, self.settings)

    @property
    def reads_encoder(self) -> bool:
        return hasattr(self.options, "encoder")

    def untuned(self) -> "Recipe":
        """This recipe, but with `encoder` in the place of `fine-tuned`."""
        if self.parser != "fine-tuned":
            return self
        kept = {field.name for field in dataclasses.fields(EncoderSettings)}
        return Recipe("encoder", {k: v for k, v in self.settings.items() if k in kept}, self.seed)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["parser"], stored["settings"], stored["seed"])
