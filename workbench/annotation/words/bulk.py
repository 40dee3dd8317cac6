"""Changing many words as one undoable step, which does what its preview showed and no more.

An accepted tree gets just the values that the user gave, and so stays gold. In any other tree,
the tags that a model had proposed for a changed word are proposed again, in the preview.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.retagging import TagConsistency, retag_changed
from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.searching import Hit
from workbench.treebank.io import conllu
from workbench.treebank.provenance import copy_cells, dump_authors
from workbench.treebank.search.replace import BulkChange, WordChange
from workbench.treebank.sentence import FIELDS, TAGS, Author, Cell, Sentence, Word
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A word's place is its sentence's id and its own ID.
WordPlace = tuple[int, int]


class Planned(NamedTuple):
    """What would happen to one word."""

    id: int
    change: WordChange
    #: This is set if the word's accepted tree would go back to being in progress.
    reopens: bool = False
    #: This is the word with the tags that the model proposes after the change, if they differ.
    proposed: Word | None = None
    #: These tell the user what else changes, and which cells stay though they may not fit.
    remarks: tuple[str, ...] = ()

    @property
    def place(self) -> WordPlace:
        return self.id, self.change.word


@dataclass
class Preview:
    """What a replacement would do. Nothing is changed until `apply_preview`."""

    replacement: BulkChange
    #: Each sentence's id maps to its matches, and a match is the IDs of its words.
    matches: Mapping[int, Sequence[tuple[int, ...]]]
    rows: list[Planned]
    #: Each sentence's id maps to a digest, which shows whether it has changed since the preview.
    seen: dict[int, int]

    def chosen(self, left_out: Collection[WordPlace]) -> list[Planned]:
        return [row for row in self.rows if not row.change.obstacle and row.place not in left_out]

    def outlook(self, left_out: Collection[WordPlace]) -> str:
        """Say what the change would mean for the accepted trees."""
        notes = []
        if blocked := sum(bool(row.change.obstacle) for row in self.rows):
            notes.append(f"{blocked:,} cannot be changed.")
        if reopened := {row.id for row in self.chosen(left_out) if row.reopens}:
            trees = counted(len(reopened), "accepted tree")
            notes.append(f"{trees} will be in progress, for you to finish and accept again.")
        else:
            notes.append("Accepted trees stay accepted.")
        return " ".join(notes)


def preview_change(
    project: Project,
    revision: int,
    hits: Iterable[Hit],
    replacement: BulkChange,
    model: "Model | None",
    progress: Progress,
) -> Preview:
    """Work out what a replacement would do.

    The hits were found at this `revision` of the project.
    """
    matches = defaultdict(list)
    for hit in hits:
        matches[hit[0]].append(hit[1:])
    preview = Preview(replacement, matches, [], {})
    consistency = TagConsistency(project, model)
    entries = project.entries(Filter(ids=matches))
    if project.revision != revision:
        raise outdated()
    for done, entry in enumerate(entries):
        progress.step(done / len(matches), "Working out the changes")
        if entry.split == Split.BORROWED:
            raise WorkbenchError("Borrowed trees can be read, but not changed.")
        edited, changes = replacement.apply(entry.sentence, matches[entry.id])
        if changes:
            preview.seen[entry.id] = _digest(entry)
            preview.rows += _planned(
                entry,
                edited,
                changes,
                replacement=replacement,
                consistency=consistency,
                model=model,
            )
    return preview


def _planned(
    entry: Entry,
    edited: Sentence,
    changes: Sequence[WordChange],
    replacement: BulkChange,
    consistency: TagConsistency,
    model: "Model | None",
) -> list[Planned]:
    is_accepted = entry.status == Status.ACCEPTED
    # After a split the Editor proposes the tags, when the tree is opened.
    is_split = len(edited.words) != len(entry.sentence.words)
    retagged = edited
    if model and not is_accepted and not is_split:
        retagged = edited.copy()
        retag_changed(model, entry.sentence, retagged)
    doubted = consistency.reopened(entry.sentence, edited)
    rows = []
    for change in changes:
        reopens = is_accepted and change.unsettles
        remarks = ["The tree will be in progress"] if reopens else []
        remarks += change.effects
        proposed = None
        if not is_split and not change.obstacle:
            place = change.word - 1
            word = edited.words[place]
            if retagged.words[place] != word:
                proposed = retagged.words[place]
                remarks += _proposals(word, proposed)
            remarks += _doubts(retagged.words[place], doubted.words[place], replacement.columns)
        rows.append(
            Planned(entry.id, change, reopens=reopens, proposed=proposed, remarks=tuple(remarks))
        )
    return rows


def _value(word: Word, cell: Cell) -> str:
    return f"{cell.name} {getattr(word, FIELDS[cell])}"


def _proposals(word: Word, proposed: Word) -> list[str]:
    new = [_value(proposed, cell) for cell in TAGS if _value(proposed, cell) != _value(word, cell)]
    return [f"The model proposes {', '.join(new)}"] if new else []


def _doubts(word: Word, doubted: Word, given: Collection[str | None]) -> list[str]:
    """Name the settled cells that are kept, though `doubted` marks them as no longer fitting."""
    kept = [
        _value(word, cell)
        for cell in TAGS
        if doubted.authors[cell] == Author.EDIT
        and word.authors[cell] in (Author.PERSON, Author.TOOL)
        and FIELDS[cell] not in given
    ]
    return [f"Kept, but may not fit: {', '.join(kept)}"] if kept else []


def apply_preview(
    project: Project, preview: Preview, left_out: Collection[WordPlace], progress: Progress
) -> Change:
    """Make the previewed changes, but for the words that are `left_out`, as one step."""
    chosen = preview.chosen(left_out)
    by_sentence: defaultdict[int, list[Planned]] = defaultdict(list)
    for row in chosen:
        by_sentence[row.id].append(row)
    revision, changed = project.revision, []
    for done, entry in enumerate(project.entries(Filter(ids=by_sentence))):
        progress.step(done / len(by_sentence), "Making the changes")
        if _digest(entry) != preview.seen[entry.id]:
            raise outdated()
        changed.append(changed_entry(entry, preview, by_sentence[entry.id]))
    with project.transaction():
        if project.revision != revision or len(changed) < len(by_sentence):
            raise outdated()
        label = f"{preview.replacement.title} {counted(len(chosen), preview.replacement.unit)}"
        return project.commit(label, changed)


def changed_entry(entry: Entry, preview: Preview, rows: Sequence[Planned]) -> Entry:
    """Return the entry with the changes of these rows of the preview, and no others."""
    every = range(1, len(entry.sentence.words) + 1)
    spared = set(every).difference(row.change.word for row in rows)
    sentence, changes = preview.replacement.apply(entry.sentence, preview.matches[entry.id], spared)
    if any(change.obstacle for change in changes):
        raise WorkbenchError(
            f"Nothing was changed: in sentence {entry.id}, a word can get its new head only "
            "together with one that you left out."
        )
    for row in rows:
        if row.proposed:
            copy_cells(row.proposed, sentence.words[row.change.word - 1], TAGS)
    status = Status.IN_PROGRESS if any(row.reopens for row in rows) else entry.status
    return replace(entry, sentence=sentence, status=status)


def _digest(entry: Entry) -> int:
    return hash((entry.status, conllu.dump(entry.sentence), dump_authors(entry.sentence)))


def outdated() -> WorkbenchError:
    return WorkbenchError("The corpus has changed since these words were found. Find them again.")
