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
class ParserKind:
    """A parser as the user is offered it."""

    title: str
    help: str
    settings: type[ParserSettings]
    #: The parser's class is here, as "module:name", and is imported when it is first needed.
    location: str

    def load(self) -> "type[Parser]":
        return pkgutil.resolve_name(f"workbench.models.parsers.{self.location}")


_TRANSITION = "transition.parser:TransitionParser"

PARSERS = {
    "committee": ParserKind(
        title="Committee",
        help="Several parsers of different kinds vote on each arc. The most accurate without a "
        "download, and the best judge of its own doubts.",
        settings=CommitteeSettings,
        location="committee:Committee",
    ),
    "graph": ParserKind(
        title="Graph",
        help="Weighs every possible arc and picks the best whole tree. Arcs may cross.",
        settings=GraphSettings,
        location="graph.parser:GraphParser",
    ),
    "arc-eager": ParserKind(
        title="Arc-eager",
        help="Reads word by word and attaches each as early as it can. The quickest; "
        "MaltParser's default system.",
        settings=transition.ArcEagerSettings,
        location=_TRANSITION,
    ),
    "arc-standard": ParserKind(
        title="Arc-standard",
        help="Reads word by word and attaches a word only when it has all its own dependents.",
        settings=transition.ArcStandardSettings,
        location=_TRANSITION,
    ),
    "covington": ParserKind(
        title="Covington",
        help="Tries each new word with the earlier ones, nearest first. Arcs may cross.",
        settings=transition.CovingtonSettings,
        location=_TRANSITION,
    ),
    "stack": ParserKind(
        title="Stack",
        help="Like arc-standard, but it may swap words to build arcs that cross.",
        settings=transition.StackSettings,
        location=_TRANSITION,
    ),
    "planar": ParserKind(
        title="Planar",
        help="Builds any tree whose arcs do not cross, with separate moves to attach and "
        "to move on.",
        settings=transition.PlanarSettings,
        location=_TRANSITION,
    ),
    "2-planar": ParserKind(
        title="2-planar",
        help="The planar parser with two stacks, so that arcs of one may cross arcs of the other.",
        settings=transition.TwoPlanarSettings,
        location=_TRANSITION,
    ),
    "neural": ParserKind(
        title="Neural",
        help="A small neural network chooses each move, as in Parsito and UDPipe. "
        "It gains most on larger treebanks.",
        settings=NeuralSettings,
        location="parsito.parser:NeuralParser",
    ),
    "best-first": ParserKind(
        title="Best-first",
        help="Jaf and Ramsay's NDParser: any classifier recommends actions, and an agenda lets it "
        "turn back. Made for comparing classifiers.",
        settings=BestFirstSettings,
        location="best_first.parser:BestFirstParser",
    ),
    "encoder": ParserKind(
        title="Encoder",
        help="Adds a large pretrained model that already knows the words of 100 languages. More "
        "accurate and slower than the committee; it needs a download.",
        settings=EncoderSettings,
        location="committee:Committee",
    ),
    "fine-tuned": ParserKind(
        title="Fine-tuned",
        help="Also tunes the pretrained model on your trees, which takes minutes. The "
        "most accurate; "
        "it needs a download.",
        settings=FineTunedSettings,
        location="fine_tuned:FineTuned",
    ),
}
DEFAULT_PARSER = "committee"
#: The user is offered these first. A recipe takes these names too, and stores the parser's own.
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
        # Settings may come as the user typed them. They are kept under their own names and types.
        typed = dataclasses.asdict(self.options)
        names = (key.strip().lower().replace("-", "_") for key in self.settings)
        object.__setattr__(self, "settings", {name: typed[name] for name in names})

    @property
    def options(self) -> Any:
        """All the settings, as an instance of the parser's declaration."""
        return make(PARSERS[self.parser].settings, self.settings)

    @property
    def title(self) -> str:
        """What the user knows the parser as, such as "Best"."""
        choices = (choice.title() for choice, parser in CHOICES.items() if parser == self.parser)
        return next(choices, PARSERS[self.parser].title)

    @property
    def reads_encoder(self) -> bool:
        return hasattr(self.options, "encoder")

    def untuned(self) -> "Recipe":
        """This recipe, but with `encoder` in the place of `fine-tuned`."""
        if self.parser != "fine-tuned":
            return self
        kept = {field.name for field in dataclasses.fields(EncoderSettings)}
        settings = {name: value for name, value in self.settings.items() if name in kept}
        return Recipe("encoder", settings, seed=self.seed)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(parser=stored["parser"], settings=stored["settings"], seed=stored["seed"])
