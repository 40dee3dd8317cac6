"""These functions divide and join a word's transliterations, glosses and morphemes.

In `MSeg` and the glosses, as in the Leipzig rules, `-` parts two morphemes, `=` a clitic from its
host, and `~` a reduplicated part. A form may have these signs too, as in *kaːm =iji*.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

from workbench.treebank.edits.misc.reminders import remind
from workbench.treebank.edits.values import misc_value, put_misc
from workbench.treebank.sentence import Word

TRANSLIT, LEMMA_TRANSLIT = "Translit", "LTranslit"
GLOSS, MORPHEMES, MORPHEME_GLOSS = "Gloss", "MSeg", "MGloss"
KEYS = (TRANSLIT, LEMMA_TRANSLIT, GLOSS, MORPHEMES, MORPHEME_GLOSS)

_SIGNS = "-=~"
_BOUNDARY = re.compile(r"(?<=[^-=~ ])([-=~ ]+)(?=[^-=~ ])")
#: This has a value for each part of a word. It is "" for a part that needs none.
_Shares = list[str]


def bond(first: Word, second: Word) -> str:
    """Return the sign by which one of two neighbours is written as a clitic or affix, or "".

    A hyphen counts only in glossed words, since elsewhere it has many other uses.
    """
    if not (_has_letters(first.form) and _has_letters(second.form)):
        return ""
    glossing = (GLOSS, MORPHEMES, MORPHEME_GLOSS)
    is_glossed = any(misc_value(row, key) for row in (first, second) for key in glossing)
    signs = _SIGNS if is_glossed else "="
    return next((sign for sign in (first.form[-1], second.form[0]) if sign in signs), "")


def bound(left: str, sign: str, right: str) -> str:
    """Join two forms or glosses with one sign, whichever of them has it already."""
    return left.removesuffix(sign) + sign + right.removeprefix(sign)


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def joined_glosses(first: Word, second: Word, gap: str) -> dict[str, str | None]:
    """Return the values for the word that two become, with None for each that cannot be known.

    `gap` is the space between them, if they keep one.
    """
    sign, found = bond(first, second), dict[str, str | None]()
    has_morphemes = any(misc_value(row, MORPHEMES) for row in (first, second))
    for key in KEYS:
        if not (misc_value(first, key) or misc_value(second, key)):
            continue
        left, right = _own_or_implied(first, key), _own_or_implied(second, key)
        lettered = [v for v, row in ((left, first), (right, second)) if _has_letters(row.form)]
        if key not in (TRANSLIT, LEMMA_TRANSLIT) and len(lettered) == 1:
            found[key] = lettered[0] or left or right
        elif not (left and right):
            found[key] = None
        elif key == LEMMA_TRANSLIT:
            are_bare = all(row.lemma == row.form for row in (first, second))
            found[key] = left + gap + right if are_bare and not sign else None
        elif sign:
            found[key] = bound(left, sign, right)
        elif key == TRANSLIT:
            found[key] = left + gap + right
        elif key == GLOSS and not (has_morphemes and all(map(_glosses_each, (first, second)))):
            found[key] = f"{left}.{right}"
        else:
            found[key] = bound(left, "-", right)
    return found


def _own_or_implied(row: Word, key: str) -> str | None:
    """A word without `MSeg` is one morpheme, and signs and digits transliterate themselves."""
    if value := misc_value(row, key):
        return value
    if key == MORPHEME_GLOSS:
        return misc_value(row, GLOSS) if _glosses_each(row) else None
    is_itself = key != GLOSS and row.form.isascii()
    return row.form if key == MORPHEMES or is_itself else None


def _glosses_each(row: Word) -> bool:
    """Say whether its `Gloss` has as many morphemes as the word."""
    morphemes = misc_value(row, MORPHEMES) or row.form
    return len(_segments(misc_value(row, GLOSS) or "")) == len(_segments(morphemes))


def divide_glosses(whole: Word, parts: Sequence[Word], others: Sequence[Word]) -> None:
    """Give, in place, each part of a split word its share of the word's values, or a reminder.

    `others` are the other words of the sentence, which show how it is transliterated.
    """
    forms = [part.form for part in parts]
    for key in KEYS:
        if not (value := misc_value(whole, key)):
            continue
        if key == TRANSLIT or (key == LEMMA_TRANSLIT and whole.lemma == whole.form):
            shares = _divided_translit(value, whole.form, forms, others)
        elif key == LEMMA_TRANSLIT:
            shares = _on_only_word(value, forms)
        else:
            shares = _on_only_word(value, forms) or _divided_gloss(whole, key, forms)
        for place, part in enumerate(parts):
            put_misc(part, key, (shares[place] or None) if shares else None)
            if not shares and (_has_letters(part.form) or not any(map(_has_letters, forms))):
                remind(part, key, value)


def _on_only_word(value: str, forms: Sequence[str]) -> _Shares | None:
    """If only punctuation was split off, the word that is left keeps the value."""
    if sum(map(_has_letters, forms)) != 1:
        return None
    return [value if _has_letters(form) else "" for form in forms]


def _divided_translit(
    value: str, whole: str, forms: Sequence[str], others: Sequence[Word]
) -> _Shares | None:
    if "".join(forms) != whole.replace(" ", ""):
        return None
    if whole.split() == list(forms) and len(value.split()) == len(forms):
        return value.split()
    # Punctuation, digits and Latin letters stand for themselves, and so show where the cuts are.
    are_literal = [form.isascii() for form in forms]
    if all(left or right for left, right in pairwise(are_literal)):
        pattern = "".join(f"({re.escape(f)})" if f.isascii() else "(.+)" for f in forms)
        occurs_once = all(value.count(f) == whole.count(f) == 1 for f in forms if f.isascii())
        if occurs_once and (found := re.fullmatch(pattern, value)):
            return [share.strip() for share in found.groups()]
    signs = _signs_of(value)
    if " " in whole or not _goes_letter_by_letter(whole, signs, others):
        return None
    return ["".join(signs[a:b]) for a, b in pairwise(accumulate(map(len, forms), initial=0))]


def _signs_of(translit: str) -> list[str]:
    return regex.findall(r"\X", translit)


def _goes_letter_by_letter(form: str, signs: Sequence[str], others: Sequence[Word]) -> bool:
    """Say whether each letter has one sign, here and as far as the sentence's other words show."""
    # A script with vowel signs leaves some vowels unwritten, so its lengths agree only by chance.
    if len(form) != len(signs) or any(unicodedata.category(c).startswith("M") for c in form):
        return False
    known: dict[str, set[str]] = {}
    for other in others:
        theirs = _signs_of((misc_value(other, TRANSLIT) or "").lower())
        if len(theirs) == len(other.form.lower()):
            for letter, sign in zip(other.form.lower(), theirs, strict=True):
                known.setdefault(letter, set()).add(sign)
    return all(
        sign.lower() in known.setdefault(letter.lower(), {sign.lower()})
        for letter, sign in zip(form, signs, strict=True)
    )


