"""The settings that every parser has, and those of the graph parser and the committee."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.settings import setting

if TYPE_CHECKING:
    from workbench.models.encoder.vectors import Encoder
_JACKKNIFE = (
    "Expect tagging errors",
    "Also learn from the trees as the tagger would tag them. This helps on raw text, but a "
    "single parser pays for it where the tags are right.",
)
NETWORK_EPOCHS = (
    "Passes of the network",
    "How many times a network reads about 300 trees. It reads more trees fewer times.",
)
NETWORKS = (
    "Networks",
    "How many small neural networks vote. More are slower and a little more accurate.",
)


@dataclass(frozen=True)
class ParserSettings:
    jackknife: bool = setting(False, *_JACKKNIFE)
    vectors: str = setting(
        "",
        "Word vectors",
        "An optional word2vec or fastText text file. Words with like vectors share what is learnt.",
        kind="file",
    )

    def open_encoder(self) -> "Encoder | None":
        """The pretrained encoder that the tagger is to read, if any."""
        return None


@dataclass(frozen=True)
class GraphSettings(ParserSettings):
    epochs: int = setting(
        8, "Passes", "How many times the parser reads the training trees.", low=1, high=100
    )
    projective: bool = setting(
        False,
        "Projective, with siblings",
        "Never build arcs that cross, and in return judge each word beside its siblings.",
    )


@dataclass(frozen=True)
class CommitteeSettings(ParserSettings):
    jackknife: bool = setting(True, *_JACKKNIFE)
    members: int = setting(
        3,
        "Transition parsers",
        "How many vote beside the graph parser and the network. More are slower, and seldom "
        "more accurate.",
        low=1,
        high=9,
    )
    epochs: int = setting(
        7,
        "Passes",
        "How many times the transition parsers and the graph parser read the training trees.",
        low=1,
        high=100,
    )
    networks: int = setting(1, *NETWORKS, low=1, high=8)
    network_epochs: int = setting(15, *NETWORK_EPOCHS, low=1, high=100)
