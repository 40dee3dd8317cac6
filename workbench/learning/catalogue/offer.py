"""What a project is offered for its language, and how long that takes to learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench import extras
from workbench.errors import WorkbenchError
from workbench.learning.borrowing import MOST_WORDS
from workbench.learning.catalogue.coverage import Coverage, encoder_coverage
from workbench.learning.catalogue.ranking import Suggestion, suggestions
from workbench.learning.catalogue.traits import SENTENCES_JUDGED, TextTraits
from workbench.learning.catalogue.treebanks import ListedTreebank
from workbench.learning.choices import training_seconds
from workbench.models.encoder import files
from workbench.models.encoder.files import Readiness
from workbench.project.entry import Filter
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.treebank.languages import language_code
from workbench.wording import roughly, sized

# This lists the labels of the imports that gave the project's borrowed trees.
_BORROWING_STEPS = """SELECT DISTINCT label FROM corpus
    CROSS JOIN versions ON versions.id = version CROSS JOIN steps ON steps.id = step
    WHERE corpus.split = 'borrowed'"""


@dataclass(frozen=True)
class BestOffer:
    """Whether Best suits a language, and what it still needs on this computer."""

    coverage: Coverage
    readiness: Readiness
    #: This says why it cannot be had here. It is empty if it can.
    obstacle: str
    #: So many bytes are still to be downloaded.
    size: int

    @classmethod
    def of(cls, language: str, text: TextTraits) -> "BestOffer":
        """This does not go online, but may import large libraries."""
        readiness = files.readiness()
        return cls(
            coverage=encoder_coverage(language, text.script),
            readiness=readiness,
            obstacle=extras.obstacle() if readiness is Readiness.NOT_INSTALLED else "",
            size=files.usual_size(readiness),
        )

    @property
    def is_advised(self) -> bool:
        return self.coverage.is_known and not self.obstacle

    @property
    def description(self) -> str:
        if self.obstacle:
            return f"{files.NOT_INSTALLED} {self.obstacle}"
        cost = f"It is a download of {sized(self.size)}." if self.size else "It is downloaded."
        return f"{self.coverage.description} {cost}"


@dataclass(frozen=True)
class LanguageOffer:
    language: str
    #: This is empty if there is no language.
    suggestions: list[Suggestion]
    best: BestOffer

    @classmethod
    def of(cls, language: str, text: InputFile | None) -> "LanguageOffer":
        traits = TextTraits.of_file(text) if text else TextTraits()
        ranked = suggestions(language, traits) if language else []
        return cls(language, ranked, BestOffer.of(language, traits))

    @classmethod
    def while_typing(cls, typed: str, text: Path | None) -> "LanguageOffer":
        """A name that is not yet any language's counts as none."""
        try:
            language = language_code(typed)
        except WorkbenchError:
            language = ""
        return cls.of(language, InputFile(text) if text else None)


def suggestions_for(project: Project) -> list[Suggestion]:
    """Leave out what the project has borrowed. One that has borrowed any is advised no more."""
    first = project.entries(Filter(ids=project.ids()[:SENTENCES_JUDGED]))
    text = TextTraits.of([entry.sentence.text for entry in first])
    steps = {label for (label,) in project.query(_BORROWING_STEPS)}
    return [
        replace(each, is_advised=each.is_advised and not steps)
        for each in suggestions(project.get("language", ""), text)
        if f"Borrow {each.treebank.repository}" not in steps
    ]


def learning_time(treebanks: Sequence[ListedTreebank], with_best: bool) -> str:
    """Say how long these take to learn, or return an empty text if there are none."""
    words = min(sum(treebank.words for treebank in treebanks), MOST_WORDS)
    if not words:
        return ""
    standard, best = (roughly(training_seconds(name, words)) for name in ("standard", "best"))
    said = f"Learning the borrowed trees takes {standard}"
    return f"{said}, and then {best} for Best, while you work." if with_best else f"{said}."
