"""What is counted rather than weighed: where trees depart from the rules, and how tokens split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.models.arrays import Array, State, stored
from workbench.models.tagger.keys import KeyTable, distinct
from workbench.models.tokenizer.examples import Examples
from workbench.models.tokenizer.letters import (
    CUT,
    INSIDE,
    JOINED,
    SPACE,
    START,
    UNCUT,
    UNKNOWN,
    Letters,
)
from workbench.models.tokenizer.rules import TokenKind

# A borrowed convention is dropped once the user's trees would have shown it this surely.
_REFUTED = 0.9
# One departure from the rules is remembered for its own token. It takes this many to generalise.
_LEAST = 2
# Cuts between letters, outside multiword tokens, are a convention of the language only if there are
# so many of them, and if they are this share of the gaps between such letters.
_LEAST_CLITICS, _SHARE_OF_CLITICS = 8, 0.015
# Trees agree on whether a cut lies inside a multiword token if this share of such cuts do alike.
_AGREED = 0.85


@dataclass(frozen=True)
class KeyedNumbers:
    """A whole number for each key."""

    keys: KeyTable
    #: [key] The numbers are in the order of the keys.
    values: Array

    @classmethod
    def unanimous(cls, keys: Array, values: Array) -> "KeyedNumbers":
        """A table of those `keys` that always come with the same one of `values`."""
        found, rows = distinct(keys)
        some = np.zeros(len(found) + 1, np.int32)
        some[rows] = values
        agreed = np.bincount(rows[rows >= 0], (some[rows] != values)[rows >= 0], len(found)) == 0
        return cls(KeyTable(found[agreed]), some[:-1][agreed])

    def updated(self, keys: Array, values: Array) -> "KeyedNumbers":
        """A copy with these keys and values added. The last value for each key wins."""
        keys, values = np.append(self.keys.keys, keys), np.append(self.values, values)
        found, places = np.unique(keys[::-1], return_index=True)
        return KeyedNumbers(
            KeyTable(found[found > 0]), values[::-1][places[found > 0]].astype(np.int32)
        )

    @cached_property
    def _padded(self) -> Array:
        return np.append(self.values, UNKNOWN)

    def get(self, keys: Array) -> Array:
        """The number for each of these keys, or UNKNOWN."""
        return self._padded.take(self.keys.find(keys))

    def state(self) -> State:
        return {"keys": self.keys.keys, "values": self.values}

    @classmethod
    def restore(cls, state: State) -> "KeyedNumbers":
        keys = KeyTable(stored(state, "keys", np.uint64, None))
        return cls(keys, stored(state, "values", np.int32, len(keys)))


def _mixed(*columns: Array) -> Array:
    """One hashed key for each place in these arrays, which are equally long."""
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key = (key ^ (key >> np.uint64(32)) ^ column.astype(np.uint64)) + np.uint64(1)
        key *= np.uint64(0x9E3779B97F4A7C15)
    return key


def places(letters: Letters) -> Array:
    """[row] A key for each row, made of its token's letters and its place among them."""
    tokens = letters.keys(letters.firsts, letters.ends)[letters.tokens]
    return _mixed(tokens, np.arange(len(letters)) - letters.firsts[letters.tokens])


def gap_places(letters: Letters, rows: Array) -> Array:
    """[row] A key for each gap, given the `places` of all rows. Between tokens it names both."""
    keys = np.where(letters.gaps == INSIDE, rows, _mixed(np.roll(rows, 1), letters.gaps, rows))
    keys[letters.gaps == START] = 0
    return keys


def piece_places(letters: Letters, rows: Array, first: Array, end: Array, joined: Array) -> Array:
    """[piece] A key for each piece, made of its place, its letters and whether it is joined.

    `rows` [row] holds the `places` of all rows, and the other arrays are [piece].
    """
    return _mixed(rows[first], letters.keys(first, end), joined)


def contexts(letters: Letters) -> Array:
    """[row] A key for each gap, made of the rules' verdict and the shapes on either side."""
    shapes = np.where(letters.shapes == ord("X"), ord("x"), letters.shapes)
    kinds = np.where(letters.gaps == INSIDE, letters.kinds, TokenKind.PLAIN)
    keys = _mixed(kinds * 4 + letters.gaps, np.roll(shapes, 1), shapes)
    keys[letters.gaps == START] = 0
    return keys


