"""These functions describe words, arcs and a model's advice in short texts."""

from itertools import islice

from workbench.annotation.advice import ArcAdvice, WholeArc
from workbench.annotation.fixes import Idea
from workbench.treebank.doubt import doubtful_cells
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.values import items
from workbench.treebank.features import compact
from workbench.treebank.sentence import EMPTY, ROOT, TAGS, Author, Cell, Sentence, Word, pairs
from workbench.treebank.text.direction import isolate

_LONGEST = 24
#: A tooltip names this many other arcs.
_IN_TOOLTIP = 3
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
    for arc, probability in islice(advice.other_arcs.items(), _IN_TOOLTIP):
        lines.append(f"or {describe_fix(sentence, word, arc)}: {percent(probability)}")
    return "\n".join(lines)


def describe_fix(sentence: Sentence, word: int, value: WholeArc | WordAnalysis) -> str:
    """Say what a fix would change. What it leaves as it is goes unsaid."""
    row = sentence.words[word - 1]
    if isinstance(value, WordAnalysis):
        return _changed_tags(WordAnalysis.of(row), value)
    if value.head in (ROOT, row.head):
        return value.relation
    return f"{value.relation} of {name_of(sentence, value.head)}\u200e {value.head}"


def _changed_tags(old: WordAnalysis, new: WordAnalysis) -> str:
    parts = [new.upos] if new.upos != old.upos else []
    if new.xpos != old.xpos:
        parts.append("no XPOS" if new.xpos == EMPTY else new.xpos)
    if new.lemma != old.lemma:
        parts.append("no lemma" if new.lemma == EMPTY else f"“{isolate(new.lemma)}”\u200e")
    if new.upos != old.upos:
        # Another part of speech is read afresh, with all of its features.
        parts += compact(new.feats)
    else:
        had = compact(old.feats)
        # A lone digit would read as a key, so a person keeps its name.
        changed = zip(compact(new.feats), items(new.feats), strict=True)
        parts += [item if short.isdigit() else short for short, item in changed if short not in had]
        if gone := [name for name in pairs(old.feats) if name not in pairs(new.feats)]:
            parts.append("no features" if new.feats == EMPTY else f"without {', '.join(gone)}")
    return "\u200e" + " ".join(parts)


def describe_idea(sentence: Sentence, idea: Idea) -> str:
    old = WordAnalysis.of(sentence.words[idea.word - 1])
    new = WordAnalysis(*(old.cells() | idea.tags).values())
    values = [value for value in (new, idea.arc) if value and value != old]
    changes = ", ".join(describe_fix(sentence, idea.word, value) for value in values)
    return f"\u200e{idea.word} {name_of(sentence, idea.word)}\u200e: {changes}"
