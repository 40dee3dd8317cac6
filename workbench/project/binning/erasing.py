"""Erasing what is in the bin for good: from the project's file and from all its backups."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from sqlite3 import Connection

from workbench.progress import SILENT, Progress
from workbench.project import backups, models
from workbench.project.binning.listing import ERASED, Binned
from workbench.project.binning.redaction import Redactions
from workbench.project.binning.restoring import check_in_bin
from workbench.project.binning.scrubbing import scrub
from workbench.project.db import journal, migrations
from workbench.project.db.migrations import opening
from workbench.project.entry import Change
from workbench.project.file.connection import connect
from workbench.project.file.identity import FORMAT, Stamp
from workbench.project.project import Project
from workbench.wording import counted

# The repeat keys of wordings that were erased, or are about to be, and that their sentence lacks.
_LOST_KEYS = """SELECT old.text_key, old.word_key FROM versions AS old
    LEFT JOIN corpus ON corpus.id = old.sentence
    WHERE (old.id IN (SELECT value FROM json_each(:numbers))
        OR substr(old.conllu, 1, length(:mark)) = :mark
        OR (corpus.id IS NULL AND old.sentence IN (SELECT value FROM json_each(:ids))))
    AND (old.text_key, old.word_key) IS NOT (corpus.text_key, corpus.word_key)"""
_REWORDED = """SELECT versions.text_key, corpus.text_key, corpus.word_key
    FROM json_each(?) CROSS JOIN corpus ON corpus.id = value
    CROSS JOIN versions ON sentence = corpus.id WHERE versions.text_key != corpus.text_key"""


@dataclass
class Erased:
    """What erasing did, and where the words may still be."""

    items: int = 0
    backups: int = 0
    #: Backups that could not be read, and so were deleted.
    unreadable: int = 0
    #: The names of the stored models that had learnt erased words.
    models_dropped: list[str] = field(default_factory=list)
    models_kept: list[str] = field(default_factory=list)
    #: Erased sentences whose words another sentence, in the project or its bin, has too.
    twins: int = 0
    #: Erased sentences that the synced folder had at the last sync.
    in_folder: int = 0

    @property
    def lines(self) -> list[str]:
        lines = [
            f"Erased {counted(self.items, 'item')} from the project"
            f" and from {counted(self.backups, 'backup')}."
        ]
        if self.unreadable:
            lines.append(f"Deleted, being damaged: {counted(self.unreadable, 'backup')}.")
        if self.models_dropped:
            lines.append(f"Models deleted: {', '.join(self.models_dropped)}.")
        if self.models_kept:
            names = ", ".join(self.models_kept)
            lines.append(f"These models learnt erased words, and still hold some: {names}.")
        if self.twins:
            lines.append(f"The same words are still in another sentence: {counted(self.twins)}.")
        if self.in_folder:
            lines.append(f"Still in the folder until the next sync: {counted(self.in_folder)}.")
        return lines


def models_that_learnt(project: Project, items: Sequence[Binned]) -> dict[int, str]:
    """By id, the names of the stored models that learnt these, or any words erased before."""
    keys = _lost_keys(project, items)
    with project.database.reader() as db:
        return models.that_learnt(db, keys)


def erase(
    project: Project,
    items: Sequence[Binned],
    drop_models: bool = False,
    progress: Progress = SILENT,
) -> Erased:
    """Erase these, and with `drop_models` the models that learnt them. It cannot be undone.

    The backups come first. If it is cut short there, the items are still in the bin.
    """
    file = project.database
    with file.copying:
        with project.transaction() as db:
            redactions = Redactions(db, items, check_in_bin(project, items))
            keys = _lost_keys(project, items)
            learnt = models.that_learnt(db, keys)
            report = Erased(len(items), twins=redactions.twins)
            (report.models_dropped if drop_models else report.models_kept).extend(learnt.values())
            if drop_models:
                models.remove(db, learnt)
            spared = {created for (created,) in db.execute("SELECT created FROM models")}
            rewritten = partial(_scrubbed, file.id, redactions, keys, spared)
            report.backups, report.unreadable = backups.rewrite_all(project, rewritten, progress)
            file.wipe_freed(db)
            ids = scrub(db, redactions)
            journal.sweep(db)
            if report.models_kept and (heirs := _heirs(db, ids)):
                for id in learnt:
                    models.learn_keys(db, id, heirs)
            linked = {id for (id,) in db.execute("SELECT sentence FROM synced WHERE digest != ''")}
            report.in_folder = sum(
                not redactions.by_id[id].staying for id in linked & redactions.by_id.keys()
            )
            project.announce(Change("Erase", ids, structural=True))
        file.compact()
    return report


def _lost_keys(project: Project, items: Sequence[Binned]) -> set[int]:
    wanted = {
        "numbers": json.dumps([item.number for item in items]),
        "ids": json.dumps([item.sentence_id for item in items]),
        "mark": ERASED,
    }
    return {key for row in project.query(_LOST_KEYS, wanted) for key in row if key is not None}


def _heirs(db: Connection, ids: Sequence[int]) -> dict[int, set[int]]:
    """For each earlier repeat key of those of these sentences that stay, their present keys."""
    heirs: dict[int, set[int]] = defaultdict(set)
    for old, *present in db.execute(_REWORDED, (json.dumps(ids),)):
        heirs[old] |= {key for key in present if key is not None}
    return heirs


def _scrubbed(
    project_id: str, redactions: Redactions, keys: set[int], spared: Collection[float], data: bytes
) -> bytes:
    """A backup's file without the erased text, and without the models that the project lacks.

    One of an older format stays in it, unless it has something to erase.
    """
    with closing(_loaded(data)) as db:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        db.execute("BEGIN")
        if found < FORMAT:
            migrations.upgrade(db)
            opening.restamp(db, Stamp.first(project_id))
        changes = db.total_changes
        scrub(db, redactions)
        created = dict(db.execute("SELECT id, created FROM models"))
        others = [id for id in created if created[id] not in spared]
        models.remove(db, models.that_learnt(db, keys, others))
        db.execute("COMMIT")
        if db.total_changes > changes:
            return _compacted(db)
    with closing(_loaded(data)) as db:
        return _compacted(db)


def _loaded(data: bytes) -> Connection:
    db = connect(None)
    # These two bytes of format 1 ask for a write-ahead log, which memory cannot have.
    db.deserialize(data[:18] + b"\1\1" + data[20:])
    db.execute("PRAGMA temp_store = MEMORY")
    return db


def _compacted(db: Connection) -> bytes:
    """The file with nothing in its free pages, where text that was once deleted would linger."""
    db.execute("PRAGMA secure_delete = ON")
    db.execute("VACUUM")
    return db.serialize()
