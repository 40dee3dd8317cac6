"""Sentences as the tagger sees them: the attributes of each word, and of the words around it.

An attribute is an array of keys, in which 0 means that a word has no value. A template names a
word's own attribute as "suffix2", and another word's as "suffix2@-1" or "suffix2@head".
"""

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
from workbench.models.tagger.keys import (
    LETTERS,
    Templates,
    hashed,
    letters,
    numbered,
    prefixes,
    spell,
    starts_of,
)
from workbench.progress import Progress
from workbench.treebank.sentence import EMPTY, Sentence

#: The tagger looks at so many of a word's dependents, the nearest first.
DEPENDENTS = 4
#: Features are made for so many words at a time, since all at once could fill the memory.
_BLOCK_WORDS = 20_000
# A link is the place of another word. These two say that there is no such word, and that it would
# lie outside the sentence. As negative indexes they pick the two values of `_NO_WORD_VALUES`.
_NO_WORD, _BEYOND_SENTENCE = -2, -1
_NO_WORD_VALUES = np.array([0, OUTSIDE], np.uint64)
#: The shares of capitalised words that divide sentences into four styles.
_STYLES = [0.01, 0.3, 0.6]


@dataclass(frozen=True, kw_only=True)
class EncodedText:
    #: These are the distinct forms of the text.
    forms: list[str]
    #: [form] These attributes depend on the form alone.
    of_forms: Mapping[str, Array]
    #: [word] This is the place of each word's form in `forms`.
    words: Array
    #: [sentence + 1] This says where each sentence begins, and where the last one ends.
    starts: Array
    #: [word] These attributes depend on the context. Other arrays with a row for each word, such
    #: as the encoder's vectors, are kept here too.
    of_words: Mapping[str, Array]
    _links: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, sentences: Sequence[tuple[str, ...]], lexicon: Lexicon, progress: Progress) -> Self:
        forms, words = numbered(list(itertools.chain.from_iterable(sentences)))
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        of_words = {"style": _styles(forms, words, lengths)}
        if lexicon.encoder:
            of_words["vectors"] = lexicon.encoder.vectors(sentences, progress)
        return cls(
            forms=forms,
            of_forms=_form_attributes(forms, lexicon),
            words=words,
            starts=starts_of(lengths),
            of_words=of_words,
        )

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, name: str) -> Array:
        """Return an attribute of either kind as [word]."""
        if name in self.of_words:
            return self.of_words[name]
        return self.of_forms[name][self.words]

    def sentences(self) -> list[tuple[str, ...]]:
        """Return the forms of each sentence."""
        forms = [self.forms[number] for number in self.words.tolist()]
        return [tuple(forms[first:end]) for first, end in itertools.pairwise(self.starts.tolist())]

    def adding(self, attributes: Mapping[str, Array]) -> Self:
        """Return the text with more attributes [word]."""
        return replace(self, of_words={**self.of_words, **attributes})

    def without_context(self, is_alone: Array) -> Self:
        """Return the text in which nothing is known of what surrounds these words [word]."""
        attributes = {"is_alone": is_alone, "style": self["style"] * ~is_alone}
        return replace(self.adding(attributes), _links={})

    def with_trees(self, sentences: Sequence[Sentence]) -> Self:
        """Return the text with the attributes of its sentences' arcs. Arcs may be missing."""
        words = [word for sentence in sentences for word in sentence.words]
        place = np.arange(len(words))
        heads = np.array([-1 if word.head is None else word.head for word in words], np.int64)
        has_arc = heads >= 0
        # The reach is the distance to the head. It is 0 for the root and for a word with no arc.
        reach = np.where(heads > 0, self._firsts + heads - 1 - place, 0)
        names, labels = numbered([word.deprel for word in words])
        relations = hashed("" if name == EMPTY else name for name in names)
        # The set of relations under a word is the sum of their keys, each counted once.
        pairs = np.unique(((place + reach) * len(names) + labels)[reach != 0])
        counted = np.where([name == "punct" for name in names], np.uint64(0), relations)
        below = np.ones(len(words), np.uint64)
        np.add.at(below, pairs // len(names), counted[pairs % len(names)])
        # The side says whether the head comes later, and whether it is further than the next word.
        side = 1 + (reach > 0) + 2 * (np.abs(reach) > 1)
        tree = {
            "relation": relations[labels] * has_arc,
            "side": (side * has_arc).astype(np.uint64),
            "relations": below * has_arc,
            "reach": reach,
        }
        return replace(self.adding(tree), _links={})

    def words_in(self, chosen: Array) -> Array:
        """Turn a mask [sentence] into the mask [word] of the words of those sentences."""
        return np.repeat(chosen, np.diff(self.starts))

    def only(self, chosen: Array) -> Self:
        """Return the text of the sentences for which `chosen` [sentence] is true."""
        mask = self.words_in(chosen)
        return replace(
            self,
            words=self.words[mask],
            starts=starts_of(np.diff(self.starts)[chosen]),
            of_words={name: values[mask] for name, values in self.of_words.items()},
            _links={},
        )

    def keys(
        self, templates: Templates, places: Array, own: Mapping[str, Array] | None = None
    ) -> Iterator[Array]:
        """Yield the keys [place, template] of the words at these places, in blocks.

        The attributes [place] in `own` replace those of the words themselves, but not what they
        see of each other.
        """
        for block in _blocks(len(places)):
            replaced = {name: values[block] for name, values in (own or {}).items()}
            yield templates.keys(self._reader(places[block], replaced), len(places[block]))

    def form_keys(self, templates: Templates) -> Iterator[Array]:
        """Yield the keys [form, template] in blocks, for templates that read only `of_forms`."""
        for block in _blocks(len(self.forms)):
            attributes = {name: values[block] for name, values in self.of_forms.items()}
            yield templates.keys(attributes.__getitem__, len(self.forms[block]))

    def _reader(self, places: Array, own: Mapping[str, Array]) -> Callable[[str], Array]:
        """Return a function that gives any attribute, by its name, for the words at `places`."""
        forms = self.words[places]
        padded = functools.cache(lambda name: np.concatenate([self[name], _NO_WORD_VALUES]))
        linked = functools.cache(lambda link: self._link(link)[places])

        def read(name: str) -> Array:
            attribute, _, link = name.partition("@")
            if link:
                return padded(attribute)[linked(link)]
            if name in own:
                return own[name]
            if name in self.of_words:
                return self.of_words[name][places]
            return self.of_forms[name][forms]

        return read

    @functools.cached_property
    def _firsts(self) -> Array:
        """[word] This is the place of the first word of each word's sentence."""
        return np.repeat(self.starts[:-1], np.diff(self.starts))

    def _link(self, name: str) -> Array:
        """Return for each word the place of another, named as "-1", "head" or "dependent#0"."""
        if name not in self._links:
            if name.lstrip("-").isdecimal():
                other = np.arange(len(self)) + int(name)
                ends = np.repeat(self.starts[1:], np.diff(self.starts))
                inside = (other >= self._firsts) & (other < ends)
                links = np.where(inside, other, _BEYOND_SENTENCE)
                if "is_alone" in self.of_words:
                    links[self["is_alone"]] = _NO_WORD
                self._links[name] = links
            else:
                self._links.update(_tree_links(self["reach"]))
        return self._links[name]


def _blocks(count: int) -> list[slice]:
    """Cut so many rows into blocks. There is always one block, even if it is empty."""
    return [slice(first, first + _BLOCK_WORDS) for first in range(0, count or 1, _BLOCK_WORDS)]


def _styles(forms: list[str], words: Array, lengths: Array) -> Array:
    """Return for each word how much of its sentence is capitalised, from 1 to 4.

    A capital says little about a word in a headline, and the lack of one little in a hasty post.
    """
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    initials = np.array(forms, "U1")
    capitals = np.bincount(sentence, np.char.isupper(initials)[words])
    small = np.bincount(sentence, np.char.islower(initials)[words])
    style = np.digitize(capitals / (capitals + small + 1), _STYLES)
    return (1 + style[sentence]).astype(np.uint64)


def _tree_links(reach: Array) -> dict[str, Array]:
    """Return the places [word] of each word's head, nearest dependents and siblings."""
    place = np.arange(len(reach))
    heads = np.where(reach != 0, place + reach, _BEYOND_SENTENCE)
    attached = np.flatnonzero(reach)
    attached = attached[np.lexsort((np.abs(reach[attached]), heads[attached]))]
    # A word's rank is 0 if it is the nearest dependent of its head, 1 if the next, and so on.
    rank = np.arange(len(attached)) - np.searchsorted(heads[attached], heads[attached])
    links = {"head": heads}
    for n in range(DEPENDENTS):
        # The extra place at the end answers for the words that have no head.
        dependents = np.full(len(reach) + 1, _NO_WORD)
        dependents[heads[attached[rank == n]]] = attached[rank == n]
        links[f"dependent#{n}"] = dependents[:-1]
        links[f"sibling#{n}"] = np.where(dependents[heads] == place, _NO_WORD, dependents[heads])
    return links


def _form_attributes(forms: list[str], lexicon: Lexicon) -> dict[str, Array]:
    """Return the attributes [form] that depend on the form alone.

    Multiplying by a condition gives the value 0 to the words that are too short for an attribute.
    """
    spelling = lexicon.spelling
    words = list(map(spelling.normalise, forms))
    codes, backwards = letters(words), letters([word[::-1] for word in words])
    length = np.count_nonzero(codes, axis=1)
    starts, ends = prefixes(codes), prefixes(backwards[:, :5])
    last = np.array([form[-1:] or " " for form in forms], "U1")
    # These are all looked up in one tag dictionary. A different number is added to each kind, so
    # that the word "ing" is not taken for the ending "ing".
    spellings = {
        "word": starts[:, -1],
        "form": spell(letters(forms)) + 1,
        "cased": spell(letters(list(map(spelling.cased, forms)))) + 1,
        "skeleton": spell(letters(list(map(spelling.skeleton, forms)))) + 2,
        "start": (starts[:, 3] + 3) * (length > 3),
        "end": (ends[:, 2] + 4) * (length > 3),
        "initial": starts[:, 0] + 5,
        "final": ends[:, 0] + 6,
    }
    found = spellings | {
        # This is the word without its second letter, which undoes mutations such as Irish "bhean".
        "unmutated": spell(np.delete(codes, 1, axis=1)) * (length > 3),
        "bias": np.ones(len(forms)),
        "shape": spell(letters(list(map(shape, forms)), width=6)) + 1,
        "class": hashed(map(spelling.token_class, forms)),
        "length": np.minimum(length, 10),
        "last": last.view(np.uint32),
        # A vowel point at the end may be a case ending, which "word" has lost.
        "point": last.view(np.uint32) * ~np.char.isalnum(last),
        # The letters of one script mostly lie in the same 128 code points.
        "script": (backwards[:, 0] >> 7) + 1,
    }
    # A stem is the word without its last n letters, and a tail is the word without its first n.
    for n in (1, 2, 3):
        stems = starts[np.arange(len(forms)), (length - n - 1) % LETTERS]
        found[f"stem{n}"] = stems * (length > n + 1)
    for n in (1, 2):
        found[f"tail{n}"] = spell(codes[:, n:]) * (length > n + 1)
    # These find the relatives of a word in a tag dictionary that has many words: see `RELATIVES`.
    found |= {
        "kin": (found["stem1"] + 7) * (length > 3),
        "end2": (ends[:, 1] + 8) * (length > 2),
        "end4": (ends[:, 3] + 9) * (length > 4),
        "start3": (starts[:, 2] + 10) * (length > 3),
        "start5": (starts[:, 4] + 11) * (length > 4),
        "as_stem": found["word"] + 7,
        "initial_as_word": starts[:, 0] * (length > 1),
        "final_as_word": ends[:, 0] * (length > 1),
        "initial_as_final": starts[:, 0] + 6,
        "final_as_initial": ends[:, 0] + 5,
    }
    for n in range(1, 6):
        found[f"prefix{n}"] = starts[:, n - 1] * (length >= n)
        found[f"suffix{n}"] = ends[:, n - 1] * (length >= n)
        found[f"letter#{n}"] = codes[:, n - 1]
    # These are runs of three and of two letters before the last letter, counted from the end.
    for n in range(10):
        found[f"gram#{n}"] = spell(backwards[:, n + 1 : n + 4]) * (length > n + 3)
        found[f"pair#{n}"] = spell(backwards[:, n + 1 : n + 3]) * (length > n + 2)
    profiles = [*(f"cluster{n}" for n in range(len(CLUSTERINGS))), "casing"]
    found.update(zip(profiles, lexicon.profiles(words).T, strict=True))
    return {name: values.astype(np.uint64, copy=False) for name, values in found.items()}
