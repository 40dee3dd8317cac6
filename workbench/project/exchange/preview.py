"""What to show and to suggest before a file is imported."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.project.entry import Split
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.treebank.borrowing import tree_files
from workbench.treebank.io.posts import (
    TEXT_COLUMNS,
    Layout,
    column_names,
    layout_of,
    numbered_posts,
)

_SET_IN_NAME = re.compile(r"(?<![a-z])(train|dev|test|pool)(?![a-z])")
_SHOWN = 4


class FilePreview(NamedTuple):
    """The start of a file, as it would be read. `source` has the layout and column filled in."""

    source: InputFile
    columns: list[str]
    texts: list[str]


def preview_file(source: InputFile) -> FilePreview:
    path, encoding = source.path, source.encoding
    if path.is_dir():
        return FilePreview(source, [], [str(file.relative_to(path)) for file in tree_files(path)])
    if source.holds_trees:
        trees = islice(source.sentences([]), _SHOWN)
        return FilePreview(source, [], [tree.text for tree in trees])
    layout = source.layout or layout_of(path)
    columns = column_names(path, layout, encoding)
    if layout in (Layout.CSV, Layout.TSV) and not set(map(str.casefold, columns)) & {*TEXT_COLUMNS}:
        columns += [str(number) for number in range(1, len(columns) + 1)]
    column = source.column if source.column in columns else next(iter(columns), None)
    posts = islice(numbered_posts(path, layout, column, encoding, []), _SHOWN)
    return FilePreview(
        replace(source, layout=layout, column=column), columns, [p for _, p in posts]
    )


def likely_set(project: Project, path: Path) -> Split | None:
    """The set that a file's trees are meant for; None if they should be split among the sets."""
    if named := _SET_IN_NAME.search(path.stem.lower()):
        return Split(named[1])
    has_trees = any(split not in (Split.POOL, Split.BORROWED) for split, _ in +project.counts())
    return Split.TRAIN if has_trees else None
