"""Where a sentence of running text may have been given the wrong end."""

from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.context import surroundings
from workbench.annotation.noisy import sentence_starts, words_by_offset
from workbench.models.tokenizer.ends.chunks import Chunks
from workbench.models.tokenizer.ends.divider import BY_RULES
from workbench.project import ends
from workbench.project.entry import Entry
from workbench.project.project import Project
from workbench.treebank.documents import Opening
from workbench.treebank.sentence import Author, Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

#: An end is in doubt below this probability.
_SURE = 0.7
#: Another sentence may begin where the probability is above this share of what would make it so.
_NEARLY = 0.6
#: So many sentences on each side are read.
_REACH = 2


class EndDoubts(NamedTuple):
    #: Another sentence may begin at each of these words.
    starts: list[int]
    #: If the sentence may go on into the next, this is the next one.
    following: Sentence | None = None
    #: This is false for a post, which may hold several sentences and still be right as it is.
    is_running_text: bool = False


NO_DOUBTS = EndDoubts([])


def end_doubts(
    project: Project, model: "Model | None", entry: Entry, sentence: Sentence
) -> EndDoubts:
    """Find the doubts about the `sentence` that is shown for an entry."""
    if not ends.is_running_text(project, entry.id):
        return EndDoubts(sentence_starts(sentence))
    near = surroundings(project, entry, _REACH)
    place = next((n for n, each in enumerate(near) if each.id == entry.id), None)
    if place is None:
        return NO_DOUBTS
    shown = [sentence if each.id == entry.id else each.sentence for each in near]
    texts = [each.spelled + " " * each.tokens[-1].space_after for each in shown]
    firsts = list(accumulate(map(len, texts), initial=0))
    chunks = Chunks.of("".join(texts), firsts[:-1])
    divider = ends.present_divider(project, model.tokenizer.divider if model else BY_RULES)
    likely = dict(zip(chunks.starts, divider.probabilities(chunks), strict=True))

    start, end, words = firsts[place], firsts[place + 1], words_by_offset(sentence)
    offsets = (
        len(texts[place][: at - start].replace(" ", ""))
        for at, probability in likely.items()
        if start < at < end and probability > _NEARLY * divider.threshold
    )
    # She has settled the places at which she merged, and the ends at which she split.
    joined = ends.merged_at(project, entry.id)
    starts = [words[at] for at in offsets if at in words and at not in joined]
    following = None
    if end in likely and likely[end] < _SURE and near[place + 1].split == entry.split:
        is_settled = sentence.words[-1].authors[Cell.SPLIT] == Author.PERSON
        if not (is_settled or any(Opening.among(shown[place + 1].comments))):
            following = shown[place + 1]
    return EndDoubts(starts, following, is_running_text=True)
