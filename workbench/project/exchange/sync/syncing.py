"""One sync: the folder's changes are planned and come in, and then the user's go out.

The project commits what came in, with a note of what is about to be written. Then each file is
replaced whole, and the note is confirmed. After a kill the next sync confirms what it finds.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import FileFaults, WorkbenchError
from workbench.files import atomic_write, cannot_be
from workbench.progress import SILENT, Progress
from workbench.project import privacy
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.applying import Applying, Taken
from workbench.project.exchange.sync.conflicts import Conflict, by_reason, conflicts
from workbench.project.exchange.sync.fact_files import LANGUAGE_FOLDER, FactsFile
from workbench.project.exchange.sync.facts import FactsSync, SyncedFacts, has_unsaved_facts
from workbench.project.exchange.sync.files import Block, TreeFile, language_named, stamp
from workbench.project.exchange.sync.finding import pair_with_links
from workbench.project.exchange.sync.folder import read_folder, remember
from workbench.project.exchange.sync.git import Repository
from workbench.project.exchange.sync.hiding import is_anonymised
from workbench.project.exchange.sync.incoming import FolderPlan, Incoming
from workbench.project.exchange.sync.layout import FolderLayout
from workbench.project.exchange.sync.merges import remember_commit
from workbench.project.exchange.sync.outgoing import Outgoing, Sent
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.treebank.anonymise import text_has_stand_ins
from workbench.treebank.knowledge.facts import describe_facts
from workbench.wording import counted, remarks

#: The digests of the faulty sentences without which the user has agreed to go on.
_SKIPPED = "faults skipped"
#: Whether the files have been searched for stand-ins.
_LOOKED_OVER = "folder looked over"
_MOST_FAULTS_LISTED = 1000
_MOST_NAMED = 5


@dataclass
class Synced:
    taken: Taken
    #: What was written, or is still to be if the sync was not to write.
    sent: Sent
    conflicts: list[Conflict]
    #: Whether the project has changes that the files still lack.
    unsaved: bool
    #: The project's revision at the moment when it was compared with the files.
    revision: int
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: How many sentences of the files have an empty cell, which `repair` would fill.
    repairable: int = 0
    facts: SyncedFacts = field(default_factory=SyncedFacts)
    #: The files of facts that were written. `written` has those of trees.
    written_facts: list[str] = field(default_factory=list)

    @property
    def news(self) -> str:
        """Tell the user what came in and what went out. The text is empty if nothing did."""
        taken, sent, lines = self.taken, self.sent, []
        come = [f"{number:,} new in {split}" for split, number in taken.added.items()]
        come += _listed(
            {
                "changed": taken.changed,
                "finished": taken.made_gold,
                "back from the bin": taken.revived,
                "deleted, and kept in the bin": taken.removed,
            }
        )
        if come:
            lines.append(f"Sentences from the folder: {', '.join(come)}.")
        if self.written:
            gone = _listed(
                {
                    "changed": sent.changed,
                    "new": sent.added,
                    "moved": sent.moved,
                    "repaired": sent.repaired,
                    "deleted": sent.removed,
                }
            )
            files = self.written[0] if len(self.written) == 1 else f"{len(self.written)} files"
            lines.append(f"Saved to {files}: {', '.join(gone) or 'both sides of the git merge'}.")
        return " ".join(lines + self._news_of_facts)

    @property
    def _news_of_facts(self) -> list[str]:
        facts, lines = self.facts, []
        if facts.come:
            lines.append(f"From the folder: {describe_facts(facts.come)}.")
        if facts.binned:
            lines.append(f"Deleted there, and kept in the bin: {describe_facts(facts.binned)}.")
        if self.written_facts:
            gone = [f"added {describe_facts(facts.added)}"] if facts.added else []
            if facts.removed:
                gone.append(f"deleted {describe_facts(facts.removed)}")
            what = "; ".join(gone) or "both sides of the git merge"
            lines.append(f"Saved to {LANGUAGE_FOLDER}: {what}.")
        return lines

    @property
    def summary(self) -> str:
        parts = [self.news] if self.news else []
        if unaccepted := self.sent.unfinished + self.sent.waiting:
            parts.append(f"Not saved until you accept them: {counted(unaccepted)} in progress.")
        if self.conflicts:
            parts.append(f"{counted(len(self.conflicts), 'conflict')} to settle.")
            parts += by_reason(self.conflicts)
        if waiting := [each.fact for each in self.facts.waiting]:
            parts.append(f"Changed in the folder, and waiting for you: {describe_facts(waiting)}.")
        return " ".join(parts) or "The project and the folder are in step."


def _listed(numbers: Mapping[str, int]) -> list[str]:
    return [f"{number:,} {what}" for what, number in numbers.items() if number]


def sync(
    project: Project,
    folder: Path,
    progress: Progress = SILENT,
    write: bool = True,
    skip_faults: bool = False,
    repair: bool = False,
) -> Synced:
    """Merge both ways, or with `write` off only inwards.

    A sentence that cannot be read raises `FileFaults`, and nothing changes. With `skip_faults` it
    is left as it is, now and later. With `repair`, the files' empty cells are filled with `_`.
    """
    repository = Repository(folder)
    files, strays = read_folder(folder, links.synced_files(project))
    links.confirm(project, files)
    pairing = pair_with_links(project, folder, files, repository)
    facts = FactsSync(project, folder)
    with project.transaction() as db:
        remember(project, folder)
        languages = {language_named(name) for name in files} - {""}
        if len(languages) == 1 and not project.get("language"):
            project.put("language", languages.pop())
        incoming = Incoming(project, files, pairing)
        found = incoming.plan(progress.part(0, 0.3))
        applying = Applying(project, db, found, incoming.layout)
        applying.apply(files, progress.part(0.3, 1))
        notes = [stray.note for stray in strays]
        notes += _check_faults(project, found.faulty, skip_faults)
        notes += _follow_privacy(project, found, pairing.new)
        outgoing = Outgoing(project, db, folder, files, found, incoming.layout)
        outgoing.plan(may_name=write, repair=repair and write)
        links.store(db, outgoing.confirmed)
        facts.merge(db)
        due = [file for file in files.values() if file.changed]
        if write:
            _check_writable([*due, *facts.due], [stray.file for stray in strays])
            links.expect(db, outgoing.planned)
        remember_commit(project, repository, seen=not found.plan.waiting, saved=write and bool(due))
        progress.check()
        revision = project.revision
    unsaved = bool(due or facts.due) and not write
    report = Synced(
        applying.taken, outgoing.sent, conflicts(project), unsaved, revision, facts=facts.report
    )
    if write:
        # Files that gain sentences are written first. If the program is killed in between, a
        # sentence that moves is then in both files rather than in neither.
        gaining = {link.file for link, replaces in outgoing.planned if not replaces}
        for file in sorted(due, key=lambda file: file.name not in gaining):
            _write(file)
            report.written.append(file.name)
        links.confirm(project, {file.name: file for file in due})
        report.written_facts = [file.name for file in facts.due]
        facts.write(_write)
    empty = [b for file in files.values() for b in file.blocks if b.filled() != b.data]
    report.repairable = len(empty)
    report.notes = notes + facts.report.notes + _notes(report, found, incoming.layout, files, empty)
    return report


def is_behind(project: Project) -> bool:
    """Return whether the folder may lack a tree or a fact of the user's. It reads no file."""
    return links.is_behind(project) or has_unsaved_facts(project)


