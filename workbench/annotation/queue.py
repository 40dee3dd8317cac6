"""The sentences that the editor goes through."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from workbench.project.entry import UNFINISHED, Filter, Status
from workbench.project.project import Project
from workbench.project.stored.runs import State, list_runs
from workbench.treebank.layers import Layer, checked_layers
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.renumbering import renumber

#: Sentences are looked through so many at a time, since the one that is wanted is usually near.
_AT_ONCE = 50


@dataclass
class Queue:
    """The sentences to go through in the Editor, and the place of the one that is open.

    Sentences that were removed keep their places, because an undo may bring them back.
    """

    project: Project
    ids: list[int]
    title: str
    place: int = 0
    #: In a pass, this is the one layer that is shown and checked.
    layer: Layer | None = None
    #: For each opened sentence, this holds the words that a run asked about and the sentence's
    #: forms at that time.
    _asked: dict[int, tuple[list[int], tuple[str, ...]]] = field(default_factory=dict)
    _gone: frozenset[int] = frozenset()

    @classmethod
    def of_project(cls, project: Project) -> "Queue":
        """Queue the unfinished sentences, starting at one that was begun, or else all sentences."""
        ids = project.ids(Filter(status=UNFINISHED))
        if not ids:
            return cls(project, project.ids(), "All sentences")
        begun = project.ids(Filter(status=Status.IN_PROGRESS))
        return cls(project, ids, "Unfinished sentences", ids.index(begun[0]) if begun else 0)

    def exists(self, id: int) -> bool:
        return bool(self.project.ids(Filter(ids=[id])))

    def neighbour(self, direction: int) -> int | None:
        """Return the next place in this direction whose sentence is still in the project."""
        places = range(self.place + direction, len(self.ids) if direction > 0 else -1, direction)
        for start in range(0, len(places), 200):
            near = places[start : start + 200]
            present = set(self.project.ids(Filter(ids=[self.ids[place] for place in near])))
            for place in near:
                if self.ids[place] in present:
                    return place
        return None

    def place_of(self, id: int) -> int:
        """Return a sentence's place. If it is not queued, it is put after the present one."""
        if id not in self.ids:
            self.ids.insert(self.place + 1, id)
        return self.ids.index(id)

    def follow_division(self, changed: Sequence[int], added: Sequence[int]) -> None:
        """Follow text that was divided again: a new sentence is queued if the one before it is."""
        present = self.ids[self.place] if self.place < len(self.ids) else None
        corpus, is_new = self.project.ids(), set(added)
        after: dict[int, list[int]] = {}
        before = 0
        for id in corpus:
            if id in is_new:
                after.setdefault(before, []).append(id)
            else:
                before = id
        gone = set(changed).difference(corpus, [present])
        self.ids = [
            each
            for id in self.ids
            if id not in gone and id not in is_new
            for each in (id, *after.get(id, ()))
        ]
        self.place = self.ids.index(present) if present in self.ids else len(self.ids)

    def progress(self) -> tuple[int, int]:
        """Return how many sentences are done, of how many."""
        ids = list(self.ids)
        present = self.project.ids(Filter(ids=ids))
        self._gone = frozenset(ids).difference(present)
        return len(present) - len(self._unfinished(ids)), len(present)

    def position(self) -> tuple[int, int]:
        """Return the open sentence's number, of how many, less what `progress` found removed."""
        gone = (
            [place for place, id in enumerate(self.ids) if id in self._gone] if self._gone else []
        )
        number = self.place + 1 - sum(place < self.place for place in gone)
        return number, len(self.ids) - sum(place != self.place for place in gone)

    def first_unfinished(self) -> int | None:
        left = self._unfinished(self.ids)
        return next((place for place, id in enumerate(self.ids) if id in left), None)

    def next_unfinished(self) -> int | None:
        """Return the first place after the present one that is left to do."""
        for start in range(self.place + 1, len(self.ids), _AT_ONCE):
            near = self.ids[start : start + _AT_ONCE]
            if left := self._unfinished(near):
                return start + min(map(near.index, left))
        return None

    def begin_pass(self, layer: Layer) -> int | None:
        """Turn to one layer, and return the place at which to begin.

        That is the first sentence that is ready for this layer, or else the first from the open one
        on that lacks it.
        """
        self.layer = layer
        earlier = list(Layer)[: list(Layer).index(layer)]
        ready = {
            id
            for id, checked in self._checked(self.ids).items()
            if earlier and earlier[-1] in checked and layer not in checked
        }
        wanted = ready or self._unfinished(self.ids[self.place :]) or self._unfinished(self.ids)
        return next((place for place, id in enumerate(self.ids) if id in wanted), None)

    def layer_left(self) -> Layer | None:
        """Return the first layer that is left to do in any sentence."""
        passes = (replace(self, layer=layer) for layer in Layer)
        return next((each.layer for each in passes if each.first_unfinished() is not None), None)

    def _checked(self, ids: Sequence[int]) -> dict[int, list[Layer]]:
        """Return the checked layers of those of these sentences that are in progress."""
        unannotated = self.project.knowledge.unannotated()
        begun = self.project.entries(Filter(status=Status.IN_PROGRESS, ids=ids))
        return {entry.id: checked_layers(entry.sentence, unannotated) for entry in begun}

    def remember_asked(self, id: int, sentence: Sentence, words: list[int]) -> None:
        self._asked[id] = words, sentence.forms

    def asked(self, id: int, sentence: Sentence) -> list[int]:
        """Return the remembered words, as they are numbered in the sentence now."""
        return renumber(*self._asked[id], sentence.forms) if id in self._asked else []

    def _unfinished(self, ids: Sequence[int]) -> set[int]:
        """Return those of these sentences that are left to do.

        If a run asked only about some words of a sentence, it is done once those are checked. In a
        pass, it is done once that layer is.
        """
        left = set(self.project.ids(Filter(status=UNFINISHED, ids=ids)))
        if self.layer:
            # A sentence that has all its layers only waits to be accepted, which any pass does.
            checked = self._checked(ids).items()
            return left - {id for id, own in checked if self.layer in own and own != list(Layer)}
        waiting = [run.batch for run in list_runs(self.project) if run.state == State.WAITING]
        asked = {id: words for batch in waiting for id, words in batch.items() if words}
        for entry in self.project.entries(Filter(ids=left.intersection([*asked, *self._asked]))):
            words = asked.get(entry.id) or self.asked(entry.id, entry.sentence)
            if not still_asked(entry.sentence, words):
                left.discard(entry.id)
        return left


def still_asked(sentence: Sentence, asked: Sequence[int]) -> list[int]:
    """Return those of a run's doubtful words that the user has yet to check."""
    return [n for n in asked if n <= len(sentence.words) and not sentence.words[n - 1].checked]
