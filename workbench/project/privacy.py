"""Whether a project is private, and the stand-in that each person has on every way out of it.

The project stores the digest of each name with its number. A command that cannot write to the
project, because the window has it open, leaves what it would have stored in a note in the user's
own folder. Every reader heeds that note, and the next writer moves it into the project.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.project import home
from workbench.project.project import Project
from workbench.treebank.anonymise import NAME_HINT, Anonymiser, numbers_given
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.stand_ins import Numbering

#: The preferences that hold `_Record.private` and `_Record.read_to`.
_PRIVATE, _READ_TO = "private", "stand_ins_read_to"
_QUICKLY_READ = 500


@dataclass
class _Record:
    private: bool = False
    #: The names in every version of a sentence up to this one have their numbers.
    read_to: int = 0
    numbers: dict[str, int] = field(default_factory=dict)


def is_private(project: Project) -> bool:
    """Whether everything that leaves the project has stand-ins unless she asks for originals."""
    return bool(project.get(_PRIVATE, False)) or _read_note(project).private


def make_private(project: Project) -> None:
    if not project.get(_PRIVATE, False):
        with _changing(project) as record:
            record.private = True


def end_privacy(project: Project) -> None:
    """Let the originals leave again. Each person keeps the number that they were given."""
    with project.transaction(), _changing(project) as record:
        record.private = False


def hider(project: Project) -> Anonymiser:
    """Hides a sentence with the project's stand-ins. Asking for it makes no project private."""
    with _changing(project) as record:
        numbers = Numbering(record.numbers)
        latest = project.query("SELECT coalesce(max(id), 0) FROM versions")[0][0]
        Anonymiser(_written_between(project, record.read_to, latest), numbers)
        record.numbers, record.read_to = dict(numbers.known), latest
    return _ProjectAnonymiser(project, numbers)


def adopt_stand_ins(project: Project, pairs: Iterable[tuple[Sentence, Sentence]]) -> None:
    """Make the project private, with the numbers of a folder that holds it anonymised.

    Each pair is her original and the folder's version of it.
    """
    given: defaultdict[str, Counter[int]] = defaultdict(Counter)
    texts = []
    for original, anonymised in pairs:
        texts.append(conllu.dump(anonymised))
        for key, number in numbers_given(original, anonymised):
            given[key][number] += 1
    with _changing(project) as record:
        numbers = Numbering(record.numbers)
        numbers.reserve("".join(texts))
        numbers.adopt(
            {
                key: counts.most_common(1)[0][0]
                for key, counts in given.items()
                if record.numbers.get(key) not in counts
            }
        )
        record.numbers, record.private = numbers.known, True


class _ProjectAnonymiser(Anonymiser):
    """Also stores the number of a person who is in none of the project's own sentences."""

    def __init__(self, project: Project, numbers: Numbering) -> None:
        super().__init__(numbers=numbers)
        self._project = project

    def __call__(self, sentence: Sentence) -> Sentence:
        count = len(self.numbers.known)
        hidden = super().__call__(sentence)
        if len(self.numbers.known) == count:
            return hidden
        # Others may have given out numbers since this was made, so the stored ones come first.
        with _changing(self._project) as record:
            self.numbers = Numbering(record.numbers)
            hidden = super().__call__(sentence)
            record.numbers = dict(self.numbers.known)
        return hidden


def _written_between(project: Project, after: int, last: int) -> Iterator[Sentence]:
    """The versions that may name someone. Undoing can bring back any version, so all count."""
    versions = project.query_list(
        "SELECT json_group_array(id) FROM versions WHERE id > ? AND id <= ?"
        " AND split != 'borrowed' AND NOT removed AND same_as IS NULL",
        (after, last),
    )
    for each in project.fetch(sorted(versions)):
        if NAME_HINT.search(each.text):
            yield each.entry().sentence


@contextmanager
def _changing(project: Project) -> Iterator[_Record]:
    """The record as it stands. What the block changes in it is then stored."""
    stored = _Record(
        project.get(_PRIVATE, False),
        project.get(_READ_TO, 0),
        dict(
            project.query_list("SELECT json_group_array(json_array(name, number)) FROM stand_ins")
        ),
    )
    note = _read_note(project)
    record = _Record(
        stored.private or note.private, stored.read_to, {**note.numbers, **stored.numbers}
    )
    before = replace(record, numbers=dict(record.numbers))
    yield record
    # Reading a few versions again is quicker than a write that says they were read.
    is_same = (record.private, record.numbers) == (stored.private, stored.numbers)
    if is_same and note == _Record() and record.read_to - stored.read_to < _QUICKLY_READ:
        return
    if not project.database.read_only:
        _store(project, record, note_at=_note_path(project))
        return
    # Opening a project of an older format for writing would upgrade it, which reading never does.
    if not project.database.is_old:
        with suppress(WorkbenchError), Project.open(project.path) as writable:
            _store(writable, record, note_at=_note_path(project))
            return
    if (record.private, record.numbers) != (before.private, before.numbers):
        _write_note(project, record)


def _store(project: Project, record: _Record, note_at: Path) -> None:
    with project.transaction() as db:
        project.put(_PRIVATE, record.private)
        project.put(_READ_TO, record.read_to)
        db.execute("DELETE FROM stand_ins")
        db.execute(
            "INSERT INTO stand_ins SELECT key, value FROM json_each(?)",
            (json.dumps(record.numbers),),
        )
        project.database.after_commit(lambda: note_at.unlink(missing_ok=True))


def _note_path(project: Project) -> Path:
    return home.folder_for("privacy", project.path) / "stand-ins.json"


def _read_note(project: Project) -> _Record:
    try:
        note = json.loads(_note_path(project).read_bytes())
    except FileNotFoundError:
        return _Record()
    # Another project may since have been made under the same name.
    return _Record(**note["record"]) if note["project"] == project.database.id else _Record()


def _write_note(project: Project, record: _Record) -> None:
    path = _note_path(project)
    home.make_folder(path.parent)
    note = {"project": project.database.id, "record": asdict(record)}
    write_whole(path, [json.dumps(note).encode()])
