"""Training with files alone, outside any project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.errors import WorkbenchError
from workbench.learning.borrowing import borrowed_model, read_borrowed
from workbench.learning.files import Tell, read_usable, stream_trees
from workbench.progress import Progress
from workbench.project.exchange.source import InputFile
from workbench.treebank import gold, repeats
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.recipe import Recipe


@dataclass(frozen=True)
class TrainingFiles:
    """This holds what may be learnt from some files, less any sentence that repeats a dev tree."""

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
        encoding: str = "utf-8",
    ) -> Self:
        """Read the files. The user's own are in `encoding`, and borrowed ones in UTF-8."""
        given = list(stream_trees(path, encoding))
        if not include_automatic:
            usable = gold.select(given, gold.Use.LEARN)
            given = usable.trees
            for note in usable.notes:
                tell(f"{path}: {note} --include-automatic learns from them too.")
        held_out = read_usable(dev, gold.Use.SCORE, tell, encoding) if dev else []
        texts = repeats.unseen(_raw(raw, encoding), held_out) if raw else []
        trees = repeats.unseen(given, held_out)
        if len(trees) < len(given):
            tell(f"Left out, as {dev} has them too: {len(given) - len(trees):,} sentences.")
        offered = read_borrowed(borrow, tell)
        borrowed = repeats.unseen(offered, held_out)
        if len(borrowed) < len(offered):
            tell(
                f"Not borrowed, as {dev} has them too: {len(offered) - len(borrowed):,} sentences."
            )
        return cls(path=path, trees=trees, dev=held_out, raw=texts, borrowed=borrowed)

    def train(self, recipe: "Recipe", progress: Progress) -> "Model":
        from workbench.models.training import NoTrees, TrainingData, train

        borrowed = borrowed_model(recipe, self.borrowed, progress.part(0, 0.5))
        progress = progress.part(0.5, 1) if borrowed else progress
        try:
            return train(
                recipe, TrainingData(self.trees, raw=self.raw), borrowed=borrowed, progress=progress
            )
        except NoTrees as error:
            raise WorkbenchError(f"{self.path}: {error}") from None


def _raw(path: Path, encoding: str) -> Iterator[Sentence]:
    # A pipe can be read only once, so its format cannot be checked first. It must hold trees.
    return InputFile(path, encoding).sentences() if path.is_file() else stream_trees(path, encoding)
