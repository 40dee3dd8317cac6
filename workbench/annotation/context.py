"""The sentences that stand before and after one in the corpus."""

from workbench.project.entry import Entry, Filter, Split
from workbench.project.project import Project
from workbench.treebank.documents import Opening


def surroundings(project: Project, entry: Entry, reach: int) -> list[Entry]:
    """Return `entry` with up to `reach` sentences on each side, all from the same document."""
    ids = project.ids(Filter(Split.BORROWED if entry.split == Split.BORROWED else None))
    if entry.id not in ids:
        return []
    place = ids.index(entry.id)
    document: list[Entry] = []
    for near in project.entries(Filter(ids=ids[max(place - reach, 0) : place + reach + 1])):
        if Opening.among(near.sentence.comments).newdoc:
            if any(each.id == entry.id for each in document):
                break
            document = []
        document.append(near)
    return document
