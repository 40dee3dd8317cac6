"""Training and parsing with files alone, outside any project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.learning.borrowing import read_borrowed, stage_of
from workbench.learning.files import Tell, read_usable, stream_trees
from workbench.progress import Progress
from workbench.project.exchange.importing import InputFile
from workbench.treebank import gold, repeats
from workbench.treebank.io import conllu, conllx, formats
from workbench.treebank.sentence import COLUMNS, Sentence
from workbench.treebank.tree import tree_fault

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.recipe import Recipe

_FILLED = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")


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


def parse_file(
    model: "Model", source: InputFile, output: Path, keep_heads: bool, retag: bool
) -> None:
    """Write the model's trees, marked as a model's, and as learnt where it has learnt them."""
    parsed = model.parse_in_place(_to_parse(model, source, keep_heads), keep_heads, retag)
    # The mark is a comment in CoNLL-U, and MaltParser's tools read no comments.
    writer = conllx if formats.is_conllx(source.path) and formats.is_conllx(output) else conllu
    writer.write(output, map(gold.mark_parsed, parsed))


def _to_parse(model: "Model", source: InputFile, keep_heads: bool) -> Iterator[Sentence]:
    # A pipe can be read only once, so it is taken for trees unless it is given a layout.
    if source.layout or source.column or (source.path.is_file() and not source.holds_trees):
        sentences = model.tokenizer.read(source.path, source.layout, source.column, source.encoding)
    else:
        sentences = stream_trees(source.path, source.encoding)
    for sentence in sentences:
        if sentence.columns != COLUMNS:
            # A stream is written in its first sentence's columns, which must hold them all.
            sentence.columns = tuple(dict.fromkeys(sentence.columns + _FILLED))
        (gold.credit_given if keep_heads else gold.read_marks)(sentence)
        if keep_heads and (fault := tree_fault(sentence.heads)):
            cause = f"this sentence's heads cannot be kept, since {fault}"
            raise FileFaults([Fault(str(source.path), sentence.line, cause)])
        gold.mark_learnt(sentence, model.has_learnt(sentence))
        yield sentence
