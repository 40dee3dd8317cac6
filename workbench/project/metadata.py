"""These functions read what sentences have besides trees: documents, annotators and comments."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.progress import SILENT, Progress
from workbench.project.db import outline, rows
from workbench.project.entry import Entry, Filter
from workbench.project.project import Project
from workbench.treebank.documents import Seam

_KEY = re.compile(r"^([^=\n]+)=", re.MULTILINE)
#: `comment_keys` leaves these out, since they are shown elsewhere or only the program uses them.
_NOT_LISTED = ("sent_id", "newdoc", "global.columns", "workbench_")
_IDS_PER_READ = 5000


class Credit(NamedTuple):
    """A credit names a sentence's document and annotator. Either is empty if there is none."""

    document: str
    #: This is the person who accepted the tree in this project.
    annotator: str


class Metadata(NamedTuple):
    """This says which details a project's sentences have, so that the window can offer them."""

    #: This is true if any sentence has a `sent_id` other than its number in the project.
    has_ids: bool = False
    has_documents: bool = False
    annotators: Sequence[str] = ()


def credits(project: Project, ids: Sequence[int]) -> dict[int, Credit]:
    found = project.query_list(
        f"SELECT json_group_array(json_array(id, document, {rows.ANNOTATOR})) FROM corpus"
        " WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps([*ids]),),
    )
    return {id: Credit(document or "", annotator or "") for id, document, annotator in found}


def metadata(project: Project) -> Metadata:
    own = "SELECT 1 FROM corpus WHERE +split != 'borrowed'"
    ((has_ids, has_documents),) = project.query(
        f"SELECT EXISTS ({own} AND sent_id != CAST(id AS TEXT)),"
        f" EXISTS ({own} AND document IS NOT NULL)"
    )
    authors = project.query_list(
        "SELECT json_group_array(DISTINCT author) FROM steps"
        " WHERE author != '' AND NOT is_import AND state IN ('done', 'settled')"
    )
    people = {name for author in authors for name in author.split(", ")}
    return Metadata(bool(has_ids), bool(has_documents), sorted(people, key=str.casefold))


def comment_keys(project: Project, progress: Progress = SILENT) -> list[str]:
    """Return the keys of the corpus's comments, in lower case."""
    ((last,),) = project.query("SELECT coalesce(max(id), 0) FROM sentences")
    keys: set[str] = set()
    for start in range(0, last + 1, _IDS_PER_READ):
        progress.check()
        ((comments,),) = project.query(
            "SELECT group_concat(comments, char(10)) FROM corpus"
            " WHERE id BETWEEN ? AND ? AND +split != 'borrowed'",
            (start, start + _IDS_PER_READ - 1),
        )
        keys.update(_KEY.findall(comments or ""))
    return sorted(key for key in keys if not key.startswith(_NOT_LISTED))


def seams(project: Project, ids: Sequence[int]) -> dict[int, Seam]:
    """Return the mending that keeps each of these sentences in its document and paragraph.

    It is needed when they are written to a file without their neighbours.
    """
    with project.database.reader() as db:
        return outline.seams(db, ids)


def in_documents(project: Project, ids: Sequence[int], *, closing: bool = True) -> Iterator[Entry]:
    """Give these entries with the `newdoc` and `newpar` comments that a file of just them needs.

    With `closing`, a sentence that now ends a paragraph also loses its last `SpaceAfter=No`.
    """
    found = seams(project, ids)
    for entry in project.entries(Filter(ids=ids)):
        if seam := found.get(entry.id):
            seam._replace(closes=seam.closes and closing).mend(entry.sentence)
        yield entry
