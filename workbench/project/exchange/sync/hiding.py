"""A folder or file that holds the project's sentences with stand-ins for what is private."""

import re
from collections.abc import Callable
from typing import TypeVar

from workbench.treebank import identity
from workbench.treebank.anonymise import anonymise, has_stand_ins, with_stand_ins_of
from workbench.treebank.identity import Known, Pairing, Seen
from workbench.treebank.merging import merge
from workbench.treebank.sentence import Sentence

A = TypeVar("A", bound=Known)
B = TypeVar("B", bound=Known)

_NUMBERED = re.compile(r"(user|url|email|phone)[0-9]+")


def revealed(original: Sentence, other: Sentence) -> Sentence:
    """`other`, with what `original` shows in place of the stand-ins that hide it."""
    hidden = with_stand_ins_of(original, other)
    if hidden is None:
        return other
    shown = original.copy()
    for word in shown.words:
        # A cell that is shown again has the standing of the others in `other`.
        word.authors = other.words[0].authors
    return merge(hidden, other, shown).sentence


def pair_hidden(
    pairing: Pairing[A, B],
    old_sentence: Callable[[A], Sentence],
    new_sentence: Callable[[B], Sentence | None],
) -> None:
    """Pair those that have the same words once both are anonymised."""
    if not pairing.old:
        return
    sentences = ((each, new_sentence(each)) for each in pairing.new)
    news = [_hidden(each, found) for each, found in sentences if found and has_stand_ins(found)]
    if news:
        olds = [_hidden(each, old_sentence(each)) for each in pairing.old]
        twins = Pairing(olds, news)
        twins.by_id_and_words()
        twins.by_words()
        pairing.take((old.item, new.item) for old, new in twins.pairs)


def _hidden(each: A, sentence: Sentence) -> Seen[A]:
    return Seen(each, each.name, _NUMBERED.sub(r"\1", identity.letters_of(anonymise(sentence))))
