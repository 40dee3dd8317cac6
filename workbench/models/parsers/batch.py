"""Sentences as the integer tables that kernels read."""

import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels import columns
from workbench.models.kernels.columns import ATTRIBUTES, CONTEXT, FEATURE_SLOTS, TAGS, UNKNOWN
from workbench.models.kernels.context import add_context
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.spelling import shape
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word, pairs

_ROLES = {
    "ADP": columns.MARKER,
    "SCONJ": columns.MARKER,
    "VERB": columns.PREDICATE,
    "PUNCT": columns.PUNCTUATION,
    "CCONJ": columns.COORDINATOR,
    "AUX": columns.AUXILIARY,
    **dict.fromkeys(("NOUN", "PROPN", "ADJ", "NUM", "DET"), columns.NOMINAL),
}
#: A row of the word table as bytes. The columns that depend on the sentence are left at zero.
_ROW = struct.Struct(f"={CONTEXT}i{4 * (len(ATTRIBUTES) - CONTEXT)}x")
#: These cells of a word decide its row.
_CELLS = attrgetter("form", "lemma", "upos", "xpos", "feats")
#: So many of the commonest forms are told apart in the `key` column. Others go by their tag.
_KEY_WORDS = 100
#: A codebook forgets the rows that it has worked out once it has so many.
_REMEMBERED = 200_000


class _TagCodes(NamedTuple):
    """The parts of a row that depend on a word's UPOS, XPOS and FEATS alone."""

    tag: str
    #: The columns `upos`, `xpos` and `feats`.
    whole: tuple[int, ...]
    #: The columns from `feat1` to `role`.
    parts: tuple[int, ...]


def code(text: str) -> int:
    """The number that stands for a value in the word table. It is never 0, which is "no word"."""
    return crc32(text.encode("utf-8", "replace")) >> 1 | 1


@lru_cache(1 << 16)
def _short_code(value: str | int) -> int:
    """The `code` of a value that many words share."""
    return code(str(value))


