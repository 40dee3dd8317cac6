"""The spellings that bind a proposal, and finding them among a sentence's words."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.treebank.edits.alignment import MAX_LETTERS, MAX_PARTS, WrittenWord, aligned
from workbench.treebank.edits.values import one_line, set_space
from workbench.treebank.knowledge.facts import (
    NO_KNOWLEDGE,
    DictionaryEntry,
    Facts,
    Knowledge,
    Misspelling,
)
from workbench.treebank.sentence import AS_READ, MAX_WORDS, TYPO, Author, Cell, Sentence, Word

#: A piece of a longer run of letters is taken for a word only if its tokenizer is this sure.
_SURE_CUT = 0.9


def checked_misspelling(form: str, correct: str) -> Misspelling:
    """Return typed text as an entry, or refuse it. A form given as its own spelling is right."""
    entry = Misspelling(one_line(form), one_line(correct))
    if fault := fault_of(entry):
        raise WorkbenchError(fault)
    return entry


def fault_of(entry: Misspelling) -> str | None:
    """Say why an entry cannot be applied, or return None if it can."""
    for side in entry:
        if not side.strip():
            return "A spelling needs both the form as it is written and the right one."
        if len(side) > MAX_LETTERS or side.count(" ") >= MAX_PARTS:
            return f"A spelling is limited to {MAX_LETTERS} characters and {MAX_PARTS} words."
        if side != " ".join(side.split()):
            return "Only single spaces may stand between the words of a spelling."
    if "|" in entry.correct:
        return "MISC cannot hold a spelling with a | in it."
    return None


class RightSpelling(NamedTuple):
    """What a form is written for."""

    form: str
    correct: str
    #: The misspelt word gets these features. Some treebanks give none, or Abbr=Yes.
    features: str = TYPO


class SpellingTable:
    """Right spellings by their written form. Of two for one form, the later holds."""

    def __init__(self, spellings: Iterable[RightSpelling] = ()) -> None:
        self.by_form = {
            each.form: each
            for each in spellings
            if not fault_of(Misspelling(each.form, each.correct))
        }
        self.beginnings = {form[:end] for form in self.by_form for end in range(1, len(form) + 1)}


NOTHING_LEARNT = SpellingTable()


class FoundSpelling(NamedTuple):
    """A misspelling in a sentence: the places of its words, counted from 0, and its right words."""

    places: range
    words: tuple[WrittenWord, ...]
    features: str


class Spellings:
    """The user's entries, and below them those that a model has `learnt` from trees.

    It is false if there are none. Making one is quick, since the tables are kept.
    """

    def __init__(
        self, knowledge: Knowledge = NO_KNOWLEDGE, learnt: SpellingTable = NOTHING_LEARNT
    ) -> None:
        self._stated = knowledge.spellings.derived(_stated_table)
        self._learnt = learnt
        self._dictionary = knowledge.dictionary

    def __bool__(self) -> bool:
        return bool(self._stated.by_form or self._learnt.by_form)

    def of(self, form: str) -> RightSpelling | None:
        """Return the entry for exactly this form. It may say that the form is right."""
        if stated := self._stated.by_form.get(form):
            return stated
        learnt = self._learnt.by_form.get(form)
        if learnt and form not in self._dictionary.derived(dictionary_words):
            return learnt
        return None

    def learnt(self) -> list[RightSpelling]:
        """List the entries from trees that hold, since the user has said nothing against them."""
        return [each for form, each in self._learnt.by_form.items() if self.of(form) is each]

    def found_in(self, sentence: Sentence) -> Iterator[FoundSpelling]:
        """Yield the misspellings from first to last. Of two that begin together, the longer wins.

        One begins and ends with a word, and has just the spaces that its entry has.
        """
        stated, learnt = self._stated.beginnings, self._learnt.beginnings
        rows: list[Word | None] = []
        end = 0
        for place, word in enumerate(sentence.words):
            for start in _variants(word.form, is_first=place == 0):
                if place >= end and (start in stated or start in learnt):
                    rows = rows or _as_written(sentence)
                    if match := self._longest(rows, place, start):
                        end, written, entry = match
                        if found := _misspelling(sentence, range(place, end), written, entry):
                            yield found

    def _longest(
        self, rows: Sequence[Word | None], place: int, start: str
    ) -> tuple[int, str, RightSpelling] | None:
        """Find the longest entry that begins at a word, which is read as `start`.

        Return the place after its last word, its text as written, and the entry.
        """
        best = None
        written = sought = ""
        for end in range(place + 1, len(rows) + 1):
            row = rows[end - 1]
            if row is None:
                break
            written += row.form
            sought += self._continuation(sought, row.form) if sought else start
            if not self._begins_entry(sought):
                break
            if entry := self.of(sought):
                best = end, written, entry
            if row.space_after:
                written, sought = written + " ", sought + " "
        return best

    def _continuation(self, sought: str, form: str) -> str:
        return form if self._begins_entry(sought + form) else plain_letters(form)

    def _begins_entry(self, text: str) -> bool:
        return text in self._stated.beginnings or text in self._learnt.beginnings

    def cut(self, sentence: Sentence) -> None:
        """Move, in place, the boundaries of a tokenizer's new words to where the entries want them.

        Multiword tokens stay as they are. Nothing is marked yet.
        """
        for found in reversed(list(self.found_in(sentence))):
            start, end = found.places.start, found.places.stop
            old = sentence.words[start:end]
            new = _cut_words(found.words)
            added = len(new) - len(old)
            tokens = sentence.multiword_tokens
            if (
                [word.form for word in new] == [word.form for word in old]
                or any(token.first <= end and token.last > start for token in tokens)
                or len(sentence.words) + added > MAX_WORDS
            ):
                continue
            new[-1].misc = old[-1].misc
            sentence.words[start:end] = new
            for token in tokens:
                if token.first > end:
                    token.first, token.last = token.first + added, token.last + added


def _stated_table(entries: Facts[Misspelling]) -> SpellingTable:
    return SpellingTable(RightSpelling(*entry) for entry in entries)


def dictionary_words(entries: Facts[DictionaryEntry]) -> frozenset[str]:
    """Return the forms and lemmas of the user's dictionary, all of which are spelt rightly."""
    return frozenset(word for entry in entries for word in (entry.form, entry.lemma) if word)


