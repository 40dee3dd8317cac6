"""These functions erase items of the bin for good, from the project and from all its backups."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from sqlite3 import Connection

from workbench.progress import SILENT, Progress
from workbench.project import backups, models
from workbench.project.binning.facts import BinnedFacts, FactErasure
from workbench.project.binning.listing import ERASED, Binned
from workbench.project.binning.redaction import Redactions
from workbench.project.binning.restoring import check_in_bin
from workbench.project.binning.scrubbing import scrub
from workbench.project.db import journal
from workbench.project.db.migrations import format1, opening
from workbench.project.entry import Change
from workbench.project.file.connection import connect
from workbench.project.project import Project
from workbench.wording import counted

# This gives the repeat keys of the wordings that have been erased or are about to be, unless their
# sentence still has that wording.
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
    """This reports what erasing did, and where the erased words may still be."""

    items: int = 0
    backups: int = 0
    #: This counts the backups that could not be read, and so were deleted.
    unreadable: int = 0
    #: These name the stored models that had learnt erased words.
    models_dropped: list[str] = field(default_factory=list)
    models_kept: list[str] = field(default_factory=list)
    #: This counts the erased sentences whose words are also in another sentence, in the corpus or
    #: the bin.
    twins: int = 0
    #: This counts the erased sentences that the synced folder had at the last sync.
    in_folder: int = 0
    #: This counts the facts that were stated from erased sentences, and so may hold their words.
    facts_kept: int = 0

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
        if self.facts_kept:
            lines.append(
                f"Stated from erased sentences, and still in Language: {self.facts_kept:,} of your "
                "spellings, entries and rules."
            )
        return lines


def models_that_learnt(
    project: Project, items: Sequence[Binned], facts: Sequence[BinnedFacts] = ()
) -> dict[int, str]:
    """Return, by id, the names of the models that learnt these items or any erased earlier."""
    keys = _lost_keys(project, items)
    words = FactErasure(project, facts).words
    with project.database.reader() as db:
        return models.that_learnt(db, keys) | models.that_spell(db, words)


def erase(
    project: Project,
    items: Sequence[Binned],
    drop_models: bool = False,
    progress: Progress = SILENT,
    facts: Sequence[BinnedFacts] = (),
) -> Erased:
    """Erase these items for good, and with `drop_models` the models that learnt them too.

    The backups are rewritten first. So if erasing is cut short, the items are still in the bin and
    can be erased again.
    """
    file = project.database
    with file.copying:
        with project.transaction() as db:
            redactions = Redactions(db, items, check_in_bin(project, items))
            keys = _lost_keys(project, items)
            erasure = FactErasure(project, facts)
            learnt = models.that_learnt(db, keys) | models.that_spell(db, erasure.words)
            report = Erased(len(items) + len(facts), twins=redactions.twins)
            if drop_models:
                models.remove(db, learnt)
                report.models_dropped = list(learnt.values())
            else:
                report.models_kept = list(learnt.values())
            # A model is known in a backup by when it was created, since ids may differ between
            # copies.
            spared = {created for (created,) in db.execute("SELECT created FROM models")}
            rewritten = partial(_scrubbed, file.id, redactions, erasure, keys, spared)
            report.backups, report.unreadable = backups.rewrite_all(project, rewritten, progress)
            file.wipe_freed(db)
            ids = scrub(db, redactions)
            erasure.scrub(db, redactions)
            journal.sweep(db)
            gone = {id for id, each in redactions.by_id.items() if each.loses_words}
            known = project.knowledge.current()
            report.facts_kept = len(list(known)) - len(list(known.without_those_from(gone)))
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
    """Map each earlier repeat key of these sentences to their present keys, if they stay."""
    heirs: dict[int, set[int]] = defaultdict(set)
    for old, *present in db.execute(_REWORDED, (json.dumps(ids),)):
        heirs[old] |= {key for key in present if key is not None}
    return heirs


def _scrubbed(
    project_id: str,
    redactions: Redactions,
    erasure: FactErasure,
    keys: set[int],
    spared: Collection[float],
    data: bytes,
) -> bytes:
    """Return a backup's file without the erased text.

    A model that learnt that text goes too, unless it is `spared` because the project still has it.
    A backup of an older format keeps its format if it has nothing to erase.
    """
    with closing(_loaded(data)) as db:
        db.execute("BEGIN")
        opening.upgrade_backup(db, project_id)
        changes = db.total_changes
        scrub(db, redactions)
        erasure.scrub(db, redactions)
        created = dict(db.execute("SELECT id, created FROM models"))
        others = [id for id in created if created[id] not in spared]
        models.remove(db, models.that_learnt(db, keys, others))
        models.remove(db, models.that_spell(db, erasure.words).keys() & set(others))
        db.execute("COMMIT")
        if db.total_changes > changes:
            return _compacted(db)
    with closing(_loaded(data)) as db:
        return _compacted(db)


def _loaded(data: bytes) -> Connection:
    db = connect(None)
    db.deserialize(format1.without_log(data))
    db.execute("PRAGMA temp_store = MEMORY")
    return db


def _compacted(db: Connection) -> bytes:
    """Return the file's bytes without its free pages, in which deleted text would linger."""
    db.execute("PRAGMA secure_delete = ON")
    db.execute("VACUUM")
    return db.serialize()
