"""These functions find where two versions of a sentence differ, and take one side of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from workbench.project.entry import Entry
from workbench.treebank import edits, provenance
from workbench.treebank.edits.values import SPACING, items, joined, row_named
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence, Word

ARC, WORDS = "Arc", "Words"
_COLUMNS = ("FORM", "UPOS", "XPOS", "LEMMA", "FEATS")
#: These comments say where a sentence is filed, or are the program's own, so they are never
#: compared.
_NOT_ANNOTATION = ("newdoc", "newpar", "global.", "workbench_")

#: This is a colleague's tree of a sentence, or several trees if they split it.
Pieces = Sequence[Sentence]


class Part(Enum):
    """A part is the kind of thing that differs."""

    WORDS = auto()
    ARC = auto()
    COLUMN = auto()
    MISC = auto()
    COMMENT = auto()


@dataclass(frozen=True)
class Difference:
    """A difference is one thing that two versions disagree on.

    `entry` holds the first version, which is the user's unless two colleagues are compared.
    """

    entry: Entry
    pieces: Pieces
    part: Part
    mine: str
    theirs: str
    #: This is the ID of a word or a multiword token. It is empty for a comment, and for the words
    #: as a whole.
    row: str = ""
    #: This names the column, the item of MISC or the comment.
    name: str = ""

    @property
    def word(self) -> int:
        """Return the ID of the word to look at, or 0 if it is no one word."""
        return int(self.row.partition("-")[0] or 0)

    @property
    def what(self) -> str:
        if self.part == Part.MISC:
            is_multiword = "-" in self.row
            return f"MISC {self.name} of {self.row}" if is_multiword else f"MISC {self.name}"
        if self.part == Part.COMMENT:
            return f"# {self.name}"
        return {Part.WORDS: WORDS, Part.ARC: ARC}.get(self.part, self.name)

    @property
    def other(self) -> Sentence:
        return self.pieces[0]

    @property
    def key(self) -> str:
        return "\t".join([str(self.word), self.what, self.mine, self.theirs])

    @property
    def either_way(self) -> str:
        """Return a key for this difference that is the same whichever version is first."""
        return "\t".join([str(self.word), self.what, *sorted([self.mine, self.theirs])])


def describe_arc(sentence: Sentence, word: Word) -> str:
    if not word.head:
        return word.deprel
    return f"{word.deprel} of word {word.head}, {sentence.words[word.head - 1].form}"


def from_gold(entry: Entry, theirs: Pieces) -> list[Difference]:
    """Return where a colleague differs from the corpus, ignoring what they left empty."""
    if entry.sentence.forms == theirs[0].forms:
        # The corpus is split in the same place, so the other pieces are other sentences.
        theirs = theirs[:1]
    found = between(entry, [entry.sentence], theirs)
    return [each for each in found if each.theirs != EMPTY]


def disputes(entry: Entry, others: Pieces, theirs: Pieces) -> bool:
    """Say whether the `others` contradict `theirs`, and do not merely lack what `theirs` added.

    A colleague who gives no gloss or translation has nothing against another's.
    """
    found = between(entry, others, theirs)
    if not found:
        return False
    added = {
        each.key
        for each in between(entry, [entry.sentence], theirs)
        if each.part in (Part.MISC, Part.COMMENT)
        and each.mine == EMPTY
        and each.name not in SPACING
    }
    return any(each.key not in added for each in found)


def between(entry: Entry, ours: Pieces, theirs: Pieces) -> list[Difference]:
    """Return the differences between two versions of a sentence.

    If they have different words, that is one difference. If either is in several pieces, the whole
    sentence is one difference.
    """
    entry = replace(entry, sentence=ours[0])
    words = [" ‖ ".join(" ".join(piece.forms) for piece in each) for each in (ours, theirs)]
    whole = Difference(entry, theirs, Part.WORDS, *words)
    if len(ours) == len(theirs) == 1:
        found = list(_in_rows(entry, theirs)) if _line_up(ours[0], theirs[0]) else [whole]
        return [*found, *_in_comments(entry, theirs)]
    if len(ours) != len(theirs):
        return [whole]
    differ = any(between(entry, [one], [other]) for one, other in zip(ours, theirs, strict=True))
    return [whole] if differ else []


def taken(sentence: Sentence, difference: Difference) -> Sentence:
    """Return a copy with the second version's side of a difference.

    An arc is taken alone, even if it makes a cycle.
    """
    theirs, row, name = difference.other, difference.row, difference.name
    if difference.part == Part.COLUMN:
        return edits.set_field(sentence, row, name, difference.theirs)
    if difference.part == Part.MISC:
        misc = misc_items(row_named(sentence, row))
        misc[name] = misc_items(row_named(theirs, row)).get(name, [])
        cell = joined(item for each in misc.values() for item in each)
        return edits.set_field(sentence, row, "MISC", cell)
    edited = sentence.copy()
    if difference.part == Part.ARC:
        word, given = row_named(edited, row), row_named(theirs, row)
        word.head, word.deprel, word.deps = given.head, given.deprel, given.deps
    elif difference.part == Part.COMMENT:
        keys = [comment_key(line) for line in sentence.comments]
        place = keys.index(name) if name in keys else len(keys)
        edited.comments = [line for line in sentence.comments if comment_key(line) != name]
        edited.comments[place:place] = annotating_comments(theirs).get(name, [])
    return edited


def combined(base: Pieces, chosen: Sequence[Difference]) -> Pieces:
    """Return the first version, with the second's side of these differences."""
    first, *rest = base
    for each in chosen:
        if each.part != Part.WORDS:
            first = taken(first, each)
        elif len(base) == len(each.pieces) == 1:
            first = under_comments_of(first, each.other)
        else:
            return each.pieces
    return [first, *rest]