def _divided_gloss(whole: Word, key: str, forms: Sequence[str]) -> _Shares | None:
    """Divide at the morphemes of `MSeg`, or at the signs in the form, if the split is at one."""
    value = misc_value(whole, key) or ""
    for segmented in filter(None, (misc_value(whole, MORPHEMES), whole.form)):
        counts = _morphemes_in_each(_segments(segmented), forms)
        if counts and sum(counts) == len(_segments(value)):
            return _cut(value, counts, forms)
    # A `Gloss` that is only the stem's goes with the stem, and the other parts gloss their affixes.
    if key == GLOSS and value in _segments(misc_value(whole, MORPHEME_GLOSS) or ""):
        shares = _divided_gloss(whole, MORPHEME_GLOSS, forms)
        return shares and [value if value in _segments(share) else share for share in shares]
    return None


def _segments(value: str) -> list[str]:
    return _BOUNDARY.split(value)[::2]


def _bare(text: str) -> str:
    return "".join(letter for letter in text.casefold() if letter not in f"{_SIGNS} ")


def _morphemes_in_each(morphemes: Sequence[str], forms: Sequence[str]) -> list[int] | None:
    """Count the morphemes of each part, or return None if a cut falls inside a morpheme.

    Morphemes may be given in their underlying shapes, so one part need not spell its own.
    """
    left = list(map(_bare, morphemes))
    counts = {place: 0 for place, form in enumerate(forms) if not _has_letters(form)}
    waiting = [place for place in range(len(forms)) if place not in counts]
    for end in (0, -1):
        while len(waiting) > 1:
            sizes = range(1, len(left))
            edges = [left[:size] if end == 0 else left[-size:] for size in sizes]
            taken = next((e for e in edges if "".join(e) == _bare(forms[waiting[end]])), None)
            if taken is None:
                break
            counts[waiting.pop(end)] = len(taken)
            left = left[len(taken) :] if end == 0 else left[: -len(taken)]
    if len(waiting) != 1:
        return None
    counts[waiting[0]] = len(left)
    return [counts[place] for place in range(len(forms))]


def _cut(value: str, counts: Sequence[int], forms: Sequence[str]) -> _Shares:
    """Give each part so many segments. It has a sign at an edge where its form has one."""
    pieces, shares = _BOUNDARY.split(value), []
    for form, (start, end) in zip(forms, pairwise(accumulate(counts, initial=0)), strict=True):
        share = "".join(pieces[2 * start : 2 * end - 1]) if end > start else ""
        if share and start > 0 and form[0] in _SIGNS:
            share = form[0] + share
        if share and end < sum(counts) and form[-1] in _SIGNS:
            share += form[-1]
        shares.append(share)
    return shares
