"""How many corrections a linguist would make with the Editor's re-parse, and without it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from workbench.annotation.correcting import moved_words, reparse, why_unfinished
from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.experiments.keys.building import KeyCount, count_keys
from workbench.learning.evaluation import GoldSet, Start, bare_words, left_out_note, predict
from workbench.progress import SILENT, Progress
from workbench.scoring.attachment import Evaluation
from workbench.scoring.effort import same_tags, to_fix_per_100, wrongly_split
from workbench.treebank import edits, provenance
from workbench.treebank.sentence import ARC, Author, Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

#: This many sentences are parsed in one call, which is quicker than one by one.
_TOGETHER = 100
_COUNTED = (Cell.LEMMA, Cell.UPOS, Cell.FEATS, *ARC)


@dataclass(frozen=True)
class Simulation:
    words: int
    corrections: int
    #: The first parse got this many words wrong.
    errors: int
    #: The model had learnt this many of the trees, which are not counted.
    left_out: int
    start: Start

    def as_json(self) -> dict[str, float]:
        names = ("corrections_per_100", "without_reparse")
        if self.start == Start.TEXT:
            names = ("to_fix_per_100", "without_learning")
        return {
            names[0]: 100 * self.corrections / self.words,
            names[1]: 100 * self.errors / self.words,
            "saved_percent": 100 * (1 - self.corrections / self.errors) if self.errors else 0.0,
            "words": self.words,
            "left_out": self.left_out,
        }

    def __str__(self) -> str:
        unit = "Words to fix per 100" if self.start == Start.TEXT else "Corrections per 100 words"
        saved = self.as_json()["saved_percent"]
        lines = [
            f"{unit}, re-parsing after each: {100 * self.corrections / self.words:6.2f}",
            f"{unit}, without re-parsing:    {100 * self.errors / self.words:6.2f}",
            f"Re-parsing saves {saved:.1f}% over {self.words:,} words.",
            f"Parsed from {self.start}. {left_out_note(self.left_out)}".strip(),
        ]
        return "\n".join(lines)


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
    gold, left_out = _unlearnt(model, gold)
    corrections = errors = 0
    for start in range(0, len(gold), _TOGETHER):
        progress.step(start / len(gold), "Correcting the trees")
        trees = gold[start : start + _TOGETHER]
        shown = reparse(model, [bare_words(tree) if retag else tree.unparsed() for tree in trees])
        errors += sum(map(len, map(moved_words, shown, trees)))
        while wrong := [
            (sentence, tree, min(moved))
            for sentence, tree in zip(shown, trees, strict=True)
            if (moved := moved_words(sentence, tree))
        ]:
            progress.check()
            corrections += len(wrong)
            trees = [tree for _, tree, _ in wrong]
            shown = reparse(model, [_corrected(*each) for each in wrong])
    words = sum(len(tree.words) for tree in gold)
    return Simulation(words, corrections, errors, left_out, Start.WORDS if retag else Start.TAGS)


def simulate_from_text(
    model: "Model", gold: Sequence[Sentence], progress: Progress = SILENT
) -> Simulation:
    """Count the words that need any fix: of the split, then of the tags, then of the arc."""
    gold, left_out = _unlearnt(model, gold)
    words = sum(len(tree.words) for tree in gold)
    proposals = predict(model, gold, Start.TEXT, progress.part(0, 0.1))
    errors = round(to_fix_per_100(Evaluation(gold, proposals)) * words / 100)
    fixes = list(map(Fixing, gold, proposals))
    for start in range(0, len(fixes), _TOGETHER):
        progress.step(0.1 + 0.9 * start / len(fixes), "Correcting the trees")
        waiting = fixes[start : start + _TOGETHER]
        while edited := {each: fixed for each in waiting if (fixed := each.next_edit())}:
            progress.check()
            waiting = list(edited)
            for each, shown in zip(waiting, reparse(model, list(edited.values())), strict=True):
                each.shown = shown
    return Simulation(
        words=words,
        corrections=sum(len(each.touched) for each in fixes),
        errors=errors,
        left_out=left_out,
        start=Start.TEXT,
    )


def simulate_keys(
    model: "Model | None", gold: Sequence[Sentence], progress: Progress = SILENT
) -> KeyCount:
    """Count the keys that build these trees, but for any that the model has learnt."""
    gold, left_out = _unlearnt(model, gold) if model else (gold, 0)
    return replace(count_keys(gold, model, progress=progress), left_out=left_out)


class Fixing:
    """A simulated linguist who corrects one sentence.

    The caller takes each edit from `next_edit`, re-parses it, and puts the result in `shown`.
    """

    def __init__(self, gold: Sentence, proposal: Sentence) -> None:
        self.shown = proposal
        #: These are the IDs of the gold words that have needed a fix.
        self.touched = wrongly_split(gold, proposal)
        self._gold = gold.copy()
        provenance.vouch(self._gold)
        self._is_split = not self.touched
        self._done: set[int] = set()

    def next_edit(self) -> Sentence | None:
        """Return `shown` with its splits put right, or else one more word, or None when done.

        Words with wrong tags are fixed before those with only a wrong arc. When an arc is fixed,
        the right arcs before it are confirmed.
        """
        if not self._is_split:
            self._is_split = True
            resplit = bare_words(self._gold)
            for id, word in enumerate(resplit.words, 1):
                word.credit([Cell.SPLIT], Author.PERSON if id in self.touched else Author.MODEL)
            return resplit
        pairs = enumerate(zip(self._gold.words, self.shown.words, strict=True), 1)
        mistagged = {id for id, pair in pairs if not same_tags(*pair)} - self._done
        if not (wrong := mistagged or moved_words(self.shown, self._gold) - self._done):
            return None
        id = min(wrong)
        self.touched.add(id)
        self._done.add(id)
        edited = edits.confirm(self.shown, () if mistagged else range(1, id))
        provenance.copy_cells(self._gold.words[id - 1], edited.words[id - 1], _COUNTED)
        return edited


def _unlearnt(model: "Model", gold: Sequence[Sentence]) -> tuple[Sequence[Sentence], int]:
    unlearnt = GoldSet(gold).unlearnt(model)
    if not unlearnt.trees:
        raise WorkbenchError("The model has learnt all of these trees, so none can score it.")
    return unlearnt.trees, unlearnt.left_out


def _corrected(shown: Sentence, gold: Sentence, word: int) -> Sentence:
    """Return `shown` with the gold arcs up to `word`, locked. No later gold arc is used."""
    corrected = shown.copy()
    for mine, right in zip(corrected.words[:word], gold.words, strict=False):
        mine.head, mine.deprel, mine.checked = right.head, right.deprel, True
    return corrected
