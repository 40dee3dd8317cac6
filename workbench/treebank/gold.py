"""This module has the one rule for gold, and the comments that mark other trees as not gold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from workbench.treebank import provenance
from workbench.treebank.layers import checked_layers, has_persons_cell
from workbench.treebank.sentence import TAGS, Author, Sentence
from workbench.treebank.tree import tree_fault
from workbench.wording import counted

MARK = "workbench_status"
CHECKED = "workbench_checked"
_LEARNT = "workbench_learnt"
_BY_MODEL = "automatic, by the model "


class Use(Enum):
    """A use is what a tree is wanted for. Each use demands something different of it."""

    #: Learning takes whatever a person gave, even tags alone. Training reports and skips a broken
    #: tree.
    LEARN = auto()
    #: Learning and scoring in turn, as in cross-validation, need a person's arcs with no cycle.
    STUDY = auto()
    #: Scoring, validating and releasing need a person's head for every word.
    SCORE = auto()
    #: Importing as accepted needs every head and relation. A broken tree is let in, to be repaired.
    IMPORT = auto()
    #: Answering in the user's place, in a simulation or as a colleague, needs a person's whole
    #: tree.
    ANSWER = auto()


def has_sound_arcs(sentence: Sentence) -> bool:
    """Say whether it has any arc, and has neither a cycle nor several roots."""
    heads = sentence.heads
    return heads.count(None) < len(heads) and not tree_fault(heads)


_FITS: dict[Use, Callable[[Sentence], bool]] = {
    Use.LEARN: lambda sentence: True,
    Use.STUDY: has_sound_arcs,
    Use.SCORE: lambda sentence: None not in sentence.heads,
    Use.IMPORT: lambda sentence: sentence.is_complete,
    Use.ANSWER: lambda sentence: sentence.is_tree,
}


def usable(sentence: Sentence, use: Use, accepted: bool | None = None) -> Sentence | None:
    """Return as much of a sentence as may be put to this use, or None if nothing may.

    A project says whether the sentence is `accepted`. With None, it is from a file, and counts as
    accepted unless it is marked. Of a sentence that is not accepted, only the words, tags and
    arcs that a person checked may be used, and only for learning.
    """
    is_accepted = not is_marked(sentence) if accepted is None else accepted
    if not is_accepted:
        if use not in (Use.LEARN, Use.STUDY):
            return None
        if accepted is None:
            sentence = sentence.copy()
            read_marks(sentence)
        if any(word.checked for word in sentence.words):
            sentence = sentence.unparsed(keep_checked=True)
        elif has_persons_cell(sentence):
            sentence = _persons_words_and_tags(sentence)
        else:
            return None
    return sentence if _FITS[use](sentence) else None


def _persons_words_and_tags(sentence: Sentence) -> Sentence:
    """Another tool's tags go too, since there is no arc here for which they would be context."""
    bare = sentence.unparsed()
    for word in bare.words:
        word.clear([cell for cell in TAGS if word.authors[cell] != Author.PERSON])
    return bare


def is_gold(sentence: Sentence) -> bool:
    """Say whether a sentence from a file is a whole tree that is not marked as a model's."""
    return usable(sentence, Use.ANSWER) is not None


@dataclass(frozen=True)
class UsableTrees:
    """These are the usable `trees` among those `given`, their `places`, and `notes` on the rest."""

    given: list[Sentence]
    trees: list[Sentence]
    places: list[int]
    notes: list[str]


def select(sentences: Iterable[Sentence], use: Use) -> UsableTrees:
    given = list(sentences)
    kept = {place: tree for place, each in enumerate(given) if (tree := usable(each, use))}
    lines: dict[str, list[int]] = {}
    for place, each in enumerate(given):
        if place not in kept:
            cause = "marked as a model's" if is_marked(each) else "missing or broken"
            lines.setdefault(f"Left out, being {cause}", []).append(each.line)
        elif is_marked(each):
            lines.setdefault("Marked, so only the checked arcs are used", []).append(each.line)
    notes = [
        f"{case}: {counted(len(found), 'tree')} (the first at line {found[0]})."
        for case, found in lines.items()
    ]
    return UsableTrees(given, list(kept.values()), list(kept), notes)


def mark(sentence: Sentence) -> None:
    """Say, in place, that the tree is a model's, and which of its arcs a person checked."""
    authors, checked = provenance.dump_authors(sentence), ""
    if Author.PERSON in authors:
        checked = " ".join(str(id) for id, word in enumerate(sentence.words, 1) if word.checked)
    sentence.set_comment(
        MARK, "in-progress" if checked or checked_layers(sentence) else "automatic"
    )
    sentence.set_comment(CHECKED, checked or None)
    sentence.set_comment(provenance.CELLS, authors)


def mark_parsed(sentence: Sentence) -> Sentence:
    """Mark, in place, what a model has been through, unless it had nothing to add to gold."""
    if is_marked(sentence) or any(Author.MODEL in word.authors for word in sentence.words):
        _forget_origin(sentence)
        mark(sentence)
    return sentence


def mark_silver(sentence: Sentence, model: str, confidence: float) -> None:
    mark(sentence)
    sentence.set_comment("origin", _BY_MODEL + model)
    sentence.set_comment("confidence", f"{confidence:.3f}")


def mark_learnt(sentence: Sentence, learnt: bool) -> None:
    """Say, in place, whether the model that parses a sentence had learnt it."""
    sentence.set_comment(_LEARNT, "yes" if learnt else None)


def was_learnt(sentence: Sentence) -> bool:
    return sentence.comment(_LEARNT) is not None


def _forget_origin(sentence: Sentence) -> None:
    if (sentence.comment("origin") or "").startswith(_BY_MODEL):
        sentence.set_comment("origin", None)
        sentence.set_comment("confidence", None)


def unmark(sentence: Sentence) -> None:
    _forget_origin(sentence)
    sentence.set_comment(MARK, None)
    sentence.set_comment(_LEARNT, None)
    sentence.set_comment(CHECKED, None)
    sentence.set_comment(provenance.CELLS, None)


def is_marked(sentence: Sentence) -> bool:
    return sentence.comment(MARK) is not None


def credit_given(sentence: Sentence) -> None:
    """Credit, in place, the arcs of a tree from a file to a person, unless it is marked."""
    if is_marked(sentence):
        read_marks(sentence)
        return
    for word in sentence.words:
        if word.head is not None:
            word.checked = True


def read_marks(sentence: Sentence) -> None:
    """Give, in place, the cells of a marked tree from a file back to their authors."""
    if is_marked(sentence):
        provenance.load_authors(sentence, sentence.comment(provenance.CELLS) or "")
        provenance.credit_arcs(sentence, (sentence.comment(CHECKED) or "").split())
