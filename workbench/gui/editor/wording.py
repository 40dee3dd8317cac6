"""These functions describe words, arcs and a model's advice in short texts."""

from workbench.annotation.advice import ArcAdvice
from workbench.treebank.doubt import doubtful_cells
from workbench.treebank.sentence import EMPTY, TAGS, Author, Cell, Sentence, Word
from workbench.treebank.text.direction import isolate

_LONGEST = 24
_AUTHORS = {
    Author.PERSON: "a person's",
    Author.TOOL: "imported",
    Author.MODEL: "the model's",
    Author.EDIT: "made up by an edit",
}


def percent(probability: float | None) -> str:
    if probability is None:
        return ""
    return "<1%" if probability < 0.005 else f"{probability:.0%}"


def name_of(sentence: Sentence, word: int) -> str:
    if not word:
        return "the root"
    form = sentence.words[word - 1].form
    return isolate(form if len(form) <= _LONGEST else form[: _LONGEST - 1] + "…")


def quoted(sentence: Sentence, word: int) -> str:
    """Quote a word, since in a question "a" or "is" would read as part of the English."""
    return f"“{name_of(sentence, word)}”" if word else name_of(sentence, word)


def describe_arc(sentence: Sentence, word: int) -> str:
    row = sentence.words[word - 1]
    if row.head is None:
        return "no head yet"
    arc = f"{row.deprel} of {name_of(sentence, row.head)}" if row.head else row.deprel
    if row.checked:
        return f"{arc}, locked"
    if row.confidence is None:
        return f"{arc}, {whose(row, Cell.DEPREL)}"
    return f"{arc}, {percent(row.confidence)} sure"


def whose(row: Word, cell: Cell) -> str:
    author, sure = Author(row.authors[cell]), row.confidences[cell]
    rated = author == Author.MODEL and sure is not None
    return _AUTHORS[author] + (f", {percent(sure)} sure" if rated else "")


def whose_tags(row: Word) -> str:
    return "\n".join(f"{cell.name}: {whose(row, cell)}" for cell in TAGS)


def describe_word(sentence: Sentence, word: int, advice: ArcAdvice | None = None) -> str:
    row = sentence.words[word - 1]
    tags = [isolate(tag) for tag in (row.lemma, row.upos, row.xpos, row.feats) if tag != EMPTY]
    lines = [f"Word {word}, {name_of(sentence, word)}: {describe_arc(sentence, word)}"]
    if tags:
        lines.append("  ·  ".join(tags))
    lines += [
        f"{cell.name}: {whose(row, cell)}" for cell in doubtful_cells(row) if cell < Cell.HEAD
    ]
    if advice is None:
        return "\n".join(lines)
    for head in advice.alternatives():
        relation = next(iter(advice.relations(head)), EMPTY)
        arc = f"{relation} of {name_of(sentence, head)}" if head else relation
        lines.append(f"or {arc}\u200e: {percent(advice.probabilities[head])}")
    return "\n".join(lines)
