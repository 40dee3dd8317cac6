"""Sentences as the integer tables that kernels read."""

import itertools
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, Self
from zlib import crc32

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels import columns
from workbench.models.kernels.columns import ATTRIBUTES, CONTEXT, FEATURE_SLOTS, TAGS, UNKNOWN
from workbench.models.kernels.context import add_context
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.spelling import shape
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, pairs

_ROLES = {
    "ADP": columns.MARKER,
    "SCONJ": columns.MARKER,
    "VERB": columns.PREDICATE,
    "PUNCT": columns.PUNCTUATION,
    "CCONJ": columns.COORDINATOR,
    "AUX": columns.AUXILIARY,
    **dict.fromkeys(("NOUN", "PROPN", "ADJ", "NUM", "DET"), columns.NOMINAL),
}
_ROW = struct.Struct(f"={CONTEXT}i{4 * (len(ATTRIBUTES) - CONTEXT)}x")
_CELLS = attrgetter("form", "lemma", "upos", "xpos", "feats")
#: Those cells of a word, apart or with tabs between.
_Type = tuple[str, ...] | str
#: The UPOS, and the two stretches of a row that depend on the tags alone.
_Tagged = tuple[str, tuple[int, ...], tuple[int, ...]]
_KEY_WORDS = 100
_REMEMBERED = 200_000


def code(text: str) -> int:
    """The number that stands for a value in the word table. It is never 0, which is "no word"."""
    return crc32(text.encode("utf-8", "replace")) >> 1 | 1


@lru_cache(1 << 16)
def _short_code(value: str | int) -> int:
    """The `code` of a value that many words share."""
    return code(str(value))


@dataclass(frozen=True)
class OnDemand(Sequence[Sentence]):
    """The sentences at some places, fetched only if asked for. Most parsers never ask."""

    fetch: Callable[[int], Sentence]
    places: Array

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: Any) -> Any:
        return self.fetch(int(self.places[index]))


@dataclass(frozen=True)
class Batch:
    """Sentence k has rows `starts[k]` to `starts[k + 1]`: a row of zeros, then one per word."""

    sentences: Sequence[Sentence]
    #: int32 [row, attribute], in the order of `ATTRIBUTES`.
    words: Array
    starts: Array
    #: The given heads and relations (as places in `relations`), or UNKNOWN.
    heads: Array
    labels: Array
    relations: Sequence[str]
    #: How much each sentence counts in training.
    weights: Array
    #: In training, `words` again with held-out automatic tags, as parsers will meet them.
    retagged: Array | None = None
    #: In parsing, the probability that each row's UPOS is wrong, if the tagger has just chosen it.
    tag_doubts: Array | None = None
    #: In parsing, whether anyone will read the confidences. The trees are the same either way.
    rated: bool = True
    #: In parsing, the model's tuned encoder, for a parser that lets it vote.
    tuned: TunedEncoder | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Array:
        """Each sentence's number of rows."""
        return np.diff(self.starts)

    @cached_property
    def firsts(self) -> Array:
        """For each row, the first row of its sentence."""
        return np.repeat(self.starts[:-1], self.sizes)

    @cached_property
    def positions(self) -> Array:
        """For each row, the word's ID."""
        return np.arange(len(self.words)) - self.firsts

    @cached_property
    def table_rows(self) -> Array:
        """Where each row starts when the sentences' [word, head] tables are laid end to end.

        One more entry gives the whole length.
        """
        return np.concatenate([[0], np.cumsum(np.repeat(self.sizes, self.sizes))])

    @cached_property
    def mirror(self) -> Array:
        """For each row, the row that it becomes when every sentence is read backwards."""
        return self.firsts + self.mirror_heads(self.positions)

    def mirror_heads(self, heads: Array) -> Array:
        return np.where(heads > 0, np.repeat(self.sizes, self.sizes) - heads, heads).astype(
            np.int32
        )

    @cached_property
    def backwards(self) -> Self:
        return replace(
            self,
            words=self.words[self.mirror],
            heads=self.mirror_heads(self.heads)[self.mirror],
            labels=self.labels[self.mirror],
            retagged=None if self.retagged is None else self.retagged[self.mirror],
        )

    def rows_of(self, which: Array) -> Array:
        sizes = self.sizes[which]
        return np.repeat(self.starts[which] - np.cumsum(sizes) + sizes, sizes) + np.arange(
            sizes.sum()
        )

    def pick(self, which: Array) -> Self:
        """The batch of these sentences; one may be picked several times."""
        rows = self.rows_of(which)
        return replace(
            self,
            sentences=OnDemand(self.sentences.__getitem__, which),
            words=self.words[rows],
            starts=np.concatenate([[0], np.cumsum(self.sizes[which])]),
            heads=self.heads[rows],
            labels=self.labels[rows],
            weights=self.weights[which],
            retagged=None if self.retagged is None else self.retagged[rows],
        )


