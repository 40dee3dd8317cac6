"""Whose each cell of a sentence is: what a model may change, and how that is written down."""

import re
from itertools import groupby

from workbench.treebank.sentence import ARC, EMPTY, OPEN, TAGS, Author, Cell, Sentence, Word

#: The comment that carries the authors through a file.
CELLS = "workbench_cells"
#: The relation of an arc that an edit had to make and nobody has named yet.
UNSPECIFIED = "dep"

_RUN = re.compile(rf"([{''.join(Author)}]{{{len(Cell)}}})(?:\*([1-9][0-9]{{0,3}}))?")
_VOUCHED = Author.PERSON * len(Cell)


def vouch(sentence: Sentence) -> None:
    """Make, in place, every cell a person's: what accepting a tree means."""
    for word in sentence.words:
        word.authors, word.confidences = _VOUCHED, (None,) * len(Cell)


def given(sentence: Sentence) -> Sentence:
    """A copy with only what people and other tools gave: all that a model's proposal rests on."""
    bare = sentence.copy()
    for word in bare.words:
        word.clear([cell for cell in TAGS + ARC if word.authors[cell] in OPEN])
    return bare


def is_tools_arc(word: Word) -> bool:
    return word.head is not None and word.authors[Cell.HEAD] == Author.TOOL


def is_made_up(sentence: Sentence) -> bool:
    """Whether an edit made up a cell that neither a person nor a model has dealt with since."""
    return any(Author.EDIT in word.authors for word in sentence.words)


def placeholder(word: Word) -> str | None:
    """The name of a cell that an edit left without any real value."""
    if word.upos == EMPTY and word.authors[Cell.UPOS] == Author.EDIT:
        return "UPOS"
    if word.deprel == UNSPECIFIED and word.authors[Cell.DEPREL] == Author.EDIT:
        return "relation"
    return None


def dump_authors(sentence: Sentence) -> str:
    """Each word's letters, with `*3` for three words that are alike."""
    runs = groupby([word.authors for word in sentence.words])
    counts = [(authors, len(list(run))) for authors, run in runs]
    return " ".join([authors if n == 1 else f"{authors}*{n}" for authors, n in counts])


def load_authors(sentence: Sentence, text: str) -> bool:
    """Undo `dump_authors`, in place. False, with no change, if the text does not fit the words."""
    found: list[str] = []
    for item in text.split():
        run = _RUN.fullmatch(item)
        if not run or len(found) > len(sentence.words):
            return False
        found += [run[1]] * int(run[2] or 1)
    if len(found) != len(sentence.words):
        return False
    for word, authors in zip(sentence.words, found, strict=True):
        word.authors = authors
    return True
