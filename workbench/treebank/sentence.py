"""These classes hold words and sentences. Every column is kept as the text that was read."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from workbench.treebank.tree import ROOT as ROOT
from workbench.treebank.tree import tree_fault

EMPTY = "_"
MAX_WORDS = 1000
#: This comment holds the id that a post had in its file.
POST_ID = "post_id"
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
#: These are UD's feature for a misspelt word, and the items of MISC that correct it.
TYPO = "Typo=Yes"
CORRECT_FORM, CORRECT_SPACE = "CorrectForm", "CorrectSpaceAfter"
SPELLING_MARKS = (CORRECT_FORM, CORRECT_SPACE)


class Cell(IntEnum):
    """A cell is one thing that is decided about a word. SPLIT is its form and its boundaries."""

    SPLIT = 0
    LEMMA = 1
    UPOS = 2
    XPOS = 3
    FEATS = 4
    HEAD = 5
    DEPREL = 6


class Author(StrEnum):
    """An author is who gave a cell its value."""

    PERSON = "p"
    #: This is another tool, or whoever wrote a file that nobody here has vouched for.
    TOOL = "t"
    MODEL = "m"
    #: Nobody gave the cell, and an edit had to make it up.
    EDIT = "e"


#: This names the attribute of `Word` that holds each cell.
FIELDS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel")
TAGS = (Cell.LEMMA, Cell.UPOS, Cell.XPOS, Cell.FEATS)
ARC = (Cell.HEAD, Cell.DEPREL)
#: A model may change the cells of these authors.
OPEN = Author.MODEL + Author.EDIT
#: These are the authors and the confidences of a word that has just been read from a file.
AS_READ = Author.TOOL * len(Cell)
UNRATED: tuple[float | None, ...] = (None,) * len(Cell)
_BLANKS = tuple(None if cell is Cell.HEAD else EMPTY for cell in Cell)
_CHECKED = Author.PERSON * len(ARC)


@dataclass(slots=True)
class Word:
    """A word is one row of a sentence.

    Its ID is its place in the sentence, counted from 1. `head` is None if it has not been given.
    """

    form: str
    lemma: str = EMPTY
    upos: str = EMPTY
    xpos: str = EMPTY
    feats: str = EMPTY
    head: int | None = None
    deprel: str = EMPTY
    deps: str = EMPTY
    misc: str = EMPTY
    #: These are the CoNLL-U Plus columns, in the order of `Sentence.extra_columns`.
    extra: tuple[str, ...] = ()
    #: This has the letter of an `Author` for each `Cell`. It is not part of CoNLL-U.
    authors: str = AS_READ
    #: For each `Cell`, this has a model's probability that it is right. A relation counts as right
    #: only if its head is. It is not part of CoNLL-U.
    confidences: tuple[float | None, ...] = UNRATED
    #: This is who said whether the word is misspelt: the model by a spelling entry, a person, or
    #: else whoever wrote the file. It is not part of CoNLL-U.
    marked_by: Author = Author.TOOL
    #: The user has gone past these cells in the Editor, so no model moves them (see `passing.py`).
    #: It is no part of the annotation, or of CoNLL-U.
    passed: tuple[Cell, ...] = field(default=(), compare=False)

    def copy(self) -> "Word":
        # The fields go by position, which is quicker, since whole corpora are copied.
        return Word(
            self.form,
            self.lemma,
            self.upos,
            self.xpos,
            self.feats,
            self.head,
            self.deprel,
            self.deps,
            self.misc,
            self.extra,
            self.authors,
            self.confidences,
            self.marked_by,
            self.passed,
        )

    def credit(self, cells: Iterable[Cell], author: Author) -> None:
        """Record who gave these cells, and forget how sure a model was of them."""
        authors, confidences = list(self.authors), list(self.confidences)
        for cell in cells:
            authors[cell], confidences[cell] = author, None
        self.authors, self.confidences = "".join(authors), tuple(confidences)

    def clear(self, cells: Sequence[Cell]) -> None:
        """Empty these tags or parts of the arc, as if they had been read empty."""
        for cell in cells:
            setattr(self, FIELDS[cell], _BLANKS[cell])
        if self.authors != AS_READ or self.confidences != UNRATED:
            self.credit(cells, Author.TOOL)

    def drop_proposed_marks(self) -> None:
        """Remove the marks of a typo, if they came from a spelling entry.

        The mark of a missing space stays with a split that a person or a model made.
        """
        if self.marked_by == Author.MODEL:
            gone = SPELLING_MARKS if self.authors[Cell.SPLIT] == Author.TOOL else (CORRECT_FORM,)
            feats = [item for item in self.feats.split("|") if item != TYPO]
            misc = [i for i in self.misc.split("|") if i.partition("=")[0] not in gone]
            self.feats, self.misc = "|".join(feats) or EMPTY, "|".join(misc) or EMPTY
            self.marked_by = Author.TOOL

    @property
    def checked(self) -> bool:
        """Say whether a person set or confirmed the head and relation."""
        return self.authors.endswith(_CHECKED)

    @checked.setter
    def checked(self, checked: bool) -> None:
        if checked != self.checked:
            self.credit(ARC, Author.PERSON if checked else Author.MODEL)

    @property
    def confidence(self) -> float | None:
        """Return a model's probability that the head and relation are both right."""
        return self.confidences[-1]

    @confidence.setter
    def confidence(self, confidence: float | None) -> None:
        self.confidences = (*self.confidences[:-1], confidence)

    @property
    def features(self) -> dict[str, str]:
        return pairs(self.feats)

    @property
    def space_after(self) -> bool:
        return "SpaceAfter=No" not in self.misc.split("|")


