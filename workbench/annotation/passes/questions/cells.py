"""The cells that an answer decides: naming them, locking them, and knowing them again."""

import hashlib
from collections.abc import Collection, Mapping

from workbench.annotation.passes.questions.asking import AnswerMark
from workbench.treebank.sentence import ARC, EMPTY, FIELDS, TAGS, Author, Cell, Sentence
from workbench.treebank.text.direction import isolate

#: This maps the IDs of words to some of their cells.
WordCells = Mapping[int, Collection[Cell]]

_ANSWERED = "answered questions"


def quoted(sentence: Sentence, word: int) -> str:
    # The marks keep several right-to-left words in the order of the English around them.
    return f"\u200e“{isolate(sentence.words[word - 1].form)}”\u200e"


def offset_of(sentence: Sentence, word: int) -> int:
    """Return where a word's token begins in the text, which splitting other words leaves alone."""
    inner = sum(min(t.last, word) - t.first for t in sentence.multiword_tokens if t.first < word)
    return sum(len(row.form.replace(" ", "")) for row in sentence.tokens[: word - 1 - inner])


def learnable(cells: Collection[Cell]) -> set[Cell]:
    """Add the cells without which a model cannot learn these: the rest of an arc or of a tag."""
    found = set(cells)
    if found & {*ARC}:
        found |= {*ARC}
    if found & {Cell.XPOS, Cell.FEATS}:
        found |= {Cell.XPOS, Cell.FEATS}
    return found | {Cell.UPOS} if found & {*TAGS} else found


def filled(sentence: Sentence, cells: WordCells) -> dict[int, list[Cell]]:
    """Leave out the cells that nobody has filled, or that an edit made up."""
    found = {}
    for id, wanted in cells.items():
        word = sentence.words[id - 1]
        lacking = [*(TAGS if word.upos == EMPTY else ()), *(ARC if word.head is None else ())]
        own = [c for c in sorted(wanted) if c not in lacking and word.authors[c] != Author.EDIT]
        if own:
            found[id] = own
    return found


def locked(sentence: Sentence, cells: WordCells) -> Sentence:
    edited = sentence.copy()
    for id, own in cells.items():
        edited.words[id - 1].credit(own, Author.PERSON)
    return edited


def described(sentence: Sentence, cells: WordCells) -> str:
    """Say what these cells hold, as in: “dog” is NOUN, obj of “saw”."""
    clauses = []
    for id, own in cells.items():
        word = sentence.words[id - 1]
        tags = [getattr(word, FIELDS[cell]) for cell in TAGS[1:] if cell in own]
        parts = ["one word"] if Cell.SPLIT in own else []
        parts.append(" ".join(tag.replace("|", " ") for tag in tags if tag != EMPTY))
        if Cell.LEMMA in own:
            parts.append(f"of the lemma “{isolate(word.lemma)}”\u200e")
        if Cell.HEAD in own:
            parts.append(f"{word.deprel} of {quoted(sentence, word.head)}" if word.head else "root")
        clauses.append(f"{quoted(sentence, id)} is {', '.join(filter(None, parts))}")
    return "; ".join(clauses)


def mark_of(topic: str, id: int, sentence: Sentence, cells: WordCells) -> AnswerMark:
    """Name a question by its topic and the present state of its cells, with none of their text.

    The authors count too, so a question comes back when its answer is undone.
    """
    states: list[object] = [topic, id]
    for number, own in cells.items():
        word = sentence.words[number - 1]
        head = offset_of(sentence, word.head) if word.head else None
        values = [head if cell is Cell.HEAD else getattr(word, FIELDS[cell]) for cell in own]
        states += [offset_of(sentence, number), values, [word.authors[cell] for cell in own]]
    return AnswerMark(_ANSWERED, hashlib.blake2b(repr(states).encode(), digest_size=6).hexdigest())
