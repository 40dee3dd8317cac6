"""A simulated linguist answers a run's batches in the Editor, so that their keys can be counted."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workbench.annotation.advice import Habits
from workbench.annotation.passes.checking import check_layer
from workbench.annotation.passes.doubts import layer_in_doubt
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.keys.arcs import fix_arc, has_wrong_arc
from workbench.experiments.keys.desk import Desk, Work
from workbench.experiments.keys.linguist import correct
from workbench.experiments.keys.moving import go_to
from workbench.experiments.keys.tags import fix_tags, has_wrong_tags
from workbench.experiments.keys.words import fix_words, wrong_stretches
from workbench.progress import SILENT, Progress
from workbench.project.project import Project
from workbench.project.reviews import CONFIRM
from workbench.project.stored.runs import Run
from workbench.treebank import edits
from workbench.treebank.layers import Layer
from workbench.treebank.sentence import Cell, Sentence
from workbench.treebank.text.renumbering import renumber

#: A word takes a few steps at most. With this many for each, the keys do not lead to the answer.
_STEPS_PER_WORD = 30


class BatchCost(NamedTuple):
    keys: int
    #: She has read the sentences of the batch, which have so many words.
    words_read: int
    #: This is the run once it has learnt the batch.
    run: Run


def answer_batches(
    project: Project, run_id: int, gold: Mapping[int, Sentence], progress: Progress = SILENT
) -> Iterator[BatchCost]:
    """Drive a run to its end. `gold` has the right tree of each pool sentence, by its id."""
    run = carry_on(project, run_id, progress)
    while run.batch and run.model is not None:
        desk = Desk(project, project.models.load_for_proposing(run.model))
        desk.habits, keys = Habits.of(project, progress), 0
        for id, words in run.batch.items():
            desk.open(id, gold[id])
            if words:
                answer_asked(desk, words)
            else:
                correct(desk)
            keys += len(desk.strokes)
        words_read = sum(len(gold[id].words) for id in run.batch)
        run = carry_on(project, run_id, progress)
        yield BatchCost(keys, words_read, run)


def answer_asked(desk: Desk, words: list[int]) -> None:
    """Answer what an active run asks of the open sentence, whose `words` need their arcs.

    She always puts the words right, since no arc can be given over wrong ones. Of the tags and the
    arcs she corrects only the marked ones.
    """
    forms, unannotated = desk.sentence.forms, desk.project.knowledge.unannotated()
    on_show, desk.is_asked = None, True
    for _ in range(_STEPS_PER_WORD * len(desk.gold.words)):
        asked = renumber(words, forms, desk.sentence.forms)
        layer, marked = layer_in_doubt(desk.sentence, asked, unannotated)
        if not marked:
            desk.press(Work.ACCEPTING, ["Return"])
            return
        desk.walk.cells = layer.cells if layer and layer is not Layer.ARCS else tuple(Cell)
        if layer != on_show:
            on_show, desk.word = layer, marked[0]
        if stretches := wrong_stretches(desk.sentence, desk.gold):
            fix_words(desk, stretches[0])
        elif layer is Layer.ARCS:
            if _answer_for_an_arc(desk, marked):
                return
        elif layer is Layer.TAGS and (wrong := _mistagged(desk, marked)):
            go_to(desk, wrong)
            fix_tags(desk)
        else:
            desk.press(Work.ACCEPTING, ["Return"])
            check_layer(desk.correction, layer, marked if layer is Layer.TAGS else None)
            desk.propose()
    raise WorkbenchError("The Editor's keys do not lead to the answer.")


def _mistagged(desk: Desk, marked: list[int]) -> list[int]:
    """The selected word counts too, since a first correction may have taken its mark away."""
    words, gold = desk.sentence.words, desk.gold.words
    return [n for n in {*marked, desk.word} if has_wrong_tags(words[n - 1], gold[n - 1])]


def _answer_for_an_arc(desk: Desk, marked: list[int]) -> bool:
    """Answer for the first marked word, where the Editor goes by itself. Say if it has left."""
    desk.word = marked[0]
    if has_wrong_arc(desk.row, desk.wanted):
        fix_arc(desk)
        return False
    desk.press(Work.ACCEPTING, ["Return"])
    last = desk.last_edit
    desk.apply(CONFIRM, edits.confirm(desk.sentence, [desk.word]), passed=desk.passed_by_fixing)
    desk.last_edit = last
    return len(marked) == 1
