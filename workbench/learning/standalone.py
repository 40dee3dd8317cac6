"""Training with files alone, outside any project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.errors import WorkbenchError
from workbench.learning.borrowing import borrowed_model, read_borrowed
from workbench.learning.files import read_usable, stream_trees
from workbench.progress import Progress
from workbench.project.exchange.source import InputFile
from workbench.project.exchange.sync.files import language_named
from workbench.project.guard import check_input
from workbench.treebank import gold, repeats
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge, counted_facts
from workbench.treebank.knowledge.files import read_facts
from workbench.treebank.sentence import Cell, Sentence
from workbench.wording import Tell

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
    knowledge: Knowledge = NO_KNOWLEDGE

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
        texts = repeats.unseen(_raw(raw, encoding, tell), held_out) if raw else []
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

    def knowing(
        self,
        files: Sequence[tuple[str, Path]],
        language: str,
        scheme: str | None,
        tell: Tell,
        encoding: str = "utf-8",
        unannotated: frozenset[Cell] = frozenset(),
    ) -> Self:
        """Add what is known of the language. Each file comes with the kind of its facts.

        Unless they are given, a name such as `ur_x-sud-train.conllu` says the language and scheme.
        """
        if not language and (language := language_named(self.path.name)):
            tell(f"The language is taken to be {language}, from the name {self.path.name}.")
        scheme = scheme or ("sud" if "-sud-" in self.path.name else "ud")
        knowledge = Knowledge(language=language, scheme=scheme, unannotated=unannotated)
        own_tags = {word.upos for tree in self.trees for word in tree.words}
        for kind, path in files:
            check_input(path)
            facts, notes = read_facts(path, kind, encoding, own_tags)
            knowledge = knowledge.with_facts(facts)
            tell(" ".join([f"{path}: {counted_facts(kind, len(facts))}.", *notes]))
        return replace(self, knowledge=knowledge)

    def train(self, recipe: "Recipe", progress: Progress) -> "Model":
        from workbench.models.training import NoTrees, TrainingData, train

        borrowed = borrowed_model(recipe, self.borrowed, progress.part(0, 0.5))
        progress = progress.part(0.5, 1) if borrowed else progress
        data = TrainingData(self.trees, raw=self.raw, knowledge=self.knowledge)
        try:
            return train(recipe, data, borrowed=borrowed, progress=progress)
        except NoTrees as error:
            raise WorkbenchError(f"{self.path}: {error}") from None


def _raw(path: Path, encoding: str, tell: Tell) -> Iterator[Sentence]:
    # A pipe can be read only once, so its format cannot be checked first. It must hold trees.
    if not path.is_file():
        return stream_trees(path, encoding)
    return InputFile(path, encoding, tell=lambda note: tell(f"{path}: {note}")).sentences()