def under_comments_of(sentence: Sentence, tree: Sentence) -> Sentence:
    """Return a copy of `tree` with the comments of `sentence`, and a text that fits its words."""
    placed = tree.copy()
    placed.comments = list(sentence.comments)
    if sentence.comment("text") is not None and sentence.spelled != tree.spelled:
        placed.set_comment("text", tree.text)
    return placed


def misc_items(row: Word) -> dict[str, list[str]]:
    """Return the items of MISC as they are written, by their keys."""
    found: dict[str, list[str]] = {}
    for item in items(row.misc):
        found.setdefault(item.partition("=")[0], []).append(item)
    return found


def comment_key(line: str) -> str:
    """Return what comes before a comment's equals sign, or all of it if it has none."""
    return line[1:].partition("=")[0].strip()


def is_annotation(line: str) -> bool:
    """Say whether a comment is something that a person wrote, such as a translation."""
    key = comment_key(line)
    return key not in ("", "text", "sent_id") and not key.startswith(_NOT_ANNOTATION)


def annotating_comments(sentence: Sentence) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in filter(is_annotation, sentence.comments):
        found.setdefault(comment_key(line), []).append(line)
    return found


def _line_up(mine: Sentence, theirs: Sentence) -> bool:
    """Say whether the two have the same words, though some may be respelt."""
    if mine.forms == theirs.forms:
        return True
    if len(mine.words) != len(theirs.words) or "".join(mine.forms) == "".join(theirs.forms):
        return False
    if mine.multiword_tokens or theirs.multiword_tokens:
        tokens = [[(t.first, t.row.form) for t in each.multiword_tokens] for each in (mine, theirs)]
        if tokens[0] != tokens[1]:
            return False
    return provenance.origins(mine, theirs) == list(range(len(mine.words)))


def _in_rows(entry: Entry, pieces: Pieces) -> Iterator[Difference]:
    mine, theirs = entry.sentence, pieces[0]
    their_rows = dict(conllu.rows_of(theirs))
    for row, my in conllu.rows_of(mine):
        if "." in row or (their := their_rows.get(row)) is None:
            continue
        if row.isdecimal():
            if (my.head, my.deprel) != (their.head, their.deprel):
                arcs = describe_arc(mine, my), describe_arc(theirs, their)
                yield Difference(entry, pieces, Part.ARC, *arcs, row=row)
            own, other = _columns(mine, my), _columns(theirs, their)
            for name, value in own.items():
                if not _is_same(name, value, other.get(name, value)):
                    yield Difference(
                        entry,
                        pieces,
                        Part.COLUMN,
                        mine=value,
                        theirs=other[name],
                        row=row,
                        name=name,
                    )
        if my.misc != their.misc:
            for name, my_value, their_value in _differing(misc_items(my), misc_items(their)):
                yield Difference(
                    entry, pieces, Part.MISC, mine=my_value, theirs=their_value, row=row, name=name
                )


def _columns(sentence: Sentence, word: Word) -> dict[str, str]:
    values = (word.form, word.upos, word.xpos, word.lemma, word.feats)
    columns = dict(zip(_COLUMNS, values, strict=True))
    if word.extra:
        columns.update(zip(sentence.extra_columns, word.extra, strict=True))
    return columns


def _is_same(column: str, one: str, other: str) -> bool:
    return one == other or (column == "FEATS" and sorted(items(one)) == sorted(items(other)))


def _in_comments(entry: Entry, pieces: Pieces) -> Iterator[Difference]:
    comments = annotating_comments(entry.sentence), annotating_comments(pieces[0])
    for name, mine, theirs in _differing(*comments):
        yield Difference(entry, pieces, Part.COMMENT, mine, theirs, name=name)


def _differing(
    ours: dict[str, list[str]], theirs: dict[str, list[str]]
) -> Iterator[tuple[str, str, str]]:
    """Give the key and the two values of each comment, or item of MISC, that differs."""
    for key in ours | theirs:
        mine, other = _shown(ours.get(key, [])), _shown(theirs.get(key, []))
        if mine != other:
            yield key, mine, other


def _shown(lines: Sequence[str]) -> str:
    values = [line.partition("=")[2].strip() if "=" in line else line for line in lines]
    return " ‖ ".join(values) or EMPTY
