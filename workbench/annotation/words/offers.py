"""The whole analyses to offer for a word, from the model and from the user's own trees."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.words.occurrences import in_trees
from workbench.progress import SILENT
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.noisy import intended
from workbench.treebank.sentence import EMPTY, OPEN, TAGS, Author, Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

#: There is one offer for each digit key.
_OFFERS = 9
#: At most this many words with the same form are counted.
_COUNTED = 300


class Offer(NamedTuple):
    analysis: WordAnalysis
    probability: float | None
    #: Other trees have this analysis for the form this many times.
    times: int


def offers(
    project: Project, own_id: int, model: "Model | None", sentence: Sentence, word: int
) -> list[Offer]:
    """Return the offers, best first. The present analysis is one, so that it can be confirmed."""
    row = sentence.words[word - 1]
    own = Counter(
        each.analysis
        for each in islice(in_trees(project, intended(sentence, word), SILENT), _COUNTED)
        if each.id != own_id and each.row.upos != EMPTY
        if not any(each.row.authors[cell] in OPEN for cell in TAGS)
    )
    free = sentence.copy()
    free.words[word - 1].clear(TAGS)
    likely = _likely(model, free, word)
    scores = {
        each: likely.get(each, 0) + own[each] / (own.total() or 1) for each in [*likely, *own]
    }
    if (
        row.authors[Cell.UPOS] == Author.PERSON
        and Author.MODEL in row.authors[Cell.LEMMA : Cell.HEAD]
    ):
        # The user has chosen this word's UPOS, so analyses that agree with it come first. No other
        # score can be higher than 2.
        scores |= {each: 2 + share for each, share in _likely(model, sentence, word).items()}
    ranked = sorted(scores, key=lambda each: -scores[each])[:_OFFERS]
    if row.upos != EMPTY and WordAnalysis.of(row) not in ranked:
        ranked = [*ranked[: _OFFERS - 1], WordAnalysis.of(row)]
    return [Offer(each, likely.get(each), own[each]) for each in ranked]


def _likely(model: "Model | None", sentence: Sentence, word: int) -> dict[WordAnalysis, float]:
    found = model.analyses(sentence, word, _OFFERS) if model else []
    return {WordAnalysis(*each[:4]): each.probability for each in found}
