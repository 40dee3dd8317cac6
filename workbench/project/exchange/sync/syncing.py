"""One sync: the folder's changes come in, and then the user's go out.

The project commits what came in, with a note of what is about to be written. Then each file is
replaced whole, and the note is confirmed. After a kill the next sync confirms what it finds.
"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import atomic_write, cannot_be
from workbench.progress import SILENT, Progress
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, conflicts
from workbench.project.exchange.sync.files import Block, TreeFile, language_named, stamp
from workbench.project.exchange.sync.folder import folder_of, read_folder, remember
from workbench.project.exchange.sync.incoming import Incoming, Taken
from workbench.project.exchange.sync.links import Link
from workbench.project.exchange.sync.matching import Pairing
from workbench.project.exchange.sync.outgoing import Outgoing, Sent
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.wording import counted, remarks


@dataclass
class Synced:
    taken: Taken
    #: What was written, or is still to be if the sync was not to write.
    sent: Sent
    conflicts: list[Conflict]
    #: Whether the files are behind the project.
    unsaved: bool
    #: The project's, when it was compared with the files.
    revision: int
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def news(self) -> str:
        """What came in and what went out. Empty if nothing did."""
        taken, sent = self.taken, self.sent
        come = [f"{number:,} new in {split}" for split, number in taken.added.items()]
        come += _listed(changed=taken.changed, deleted=taken.removed)
        gone = _listed(changed=sent.changed, new=sent.added, moved=sent.moved, deleted=sent.removed)
        lines = [f"Sentences from the folder: {', '.join(come)}."] * bool(come)
        if self.written:
            files = self.written[0] if len(self.written) == 1 else f"{len(self.written)} files"
            lines.append(f"Saved to {files}: {', '.join(gone) or 'both sides of the git merge'}.")
        return " ".join(lines)

    @property
    def summary(self) -> str:
        left = f"{counted(len(self.conflicts), 'conflict')} to settle." * bool(self.conflicts)
        return f"{self.news} {left}".strip() or "The project and the folder are in step."


def _listed(**numbers: int) -> list[str]:
    return [f"{number:,} {what}" for what, number in numbers.items() if number]


def sync(project: Project, folder: Path, progress: Progress = SILENT, write: bool = True) -> Synced:
    """Merge both ways, or with `write` off only inwards. A file with faults changes nothing."""
    files = read_folder(folder)
    links.confirm(project, files)
    pairing = _paired(project, folder, files)
    with project.transaction() as db:
        remember(project, folder)
        languages = {language_named(name) for name in files} - {""}
        if len(languages) == 1 and not project.get("language"):
            project.put("language", languages.pop())
        incoming = Incoming(project, db, files)
        incoming.take(pairing, progress)
        outgoing = Outgoing(incoming, folder)
        outgoing.plan(may_name=write)
        links.store(db, outgoing.confirmed)
        due = [file for file in files.values() if file.changed]
        if write:
            for file in due:
                with cannot_be("made", file.path.parent):
                    file.path.parent.mkdir(exist_ok=True)
                check_output(file.path)
            links.expect(db, outgoing.planned)
        progress.check()
        revision = project.revision
    unsaved = bool(due) and not write
    report = Synced(incoming.taken, outgoing.sent, conflicts(project), unsaved, revision)
    if write:
        # The files that gain go first, so that a sentence on the move is seldom in neither.
        gaining = {link.file for link, replaces in outgoing.planned if not replaces}
        for file in sorted(due, key=lambda file: file.name not in gaining):
            _write(file)
            report.written.append(file.name)
        links.confirm(project, {file.name: file for file in due})
    report.notes = _notes(report, files)
    return report


def _paired(project: Project, folder: Path, files: dict[str, TreeFile]) -> Pairing[Link, Block]:
    known = links.load(project)
    pairing = Pairing(known, (block for file in files.values() for block in file.blocks))
    if not files and (known or not project.ids()):
        raise WorkbenchError(f"{folder}: there are no CoNLL-U files in this folder.")
    pairing.by(lambda each: (each.file, each.digest))
    pairing.by(lambda each: each.digest)
    former = folder_of(project)
    if known and former != folder.resolve():
        pairing.by_name_and_likeness()
        if 2 * len(pairing.pairs) < len(known):
            raise WorkbenchError(
                f"{folder} holds another treebank than {former}, with which this project is kept "
                "in step. Import its files, or give it a project of its own."
            )
    pairing.as_versions()
    return pairing


def _write(file: TreeFile) -> None:
    with atomic_write(file.path) as draft:
        draft.writelines(file.parts())
        if stamp(file.path) != file.read_as:
            raise WorkbenchError(
                f"{file.path} was changed by another program just now, and is left as it is. "
                "Sync again to merge both."
            )


def _notes(report: Synced, files: dict[str, TreeFile]) -> list[str]:
    notes = remarks(
        ("Unfinished or made by a model, so not gold until accepted", report.taken.unfinished),
        ("Split or merged, so saved once every part is accepted", report.sent.waiting),
        ("Given a new sent_id, having none or one that is taken", len(report.sent.named)),
    )
    if report.taken.added:
        names = Counter(block.name for file in files.values() for block in file.blocks)
        nameless = names.pop(None, 0)
        notes += remarks(
            ("With no sent_id, so known by their words", nameless),
            ("Sharing a sent_id, so known by their words", sum(n for n in names.values() if n > 1)),
        )
    return notes