@dataclass(slots=True)
class MultiwordToken:
    """This is the written token that stands for the words `first` to `last`."""

    first: int
    last: int
    row: Word


@dataclass(slots=True)
class EmptyNode:
    """This is an empty node, whose ID is `after`.`number`."""

    after: int
    number: int
    row: Word


@dataclass(slots=True)
class Sentence:
    words: list[Word]
    #: These are whole lines, with their "#".
    comments: list[str] = field(default_factory=list)
    multiword_tokens: list[MultiwordToken] = field(default_factory=list)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    columns: tuple[str, ...] = COLUMNS
    #: This is the line at which it began in its file, for use in messages.
    line: int = field(default=0, compare=False)

    def copy(self) -> "Sentence":
        return Sentence(
            [word.copy() for word in self.words],
            list(self.comments),
            [MultiwordToken(t.first, t.last, t.row.copy()) for t in self.multiword_tokens],
            [EmptyNode(n.after, n.number, n.row.copy()) for n in self.empty_nodes],
            self.columns,
            self.line,
        )

    def unparsed(self, keep_tags: bool = True, keep_checked: bool = False) -> "Sentence":
        """Return a copy without its tree, and without the tags and marks that were only guessed.

        Without `keep_tags`, all tags go. `keep_checked` spares the arcs that a person checked.
        """
        bare = self.copy()
        for word in bare.words:
            fields, word.authors = _unparsing(word.authors, keep_tags, keep_checked)
            for name in fields:
                setattr(word, name, None if name == "head" else EMPTY)
            word.confidences, word.passed = UNRATED, ()
            word.drop_proposed_marks()
        return bare

    def drop_enhanced(self) -> None:
        """Remove, in place, DEPS and the empty nodes."""
        self.empty_nodes = []
        for word in self.words:
            word.deps = EMPTY

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple([word.form for word in self.words])

    @property
    def heads(self) -> list[int | None]:
        return [word.head for word in self.words]

    @property
    def extra_columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name not in COLUMNS)

    @property
    def tokens(self) -> list[Word]:
        """Return the rows as they are written, with each multiword token in place of its words."""
        rows = list(self.words)
        for token in reversed(self.multiword_tokens):
            rows[token.first - 1 : token.last] = [token.row]
        return rows

    @property
    def spelled(self) -> str:
        """Return the text that the forms and SpaceAfter spell."""
        written = [f"{row.form} " if row.space_after else row.form for row in self.tokens]
        return "".join(written).removesuffix(" ")

    @property
    def text(self) -> str:
        return self.comment("text") or self.spelled

    def is_split_like(self, other: "Sentence") -> bool:
        """Say whether the two have the same words, in the same multiword tokens."""
        ranges = [[(t.first, t.last) for t in each.multiword_tokens] for each in (self, other)]
        return self.forms == other.forms and ranges[0] == ranges[1]

    def comment(self, key: str) -> str | None:
        """Return the value of the first `# key = value` comment, or None if there is none."""
        return comment_in(self.comments, key)

    def set_comment(self, key: str, value: str | None) -> None:
        """Set `# key = value` where it stands, or at the end; None removes it."""
        place = _comment_place(self.comments, key)
        start = len(self.comments) if place is None else place
        self.comments[start : start + 1] = [] if value is None else [f"# {key} = {value}"]

    @property
    def is_complete(self) -> bool:
        """Say whether every word has a head and a relation."""
        return all(word.head is not None and word.deprel != EMPTY for word in self.words)

    @property
    def is_tree(self) -> bool:
        """Say whether it is complete, with one root and no cycle."""
        return self.is_complete and tree_fault(self.heads) is None


@functools.cache
def _unparsing(authors: str, keep_tags: bool, keep_checked: bool) -> tuple[list[str], str]:
    """Return the fields that `Sentence.unparsed` empties in a word, and its authors after that."""
    word = Word("", authors=authors)
    gone = [cell for cell in TAGS if not keep_tags or authors[cell] in OPEN]
    arc = () if keep_checked and word.checked else ARC
    word.credit([*gone, *arc], Author.TOOL)
    fields = [FIELDS[cell] for cell in (*gone, *arc)]
    if arc:
        fields.append("deps")
    return fields, word.authors


def pairs(column: str) -> dict[str, str]:
    """Return the `Key=Value` items of a FEATS or MISC column."""
    from conllu.parser import parse_dict_value

    items = (parse_dict_value(column) or {}).items()
    return {key: value or EMPTY for key, value in items if value != ""}


def comment_in(comments: Sequence[str], key: str) -> str | None:
    place = _comment_place(comments, key)
    return None if place is None else comments[place].partition("=")[2].strip()


def _comment_place(comments: Sequence[str], key: str) -> int | None:
    for place, line in enumerate(comments):
        if key in line:
            name, equals, _ = line[1:].partition("=")
            if equals and name.strip() == key:
                return place
    return None