@dataclass(frozen=True)
class Batch:
    """Some sentences as arrays. Each sentence has a row for its root, and then one for each word.

    Scores of arcs are kept as "the [word, head] tables": each sentence has a square table with a
    line for each of its rows, and the tables lie end to end in one flat array.
    """

    sentences: Sequence[Sentence]
    #: The word table, as int32 [row, attribute] in the order of `ATTRIBUTES`. A root's row is zero.
    words: Array
    #: Sentence k has the rows from `starts[k]` up to `starts[k + 1]`. It is int64 [sentence + 1].
    starts: Array
    #: The ID of each given head, or UNKNOWN, as int32 [row].
    heads: Array
    #: The place in `relations` of each given relation, or UNKNOWN, as int32 [row].
    labels: Array
    relations: Sequence[str]
    #: How much each sentence counts in training, as float64 [sentence].
    weights: Array
    #: In training, this is `words` again with a tagger's tags, as the parser will meet them later.
    retagged: Array | None = None
    #: In parsing, this is the probability that a UPOS from the tagger is wrong, as float32 [row].
    tag_doubts: Array | None = None
    #: In parsing, this says whether the confidences are wanted. The trees are the same either way.
    rated: bool = True
    #: In parsing, the model's tuned encoder, for a parser that lets it vote.
    tuned: TunedEncoder | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Array:
        """Each sentence's number of rows, as [sentence]."""
        return np.diff(self.starts)

    @cached_property
    def firsts(self) -> Array:
        """The row of the root of each row's sentence, as [row]."""
        return np.repeat(self.starts[:-1], self.sizes)

    @cached_property
    def positions(self) -> Array:
        """Each row's word ID, which is 0 for a root, as [row]."""
        return np.arange(len(self.words)) - self.firsts

    @cached_property
    def table_rows(self) -> Array:
        """Where each row's line starts in the [word, head] tables, as [row + 1].

        The last entry is the length of all the tables.
        """
        return np.concatenate([[0], np.cumsum(np.repeat(self.sizes, self.sizes))])

    @cached_property
    def mirror(self) -> Array:
        """The row that each row becomes when every sentence is read backwards, as [row]."""
        return self.firsts + self.mirror_heads(self.positions)

    def mirror_heads(self, heads: Array) -> Array:
        """The IDs that `heads` [row] become when every sentence is read backwards."""
        mirrored = np.repeat(self.sizes, self.sizes) - heads
        return np.where(heads > 0, mirrored, heads).astype(np.int32)

    @cached_property
    def backwards(self) -> Self:
        """The batch with the words of every sentence in reverse order."""
        return replace(
            self,
            words=self.words[self.mirror],
            heads=self.mirror_heads(self.heads)[self.mirror],
            labels=self.labels[self.mirror],
            retagged=None if self.retagged is None else self.retagged[self.mirror],
        )

    def rows_of(self, which: Array) -> Array:
        """The rows of the sentences whose numbers are in `which`, in that order."""
        sizes = self.sizes[which]
        new_starts = np.cumsum(sizes) - sizes
        return np.arange(sizes.sum()) + np.repeat(self.starts[which] - new_starts, sizes)

    def pick(self, which: Array) -> Self:
        """The batch of the sentences whose numbers are in `which`. A number may be repeated."""
        rows = self.rows_of(which)
        return replace(
            self,
            sentences=[self.sentences[place] for place in which.tolist()],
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
        self._borrowed = borrowed if state["borrows"] else None
        #: These are the relations between words. That of the root is kept apart.
        self.relations: list[str] = [str(name) for name in state["relations"]]
        self.root_relation = str(state["root_relation"])
        self._features: list[str] = state["features"][:FEATURE_SLOTS]
        self._key_words = set(state["key_words"])
        self._tags = {tag: number for number, tag in enumerate(state["tags"][: TAGS - 2], 1)}
        #: In a treebank without UPOS, the XPOS stands in for it.
        self._by_xpos = bool(state["by_xpos"])
        retired = state["retired"]
        self._labels = {name: n for n, name in enumerate(self.relations) if n not in retired}
        self._rows: dict[tuple[str, ...], bytes] = {}
        self._tag_codes: dict[tuple[str, str, str], _TagCodes] = {}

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
            "borrows": False,
            "retired": [],
        }
        return cls(state, lexicon)

    def continued(self, own: "Codebook", relations: list[str], retired: list[int]) -> Self:
        """A codebook that keeps this one's numbers, and adds numbers for what only `own` has.

        This one's relations are renamed to `relations`. If two numbers then bear one name, the one
        in `retired` is no longer used for learning.
        """
        before = self._state | {"relations": relations}
        state = own._state | {
            name: before[name] + [each for each in own._state[name] if each not in before[name]]
            for name in ("relations", "features", "key_words", "tags")
        }
        return type(self)(state | {"retired": retired, "borrows": True}, own.lexicon, self.lexicon)

    def renamed(self, other: "Codebook") -> Self:
        """A copy of `other`, which continues this codebook, without the relations that it adds."""
        state = other._state | {"relations": other.relations[: len(self.relations)]}
        return type(self)(state, other.lexicon, self.lexicon)

    def state(self) -> dict[str, Any]:
        return self._state

    def tag_number(self, tag: str) -> int:
        """The tag's value in the column `TAG`. All the tags that were never seen share one."""
        return self._tags.get(tag, TAGS - 1)

    def encode(
        self, sentences: Sequence[Sentence], weights: Sequence[float] | None = None
    ) -> Batch:
        """The sentences as a batch. `weights` says how much each counts in training."""
        words = [word for sentence in sentences for word in sentence.words]
        starts = np.cumsum(
            [0, *(len(sentence.words) + 1 for sentence in sentences)], dtype=np.int64
        )
        is_word = np.ones(starts[-1], bool)
        is_word[starts[:-1]] = False
        table = np.zeros((starts[-1], len(ATTRIBUTES)), np.int32)
        table[is_word] = self._word_rows(words)
        add_context(table, starts)
        heads, labels = np.full((2, len(table)), UNKNOWN, np.int32)
        heads[is_word] = [UNKNOWN if word.head is None else word.head for word in words]
        labels[heads > 0] = [self._labels.get(word.deprel, UNKNOWN) for word in words if word.head]
        return Batch(
            sentences=sentences,
            words=table,
            starts=starts,
            heads=heads,
            labels=labels,
            relations=self.relations,
            weights=np.ones(len(sentences)) if weights is None else np.array(weights, np.float64),
        )

    def _word_rows(self, words: list[Word]) -> Array:
        """The words' rows, as int32 [word, attribute]. Words with the same cells share the work."""
        if len(self._rows) > _REMEMBERED:
            self._rows, self._tag_codes = {}, {}
        known = self._rows
        rows = [
            known.get(cells) or known.setdefault(cells, self._row(*cells))
            for cells in map(_CELLS, words)
        ]
        return np.frombuffer(b"".join(rows), np.int32).reshape(-1, len(ATTRIBUTES))

    def _row(self, form: str, lemma: str, upos: str, xpos: str, feats: str) -> bytes:
        """One word's row. The values are packed in the order of `ATTRIBUTES`."""
        normalise = self.lexicon.spelling.normalise
        plain = normalise(form)
        form_code = code(plain)
        tag, whole, parts = self._tag_codes.get((upos, xpos, feats)) or self._code_tags(
            upos, xpos, feats
        )
        coarse, fine = self.lexicon.classes(form)
        if self._borrowed:
            # The user's own clusters are negated, so that they differ from the borrowed ones.
            classes = self._borrowed.classes(form)
            coarse, fine = classes if any(classes) else (-coarse, -fine)
        return _ROW.pack(
            form_code,
            form_code if lemma in (EMPTY, form) else code(normalise(lemma)),
            *whole,
            code(f"{tag} {plain}") if plain in self._key_words else whole[0],
            _short_code(plain[-3:]),
            _short_code(f"{tag} {plain[-1:]}"),
            _short_code(plain[:2]),
            _short_code(shape(form)),
            _short_code(coarse),
            _short_code(fine),
            *parts,
        )

    def _code_tags(self, upos: str, xpos: str, feats: str) -> _TagCodes:
        tag = (xpos if self._by_xpos and upos == EMPTY else upos).upper()
        features = pairs(feats)
        values = [features.get(name, "") for name in self._features]
        values += [""] * (FEATURE_SLOTS - len(values))
        codes = _TagCodes(
            tag=tag,
            whole=(code(tag), code(f"{tag} {xpos}"), code(f"{tag} {feats}")),
            parts=(
                *map(code, values),
                self.tag_number(tag),
                _ROLES.get(tag, columns.OTHER),
            ),
        )
        self._tag_codes[upos, xpos, feats] = codes
        return codes


def _commonest(counts: Counter[str]) -> list[str]:
    return [name for name, _ in counts.most_common()]