def _check_faults(project: Project, faulty: Sequence[Block], skip: bool) -> list[str]:
    """Raise `FileFaults`, unless the user has agreed to go on without these sentences."""
    skipped, digests = project.get(_SKIPPED, []), sorted(block.digest for block in faulty)
    in_order = sorted(faulty, key=lambda block: (block.file, block.line))
    faults = [fault for block in in_order[:_MOST_FAULTS_LISTED] if (fault := block.fault)]
    if not (skip or set(digests) <= set(skipped)):
        raise FileFaults(faults)
    if digests != skipped:
        project.put(_SKIPPED, digests)
    if not faults:
        return []
    return [f"Left as they are, for their faults: {counted(len(faulty))}. The first: {faults[0]}."]


def _follow_privacy(project: Project, found: FolderPlan, new: Sequence[Block]) -> list[str]:
    """Make the project private if the folder turns out to be anonymised. Returns a note if so."""
    was_private = privacy.is_private(project)
    # A project that was synced before it could be private has all its files looked over once.
    blocks = new if project.get(_LOOKED_OVER) else dict.fromkeys([*found.linked, *new])
    suspects = [block for block in blocks if text_has_stand_ins(_text(block)) and not block.fault]
    every = map(_text, dict.fromkeys([*found.linked, *new]))
    if found.hidden or (suspects and (was_private or is_anonymised(every))):
        # The numbers of other people's stand-ins must not be given out again.
        theirs = [(sentence, sentence) for sentence in map(Block.read, suspects)]
        privacy.adopt_stand_ins(project, found.hidden + theirs)
    if not project.get(_LOOKED_OVER):
        project.put(_LOOKED_OVER, True)
    if was_private or not privacy.is_private(project):
        return []
    return [
        "The folder is anonymised, so the project is now private: user names, links and phone "
        "numbers are replaced in all that it saves or exports."
    ]


