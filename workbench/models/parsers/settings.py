"""The settings that every parser has, and those of the graph parser and the committees."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from workbench.models.encoder.files import DEFAULT_ENCODER
from workbench.settings import setting

if TYPE_CHECKING:
    from workbench.models.encoder.vectors import Encoder

_JACKKNIFE = (
    "Expect tagging errors",
    "Also learn from the trees as the tagger would tag them. This helps on raw text, but a "
    "single parser pays for it where the tags are right.",
)
_NETWORK_EPOCHS = (
    "Passes of the network",
    "How many times a network reads up to 25,000 words. It reads more words fewer times.",
)
_NETWORKS = (
    "Networks",
    "How many small neural networks vote. More are slower and a little more accurate.",
)
_MOST_NETWORKS, _MOST_NETWORK_EPOCHS = 8, 100


def passes(default: int, who_reads: str = "the parser reads") -> int:
    help_text = f"How many times {who_reads} the training trees."
    return setting(default, "Passes", help_text, low=1, high=100)


@dataclass(frozen=True)
class ParserSettings:
    jackknife: bool = setting(False, *_JACKKNIFE)
    vectors: str = setting(
        "",
        "Word vectors",
        "An optional word2vec or fastText text file. Words with like vectors share what is learnt.",
        kind="file",
    )
    spaces_only: bool = setting(
        False,
        "Split at spaces only",
        "For text that already has a space between every two words. Otherwise raw text is split "
        "as your trees are.",
    )

    def open_encoder(self) -> "Encoder | None":
        """The pretrained encoder that the tagger is to read, if any."""
        return None

    def for_foreign_language(self) -> Self:
        """The settings for a language that the encoder does not know."""
        return self

    def for_automatic_trees(self) -> tuple[Self, Self]:
        """The settings for a pool of automatic trees, and for the user's trees after it."""
        return self, self


@dataclass(frozen=True)
class GraphSettings(ParserSettings):
    epochs: int = passes(8)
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
    epochs: int = passes(7, "the transition parsers and the graph parser read")
    networks: int = setting(1, *_NETWORKS, low=1, high=_MOST_NETWORKS)
    network_epochs: int = setting(30, *_NETWORK_EPOCHS, low=1, high=_MOST_NETWORK_EPOCHS)

    def for_automatic_trees(self) -> tuple[Self, Self]:
        # Only a network goes on gaining from the pool, and long training after it would undo that.
        linear = math.ceil(self.epochs / 2)
        return (
            replace(self, epochs=linear),
            replace(self, epochs=linear, network_epochs=math.ceil(self.network_epochs / 3)),
        )


@dataclass(frozen=True)
class EncoderSettings(CommitteeSettings):
    encoder: str = setting(
        DEFAULT_ENCODER,
        "Encoder",
        "The name of a downloaded model of the BERT family, or a folder that holds one.",
    )
    layers: int = setting(
        8,
        "Encoder layers",
        "How many of the encoder's layers to run. Fewer are quicker and less accurate.",
        low=1,
        high=48,
    )
    networks: int = setting(4, *_NETWORKS, low=1, high=_MOST_NETWORKS)

    def open_encoder(self) -> "Encoder":
        from workbench.models.encoder.vectors import Encoder

        return Encoder.open(self.encoder or DEFAULT_ENCODER, self.layers)


@dataclass(frozen=True)
class FineTunedSettings(EncoderSettings):
    networks: int = setting(2, *_NETWORKS, low=1, high=_MOST_NETWORKS)
    tuned_layers: int = setting(
        10,
        "Tuned layers",
        "How many of the encoder's layers to tune. Tuning time grows in proportion.",
        low=1,
        high=48,
    )
    tuning_epochs: int = setting(
        30,
        "Passes of tuning",
        "How many times the encoder reads about 300 trees. It reads more trees fewer times.",
        low=1,
        high=100,
    )

    def for_foreign_language(self) -> Self:
        # The small networks are then the best voters, and tuning leaves time to do more for them.
        return replace(
            self,
            networks=min(2 * self.networks, _MOST_NETWORKS),
            network_epochs=min(2 * self.network_epochs, _MOST_NETWORK_EPOCHS),
        )

    def open_tuned(self, share: float = 1) -> "Encoder":
        """The encoder up to this share of the layers that may be tuned."""
        return replace(self, layers=math.ceil(share * self.tuned_layers)).open_encoder()
