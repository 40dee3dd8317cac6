"""Building a file's trees from their raw text in a scratch project, and counting the keys."""

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.annotation.retraining import retrain, what_is_due
from workbench.annotation.warmup import starter
from workbench.errors import WorkbenchError
from workbench.experiments.keys.desk import Desk, Stroke, Work
from workbench.experiments.keys.linguist import correct
from workbench.learning.evaluation import left_out_note
from workbench.models.tokenizer.tokenizer import RULES
from workbench.progress import SILENT, Progress
from workbench.project.columns import set_unannotated
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.scoring.alignment import characters
from workbench.treebank.changes import words_changed
from workbench.treebank.edits.values import one_line
from workbench.treebank.sentence import EMPTY, MAX_WORDS, Cell, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

#: This is called after each accepted tree, and returns the new model if there is one.
Training = Callable[[Project], "Model | None"]


@dataclass(frozen=True)
class BuiltTree:
    tree: Sentence
    strokes: list[Stroke]
    #: So many of its words differ from the first proposal.
    changed: int


@dataclass(frozen=True)
class KeyCount:
    built: list[BuiltTree]
    #: The first model had learnt this many of the trees, which were not built.
    left_out: int = 0

    def as_json(self) -> dict[str, float]:
        words = sum(len(each.tree.words) for each in self.built)
        strokes = [stroke for each in self.built for stroke in each.strokes]
        by_work = Counter(stroke.work for stroke in strokes)
        counts = {
            "keys": len(strokes),
            "changed": sum(each.changed for each in self.built),
            **{str(work): by_work[work] for work in Work},
            "chords": sum(key.startswith(("Shift+", "Ctrl+")) for key, _ in strokes),
        }
        rates = {f"{name}_per_100": 100 * count / words for name, count in counts.items()}
        return rates | {"trees": len(self.built), "words": words, "left_out": self.left_out}

    def __str__(self) -> str:
        figures = self.as_json()
        lines = [
            f"Keys per 100 words:    {figures['keys_per_100']:7.2f}",
            *(f"  {work:<21}{figures[f'{work}_per_100']:7.2f}" for work in Work),
            f"Words changed per 100: {figures['changed_per_100']:7.2f}",
            f"Trees built from raw text: {len(self.built):,}, with {figures['words']:,} words.",
            f"XPOS is not annotated. {left_out_note(self.left_out)}".strip(),
        ]
        return "\n".join(lines)


def train_when_due(project: Project) -> "Model | None":
    if what_is_due(project) and retrain(project, SILENT).adopted:
        assert project.models.current_id is not None
        return project.models.load_for_proposing(project.models.current_id)
    return None


def count_keys(
    gold: Sequence[Sentence],
    model: "Model | None" = None,
    training: Training = train_when_due,
    progress: Progress = SILENT,
) -> KeyCount:
    """Build these trees in turn, starting from `model`, or else from the starter rules."""
    gold, built = list(map(as_typed, gold)), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder) / "keys.treebank") as project,
    ):
        ids = import_texts(project, gold)
        if model:
            project.models.adopt(project.models.add(model, "Given", {}))
        desk = Desk(project, (model or starter()).knowing(project.knowledge.current()))
        for place, (id, tree) in enumerate(zip(ids, gold, strict=True)):
            progress.step(place / len(gold), "Building the trees")
            if place:
                desk.model = training(project) or desk.model
            desk.open(id, tree)
            proposal = desk.sentence
            try:
                correct(desk)
            except WorkbenchError as error:
                said = f"The tree at line {tree.line} cannot be built. {error}"
                raise WorkbenchError(said) from error
            changed = words_changed(proposal, desk.sentence)
            built.append(BuiltTree(desk.sentence, desk.strokes, changed))
    return KeyCount(built)


def as_typed(gold: Sentence) -> Sentence:
    """Return a tree as it comes out when typed: in Unicode's composed form, with plain spaces."""
    typed = gold.copy()
    for row in [*typed.words, *(token.row for token in typed.multiword_tokens)]:
        row.form, row.lemma = (
            " ".join(one_line(text).split()) or EMPTY for text in (row.form, row.lemma)
        )
    for row in typed.words:
        # A model fills an empty UPOS again at once, so no key can leave it empty.
        row.upos = "X" if row.upos == EMPTY else row.upos
    return typed


def import_texts(project: Project, gold: Sequence[Sentence]) -> Sequence[int]:
    """Put the trees' texts in the pool, and say which columns will not be annotated."""
    rows = [row for tree in gold for row in tree.words]
    unannotated = [Cell.XPOS]
    if all(row.lemma == EMPTY for row in rows):
        unannotated.append(Cell.LEMMA)
    if all(row.feats == EMPTY for row in rows):
        unannotated.append(Cell.FEATS)
    set_unannotated(project, unannotated)
    entries = [(None, Entry(0, _raw(tree), Split.POOL, Status.RAW)) for tree in gold]
    return project.commit("Import", added=entries).added


def _raw(gold: Sentence) -> Sentence:
    """Split a tree's text by the rules. If that changes the text, its own tokens are used."""
    (split,) = RULES.split([gold.spelled])
    if 0 < len(split.words) <= MAX_WORDS and characters(split) == characters(gold):
        return split
    spacing = {True: EMPTY, False: "SpaceAfter=No"}
    return Sentence([Word(row.form, misc=spacing[row.space_after]) for row in gold.tokens])