def _text(block: Block) -> str:
    return block.data.decode(errors="replace")


def _check_writable(due: Sequence[TreeFile | FactsFile], strays: Sequence[str]) -> None:
    for file in due:
        if file.name in strays:
            raise WorkbenchError(
                f"{file.path} repeats another file, and your new trees belong under its name. "
                "Move it out of the folder, and save again."
            )
        with cannot_be("made", file.path.parent):
            file.path.parent.mkdir(parents=True, exist_ok=True)
        check_output(file.path)


def _write(file: TreeFile | FactsFile) -> None:
    with atomic_write(file.path) as draft:
        draft.writelines(file.parts())
        if stamp(file.path) != file.read_as:
            raise WorkbenchError(
                f"{file.path} was changed by another program just now, and is left as it is. "
                "Sync again to merge both."
            )


def _named(blocks: Sequence[Block]) -> str:
    names = [block.name or f"{block.file}, line {block.line}" for block in blocks[:_MOST_NAMED]]
    if len(blocks) > _MOST_NAMED:
        names.append(f"and {len(blocks) - _MOST_NAMED:,} more")
    return ", ".join(names)


def _notes(
    report: Synced,
    found: FolderPlan,
    layout: FolderLayout,
    files: Mapping[str, TreeFile],
    empty: Sequence[Block],
) -> list[str]:
    notes = remarks(
        ("Unfinished or made by a model, so not gold until accepted", report.taken.unfinished),
        ("Now filed as dev or test, so moved to that set", found.held_out),
        ("Given a new sent_id, having none or one that is taken", len(report.sent.named)),
    )
    if found.mended:
        remedy = (
            "This is now put right"
            if report.written
            else "Save before you commit, to put this right"
        )
        notes.append(
            f"Git's merge left heads on the wrong words in {_named(found.mended)}. {remedy}."
        )
    if found.broken:
        notes.append(f"With a cycle or several roots, so not trained on: {_named(found.broken)}.")
    if found.repeated:
        first = f"{found.repeated[0].file}, line {found.repeated[0].line}"
        notes.append(
            f"Left out, being in another file too: {counted(len(found.repeated))} ({first})."
        )
    if empty:
        first = f"{empty[0].file}, near line {empty[0].line}"
        notes.append(f"With an empty cell, which is read as _: {counted(len(empty))} ({first}).")
    if report.taken.added:
        if layout.is_wholly_test:
            notes.append(
                "This treebank is filed wholly as test. Its trees are used for training here, "
                "and stay in their files."
            )
        names = Counter(block.name for file in files.values() for block in file.blocks)
        nameless = names.pop(None, 0)
        notes += remarks(
            ("With no sent_id, so known by their words", nameless),
            ("Sharing a sent_id, so known by their words", sum(n for n in names.values() if n > 1)),
        )
    return notes
