"""The best-first parser's settings, and the paper's feature sets."""

from dataclasses import dataclass

from workbench.models.classifiers import CLASSIFIERS
from workbench.models.parsers.settings import ParserSettings
from workbench.settings import Value, setting

FEATURE_SETS = tuple(
    base + extra
    for base in ("words", "pos", "words+pos")
    for extra in ("", "+location", "+location+span", "+span")
)
#: These settings give the parser that Jaf and Ramsay compare with MaltParser.
PAPER_SETTINGS: dict[str, Value] = {
    "classifier": "decision-tree",
    "features": "pos",
    "queue": 4,
    "stack": 3,
    "dependents": False,
}
MAX_WINDOW = 4
MAX_BETWEEN = 8
_ATTRIBUTES = {
    "words": {"word": "form"},
    "pos": {"pos": "upos"},
    "location": {"location": "position"},
    "span": {"start": "start", "end": "end"},
}


@dataclass(frozen=True)
class ItemAttribute:
    """One attribute of one item of the queue or stack."""

    #: This is its name in ARFF files and in rules.
    name: str
    #: These are the item and the attribute in the language of feature lists, such as s0 and upos.
    address: str
    attribute: str


@dataclass(frozen=True)
class BestFirstSettings(ParserSettings):
    classifier: str = setting(
        "kernel-svm", "Classifier", "What recommends each action.", choices=tuple(CLASSIFIERS)
    )
    features: str = setting(
        "words+pos",
        "Features",
        "What the classifier knows of each item: its word, its part of speech, its location in "
        "the sentence, and the span of words that it has gathered.",
        choices=FEATURE_SETS,
    )
    queue: int = setting(
        3, "Queue items", "How many waiting words the classifier sees.", low=1, high=MAX_WINDOW
    )
    stack: int = setting(
        2, "Stack items", "How many words of the stack the classifier sees.", low=1, high=MAX_WINDOW
    )
    dependents: bool = setting(
        True,
        "See dependents",
        "Also show the classifier the outermost dependents of the first queue and stack items, "
        "as MaltParser does. The paper's parser does not.",
    )
    agenda: int = setting(
        50,
        "Agenda",
        "How many states may wait to be explored, and how often a sentence may turn back to one.",
        low=1,
        high=1000,
    )
    between: int = setting(
        3,
        "Tags in a pattern",
        "A relation is chosen from the tags of its two words and of so many words between them.",
        low=0,
        high=MAX_BETWEEN,
    )

    @property
    def columns(self) -> list[ItemAttribute]:
        dependents = [
            ItemAttribute(f"{pile}_{side}most_dependent_1", f"{letter}0.{side}", "key")
            for pile, letter in (("queue", "b"), ("stack", "s"))
            for side in ("left", "right")
        ]
        items = [
            ItemAttribute(f"{pile}_{name}_{depth + 1}", f"{letter}{depth}", attribute)
            for pile, letter, size in (("queue", "b", self.queue), ("stack", "s", self.stack))
            for part in self.features.split("+")
            for name, attribute in _ATTRIBUTES[part].items()
            for depth in range(size)
        ]
        return items + dependents if self.dependents else items

    @property
    def feature_text(self) -> str:
        return ",".join(f"{column.address}.{column.attribute}" for column in self.columns)
