"""A plain CoNLL-U file, edited through a working project that outlives a crash."""

import codecs
import hashlib
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from workbench.errors import WorkbenchError
from workbench.files import atomic_write, cannot_be, opening
from workbench.in_use import move
from workbench.progress import SILENT, Progress
from workbench.project.db import journal
from workbench.project.db.database import DamagedProject
from workbench.project.db.rows import Stored
from workbench.project.entry import EVERYTHING, Entry, Filter, Split
from workbench.project.exchange.exporting import file_text, labelled
from workbench.project.exchange.importing import import_file
from workbench.project.exchange.source import InputFile
from workbench.project.file.identity import SUFFIX
from workbench.project.file.lock import ProjectInUse
from workbench.project.guard import check_output
from workbench.project.home import folder_for, make_folder
from workbench.project.project import Project
from workbench.treebank import identity
from workbench.treebank.identity import Seen
from workbench.treebank.io.formats import is_conllx

#: The file as last read or written: its `digest` and `encoding`, whether it has a `bom`, its
#: `newline`, and the `revision` of the working project that it holds.
_SAVED = "saved file"
#: Notes and flags that wait for their sentence while the file is read again: see `_Noted`.
_NOTES = "notes to keep"
#: The file's own import is settled, so any that can be undone is of another file.
_IMPORTS = "SELECT id FROM steps WHERE is_import AND state = 'done'"


class ChangedOnDisk(WorkbenchError):
    """Another program changed the file. The user may overwrite it or save elsewhere."""


class _Noted(NamedTuple):
    """A sentence's note and flag, with the id and wording by which it is found again."""

    name: str | None
    letters: str
    note: str
    flagged: bool

    @classmethod
    def of(cls, entry: Entry) -> Self:
        seen = identity.seen(entry.sentence)
        return cls(seen.name, seen.letters, entry.note, entry.flagged)


