"""The neural parser's settings."""

from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.models.parsers.settings import ParserSettings, passes
from workbench.settings import setting


@dataclass(frozen=True)
class NeuralSettings(ParserSettings):
    system: str = setting(
        "projective",
        "System",
        "Projective builds no arcs that cross. Swap reorders words to build any tree. Link2 "
        "may also link words that have one word between them.",
        choices=("projective", "swap", "link2"),
    )
    oracle: str = setting(
        "auto",
        "Oracle",
        "What it learns from. Static: the right moves only. Dynamic: also the best way on after "
        "a mistake (projective only). Search: the move whose parse ends best. Auto is dynamic "
        "where there is one, else static.",
        choices=("auto", "static", "dynamic", "search"),
    )
    epochs: int = passes(12)
    hidden: int = setting(
        200, "Hidden units", "The size of the one hidden layer.", low=8, high=1000
    )
    embedding: int = setting(
        16, "Embedding size", "How many numbers stand for a form, tag or relation.", low=2, high=100
    )

    def __post_init__(self) -> None:
        if self.oracle == "dynamic" and self.system != "projective":
            raise WorkbenchError(
                f"The {self.system} system has no dynamic oracle. Choose static or search."
            )

    @property
    def engine_system(self) -> str:
        """Arc-hybrid builds the trees that arc-standard does, and has a quick dynamic oracle."""
        if self.system == "projective":
            return "arc-hybrid" if self.oracle in ("auto", "dynamic") else "arc-standard"
        return "lazy-swap" if self.system == "swap" else "link2"