NO_SPELLINGS = Spellings()


def plain_letters(form: str) -> str:
    """Return a word in ordinary letters, if it is in presentation forms or has loose accents."""
    plain = unicodedata.normalize("NFKC", form)
    return plain if plain != form and form[0].isalpha() and " " not in plain else form


def in_plain_letters(entry: Misspelling) -> Misspelling:
    """Return a post's correction as the entry that also holds for the word in ordinary letters."""
    form, correct = (" ".join(map(plain_letters, side.split(" "))) for side in entry)
    plain = Misspelling(form, correct)
    # If nothing else differs, it is the letters' shapes that were corrected.
    return entry if form == correct or fault_of(plain) else plain


def _variants(form: str, *, is_first: bool) -> tuple[str, ...]:
    """Return the forms whose entries hold for a word, its own first."""
    plain = plain_letters(form)
    if is_first and _is_capitalised(plain):
        return form, plain, plain[0].lower() + plain[1:]
    return (form,) if plain is form else (form, plain)


def _misspelling(
    sentence: Sentence, places: range, written: str, entry: RightSpelling
) -> FoundSpelling | None:
    """Return what an entry makes of the words that match it, or None if they are right."""
    correct = entry.correct
    if _is_capitalised(written) and entry.form[0].islower():
        correct = correct[0].upper() + correct[1:]
    if correct == written or entry.correct == entry.form:
        return None
    if _may_be_part_of_a_word(sentence.words, places.start, places.stop):
        return None
    return FoundSpelling(places, aligned(written, correct), entry.features)


def _may_be_part_of_a_word(words: Sequence[Word], start: int, end: int) -> bool:
    """Say whether a tokenizer that was in doubt cut these words out of a run of letters."""
    for left, edge in ((start - 1, start), (end - 1, end - 1)):
        if 0 <= left < len(words) - 1 and not words[left].space_after:
            confidence = words[edge].confidences[Cell.SPLIT]
            is_inside = words[left].form[-1].isalpha() and words[left + 1].form[0].isalpha()
            if is_inside and confidence is not None and confidence < _SURE_CUT:
                return True
    return False


def _is_capitalised(text: str) -> bool:
    return text[:1].isupper() and not text[1:2].isupper()


def _as_written(sentence: Sentence) -> list[Word | None]:
    """Return each word with its true spacing, or None if its multiword token does not spell it."""
    rows: list[Word | None] = list(sentence.words)
    for token in sentence.multiword_tokens:
        places = range(token.first - 1, token.last)
        forms = [sentence.words[place].form for place in places]
        is_spelt_out = "".join(forms) == token.row.form
        for place, form in zip(places, forms, strict=True):
            row = Word(form)
            set_space(row, space=place == places[-1] and token.row.space_after)
            rows[place] = row if is_spelt_out else None
    return rows


def _cut_words(words: Sequence[WrittenWord]) -> list[Word]:
    rows = []
    for word in words:
        rows += [Word(piece, authors=Author.MODEL + AS_READ[1:]) for piece in word.pieces]
        set_space(rows[-1], space=not word.lacks_space)
    return rows
