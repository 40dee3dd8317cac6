"""The jobs that `process.ask` can name, and what is kept between them."""

from collections.abc import Callable, Sequence
from typing import Any

from workbench.models.arrays import Array, State
from workbench.models.encoder.running import hardware
from workbench.models.encoder.running.network import TunedNetwork
from workbench.models.encoder.running.training import Tuning
from workbench.models.encoder.running.transformer import Transformer
from workbench.models.encoder.tuning.examples import Labels
from workbench.models.encoder.vectors import Encoder

#: Retraining asks the model in use, the new one and the borrowed one.
_MOST_NETWORKS = 3

#: The network that was used last is the last of these.
_networks: dict[str, TunedNetwork] = {}
_tunings: dict[str, Tuning] = {}


class NotHeld(Exception):
    """The job must be asked for again, with the material of what it works on."""


def run(job: str, values: State, key: str | None, material: State | None = None) -> Any:
    if job in _OF_NETWORK:
        return _OF_NETWORK[job](_network(str(key), material), **values)
    if job in _OF_TUNING:
        return _OF_TUNING[job](_tuning(str(key), material), **values)
    return _PLAIN[job](**values)


def _network(key: str, material: State | None) -> TunedNetwork:
    if key in _networks:
        network = _networks.pop(key)
    elif material:
        encoder, labels = Encoder.restore(material["encoder"]), Labels.restore(material)
        network = TunedNetwork(encoder, labels, material["weights"])
    else:
        raise NotHeld
    _networks[key] = network
    if len(_networks) > _MOST_NETWORKS:
        del _networks[next(iter(_networks))]
    return network


def _tuning(key: str, material: State | None) -> Tuning:
    if material:
        _tunings[key] = Tuning(material)
    if key not in _tunings:
        raise NotHeld
    return _tunings[key]


def _release(key: str) -> None:
    _tunings.pop(key, None)


def _encode(encoder: State, sentences: Sequence[Sequence[str]]) -> list[Array]:
    restored = Encoder.restore(encoder)
    return Transformer.of(restored).encode(sentences, restored.layers)


_PLAIN: dict[str, Callable[..., Any]] = {
    "use_gpu": hardware.use_gpu,
    "device": hardware.gpu_in_use,
    "encode": _encode,
    "release": _release,
}
_OF_NETWORK: dict[str, Callable[..., Any]] = {
    "read_words": TunedNetwork.read_words,
    "read_texts": TunedNetwork.read_texts,
}
_OF_TUNING: dict[str, Callable[..., Any]] = {"step": Tuning.step, "weights": Tuning.weights}
