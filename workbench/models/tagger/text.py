"""Sentences as the tagger sees them: the attributes of each word, and of the words around it."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.tagging import OUTSIDE
from workbench.models.lexicon.lexicon import CLUSTERINGS, Lexicon
from workbench.models.spelling import shape
from workbench.models.tagger.classes import token_class
from workbench.models.tagger.keys import LETTERS, Templates, hashed, letters, prefixes, spell
from workbench.progress import Progress
from workbench.treebank.sentence import EMPTY, Sentence

#: How many of a word's dependents are looked at, the nearest first.
DEPENDENTS = 4
_PART_WORDS = 20_000
# Where a link leads to no word: there is none to look at, or it lies outside the sentence.
_NONE, _OUTSIDE = -2, -1
_ENDS = np.array([0, OUTSIDE], np.uint64)


@dataclass(frozen=True)
class EncodedText:
    """An attribute is named as "suffix2", or as "suffix2@-1" or "suffix2@head" for another's."""

    #: The distinct forms, their attributes, and the place of each word's form among them.
    forms: list[str]
    of_forms: Mapping[str, Array]
    words: Array
    #: Where each sentence begins, and where the last one ends.
    starts: Array
    #: The attributes that depend on more than the form, and any other arrays with a row a word.
    of_words: Mapping[str, Array]
    _links: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, sentences: Sequence[tuple[str, ...]], lexicon: Lexicon, progress: Progress) -> Self:
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(form, len(numbers)) for form in itertools.chain(*sentences)]
        forms, words = list(numbers), np.array(found, np.int64)
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        # A capital says little in a headline or a shout, and its lack little in a hasty post.
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        upper = np.array([form[:1].isupper() for form in forms], bool)[words]
        lower = np.array([form[:1].islower() for form in forms], bool)[words]
        capitals, small = np.bincount(sentence, upper), np.bincount(sentence, lower)
        style = np.digitize(capitals / (capitals + small + 1), [0.01, 0.3, 0.6])
        of_words = {"style": (1 + style[sentence]).astype(np.uint64)}
        if lexicon.encoder:
            of_words["vectors"] = lexicon.encoder.vectors(sentences, progress)
        return cls(forms, _of_forms(forms, lexicon), words, _starts(lengths), of_words)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, name: str) -> Array:
        return self.of_words[name] if name in self.of_words else self.of_forms[name][self.words]

    def adding(self, attributes: Mapping[str, Array]) -> Self:
        return replace(self, of_words={**self.of_words, **attributes})

    def with_trees(self, sentences: Sequence[Sentence]) -> Self:
        """The text with what the arcs of these, its sentences, say. Arcs may be missing."""
        words = [word for sentence in sentences for word in sentence.words]
        place = np.arange(len(words))
        heads = np.array([-1 if word.head is None else word.head for word in words], np.int64)
        reach = np.where(heads > 0, self._firsts + heads - 1 - place, 0)
        numbers: dict[str, int] = {EMPTY: 0}
        found = [numbers.setdefault(word.deprel, len(numbers)) for word in words]
        labels = np.array(found, np.int64) * (heads >= 0)
        relations = hashed(["", *list(numbers)[1:]])
        # The set of the relations of a word's dependents, as the sum of their keys.
        pairs = np.unique(((place + reach) * len(numbers) + labels)[reach != 0])
        below = np.ones(len(words), np.uint64)
        counted = relations * np.array([name != "punct" for name in numbers])
        np.add.at(below, pairs // len(numbers), counted[pairs % len(numbers)])
        side = 1 + (reach > 0) + 2 * (np.abs(reach) > 1)
        tree = {
            "relation": relations[labels],
            "side": (side * (heads >= 0)).astype(np.uint64),
            "relations": below * (heads >= 0),
            "reach": reach,
        }
        return replace(self.adding(tree), _links={})

    def only(self, chosen: Array) -> tuple[Self, Array]:
        """The sentences for which `chosen` is true, and the mask of their words."""
        lengths = np.diff(self.starts)
        mask = np.repeat(chosen, lengths)
        of_words = {name: values[mask] for name, values in self.of_words.items()}
        starts = _starts(lengths[chosen])
        return type(self)(self.forms, self.of_forms, self.words[mask], starts, of_words), mask

    def keys(
        self, templates: Templates, rows: Array, own: Mapping[str, Array] | None = None
    ) -> Iterator[Array]:
        """The features of the words at `rows`, in parts: all at once would fill the memory.

        `own` has values, one for each row, that stand in for the word's own attributes.
        """
        for first in range(0, len(rows) or 1, _PART_WORDS):
            part = slice(first, first + _PART_WORDS)
            stand_ins = {name: values[part] for name, values in (own or {}).items()}
            yield templates.keys(self._reader(rows[part], stand_ins), len(rows[part]))

    def _reader(self, rows: Array, own: Mapping[str, Array]) -> Callable[[str], Array]:
        forms = self.words[rows]
        whole = functools.cache(lambda name: np.concatenate([self[name], _ENDS]))
        linked = functools.cache(lambda link: self._link(link)[rows])

        def read(name: str) -> Array:
            attribute, _, link = name.partition("@")
            if link:
                return whole(attribute)[linked(link)]
            if name in own:
                return own[name]
            return (
                self.of_words[name][rows] if name in self.of_words else self.of_forms[name][forms]
            )

        return read

    @functools.cached_property
    def _firsts(self) -> Array:
        return np.repeat(self.starts[:-1], np.diff(self.starts))

    def _link(self, name: str) -> Array:
        """For each word, the place of the word at an offset, or of its head, a dependent, ..."""
        if name not in self._links:
            if name.lstrip("-").isdecimal():
                other = np.arange(len(self)) + int(name)
                ends = np.repeat(self.starts[1:], np.diff(self.starts))
                self._links[name] = np.where(
                    (other >= self._firsts) & (other < ends), other, _OUTSIDE
                )
            else:
                self._links.update(_tree_links(self["reach"]))
        return self._links[name]


def _starts(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


def _tree_links(reach: Array) -> dict[str, Array]:
    place = np.arange(len(reach))
    heads = np.where(reach != 0, place + reach, _OUTSIDE)
    attached = np.flatnonzero(reach)
    attached = attached[np.lexsort((np.abs(reach[attached]), heads[attached]))]
    rank = np.arange(len(attached)) - np.searchsorted(heads[attached], heads[attached])
    links = {"head": heads}
    for n in range(DEPENDENTS):
        dependents = np.full(len(reach) + 1, _NONE)
        dependents[heads[attached[rank == n]]] = attached[rank == n]
        links[f"dependent#{n}"] = dependents[:-1]
        links[f"sibling#{n}"] = np.where(dependents[heads] == place, _NONE, dependents[heads])
    return links


def _of_forms(forms: list[str], lexicon: Lexicon) -> dict[str, Array]:
    spelling = lexicon.spelling
    words = [spelling.normalise(form) for form in forms]
    codes, backwards = letters(words), letters([word[::-1] for word in words])
    length = np.count_nonzero(codes, axis=1)
    starts, ends = prefixes(codes), prefixes(backwards)
    every = np.arange(len(forms))
    # The dictionary holds all kinds of spelling, so each kind is shifted by its own number.
    found = {
        "form": spell(letters(forms)) + 1,
        "cased": spell(letters([spelling.cased(form) for form in forms])) + 1,
        "word": starts[:, -1],
        "skeleton": spell(letters([spelling.skeleton(form) for form in forms])) + 2,
        "start": (starts[:, 3] + 3) * (length > 3),
        "end": (ends[:, 2] + 4) * (length > 3),
        "initial": starts[:, 0] + 5,
        "final": ends[:, 0] + 6,
        "unmutated": spell(np.delete(codes, 1, axis=1)) * (length > 3),
        "bias": np.ones(len(forms)),
        "shape": spell(letters([shape(form) for form in forms])) + 1,
        "class": hashed(map(token_class, forms)),
        "length": np.minimum(length, 10),
        "last": np.array([ord(form[-1:] or " ") for form in forms]),
        # A vowel point at the end may be a case ending, which `word` has lost.
        "point": np.array([0 if form[-1:].isalnum() else ord(form[-1:] or " ") for form in forms]),
        "script": (backwards[:, 0] >> 7) + 1,
    }
    for n in (1, 2, 3):
        found[f"stem{n}"] = starts[every, (length - n - 1) % LETTERS] * (length > n + 1)
    for n in (1, 2):
        found[f"tail{n}"] = spell(codes[:, n:]) * (length > n + 1)
    for n in range(1, 6):
        found[f"prefix{n}"] = starts[:, n - 1] * (length >= n)
        found[f"suffix{n}"] = ends[:, n - 1] * (length >= n)
        found[f"letter#{n}"] = codes[:, n - 1]
    for n in range(10):
        found[f"gram#{n}"] = spell(backwards[:, n + 1 : n + 4]) * (length > n + 3)
        found[f"pair#{n}"] = spell(backwards[:, n + 1 : n + 3]) * (length > n + 2)
    profiles = [*(f"cluster{n}" for n in range(len(CLUSTERINGS))), "casing"]
    found.update(zip(profiles, lexicon.profiles(words).T, strict=True))
    return {name: values.astype(np.uint64, copy=False) for name, values in found.items()}
