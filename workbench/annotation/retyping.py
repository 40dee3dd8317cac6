"""Retyping a word, as when a name is redacted: what else in the sentence still spells it."""

import re
from difflib import SequenceMatcher

from workbench.treebank.edits.comments import renderings
from workbench.treebank.edits.misc import glosses
from workbench.treebank.edits.misc.reminders import SUFFIX, remind, reminders_of, sentence_reminders
from workbench.treebank.edits.values import misc_value, take_misc
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Author, Cell, Sentence, Word, pairs
from workbench.treebank.text.direction import isolate

#: The items of MISC that spell or translate a word.
_RENDERINGS = (
    *("Translit", "LTranslit", "CorrectForm", "Gloss", "MSeg", "MGloss"),
    *(key + SUFFIX for key in glosses.KEYS),
)


def without_old_words(before: Sentence, after: Sentence) -> Sentence:
    """Return a copy of `after` in which no word keeps the old word's lemma or renderings.

    A word whose spelling was only corrected is still the same word, and keeps them, with a
    reminder of those that spell it.
    """
    cleared = after.copy()
    for old, new in _retyped(before, cleared):
        kept = _kept_renderings(old, new)
        if _are_alike(old.form, new.form):
            is_respelt = old.form.casefold() != new.form.casefold()
            for key in (glosses.TRANSLIT, glosses.MORPHEMES):
                if is_respelt and key in kept:
                    remind(new, key, misc_value(new, key) or "")
            continue
        take_misc(new, kept)
        if new.lemma == old.lemma and _spells_only_the_old(new.lemma, old, new):
            new.lemma = new.form
            new.credit([Cell.LEMMA], Author.EDIT)
    return cleared


def account_of_retyping(before: Sentence, after: Sentence) -> list[str]:
    """Tell the user what went with each retyped word, where it is still read, and what to redo."""
    said = []
    for old, new in _retyped(before, after):
        name = f"“{isolate(old.form)}”"
        had, has = pairs(old.misc), pairs(new.misc)
        if removed := [key for key in _RENDERINGS if key in had and key not in has]:
            said.append(f"Removed with {name}: {', '.join(removed)}.")
        places = _kept_renderings(old, new)
        if _spells_only_the_old(new.lemma, old, new):
            places.insert(0, "its lemma")
        places += _other_places(after, old.form)
        if places:
            said.append(f"{name} may still be read in: {', '.join(places)}.")
    return said + _new_reminders(before, after)


def _new_reminders(before: Sentence, after: Sentence) -> list[str]:
    """Say where the reminders are that an edit has left, if it has left any."""

    def waiting(sentence: Sentence) -> set[tuple[str, str]]:
        found = {item for _, row in conllu.rows_of(sentence) for item in reminders_of(row).items()}
        return found | {(name, "") for name in sentence_reminders(sentence)}

    names = sorted({name for name, _ in waiting(after) - waiting(before)})
    return [f"Left for you to redo: {', '.join(names)}. See Problems."] if names else []


def _retyped(before: Sentence, after: Sentence) -> list[tuple[Word, Word]]:
    if len(before.words) != len(after.words):
        return []
    both = zip(before.words, after.words, strict=True)
    return [(old, new) for old, new in both if old.form != new.form]


def _are_alike(first: str, second: str) -> bool:
    """Return whether they share at least half of their letters, in order."""
    return SequenceMatcher(None, first.casefold(), second.casefold()).ratio() >= 0.5


def _spells_only_the_old(lemma: str, old: Word, new: Word) -> bool:
    if lemma.casefold() == old.form.casefold() and old.form.casefold() != new.form.casefold():
        return True
    return _are_alike(lemma, old.form) and not _are_alike(lemma, new.form)


def _kept_renderings(old: Word, new: Word) -> list[str]:
    had, has = pairs(old.misc), pairs(new.misc)
    return [key for key in _RENDERINGS if key in has and has[key] == had.get(key)]


def _other_places(sentence: Sentence, form: str) -> list[str]:
    """A translation is always named, since it may spell the word in another script."""
    places = [f"# {key}" for key in renderings(sentence)]
    whole_word = re.compile(rf"(?<!\w){re.escape(form)}(?!\w)", re.IGNORECASE)
    for line in sentence.comments:
        key, equals, value = (part.strip() for part in line[1:].partition("="))
        if not equals and whole_word.search(key):
            places.append("a comment")
        elif key != "text" and whole_word.search(value):
            places.append(f"# {key}")
    tokens = [row.form for name, row in conllu.rows_of(sentence) if "-" in name]
    if any(form.casefold() in token.casefold() for token in tokens):
        places.append("a multiword token")
    return list(dict.fromkeys(places))
