"""How many corrections a linguist would make with the editor's re-parse, and without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.annotation.correcting import moved_words, reparse, why_unfinished
from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.learning.evaluation import GoldSet
from workbench.progress import SILENT, Progress
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

_TOGETHER = 100


@dataclass(frozen=True)
class Simulation:
    words: int
    corrections: int
    #: The words that the first parse got wrong.
    errors: int
    #: The trees that the model had learnt, which are not counted.
    left_out: int

    def as_json(self) -> dict[str, float]:
        return {
            "corrections_per_100": 100 * self.corrections / self.words,
            "without_reparse": 100 * self.errors / self.words,
            "saved_percent": 100 * (1 - self.corrections / self.errors) if self.errors else 0.0,
            "words": self.words,
            "left_out": self.left_out,
        }


def require_trees(gold: Sequence[Sentence], source: str) -> None:
    faults = [
        Fault(source, sentence.line, f"this sentence is not a whole tree: {unfinished[1]}")
        for sentence in gold
        if (unfinished := why_unfinished(sentence))
    ]
    if faults:
        raise FileFaults(faults)


def simulate(
    model: "Model", gold: Sequence[Sentence], retag: bool = False, progress: Progress = SILENT
) -> Simulation:
    """Correct the first wrong word, lock it and those before it, re-parse, and repeat."""
    unlearnt = GoldSet(gold).unlearnt(model)
    if not (gold := unlearnt.trees):
        raise WorkbenchError("The model has learnt all of these trees, so none can score it.")
    corrections = errors = 0
    for start in range(0, len(gold), _TOGETHER):
        progress.step(start / len(gold), "Correcting the trees")
        trees = gold[start : start + _TOGETHER]
        shown = reparse(model, [tree.unparsed(keep_tags=not retag) for tree in trees])
        errors += sum(map(len, map(moved_words, shown, trees)))
        while wrong := [
            (sentence, tree, min(words))
            for sentence, tree in zip(shown, trees, strict=True)
            if (words := moved_words(sentence, tree))
        ]:
            progress.check()
            corrections += len(wrong)
            trees = [tree for _, tree, _ in wrong]
            shown = reparse(model, [_corrected(*each) for each in wrong])
    return Simulation(sum(len(tree.words) for tree in gold), corrections, errors, unlearnt.left_out)


def _corrected(shown: Sentence, gold: Sentence, word: int) -> Sentence:
    """The gold arcs up to `word`, locked. Nothing of the gold tree behind it is used."""
    corrected = shown.copy()
    for mine, right in zip(corrected.words[:word], gold.words, strict=False):
        mine.head, mine.deprel, mine.checked = right.head, right.deprel, True
    return corrected
