"""The words, tags and arcs to show in the picture of a tree, before they are laid out."""

from collections.abc import Collection
from dataclasses import dataclass, field

from workbench.figures.text.characters import MIRRORED, shortened
from workbench.figures.trees.drawing import Dependency, Ink, Style
from workbench.treebank.doubt import most_doubtful
from workbench.treebank.edits.values import edges, items, one_line
from workbench.treebank.io import conllu
from workbench.treebank.sentence import CORRECT_FORM, EMPTY, TAGS, Cell, Sentence, Word, pairs
from workbench.treebank.text.direction import BY_WORDS, Direction

#: A longer form, such as a URL, is cut short so that it does not push its sentence apart.
_LONGEST = 32
_MOST_FEATURES = 12

Line = tuple[str, Style, Ink]


@dataclass(slots=True)
class Content:
    rtl: bool
    #: Each row's ID maps to its lines of text, in reading order. All rows have equally many lines.
    columns: dict[str, list[Line]]
    above: list[Dependency]
    #: Enhanced dependencies go below the words, as do a system's arcs that differ from the gold.
    below: list[Dependency] = field(default_factory=list)
    #: Each multiword token is given as its first ID, its last ID and its form.
    tokens: list[tuple[str, str, str]] = field(default_factory=list)


def content_of(
    sentence: Sentence,
    marks: bool = False,
    direction: Direction = BY_WORDS,
    extra: Collection[Style] = (),
) -> Content:
    """Return what to draw for one tree.

    `marks` shows which arcs a person locked and how sure a model is of the rest, and the right
    spelling of each typo. `extra` says which to show of the lemmas, the features and the words'
    numbers.
    """
    rows = {name: row for name, row in conllu.rows_of(sentence) if "-" not in name}
    notes = {name: pairs(row.misc) for name, row in rows.items()}
    wanted = (CORRECT_FORM, "Translit", "Gloss") if marks else ("Translit", "Gloss")
    keys = [key for key in wanted if any(key in n for n in notes.values())]
    tagged = any(row.upos != EMPTY for row in rows.values())
    features = {name: items(row.feats)[:_MOST_FEATURES] for name, row in rows.items()}
    feature_lines = max(map(len, features.values()), default=0) if Style.FEATURE in extra else 0
    content = Content(rtl=direction.is_rtl(sentence), columns={}, above=[])
    for name, row in rows.items():
        empty = "." in name
        form = f"[{name if row.form == EMPTY else row.form}]" if empty else row.form
        if content.rtl and len(form) == 1:
            # A bracket that stands alone has no letters to tell a renderer which way to face it.
            form = form.translate(MIRRORED)
        lines = [(_short(form), Style.FORM, Ink.ENHANCED if empty else Ink.TEXT)]
        if Style.LEMMA in extra:
            lines.append((_short(row.lemma), Style.LEMMA, Ink.MUTED))
        lines += [(_short(notes[name].get(key, "")), Style.NOTE, Ink.MUTED) for key in keys]
        if tagged:
            lines.append((_short(row.upos), Style.TAG, Ink.MUTED))
        for place in range(feature_lines):
            feature = features[name][place] if place < len(features[name]) else ""
            lines.append((_short(feature), Style.FEATURE, Ink.MUTED))
        if Style.NUMBER in extra:
            lines.append((name, Style.NUMBER, Ink.MUTED))
        content.columns[name] = lines
        if row.head is not None and not empty:
            content.above.append(_link(name, row, marks=marks))
        content.below += [
            Dependency(name, head, _short(relation), Ink.ENHANCED)
            for head, relation in edges(row.deps)
            if (head in rows or head == "0") and (head, relation) != (str(row.head), row.deprel)
        ]
    content.tokens = [
        (str(token.first), str(token.last), _short(token.row.form))
        for token in sentence.multiword_tokens
    ]
    if marks:
        _mark_doubts(content, sentence)
    return content


def _mark_doubts(content: Content, sentence: Sentence) -> None:
    """Only the few most doubtful words are marked: marks on all would say nothing."""
    doubts = {str(id): cells for id, cells in most_doubtful(sentence).items()}
    for link in content.above:
        if Cell.DEPREL in doubts.get(link.dependent, ()):
            link.ink = Ink.DOUBT
    for name, cells in doubts.items():
        lines, split = content.columns[name], Cell.SPLIT in cells
        mark = "?" if any(cell in TAGS for cell in cells) else ""
        if split:
            mark += " split?"
        for place, (text, style, _) in enumerate(lines):
            if style is Style.TAG and mark:
                lines[place] = text + mark, style, Ink.DOUBT
            elif style is Style.FORM and split:
                lines[place] = text, style, Ink.DOUBT


def _link(name: str, word: Word, marks: bool) -> Dependency:
    ink, confidence = Ink.ARC, None
    if marks and word.checked:
        ink = Ink.LOCKED
    elif marks and word.confidence is not None:
        confidence = word.confidence
    return Dependency(
        dependent=name,
        head=str(word.head),
        relation=_short(word.deprel),
        ink=ink,
        confidence=confidence,
    )


def compared(
    gold: Sentence, system: Sentence | None, direction: Direction = BY_WORDS
) -> list[Content]:
    """Return the gold tree, with the system's differing arcs and tags under it.

    Trees with different numbers of words share no columns, so they are two contents.
    """
    content = content_of(gold, direction=direction)
    if system is None:
        return [content]
    if len(system.words) != len(gold.words):
        return [content, content_of(system, direction=direction)]
    content.above, content.below = [], []
    tags = {}
    for number, (right, guess) in enumerate(zip(gold.words, system.words, strict=True), 1):
        name, same = str(number), (right.head, right.deprel) == (guess.head, guess.deprel)
        if right.head is not None:
            ink = Ink.ARC if same else Ink.GOLD
            content.above.append(Dependency(name, str(right.head), _short(right.deprel), ink))
        if guess.head is not None and not same:
            content.below.append(Dependency(name, str(guess.head), _short(guess.deprel), Ink.WRONG))
        if guess.upos != right.upos:
            tags[name] = f"× {_short(guess.upos)}"
    if tags:
        for name, lines in content.columns.items():
            lines.append((tags.get(name, ""), Style.TAG, Ink.WRONG))
    return [content]


def _short(text: str) -> str:
    text = text if text.isprintable() else one_line(text)
    return shortened(text, _LONGEST)
