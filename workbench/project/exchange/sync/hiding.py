"""A folder or file that holds the project's sentences with stand-ins for what is private."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from workbench.project.exchange.sync.texts import name_in
from workbench.treebank import identity
from workbench.treebank.anonymise import anonymise, has_stand_ins, with_stand_ins_of
from workbench.treebank.identity import Known, Pairing, Seen
from workbench.treebank.io import conllu
from workbench.treebank.merging import merge
from workbench.treebank.sentence import COLUMNS, Sentence
from workbench.treebank.text.stand_ins import without_numbers
from workbench.treebank.text.tokens import token_class

A = TypeVar("A", bound=Known)
B = TypeVar("B", bound=Known)

# In CoNLL-U: a user's stand-in, or a word that stands for an address and is no ordinary noun.
_SURE_STAND_IN = re.compile(
    r"(?:@|= ?)USER[0-9]*\b|\t(?:URL|EMAIL|PHONE)[0-9]*\t[^\t]*\t(?:X|SYM|NUM|_)\t"
)
_FORM = re.compile(r"^[0-9]+\t([^\t\n]*)", re.MULTILINE)


def revealed(original: Sentence, other: Sentence) -> Sentence:
    """Return `other` with its stand-ins replaced by the private words that `original` has there."""
    hidden = with_stand_ins_of(original, other)
    if hidden is None:
        return other
    shown = original.copy()
    for word in shown.words:
        # The restored cells get the same author as the rest of `other`, so that a merge does not
        # take them for a model's guesses.
        word.authors = other.words[0].authors
    return merge(hidden, other, shown).sentence


def is_anonymised(texts: Iterable[str]) -> bool:
    """Return whether more of these sentences have stand-ins than have real user names or links.

    A treebank in which somebody merely says "URL" is not anonymised.
    """
    hidden = shown = 0
    for text in texts:
        if _SURE_STAND_IN.search(text):
            hidden += 1
        elif any(token_class(form) in ("link", "mention") for form in _FORM.findall(text)):
            shown += 1
    return hidden > shown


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
        # Anonymising keeps ids, so a sentence is matched by its words alone only if its id is just
        # a number.
        numbered = Pairing(
            (each for each in twins.old if not identity.names_its_source(each.name)), twins.new
        )
        numbered.by_words()
        pairing.take((old.item, new.item) for old, new in twins.pairs + numbered.pairs)
        # A name without its @ is known only from other sentences, so anonymising alone misses it.
        by_name = {each.name: each for each in pairing.old if each.name}
        pairing.take(
            (by_name.pop(new.name), new)
            for new in pairing.new
            if new.name in by_name and _hides(new_sentence(new), old_sentence(by_name[new.name]))
        )


def _hides(other: Sentence | None, original: Sentence) -> bool:
    """Return whether `other` has the words of `original`, apart from stand-ins."""
    hidden = with_stand_ins_of(original, other) if other else None
    return bool(other and hidden and identity.letters_of(hidden) == identity.letters_of(other))


def _hidden(each: A, sentence: Sentence) -> Seen[A]:
    text = without_numbers(conllu.dump(anonymise(sentence), COLUMNS))
    return Seen(each, name_in(text), identity.letters_in(text))
