"""The one answer to "which sentence is this?".

Two sentences are the same if they come from the same source, have the same id, and have words
that are plausibly an edit of each other. Where an id is missing or has changed, the words must be
the same and must fit no other sentence. What stays in doubt is left unpaired, so that the caller
keeps both or asks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Generic, Protocol, TypeVar

from workbench.treebank.sentence import Sentence
from workbench.treebank.text.folding import fold

_ROW = re.compile(r"^([0-9]+)(?:-([0-9]+))?\t([^\t\n]*)", re.MULTILINE)
_NUMBER = re.compile(r"(?i)(?:s|sent|sentence|id|no)?[\W_]*\d+")
#: Sentences that share an id are compared each with each, up to this many on either side.
_MOST_COMPARED = 8
#: The share of the longer wording that a respelling keeps.
_KEPT_BY_RESPELLING = 0.7
#: When words are deleted or added: the share that is kept of the shorter and of the longer wording.
_KEPT_OF_SHORTER, _KEPT_OF_LONGER = 0.9, 0.3
#: Any two sentences share runs of letters that are shorter than this.
_SHORTEST_RUN = 3
#: A wording of this many letters or fewer is too short for shares to mean anything.
_VERY_SHORT = 12

T = TypeVar("T")


class Known(Protocol):
    """A sentence as one version of a treebank has it."""

    @property
    def file(self) -> str:
        """Return the file that holds the sentence, where a source has several."""

    @property
    def name(self) -> str | None:
        """Return the sentence's `sent_id`, if it has one."""

    @property
    def letters(self) -> str:
        """Return the sentence's words, as `letters_of` joins them."""


@dataclass(eq=False, slots=True)
class Seen(Generic[T]):
    """This wraps any `item` as a `Known`, so that it can be paired."""

    item: T
    name: str | None
    letters: str
    file: str = ""


def seen(sentence: Sentence, file: str = "") -> Seen[Sentence]:
    return Seen(sentence, sentence.comment("sent_id") or None, letters_of(sentence), file)


def letters_of(*sentences: Sentence) -> str:
    """Join the tokens into one string that ignores spaces and letter case.

    Two versions of a sentence so have the same *letters*, however each is cut into words.
    """
    return _joined(token.form for sentence in sentences for token in sentence.tokens)


def letters_in(conllu: str) -> str:
    """Do as `letters_of` does, for a sentence given as CoNLL-U text in the ten usual columns."""
    forms, covered = [], 0
    for first, last, form in _ROW.findall(conllu):
        if int(first) > covered:
            forms.append(form)
            covered = int(last or first)
    return _joined(forms)


def _joined(forms: Iterable[str]) -> str:
    return "".join(fold("".join(forms)).split())


def names_its_source(name: str | None) -> bool:
    """Return whether a `sent_id` is distinctive. Any file may use a mere number, as `7` or `s7`."""
    return name is not None and not _NUMBER.fullmatch(name)


def is_edit(first: str, second: str) -> bool:
    """Return whether one wording may be the other respelt, shortened or made longer."""
    short, long = sorted((first, second), key=len)
    if short == long:
        return True
    if len(short) > _SHORTEST_RUN and (long.startswith(short) or long.endswith(short)):
        return True
    shortest_run = 1 if len(long) <= _VERY_SHORT else _SHORTEST_RUN
    # What they share at either end is counted first, since most edits touch one place.
    start = _shared_start(short, long)
    end = _shared_start(short[start:][::-1], long[start:][::-1])
    middles = short[start : len(short) - end], long[start : len(long) - end]
    matcher = SequenceMatcher(None, *middles, autojunk=len(long) > 2000)
    runs = [size for _, _, size in matcher.get_matching_blocks() if size >= shortest_run]
    kept = start + end + sum(runs)
    if kept >= _KEPT_BY_RESPELLING * len(long):
        return True
    return kept >= _KEPT_OF_SHORTER * len(short) and kept >= _KEPT_OF_LONGER * len(long)


def _shared_start(first: str, second: str) -> int:
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return place
    return min(len(first), len(second))


A = TypeVar("A", bound=Known)
B = TypeVar("B", bound=Known)


