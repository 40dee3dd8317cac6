"""The tag dictionary counts how often each spelling of a word, and each of its ends, had each tag.

For a spelling such as "word" it gives a text three attributes. "word.tag" is the commonest tag,
"word.sure" is that tag with how sure it is, and "word.tags" is the set of common tags.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, stored, stored_texts
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.keys import KeyTable, distinct, letters, spell
from workbench.models.tagger.templates import RELATIVES
from workbench.models.tagger.text import EncodedText

#: A word is also looked up without an affix, since what is left may be a known word.
_WITHOUT_AFFIX = ["stem1", "stem2", "stem3", "tail1", "tail2", "unmutated"]
#: Where `RELATIVES` are counted, a word is also looked up as a stem, and its first and last
#: letters as other things. In Chinese, those letters are often words.
_AS_OTHERS = [
    *("as_stem", "initial_as_word", "final_as_word", "initial_as_final", "final_as_initial")
]
#: All three attributes have this value for a spelling that training never showed.
UNSEEN = 1


@dataclass(frozen=True, kw_only=True)
class TagDictionary:
    #: These are the names of the attributes under which each training word was counted.
    entries: list[str]
    spellings: KeyTable
    #: [spelling, tag]
    counts: Array

    @classmethod
    def fit(
        cls,
        text: EncodedText,
        *,
        entries: list[str],
        starts: Array,
        tags: Array,
        tag_count: int,
        lemmas: Array,
    ) -> tuple[Self, EncodedText]:
        """Count the `tags` [word], and return the dictionary and the text with its attributes.

        Each run of words between two `starts`, such as a sentence, gets the attributes that it
        would have if it had not been counted itself.
        `lemmas` [word] has the keys of the lemmas, each of which counts as a word with that tag.
        """
        other_lemmas = lemmas * (lemmas != text["word"])
        keys = np.column_stack([*(text[name] for name in entries), other_lemmas])
        spellings, rows = distinct(keys)
        counts = np.zeros((len(spellings), tag_count), np.int32)
        word, column = np.nonzero((rows != ABSENT) & (tags != ABSENT)[:, None])
        np.add.at(counts, (rows[word, column], tags[word]), 1)
        dictionary = cls(entries=entries, spellings=KeyTable(spellings), counts=counts)
        attributes = dictionary._attributes(
            dictionary._queries(text)[text.words], starts=starts, counted=rows, tags=tags
        )
        return dictionary, text.adding(attributes)

    def look_up(self, text: EncodedText) -> EncodedText:
        """Return the text with the dictionary's attributes."""
        attributes = self._attributes(
            self._queries(text),
            starts=np.array([0, len(text.forms)]),
            counted=np.empty((0, 0), np.int32),
            tags=np.empty(0, np.int32),
        )
        return replace(text, of_forms={**text.of_forms, **attributes})

    def tags(self, word: str) -> Array:
        """Return a mask [tag] of the tags that a normalised word had, as a form or a lemma."""
        (row,) = self.spellings.find(spell(letters([word])))
        if row == ABSENT:
            return np.zeros(self.counts.shape[1], bool)
        return np.asarray(self.counts[row] > 0)

    @property
    def _asked(self) -> list[str]:
        """These are the attributes under which a word is looked up."""
        if set(RELATIVES) <= set(self.entries):
            return self.entries + _WITHOUT_AFFIX + _AS_OTHERS
        return self.entries + _WITHOUT_AFFIX

    def _queries(self, text: EncodedText) -> Array:
        """Return the rows [form, query] of `counts` that each form is looked up in."""
        wanted = np.column_stack([text.of_forms[name] for name in self._asked])
        return self.spellings.find(wanted)

    def _attributes(
        self, queries: Array, *, starts: Array, counted: Array, tags: Array
    ) -> dict[str, Array]:
        """Name the results of `tagging.recall`, which explains the arguments."""
        names = [
            f"{query}.{summary}" for summary in ("tag", "sure", "tags") for query in self._asked
        ]
        recalled = np.empty((len(queries), len(names)), np.uint64)
        tagging.recall(self.counts, queries, starts, counted, tags, recalled)
        return dict(zip(names, recalled.T, strict=True))

    def state(self) -> State:
        return {"entries": self.entries, "spellings": self.spellings.keys, "counts": self.counts}

    @classmethod
    def restore(cls, state: State, tag_count: int) -> Self:
        spellings = KeyTable(stored(state, "spellings", np.uint64, None))
        return cls(
            entries=stored_texts(state, "entries"),
            spellings=spellings,
            counts=stored(state, "counts", np.int32, len(spellings), tag_count),
        )
