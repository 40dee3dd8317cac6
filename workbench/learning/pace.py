"""How long training takes on this computer.

A rough guess comes from a moment's arithmetic. Once a parser has been trained here, its own times
take the place of that.
"""

import functools
import json
import statistics
import time
import timeit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.models.recipe import Recipe
from workbench.treebank.sentence import Sentence

#: The times below were measured on this many words, which is about 300 trees.
USUAL_WORDS = 7000
#: Each parser has three numbers, for two cores with AVX2: the seconds that training always takes,
#: the seconds that USUAL_WORDS add, and the power of the number of words by which those grow. The
#: power is below 1, since networks make fewer passes over a larger treebank.
_TRAINING = {
    "arc-eager": (0.5, 1.5, 0.8),
    "committee": (0.5, 7.0, 0.9),
    "fine-tuned": (15.0, 400.0, 0.4),
}
#: On that computer, the two kinds of arithmetic of `_probe` take so many seconds.
_LOOP_SECONDS, _PRODUCT_SECONDS = 0.00055, 0.00027
#: A training on fewer words than this says little, since it is mostly waiting for libraries.
_LEAST_WORDS = 1000
_TIMES_KEPT = 5


def training_seconds(parser: str, words: int) -> float:
    """Estimate the time of a parser that is one of the three choices, with its usual settings."""
    timed = _timed().get(parser)
    slowness = statistics.median_low(timed) if timed else _probe(Recipe(parser).reads_encoder)
    return slowness * _usual_seconds(parser, words)


@contextmanager
def timing(recipe: Recipe, trees: Sequence[Sentence]) -> Iterator[None]:
    """Learn from the time of a training that starts from nothing."""
    from workbench.models.encoder.tuning import resuming

    words = sum(len(tree.words) for tree in trees)
    is_usual = recipe.parser in _TRAINING and not recipe.settings and words >= _LEAST_WORDS
    may_resume = recipe.reads_encoder and resuming.is_any_kept()
    start = time.monotonic()
    yield
    if is_usual and not may_resume:
        timed = _timed()
        slowness = (time.monotonic() - start) / _usual_seconds(recipe.parser, words)
        timed[recipe.parser] = [*timed.get(recipe.parser, []), slowness][-_TIMES_KEPT:]
        with suppress(OSError, WorkbenchError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            write_whole(_file(), [json.dumps(timed).encode()])


def _usual_seconds(parser: str, words: int) -> float:
    always, added, power = _TRAINING[parser]
    return float(always + added * (words / USUAL_WORDS) ** power)


def _timed() -> dict[str, list[float]]:
    """For each parser, how many times the usual time its latest trainings took."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads(_file().read_bytes())
        return {parser: [float(each) for each in times] for parser, times in stored.items()}
    return {}


def _file() -> Path:
    return user_state_path("treebank-workbench") / "training-times.json"


@functools.cache
def _probe(multiplies_matrices: bool) -> float:
    """Return how many times as long as usual this computer takes for a little arithmetic."""
    import numpy as np

    from workbench.models.cores import CORES

    loop = min(timeit.repeat(lambda: sum(n * n for n in range(20_000)), number=1, repeat=9))
    slowness = loop / _LOOP_SECONDS
    if multiplies_matrices:
        matrix = np.ones((256, 256), np.float32)
        product = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=25))
        # About half of a tuning goes on products.
        slowness = (slowness + product / _PRODUCT_SECONDS) / 2
    # More cores help less than in proportion, and two of them are often halves of one.
    return float(slowness * (2 / CORES) ** 0.5)
