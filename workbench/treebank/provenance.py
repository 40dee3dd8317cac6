"""These functions say who gave each cell, which cells a model may change, and how to store that."""

import re
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from itertools import groupby

from workbench.treebank.sentence import (
    ARC,
    AS_READ,
    COLUMNS,
    CORRECT_FORM,
    CORRECT_SPACE,
    EMPTY,
    FIELDS,
    OPEN,
    TAGS,
    TYPO,
    UNRATED,
    Author,
    Cell,
    Sentence,
    Word,
)

#: This comment carries the cells' authors through a file.
CELLS = "workbench_cells"
#: An edit gives this relation to an arc that it had to make up.
UNSPECIFIED = "dep"

_LETTER = f"[{''.join(Author)}]"
_RUN = re.compile(rf"({_LETTER}{{{len(Cell)}}})(?:\+({_LETTER}))?(?:\*([1-9][0-9]{{0,3}}))?")
_VOUCHED = Author.PERSON * len(Cell)


def vouch(sentence: Sentence) -> None:
    """Credit, in place, every cell to a person, which is what accepting a tree means."""
    for word in sentence.words:
        word.authors, word.confidences, word.passed = _VOUCHED, UNRATED, ()
        # The marks are now part of the tree. Only "not a typo here" leaves no other trace.
        if word.marked_by == Author.MODEL or TYPO in word.feats or "Correct" in word.misc:
            word.marked_by = Author.TOOL


def open_tags(word: Word) -> list[Cell]:
    """Return the tags that a model may fill or change.

    Where another tool gave the UPOS, its empty cells are meant to be empty.
    """
    authors = word.authors
    untagged, retagged = word.upos == EMPTY, authors[Cell.UPOS] != Author.TOOL
    return [
        cell
        for cell, value in zip(TAGS, (word.lemma, word.upos, word.xpos, word.feats), strict=True)
        if authors[cell] in OPEN
        or (value == EMPTY and (untagged or (retagged and authors[cell] == Author.TOOL)))
    ]


def has_open_split(sentence: Sentence) -> bool:
    """Say whether a model split it into words, and nobody has changed or passed any since."""
    for word in sentence.words:
        if word.authors[Cell.SPLIT] != Author.MODEL or not _has_only_models_misc(word):
            return False
        if word.passed or Author.PERSON in word.authors or Author.EDIT in word.authors:
            return False
    return sentence.columns == COLUMNS and not sentence.empty_nodes


def _has_only_models_misc(word: Word) -> bool:
    """Say whether all of its MISC came with a model's split, or from a spelling entry."""
    if word.misc in (EMPTY, "SpaceAfter=No"):
        return True
    proposed = ("SpaceAfter=No", f"{CORRECT_SPACE}=Yes")
    if word.marked_by == Author.MODEL:
        return all(item.startswith((*proposed, CORRECT_FORM)) for item in word.misc.split("|"))
    return all(item in proposed for item in word.misc.split("|"))


def split_by_model(sentence: Sentence) -> Sentence:
    """Say, in place, that nobody has vouched for where its words begin and end."""
    for word in sentence.words:
        word.authors = Author.MODEL + word.authors[1:]
    return sentence


def needs_tags(sentence: Sentence) -> bool:
    """Say whether any word has `open_tags`."""
    for word in sentence.words:
        if word.upos == EMPTY or (word.authors != AS_READ and open_tags(word)):
            return True
    return False


def is_held(word: Word) -> bool:
    """Say whether a person or another tool gave both the head and the relation."""
    has_arc = word.head is not None and word.deprel != EMPTY
    return has_arc and not any(word.authors[cell] in OPEN for cell in ARC)


def is_tools_arc(word: Word) -> bool:
    return word.head is not None and word.authors[Cell.HEAD] == Author.TOOL


def given_arcs(sentence: Sentence) -> Sentence:
    """Return a copy with only the heads and relations that people and other tools gave."""
    bare = sentence.copy()
    for word in bare.words:
        word.clear([cell for cell in ARC if word.authors[cell] in OPEN])
    return bare


def copy_cells(source: Word, target: Word, cells: Iterable[Cell]) -> None:
    """Copy these tags or parts of the arc, with their authors and confidences."""
    authors, confidences = list(target.authors), list(target.confidences)
    for cell in cells:
        setattr(target, FIELDS[cell], getattr(source, FIELDS[cell]))
        authors[cell], confidences[cell] = source.authors[cell], source.confidences[cell]
    target.authors, target.confidences = "".join(authors), tuple(confidences)


def is_made_up(sentence: Sentence) -> bool:
    """Say whether an edit made up a cell that no person or model has dealt with since."""
    return any(Author.EDIT in word.authors for word in sentence.words)


def placeholder(word: Word) -> str | None:
    """Return the name of a cell that an edit left without a real value, if there is one."""
    if word.upos == EMPTY and word.authors[Cell.UPOS] == Author.EDIT:
        return "UPOS"
    if word.deprel == UNSPECIFIED and word.authors[Cell.DEPREL] == Author.EDIT:
        return "relation"
    return None


def credit_arcs(sentence: Sentence, checked: Collection[str]) -> None:
    """Make, in place, the arcs of the words with these IDs a person's, and no others.

    Where nothing more is known of a marked tree, the others are a model's.
    """
    known = sentence.comment(CELLS) == dump_authors(sentence)
    for id, word in enumerate(sentence.words, 1):
        if word.head is None:
            word.credit(ARC, Author.TOOL)
        elif str(id) in checked:
            word.checked = True
        elif word.checked or not known:
            word.credit(ARC, Author.MODEL)


def origins(before: Sentence, after: Sentence) -> list[int | None]:
    """Return the place that each word of an edited sentence had before, or None if it is new.

    When a word is split, its first part counts as the old word.
    """
    if before.forms == after.forms:
        return list(range(len(after.words)))
    places: list[int | None] = []
    matcher = SequenceMatcher(None, before.forms, after.forms, autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        places += [start + n if start + n < end else None for n in range(last - first)]
    return places


def dump_authors(sentence: Sentence) -> str:
    """Return each word's author letters, with `*3` for three words in a row that are alike.

    After a `+` comes who marked the word's spelling, unless that was the file.
    """
    runs = groupby(
        word.authors if word.marked_by == Author.TOOL else f"{word.authors}+{word.marked_by}"
        for word in sentence.words
    )
    counts = [(authors, len(list(run))) for authors, run in runs]
    return " ".join([authors if n == 1 else f"{authors}*{n}" for authors, n in counts])


def load_authors(sentence: Sentence, text: str) -> bool:
    """Undo `dump_authors`, in place.

    If the text does not fit the words, change nothing and return False.
    """
    found: list[tuple[str, Author]] = []
    for item in text.split():
        run = _RUN.fullmatch(item)
        if not run or len(found) > len(sentence.words):
            return False
        found += [(run[1], Author(run[2]) if run[2] else Author.TOOL)] * int(run[3] or 1)
    if len(found) != len(sentence.words):
        return False
    for word, (authors, marked_by) in zip(sentence.words, found, strict=True):
        word.authors, word.marked_by = authors, marked_by
    return True
