"""Whole fixes that take one key: those on a word's card, and better ideas for passed words."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.advice import ArcAdvice, WholeArc
from workbench.annotation.correcting import freely_parsed
from workbench.annotation.words.offers import offers
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.doubt import rated_cells, sureness
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.edits.typos import GOES_WITH
from workbench.treebank.passing import held_cells, passed_words
from workbench.treebank.provenance import UNSPECIFIED
from workbench.treebank.sentence import ARC, ROOT, TAGS, Author, Cell, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

#: Each digit always takes the same kind of fix, so that the hand can learn them.
ARC_DIGITS, ANALYSIS_DIGITS = range(1, 6), range(6, 10)
#: The model must be this sure of an idea for a word that the user has already read.
_WORTH_OFFERING = 0.6


class Fix(NamedTuple):
    value: WholeArc | WordAnalysis
    probability: float | None


def fixes_for(
    project: Project, own_id: int, advice: ArcAdvice, cells: Collection[Cell] = tuple(Cell)
) -> dict[int, Fix]:
    """Return the likeliest other arcs and analyses of a word, each under its digit."""
    sentence, word = advice.sentence, advice.word
    row = sentence.words[word - 1]
    found: dict[int, Fix] = {}
    if advice.model and Cell.HEAD in cells:
        arcs = (Fix(*each) for each in advice.other_arcs.items())
        found.update(zip(ARC_DIGITS, _beside_present(arcs, row, ARC), strict=False))
    if advice.model and Cell.UPOS in cells:
        present = WordAnalysis.of(row)
        offered = offers(project, own_id, advice.model, sentence, word)
        others = (Fix(o.analysis, o.probability) for o in offered if o.analysis != present)
        found.update(zip(ANALYSIS_DIGITS, _beside_present(others, row, TAGS), strict=False))
    return found


def _beside_present(fixes: Iterable[Fix], row: Word, cells: Collection[Cell]) -> list[Fix]:
    """Scale the fixes down to what the model's confidence in the present value leaves over."""
    listed = list(fixes)
    is_rated = any(cell in rated_cells(row) for cell in cells)
    left = 1 - sureness(row, cells) if is_rated else 1
    total = sum(fix.probability or 0 for fix in listed)
    factor = left / total if total > left else 1
    return [Fix(value, probability and factor * probability) for value, probability in listed]


def digits_by_head(fixes: dict[int, Fix], present: int | None) -> dict[int, str]:
    """Return the first digit that attaches the word to each other word, as the tree shows them."""
    digits: dict[int, str] = {}
    for digit, (value, _) in fixes.items():
        if isinstance(value, WholeArc) and value.head not in (ROOT, present):
            digits.setdefault(value.head, str(digit))
    return digits


def with_likeliest_relation(advice: ArcAdvice, head: int) -> Sentence | None:
    """Give the word another head, or return None if the user had better be asked for the relation.

    The relation is the model's, since she has not yet seen it.
    """
    relation, probability = next(iter(advice.relations(head).items()), (UNSPECIFIED, 0))
    if relation == UNSPECIFIED or head in (ROOT, advice.sentence.heads[advice.word - 1]):
        return None
    if advice.sentence.words[head - 1].deprel == GOES_WITH:
        return None  # A model reads the pieces of a word as one, and would move the head.
    edited = edits.attach(advice.sentence, advice.word, head, relation)
    row = edited.words[advice.word - 1]
    row.credit([Cell.DEPREL], Author.MODEL)
    row.confidence = round(probability, 3)
    return edited


class Idea(NamedTuple):
    """This is what a re-parse would now make of a word, had the user not passed it."""

    word: int
    arc: WholeArc | None
    #: These are the tags that would change, with their new values.
    tags: dict[Cell, str]

    def taken(self, sentence: Sentence) -> Sentence:
        edited = set_tags(sentence, self.word, self.tags)
        return edits.attach(edited, self.word, *self.arc) if self.arc else edited


def better_ideas(
    project: Project, model: "Model", sentence: Sentence, cells: Collection[Cell] = tuple(Cell)
) -> list[Idea]:
    if not (words := passed_words(sentence)):
        return []
    free, ideas = freely_parsed(project, model, sentence), []
    for word in words:
        old, new = sentence.words[word - 1], free.words[word - 1]
        held = [cell for cell in held_cells(old) if cell in cells]
        arc, tags = None, {}
        has_moved = (new.head, new.deprel) != (old.head, old.deprel) and Cell.DEPREL in held
        if has_moved and new.head is not None and sureness(new, ARC) >= _WORTH_OFFERING:
            arc = WholeArc(new.head, new.deprel)
        was, now = WordAnalysis.of(old).cells(), WordAnalysis.of(new).cells()
        changed = [cell for cell in TAGS if cell in held and was[cell] != now[cell]]
        if sureness(new, changed) >= _WORTH_OFFERING:
            tags = {cell: now[cell] for cell in changed}
        if arc or tags:
            ideas.append(Idea(word, arc, tags))
    return ideas


def nearest_idea(ideas: Collection[Idea], word: int) -> Idea | None:
    return min(ideas, key=lambda idea: abs(idea.word - word), default=None)
