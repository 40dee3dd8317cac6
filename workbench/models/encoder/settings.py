"""The settings of the `encoder` parser."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.models.encoder.files import DEFAULT_ENCODER
from workbench.models.parsers.settings import NETWORK_EPOCHS, NETWORKS, CommitteeSettings
from workbench.settings import setting

if TYPE_CHECKING:
    from workbench.models.encoder.vectors import Encoder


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
    networks: int = setting(4, *NETWORKS, low=1, high=8)
    network_epochs: int = setting(30, *NETWORK_EPOCHS, low=1, high=100)

    def open_encoder(self) -> "Encoder":
        from workbench.models.encoder.vectors import Encoder

        return Encoder.open(self.encoder or DEFAULT_ENCODER, self.layers)