class Document:
    """Edits go to `project` at once, and to the file on `save`."""

    def __init__(self, path: Path, project: Project) -> None:
        self.path = path
        self.project = project
        #: Unsaved edits from an earlier sitting were found, and are in `project`.
        self.recovered = self.modified or self.holds_imports

    @classmethod
    def open(cls, path: Path, encoding: str = "utf-8", progress: Progress = SILENT) -> Self:
        """Raises as `import_file` does: saving a file with faults would lose their sentences."""
        encoding = opening(path, encoding).encoding
        source = InputFile(path, encoding)
        if not source.holds_trees or is_conllx(path):
            raise WorkbenchError(
                f"{path} is neither a project nor CoNLL-U. To use it, import it into a project."
            )
        project = _working_project(path)
        try:
            document = cls(path, project)
            saved = project.get(_SAVED)
            if not document.recovered and (
                not saved or saved["encoding"] != encoding or document.changed_on_disk
            ):
                document._read(source, progress)
        except BaseException:
            project.close()
            raise
        return document

    def _read(self, source: InputFile, progress: Progress) -> None:
        digest = _digest(self.path)
        # Not one transaction, which would hold a large file in memory. Until the end of it the
        # working copy counts as discarded.
        self.discard()
        with self.project.transaction() as db:
            earlier = [_Noted(*each) for each in self.project.get(_NOTES, [])]
            if any(each.note or each.flagged for each in self.project.scan()):
                earlier += map(_Noted.of, self.project.entries())
            self.project.put(_NOTES, [each for each in earlier if each.note or each.flagged])
            journal.clear(db)
        import_file(self.project, source, Split.TRAIN, progress=progress)
        with self.project.transaction() as db:
            self._hand_on_notes(earlier)
            journal.settle(db)
            with self.path.open(encoding=source.encoding, newline="\n") as file:
                first = file.readline()
            style = {
                "encoding": source.encoding,
                "bom": first.startswith("\ufeff"),
                "newline": "\r\n" if first.endswith("\r\n") else "\n",
            }
            self.project.put(
                _SAVED, style | {"digest": digest, "revision": self.project.sentences_revision}
            )

    def _hand_on_notes(self, earlier: list[_Noted]) -> None:
        """A note whose sentence is not in the file waits for it to come back."""
        if not earlier:
            return
        pairing = identity.pair(
            (Seen(each, each.name, each.letters) for each in earlier),
            (Seen(entry, *_Noted.of(entry)[:2]) for entry in self.project.entries()),
        )
        noted = [
            replace(new.item, note=old.item.note, flagged=old.item.flagged)
            for old, new in pairing.pairs
            if old.item.note or old.item.flagged
        ]
        self.project.commit("Keep notes", noted)
        left = [each.item for each in pairing.old if each.item.note or each.item.flagged]
        self.project.put(_NOTES, left)

    @property
    def modified(self) -> bool:
        saved = self.project.get(_SAVED)
        return bool(saved) and saved["revision"] != self.project.sentences_revision

    @property
    def holds_imports(self) -> bool:
        """Whether `project` has sentences of other files. They are never saved into this one."""
        return bool(self.project.get(_SAVED) and self.project.query(f"{_IMPORTS} LIMIT 1"))

    def _own(self) -> Filter:
        if not self.holds_imports:
            return EVERYTHING
        # The second half of a split sentence has the anchor of the first.
        foreign = f"SELECT anchor FROM sentences WHERE origin IN ({_IMPORTS})"
        found = self.project.query(f"SELECT id FROM corpus WHERE anchor NOT IN ({foreign})")
        return Filter(ids=[id for (id,) in found])

    @property
    def changed_on_disk(self) -> bool:
        return _digest(self.path) not in (None, self.project.get(_SAVED)["digest"])

    def save(self, overwrite: bool = False) -> None:
        """Write the file whole or not at all, in its own encoding and line endings."""
        if self.changed_on_disk:
            if not overwrite:
                raise ChangedOnDisk(
                    f"{self.path} was changed by another program after it was opened. "
                    "Saving would overwrite those changes."
                )
        elif self.path.exists() and not self.modified:
            return
        revision = self.project.sentences_revision
        written = {"digest": self.save_copy(self.path), "revision": revision}
        self.project.put(_SAVED, self.project.get(_SAVED) | written)

    def save_copy(self, path: Path) -> str:
        """Write the file's sentences, as they now are, to any file; return its digest."""
        check_output(path)
        saved = self.project.get(_SAVED)
        encode = codecs.getincrementalencoder(saved["encoding"])().encode
        digest = hashlib.sha256()
        mark = "\ufeff" if saved["bom"] else ""
        own = self._own()
        stored = (labelled(each, _has_unchecked_arc(each)) for each in self.project.scan(own))
        try:
            with atomic_write(path) as file:
                for text in file_text(stored, self.project.columns(own)):
                    data = encode(mark + text.replace("\n", saved["newline"]))
                    mark = ""
                    file.write(data)
                    digest.update(data)
        except UnicodeEncodeError as error:
            raise WorkbenchError(
                f"{path}: {error.object[error.start]!r} cannot be written in this file's encoding, "
                f"{saved['encoding']}. Export the sentences instead, which writes UTF-8."
            ) from None
        return digest.hexdigest()

    def discard(self) -> None:
        """Give up the unsaved edits: the next opening reads the file afresh."""
        self.project.put(_SAVED, None)

    def close(self) -> None:
        """Edits that are neither saved nor discarded come back at the next opening."""
        self.project.close()


def _working_project(path: Path) -> Project:
    folder = folder_for("documents", path)
    make_folder(folder)
    working = folder / f"working{SUFFIX}"
    try:
        return Project.open(working) if working.exists() else Project.create(working)
    except ProjectInUse:
        raise ProjectInUse(path) from None
    except DamagedProject:
        aside = Path(f"{folder} damaged {datetime.now():%Y-%m-%d %H.%M.%S}")
        with cannot_be("moved", folder):
            move(folder, aside)
        raise WorkbenchError(
            f"The working copy of {path}, with any unsaved edits, is damaged, and has been moved "
            f"to {aside}. The file itself is unharmed: open it again."
        ) from None


def _has_unchecked_arc(stored: Stored) -> bool:
    return "0" in stored.checked and any(
        head is not None and checked == "0"
        for head, checked in zip(stored.heads, stored.checked, strict=True)
    )


def _digest(path: Path) -> str | None:
    with cannot_be("read", path), suppress(FileNotFoundError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None
