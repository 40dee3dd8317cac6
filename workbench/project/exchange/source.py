"""`InputFile` names a file of trees or raw text, and says how it is to be read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from workbench.errors import Fault, WorkbenchError
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.project.guard import check_input
from workbench.treebank.io import formats
from workbench.treebank.io.posts.columns import Columns, Post
from workbench.treebank.io.posts.layouts import Layout, layout_of, look_like_prose
from workbench.treebank.io.posts.reading import read_posts
from workbench.treebank.sentence import Sentence
from workbench.wording import Tell, tell_nobody

_LINES_JUDGED = 100


@dataclass(frozen=True)
class InputFile:
    """This is a file and how to read it. `layout`, `column` and `comments` are for raw text."""

    path: Path
    encoding: str = "utf-8"
    layout: Layout | None = None
    column: str | None = None
    #: These columns become comments. None means the usual ones.
    comments: tuple[str, ...] | None = None
    #: This hears what reading leaves out, as it may of an Office file.
    tell: Tell = field(default=tell_nobody, compare=False)

    @property
    def holds_trees(self) -> bool:
        """Say whether it is CoNLL and not raw text."""
        check_input(self.path)
        if not self.path.is_file():
            raise WorkbenchError(f"{self.path}: there is no such file.")
        return not (self.layout or self.column) and formats.holds_trees(self.path, self.encoding)

    def sentences(
        self, faults: list[Fault] | None = None, tokenizer: Tokenizer = RULES
    ) -> Iterator[Sentence]:
        """Give its trees, or its posts split into words. Faults go to `faults`, or are raised."""
        if self.holds_trees:
            return formats.stream_trees(self.path, self.encoding, faults)
        return self.posts(tokenizer, faults)

    def posts(self, tokenizer: Tokenizer, faults: list[Fault] | None = None) -> Iterator[Sentence]:
        """Give its posts split into words, taking it for raw text. It may be a pipe."""
        columns = Columns(self.column, self.comments)
        return tokenizer.read(self.path, self.layout, columns, self.encoding, faults, self.tell)

    def texts(self, faults: list[Fault]) -> Iterator[Post]:
        """Give its posts as they are written. Running text is divided by the rules."""
        columns, divide = Columns(self.column, self.comments), RULES.divider.sentences
        return read_posts(
            self.path, self.layout, columns, self.encoding, faults, divide=divide, tell=self.tell
        )

    def with_layout(self) -> "InputFile":
        """Settle the layout of raw text once, since finding a Word document's reads all of it."""
        return replace(self, layout=self.layout or layout_of(self.path))

    @property
    def may_be_prose(self) -> bool:
        """Say whether it would be read as lines unasked, though they look like running text."""
        if self.holds_trees or self.layout or layout_of(self.path) is not Layout.LINES:
            return False
        posts = replace(self, layout=Layout.LINES, tell=tell_nobody).texts(faults=[])
        return look_like_prose([post.text for post in islice(posts, _LINES_JUDGED)])

    def required_posts(self, tokenizer: Tokenizer) -> Iterator[Sentence]:
        """Do as `posts` does, but refuse a file of trees or one with no text."""
        # A pipe can be read only once, so it is taken for text without a look at it.
        if self.path.is_file() and self.holds_trees:
            raise WorkbenchError(
                f"{self.path}: this is CoNLL, not raw text. If it is text, give --layout."
            )
        sentences = self.posts(tokenizer)
        if (first := next(sentences, None)) is None:
            raise WorkbenchError(f"{self.path}: there is no text in this file.")
        return chain([first], sentences)