@dataclass(frozen=True)
class SplitConventions:
    """The contexts in which trees depart from the rules, and in which they join words.

    Only there may the weights do so: an unseen kind of text is still split by the rules.
    Each value says how many times in a million it happens.
    """

    departures: KeyedNumbers
    joins: KeyedNumbers
    #: This is 1 for a kind of cut that lies inside a multiword token, and 0 for one that does not,
    #: wherever the trees agree. The kinds are those of `_cut_kinds`.
    agreed_joins: KeyedNumbers

    def run_together(self, examples: Examples) -> Array:
        """[row] The cuts that seem to mend a missing space, whether or not the trees say so.

        Weights that learnt those few would go on to cut real words, such as کرکٹ after کر کے.
        """
        letters, keys = examples.letters, contexts(examples.letters)
        is_new = self.departures.get(keys) == UNKNOWN
        gaps = np.flatnonzero(letters.between_letters & is_new)
        is_cut = (examples.cuts[gaps] == CUT) & ~examples.mended[gaps]
        _, rows, seen = np.unique(keys[gaps], return_inverse=True, return_counts=True)
        shown = np.bincount(rows, is_cut, len(seen))
        is_rare = shown < np.maximum(_LEAST_CLITICS, _SHARE_OF_CLITICS * seen)
        found = examples.mended.copy()
        found[gaps[is_cut & is_rare[rows]]] = True
        return found

    def extended(self, examples: Examples, borrowed: bool, ignored: Array) -> "SplitConventions":
        """A copy with the examples' conventions, and without those that they go against.

        The cuts that are `ignored` [row] show no convention.
        """
        letters, cuts = examples.letters, examples.cuts
        keys, cut = contexts(letters), cuts != UNCUT
        departs = (cut == (letters.gaps == INSIDE)) & ~ignored
        if borrowed:
            # Only the user's own trees may split links and the like.
            departs &= (letters.kinds == TokenKind.PLAIN) | (letters.gaps != INSIDE)
        cut &= ~ignored
        return SplitConventions(
            departures=_rates(self.departures, keys, happens=departs, least=_LEAST),
            joins=_rates(self.joins, keys[cut], happens=cuts[cut] == JOINED, least=1),
            agreed_joins=self.agreed_joins.updated(*_agreed_joins(examples, keys)),
        )

    def joined(self, letters: Letters, context: Array, first: Array, end: Array) -> Array:
        """[piece] 1 if a piece's token goes on, 0 if not, and UNKNOWN where trees do not agree.

        The pieces must cover all the letters. `context` [row] holds each gap's key in `contexts`.
        """
        narrow, wide = map(self.agreed_joins.get, _cut_kinds(letters, context, first, end))
        return np.append(np.where(narrow == UNKNOWN, wide, narrow)[1:], 0)

    def state(self) -> State:
        return {
            "departures": self.departures.state(),
            "joins": self.joins.state(),
            "agreed_joins": self.agreed_joins.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "SplitConventions":
        return cls(
            departures=KeyedNumbers.restore(state["departures"]),
            joins=KeyedNumbers.restore(state["joins"]),
            agreed_joins=KeyedNumbers.restore(state["agreed_joins"]),
        )


def _cut_kinds(letters: Letters, context: Array, first: Array, end: Array) -> tuple[Array, Array]:
    """[piece] Two keys for the cut before each piece: its context with the piece, and without."""
    return _mixed(context[first], letters.keys(first, end)), context[first]


def _agreed_joins(examples: Examples, context: Array) -> tuple[Array, Array]:
    """The kinds of cut that the examples have twice, each with 1, 0, or UNKNOWN if they differ."""
    letters, first = examples.letters, examples.first
    touching = (letters.gaps[first] < SPACE) & ~examples.mended[first]
    kinds = _cut_kinds(letters, context, first[touching], examples.end[touching])
    keys, rows, seen = np.unique(np.concatenate(kinds), return_inverse=True, return_counts=True)
    is_joined = np.tile(examples.cuts[first[touching]] == JOINED, len(kinds))
    share = np.bincount(rows, is_joined, len(keys)) / seen
    values = np.select([share >= _AGREED, share <= 1 - _AGREED], [1, 0], UNKNOWN)
    return keys[seen >= _LEAST], values[seen >= _LEAST]


def _rates(before: KeyedNumbers, keys: Array, happens: Array, least: int) -> KeyedNumbers:
    """The rates of `before`, revised by the context of each gap and whether it `happens` there.

    Both arrays are [gap]. A context gets a new rate if it happens there at least `least` times.
    """
    found, rows = distinct(np.concatenate([before.keys.keys, keys]))
    rows, size = rows[len(before.values) :] + 1, len(found) + 1
    seen = np.bincount(rows, minlength=size)[1:]
    shown = np.bincount(rows, happens, size)[1:]
    enough = shown >= least
    rates = np.zeros(len(found))
    rates[: len(before.values)] = before.values / 1e6
    rates[(shown == 0) & ((1 - rates) ** seen < 1 - _REFUTED)] = 0
    rates[enough] = shown[enough] / (seen[enough] + 1)
    return KeyedNumbers(
        KeyTable(found[rates > 0]), np.ceil(1e6 * rates[rates > 0]).astype(np.int32)
    )
