"""These functions say what to show and suggest before a file is imported."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.errors import Fault
from workbench.project.entry import Split
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.treebank.borrowing import tree_files
from workbench.treebank.io.posts.columns import is_id, usual_comments
from workbench.treebank.io.posts.layouts import Layout, layout_of, possible_layouts
from workbench.treebank.io.posts.reading import column_names

_SET_IN_NAME = re.compile(r"(?<![a-z])(train|dev|test|pool)(?![a-z])")
_SHOWN = 4


class FilePreview(NamedTuple):
    """This is the start of a file as it would be read.

    Its `source` has the layout and columns filled in.
    """

    source: InputFile
    columns: list[str]
    texts: list[str]
    #: These are the comments that each text will have.
    comments: Sequence[Sequence[str]] = ()
    #: These columns could become comments.
    others: Sequence[str] = ()
    layouts: Sequence[Layout] = ()
    faults: Sequence[Fault] = ()
    #: These say what has been left out so far.
    notes: Sequence[str] = ()


def preview_file(source: InputFile) -> FilePreview:
    path, encoding = source.path, source.encoding
    if path.is_dir():
        return FilePreview(
            source, columns=[], texts=[str(file.relative_to(path)) for file in tree_files(path)]
        )
    if source.holds_trees:
        trees = islice(source.sentences([]), _SHOWN)
        return FilePreview(source, columns=[], texts=[tree.text for tree in trees])
    layout = source.layout or (Layout.PARAGRAPHS if source.may_be_prose else layout_of(path))
    columns = column_names(path, layout, encoding)
    column = source.column if source.column in columns else next(iter(columns), None)
    # The other columns are offered by number if the text's column is, and otherwise by name.
    by_number = (column or "").isdecimal()
    others = [c for c in columns if c != column and c.isdecimal() == by_number and not is_id(c)]
    wanted = usual_comments(others) if source.comments is None else source.comments
    comments = tuple(name for name in others if name in wanted)
    faults: list[Fault] = []
    notes: list[str] = []
    source = replace(source, layout=layout, column=column, comments=comments if columns else None)
    posts = list(islice(replace(source, tell=notes.append).texts(faults), _SHOWN))
    return FilePreview(
        source,
        columns=columns,
        texts=[post.text for post in posts],
        comments=[post.comments for post in posts],
        others=others,
        layouts=possible_layouts(path),
        faults=faults,
        notes=notes,
    )


def likely_set(project: Project, path: Path) -> Split | None:
    """Return the set that a file's trees seem meant for, or None to divide them among the sets."""
    if named := _SET_IN_NAME.search(path.stem.lower()):
        return Split(named[1])
    has_trees = any(split not in (Split.POOL, Split.BORROWED) for split, _ in project.counts())
    return Split.TRAIN if has_trees else None
