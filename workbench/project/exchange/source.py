"""A file of trees or raw text, with how it is to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import Fault, WorkbenchError
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.project.guard import check_input
from workbench.treebank.io import formats
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.layouts import Layout
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class InputFile:
    """A file and how to read it. `layout`, `column` and `comments` are for raw text."""

    path: Path
    encoding: str = "utf-8"
    layout: Layout | None = None
    column: str | None = None
    #: The columns that become comments; None for the usual ones.
    comments: tuple[str, ...] | None = None

    @property
    def holds_trees(self) -> bool:
        """Whether it is CoNLL rather than raw text."""
        check_input(self.path)
        if not self.path.is_file():
            raise WorkbenchError(f"{self.path}: there is no such file.")
        return not (self.layout or self.column) and formats.holds_trees(self.path, self.encoding)

    def sentences(
        self, faults: list[Fault] | None = None, tokenizer: Tokenizer = RULES
    ) -> Iterator[Sentence]:
        """Its trees, or its posts split into words. Faults go to `faults`, or are raised."""
        if self.holds_trees:
            return formats.stream_trees(self.path, self.encoding, faults)
        return self.posts(tokenizer, faults)

    def posts(self, tokenizer: Tokenizer, faults: list[Fault] | None = None) -> Iterator[Sentence]:
        """As `sentences`, but it is taken for raw text, and may be a pipe."""
        columns = Columns(self.column, self.comments)
        return tokenizer.read(self.path, self.layout, columns, self.encoding, faults)
