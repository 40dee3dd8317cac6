"""Training with files alone, outside any project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.errors import WorkbenchError
from workbench.learning.borrowing import read_borrowed, stage_of
from workbench.learning.files import Tell, read_usable, stream_trees
from workbench.progress import Progress
from workbench.treebank import gold, repeats
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.recipe import Recipe


@dataclass(frozen=True)
class TrainingFiles:
    """What may be learnt of some files: nothing else repeats a tree of `dev`."""

    path: Path
    trees: list[Sentence]
    dev: list[Sentence]
    raw: list[Sentence]
    borrowed: list[Sentence]

    @classmethod
    def read(
        cls,
        path: Path,
        dev: Path | None,
        raw: Path | None,
        include_automatic: bool,
        tell: Tell,
        borrow: Sequence[Path] = (),
    ) -> Self:
        given = list(stream_trees(path))
        if not include_automatic:
            usable = gold.select(given, gold.Use.LEARN)
            given = usable.trees
            for note in usable.notes:
                tell(f"{path}: {note} --include-automatic learns from them too.")
        held_out = read_usable(dev, gold.Use.SCORE, tell) if dev else []
        texts = repeats.unseen(stream_trees(raw), held_out) if raw else []
        trees = repeats.unseen(given, held_out)
        if len(trees) < len(given):
            tell(f"Left out, as {dev} has them too: {len(given) - len(trees):,} sentences.")
        lent = read_borrowed(borrow, tell)
        borrowed = repeats.unseen(lent, held_out)
        if len(borrowed) < len(lent):
            tell(f"Not borrowed, as {dev} has them too: {len(lent) - len(borrowed):,} sentences.")
        return cls(path, trees, held_out, texts, borrowed)

    def train(self, recipe: "Recipe", progress: Progress) -> "Model":
        from workbench.models.training import NoTrees, train

        stage = stage_of(recipe, self.borrowed, progress.part(0, 0.5))
        progress = progress.part(0.5, 1) if stage else progress
        try:
            return train(recipe, self.trees, raw=self.raw, borrowed=stage, progress=progress)
        except NoTrees as error:
            raise WorkbenchError(f"{self.path}: {error}") from None
