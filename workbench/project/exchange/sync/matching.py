"""Which sentence of one version of a treebank is which sentence of another."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from difflib import SequenceMatcher
from typing import Generic, Protocol, TypeVar

from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, Sentence

_FORM = re.compile(r"^[0-9]+\t([^\t\n]*)", re.MULTILINE)
#: Sentences with no sent_id are compared each with each, up to this many pairs.
_MOST_COMPARED = 10_000


class Known(Protocol):
    """A sentence as one version has it."""

    @property
    def file(self) -> str: ...
    @property
    def name(self) -> str | None: ...
    @property
    def text(self) -> str: ...


A = TypeVar("A", bound=Known)
B = TypeVar("B", bound=Known)


def as_text(sentence: Sentence) -> str:
    """CoNLL-U that declares its columns if they are not the usual ones."""
    return conllu.dumps([sentence])


def as_sentence(text: str, columns: tuple[str, ...] = COLUMNS) -> Sentence:
    """Undo `as_text`."""
    (sentence,) = conllu.loads(text, columns)
    sentence.set_comment(conllu.DECLARATION, None)
    return sentence


def letters(text: str) -> str:
    """What the words of this CoNLL-U spell, however they are split."""
    return "".join(as_sentence(text).forms if conllu.DECLARATION in text else _FORM.findall(text))


def are_alike(first: str, second: str) -> bool:
    """Whether one sentence may be the other, respelt, cut short or run on."""
    short, long = sorted(map(letters, (first, second)), key=len)
    if short in long:
        return short == long or len(short) > 3
    runs = SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks()
    return sum(size for _, _, size in runs if size > 2) >= 0.7 * len(short)


class Pairing(Generic[A, B]):
    """Pairs old sentences with new ones, by one test after another."""

    def __init__(self, old: Iterable[A], new: Iterable[B]) -> None:
        #: Those not yet paired.
        self.old, self.new = list(old), list(new)
        self.pairs: list[tuple[A, B]] = []

    def by(
        self,
        key: Callable[[A | B], Hashable | None],
        fits: Callable[[A, B], bool] = lambda old, new: True,
    ) -> None:
        """Pair, in order, those that have the same key, other than None."""
        if not (self.old and self.new):
            return
        waiting: dict[Hashable, deque[A]] = defaultdict(deque)
        for old in self.old:
            waiting[key(old)].append(old)
        waiting.pop(None, None)
        unpaired, taken = [], set()
        for new in self.new:
            queue = waiting.get(key(new), deque())
            found = next((old for old in queue if fits(old, new)), None)
            if found is None:
                unpaired.append(new)
            else:
                queue.remove(found)
                taken.add(id(found))
                self.pairs.append((found, new))
        self.old, self.new = [old for old in self.old if id(old) not in taken], unpaired

    def by_name_and_likeness(self) -> None:
        self.by(lambda each: each.name, lambda old, new: are_alike(old.text, new.text))

    def as_versions(self) -> None:
        """For two states of one treebank. The words come first, since ids get renumbered."""
        self.by(lambda each: (each.file, each.name, letters(each.text)))
        self.by(lambda each: (each.name, letters(each.text)))
        self.by(lambda each: letters(each.text))
        self.by(lambda each: each.name and (each.file, each.name))
        self.by_name_and_likeness()
        if len(self.old) * len(self.new) <= _MOST_COMPARED:
            self.by(
                lambda each: each.file,
                lambda old, new: not (old.name and new.name) and are_alike(old.text, new.text),
            )
