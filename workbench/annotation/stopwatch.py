"""Counting the keys, clicks and time that go into the sentence that is open."""

import time
from collections.abc import Callable
from contextlib import suppress

from workbench.errors import WorkbenchError
from workbench.project.entry import Change
from workbench.project.project import Project
from workbench.project.sittings import Sitting, begin_sitting, store_sittings

#: After this long with no key and no move of the mouse, the user is taken to have been away. The
#: whole of such a pause is left out.
IDLE_SECONDS = 120


class Stopwatch:
    """It is told of each input, and keeps its sittings in memory until `save`."""

    def __init__(self, project: Project, clock: Callable[[], float] = time.monotonic) -> None:
        self._project, self._clock = project, clock
        self._sentence: int | None = None
        #: This is set while a gold tree is open and unchanged. Reading it is no work on it.
        self._is_reading = False
        #: This is when the user was last seen at work, or None while she is elsewhere.
        self._last_seen: float | None = None
        self._sitting: Sitting | None = None
        self._unsaved: list[Sitting] = []

    def turn_to(self, sentence: int | None, *, is_gold: bool = False) -> None:
        """Charge what follows to another sentence, or with None to none."""
        self._end_sitting()
        self._sentence, self._is_reading = sentence, is_gold

    def note(self, *, keys: int = 0, clicks: int = 0) -> None:
        """Note that the user is at work, with any key or click that shows it."""
        now = self._clock()
        pause = 0.0 if self._last_seen is None else now - self._last_seen
        self._last_seen = now
        if self._sitting is None and self._sentence is not None:
            # If the project cannot be read, the user's next edit says so, and not each key.
            with suppress(WorkbenchError):
                self._sitting = begin_sitting(self._project, self._sentence)
        if (sitting := self._sitting) is None:
            return
        sitting.keys += keys
        sitting.clicks += clicks
        if pause <= IDLE_SECONDS:
            sitting.seconds += pause

    def pause(self) -> None:
        """Note that the user has gone to another panel or program."""
        if self._last_seen is not None:
            self.note()
        self._last_seen = None

    def follow(self, change: Change) -> None:
        """Note a step, an undo or a redo."""
        if self._sentence in change.ids:
            self._is_reading = False
            if change.structural:
                # The work so far is shared among the parts of a split, and what follows is not.
                self._end_sitting()

    def save(self) -> None:
        """Store what has been counted. If the project cannot be written, it waits for next time."""
        if not self._is_reading:
            self._end_sitting()
        if self._unsaved:
            with suppress(WorkbenchError):
                store_sittings(self._project, self._unsaved)
                self._unsaved = []

    def _end_sitting(self) -> None:
        if self._sitting and not self._is_reading:
            self._unsaved.append(self._sitting)
        self._sitting = None