class Codebook:
    """What a model learnt about its treebank's labels, with which it numbers any sentence."""

    def __init__(
        self, state: dict[str, Any], lexicon: Lexicon, borrowed: Lexicon | None = None
    ) -> None:
        """`borrowed` has the word clusters that the parser first learnt, which it keeps."""
        self._state, self.lexicon = state, lexicon
        self._borrowed = borrowed if state.get("borrows") else None
        #: The relations between words. That of the root is kept apart.
        self.relations: list[str] = [str(name) for name in state["relations"]]
        self.root_relation = str(state["root_relation"])
        self._features: list[str] = state["features"][:FEATURE_SLOTS]
        self._key_words = set(state["key_words"])
        self._tags = {tag: number for number, tag in enumerate(state["tags"][: TAGS - 2], 1)}
        #: In a treebank without UPOS, the XPOS stands in for it.
        self._by_xpos = bool(state.get("by_xpos"))
        retired = state.get("retired", ())
        self._labels = {name: n for n, name in enumerate(self.relations) if n not in retired}
        self._rows: dict[_Type, bytes] = {}
        self._tagged: dict[tuple[str, str, str], _Tagged] = {}

    @classmethod
    def learn(cls, trees: Sequence[Sentence], lexicon: Lexicon) -> Self:
        words = [word for tree in trees for word in tree.words]
        arcs = [word for word in words if word.head is not None and word.deprel != EMPTY]
        roots = Counter(word.deprel for word in arcs if word.head == ROOT)
        relations = Counter(word.deprel for word in arcs if word.head != ROOT)
        features: Counter[str] = Counter()
        for feats, count in Counter(word.feats for word in words).items():
            features.update(dict.fromkeys(pairs(feats), count))
        forms = Counter(lexicon.spelling.normalise(word.form) for word in words)
        by_xpos = all(word.upos == EMPTY for word in words)
        tags = Counter((word.xpos if by_xpos else word.upos).upper() for word in words)
        state = {
            "relations": _commonest(relations) or ["dep"],
            "root_relation": (_commonest(roots) or ["root"])[0],
            "features": _commonest(features),
            "key_words": [form for form in _commonest(forms)[:_KEY_WORDS] if forms[form] > 4],
            "tags": _commonest(tags),
            "by_xpos": by_xpos,
        }
        return cls(state, lexicon)

    def continued(self, own: "Codebook", relations: list[str], retired: list[int]) -> Self:
        """This codebook's numbers, and further ones for what only `own` has.

        Its relations get these names. A `retired` number shares its name with one that is learnt.
        """
        before = self._state | {"relations": relations}
        state = own._state | {
            name: before[name] + [each for each in own._state[name] if each not in before[name]]
            for name in ("relations", "features", "key_words", "tags")
        }
        return type(self)(state | {"retired": retired, "borrows": True}, own.lexicon, self.lexicon)

    def renamed(self, other: "Codebook") -> Self:
        """`other`, which continues this codebook, without the relations that it adds."""
        state = other._state | {"relations": other.relations[: len(self.relations)]}
        return type(self)(state, other.lexicon, self.lexicon)

    def state(self) -> dict[str, Any]:
        return self._state

    def encode(
        self, sentences: Sequence[Sentence], weights: Sequence[float] | None = None
    ) -> Batch:
        types = [_CELLS(word) for sentence in sentences for word in sentence.words]
        lengths = [len(sentence.words) for sentence in sentences]
        batch = self.encode_types(sentences, types, np.arange(len(types)), lengths)
        for first, sentence in zip(batch.starts.tolist(), sentences, strict=False):
            for row, word in enumerate(sentence.words, first + 1):
                if word.head is not None:
                    batch.heads[row] = word.head
                    if word.head:
                        batch.labels[row] = self._labels.get(word.deprel, UNKNOWN)
        return batch if weights is None else replace(batch, weights=np.array(weights, np.float64))

    def encode_types(
        self,
        sentences: Sequence[Sentence],
        types: Sequence[_Type],
        places: Array,
        lengths: list[int],
    ) -> Batch:
        """A batch without arcs, given each word's place in `types` and the sentences' lengths."""
        if len(self._rows) > _REMEMBERED:
            self._rows, self._tagged = {}, {}
        known = self._rows
        rows = [known.get(key) or known.setdefault(key, self._row(key)) for key in types]
        table = np.frombuffer(b"".join([*rows, bytes(_ROW.size)]), np.int32)
        before = np.array([0, *itertools.accumulate(lengths)], np.int64)
        words = table.reshape(-1, len(ATTRIBUTES))[np.insert(places, before[:-1], -1)]
        starts = before + np.arange(len(before))
        add_context(words, starts)
        heads, labels = np.full((2, len(words)), UNKNOWN, np.int32)
        return Batch(sentences, words, starts, heads, labels, self.relations, np.ones(len(lengths)))

    def _row(self, cells: _Type) -> bytes:
        form, lemma, upos, xpos, feats = cells.split("\t") if isinstance(cells, str) else cells
        normalise = self.lexicon.spelling.normalise
        plain, key = normalise(form), (upos, xpos, feats)
        upos, of_tags, of_features = self._tagged.get(key) or self._describe(*key)
        coarse, fine = self.lexicon.classes(form)
        if self._borrowed:
            classes = self._borrowed.classes(form)
            coarse, fine = classes if any(classes) else (-coarse, -fine)
        return _ROW.pack(
            own := code(plain),
            own if lemma in (EMPTY, form) else code(normalise(lemma)),
            *of_tags,
            code(f"{upos} {plain}") if plain in self._key_words else of_tags[0],
            _short_code(plain[-3:]),
            _short_code(f"{upos} {plain[-1:]}"),
            _short_code(plain[:2]),
            _short_code(shape(form)),
            _short_code(coarse),
            _short_code(fine),
            *of_features,
        )

    def _describe(self, upos: str, xpos: str, feats: str) -> _Tagged:
        tag, features = (xpos if self._by_xpos and upos == EMPTY else upos).upper(), pairs(feats)
        values = [features.get(name, "") for name in self._features]
        values += [""] * (FEATURE_SLOTS - len(values))
        self._tagged[upos, xpos, feats] = described = (
            tag,
            (code(tag), code(f"{tag} {xpos}"), code(f"{tag} {feats}")),
            (*map(code, values), self._tags.get(tag, TAGS - 1), _ROLES.get(tag, 0)),
        )
        return described


def _commonest(counts: Counter[str]) -> list[str]:
    return [name for name, _ in counts.most_common()]
