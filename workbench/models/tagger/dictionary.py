"""How often each spelling of a word, and each of its ends, had each tag."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, stored, stored_texts
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.keys import KeyTable, distinct, letters, spell
from workbench.models.tagger.templates import ENTRIES
from workbench.models.tagger.text import EncodedText

#: Besides its entries, it is asked for the word without an affix.
_STEMS = ["stem1", "stem2", "stem3", "tail1", "tail2", "unmutated"]


@dataclass(frozen=True)
class Dictionary:
    entries: list[str]
    spellings: KeyTable
    counts: Array

    @classmethod
    def fit(
        cls, text: EncodedText, tags: Array, size: int, lemmas: Array
    ) -> tuple[Self, EncodedText]:
        """The dictionary, and the text with what it would say had it not seen each sentence.

        A lemma counts as a word that was seen with its form's tag.
        """
        lemmas = lemmas * (lemmas != text["word"])
        spellings, own = distinct(np.column_stack([*(text[name] for name in ENTRIES), lemmas]))
        counts = np.zeros((len(spellings), size), np.int32)
        word, column = np.nonzero((own != ABSENT) & (tags != ABSENT)[:, None])
        np.add.at(counts, (own[word, column], tags[word]), 1)
        dictionary = cls(ENTRIES, KeyTable(spellings), counts)
        queries = dictionary._queries(text)[text.words]
        return dictionary, text.adding(dictionary._recall(queries, text.starts, own, tags))

    def look_up(self, text: EncodedText) -> EncodedText:
        queries, nothing = self._queries(text), np.empty((0, 0), np.int32)
        found = self._recall(queries, np.array([0, len(queries)]), nothing, nothing.ravel())
        return EncodedText(
            text.forms, {**text.of_forms, **found}, text.words, text.starts, text.of_words
        )

    def tags(self, word: str) -> Array:
        """Whether a normalised word was seen with each tag, as a form or a lemma."""
        (row,) = self.spellings.find(spell(letters([word])))
        return self.counts[row] > 0 if row != ABSENT else np.zeros(self.counts.shape[1], bool)

    def _queries(self, text: EncodedText) -> Array:
        wanted = np.column_stack([text.of_forms[name] for name in self.entries + _STEMS])
        return self.spellings.find(wanted)

    def _recall(self, queries: Array, starts: Array, own: Array, tags: Array) -> dict[str, Array]:
        asked = self.entries + _STEMS
        names = [f"{query}.{what}" for what in ("tag", "sure", "tags") for query in asked]
        recalled = np.empty((len(queries), len(names)), np.uint64)
        tagging.recall(self.counts, queries, starts, own, tags, recalled)
        return dict(zip(names, recalled.T, strict=True))

    def state(self) -> State:
        return {"entries": self.entries, "spellings": self.spellings.keys, "counts": self.counts}

    @classmethod
    def restore(cls, state: State, size: int) -> Self:
        spellings = KeyTable(stored(state, "spellings", np.uint64, None))
        counts = stored(state, "counts", np.int32, len(spellings), size)
        return cls(stored_texts(state, "entries"), spellings, counts)