class Pairing(Generic[A, B]):
    """Pairs the sentences of an old and a new version of one source. Each side is in its order.

    The time that it takes is linear, however often ids or wordings repeat.
    """

    def __init__(self, old: Iterable[A], new: Iterable[B]) -> None:
        self._all_old, self._all_new = list(old), list(new)
        #: Those that are not paired yet.
        self.old, self.new = list(self._all_old), list(self._all_new)
        self.pairs: list[tuple[A, B]] = []

    def by_copy(self, key: Callable[[A | B], Hashable]) -> None:
        """Pair exact copies, which `key` tells. It makes no difference which copy is which."""
        self.take(
            pair for olds, news in self._groups(key) for pair in zip(olds, news, strict=False)
        )

    def by_id_and_words(self) -> None:
        """Pair those that have the same id, or none, and the same wording."""
        self._in_order(lambda each: (each.file, each.name, each.letters))
        self._in_order(lambda each: each.name and (each.name, each.letters))

    def by_words(self) -> None:
        """Pair those whose id has changed: all that have a wording on both sides, or none."""
        if not (groups := self._groups(lambda each: each.letters)):
            return
        paired = Counter(new.letters for _, new in self.pairs)
        self.take(
            pair
            for olds, news in groups
            if len(olds) == len(news) and not paired[news[0].letters]
            for pair in zip(olds, news, strict=True)
        )

    def by_id_and_edit(self) -> None:
        """Pair those that have the same id, and words that are plausibly an edit."""
        self._as_edits(lambda each: each.name and (each.file, each.name))
        self._as_edits(lambda each: each.name)

    def by_place(self) -> None:
        """Where ids are missing or repeated, pair those that follow the same sentence."""
        if not (self.old and self.new):
            return
        places = _places(self._all_old, {id(old): n for n, (old, _) in enumerate(self.pairs)})
        places |= _places(self._all_new, {id(new): n for n, (_, new) in enumerate(self.pairs)})
        self._in_order(lambda each: (each.name, places[id(each)], each.letters))
        self._as_edits(lambda each: (each.name, places[id(each)]))

    def as_versions(self) -> None:
        """Pair by every rule in turn. Equal words outrank an equal id, since ids get renumbered."""
        self.by_id_and_words()
        self.by_words()
        self.by_id_and_edit()
        self.by_place()

    def is_one_source(self) -> bool:
        """Return whether two files are versions of each other, and do not merely share ids.

        They are if most of the ids that both have are paired. Ask before pairing edits.
        """
        groups = self._groups(lambda each: each.name)
        return len(self.pairs) > sum(min(len(olds), len(news)) for olds, news in groups)

    def _in_order(self, key: Callable[[A | B], Hashable]) -> None:
        """Several with one key are paired only if there are as many on either side."""
        self.take(
            pair
            for olds, news in self._groups(key)
            if len(olds) == len(news)
            for pair in zip(olds, news, strict=True)
        )

    def _as_edits(self, key: Callable[[A | B], Hashable]) -> None:
        self.take(pair for olds, news in self._groups(key) for pair in _edits(olds, news))

    def _groups(self, key: Callable[[A | B], Hashable]) -> list[tuple[list[A], list[B]]]:
        """Group the unpaired sentences by `key`, and return the groups that both sides have.

        A sentence whose key is None joins no group.
        """
        if not (self.old and self.new):
            return []
        groups: dict[Hashable, tuple[list[A], list[B]]] = defaultdict(lambda: ([], []))
        for old in self.old:
            groups[key(old)][0].append(old)
        groups.pop(None, None)
        for new in self.new:
            if group := groups.get(key(new)):
                group[1].append(new)
        return [(olds, news) for olds, news in groups.values() if news]

    def take(self, found: Iterable[tuple[A, B]]) -> None:
        """Add pairs that were found among those not yet paired."""
        if pairs := list(found):
            self.pairs += pairs
            olds, news = {id(old) for old, _ in pairs}, {id(new) for _, new in pairs}
            self.old = [old for old in self.old if id(old) not in olds]
            self.new = [new for new in self.new if id(new) not in news]


def pair(old: Iterable[A], new: Iterable[B]) -> Pairing[A, B]:
    """Work out which sentence is which, in two versions of one source."""
    pairing = Pairing(old, new)
    pairing.as_versions()
    return pairing


def _edits(olds: Sequence[A], news: Sequence[B]) -> list[tuple[A, B]]:
    """Pair the sentences that look like edits of each other, and of no other sentence."""
    if max(len(olds), len(news)) > _MOST_COMPARED:
        return []
    alike = [(old, new) for old in olds for new in news if is_edit(old.letters, new.letters)]
    old_fits = Counter(id(old) for old, _ in alike)
    new_fits = Counter(id(new) for _, new in alike)
    return [(old, new) for old, new in alike if old_fits[id(old)] == new_fits[id(new)] == 1]


def _places(sentences: Sequence[Known], paired: dict[int, int]) -> dict[int, Hashable]:
    """Map each unpaired sentence to the last pair before it in its file, or else to the file."""
    places: dict[int, Hashable] = {}
    last: dict[str, Hashable] = {}
    for each in sentences:
        if id(each) in paired:
            last[each.file] = paired[id(each)]
        else:
            places[id(each)] = last.get(each.file, each.file)
    return places
