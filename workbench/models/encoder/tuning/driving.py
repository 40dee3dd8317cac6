"""Having the encoder's process take the steps of a tuning, and saving it as it goes."""

import time
import uuid
from contextlib import suppress
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.models.arrays import State
from workbench.models.encoder import process
from workbench.models.encoder.tuning import resuming
from workbench.models.encoder.tuning.resuming import Unfinished
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.progress import Cancelled, Progress

#: A crash costs at most so many seconds of tuning.
SAVING_SECONDS = 15.0


def drive(
    wanted: TunedEncoder,
    lessons: State,
    start: Unfinished | None,
    method: str,
    progress: Progress,
) -> TunedEncoder:
    """Return `wanted` with the weights that it learns from the `lessons` of a `Tuning`.

    Without a `start` it begins afresh. `method` is as for `resuming.keep`.
    """
    latest, saved_at, done = start, time.monotonic(), 0.0

    def material() -> State:
        begun = {"start": latest and latest.tuned.state(), "done": latest.done if latest else 0}
        return wanted.material() | lessons | begun

    held = process.Held(uuid.uuid4().hex, material)

    def so_far() -> Unfinished:
        found = process.ask("weights", held)
        return Unfinished(replace(wanted, weights=found["weights"]), found["done"])

    try:
        while True:
            done = process.ask("step", held, progress)
            progress.step(done)
            # If the process stops just now, the weights come from the last save.
            if done == 1 and (latest := so_far()).done == 1:
                break
            if time.monotonic() - saved_at > SAVING_SECONDS:
                latest, saved_at = so_far(), time.monotonic()
                resuming.keep(method, latest)
    except (Cancelled, KeyboardInterrupt):
        if done:
            with suppress(WorkbenchError):
                resuming.keep(method, so_far())
        raise
    finally:
        process.release(held)
    for each in (wanted, *([start.tuned] if start else [])):
        resuming.forget(method, each)
    return latest.tuned
