"""This module says whether a project is private, and gives each person one lasting stand-in.

The project stores the digest of each name with its number. A command that cannot write to the
project, because the window has it open, leaves what it would have stored in a note in the user's
own folder. Every reader heeds that note, and the next writer moves it into the project.
"""

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.progress import SILENT, Progress
from workbench.project import home
from workbench.project.entry import Filter
from workbench.project.project import Project
from workbench.treebank.anonymise import Anonymiser, numbers_given
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Fact
from workbench.treebank.knowledge.hiding import FactHider, sentences_naming_people
from workbench.treebank.leftovers import PrivacyReview
from workbench.treebank.people import NAME_HINT
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.stand_ins import Numbering

#: These preferences hold `_Record.private` and `_Record.read_to`.
_PRIVATE, _READ_TO = "private", "stand_ins_read_to"
# `read_to` is stored only once it has moved on by this many versions, or with another change.
_QUICKLY_READ = 500
_WORD = re.compile(r"\w+")
#: Fewer digits than this tell little of a phone number, and may be a word's ID or a count.
_DIGITS = re.compile(r"\b\d{4,}\b")
_CELL_OF_DIGITS = re.compile(r"\t\d{4,}\t")


@dataclass(frozen=True)
class _Record:
    private: bool = False
    #: Every name in the versions up to this id has been given a number.
    read_to: int = 0
    numbers: dict[str, int] = field(default_factory=dict)


def is_private(project: Project) -> bool:
    """Say whether what leaves the project has stand-ins, unless the user asks for originals."""
    return bool(project.get(_PRIVATE, False)) or _read_note(project).private


def describe(private: bool) -> str:
    if private:
        return (
            "The project is private. Exports, pictures and tables have stand-ins for user names, "
            "links and private numbers. Your own sentences stay as they are."
        )
    return "The project is not private, so what leaves it has its user names, links and numbers."


def make_private(project: Project) -> None:
    _change(project, lambda record: replace(record, private=True))


def end_privacy(project: Project) -> None:
    """Let the originals leave again. Each person keeps the number that they were given."""
    _change(project, lambda record: replace(record, private=False))


def set_private(project: Project, private: bool) -> None:
    if private:
        make_private(project)
    else:
        end_privacy(project)


def uses_stand_ins(project: Project, anonymise: bool | None = None) -> bool:
    """Say whether an export gets stand-ins: as asked, or else if the project is private."""
    return is_private(project) if anonymise is None else anonymise


def store_note(project: Project) -> None:
    """Move into the project what commands have noted while it was open for writing."""
    if _read_note(project) != _Record():
        _change(project, lambda record: record)


def hider(project: Project) -> Anonymiser:
    """Return the `Anonymiser` that gives sentences this project's stand-ins.

    Calling this does not make the project private.
    """

    def number_everyone(record: _Record) -> _Record:
        numbers = Numbering(record.numbers)
        latest = project.query("SELECT coalesce(max(id), 0) FROM versions")[0][0]
        # Making an `Anonymiser` adds the people in its sentences to `numbers`.
        Anonymiser(_written_between(project, record.read_to, latest), numbers)
        return replace(record, numbers=numbers.known, read_to=latest)

    return _ProjectAnonymiser(project, Numbering(_change(project, number_everyone).numbers))


def label_hider(project: Project) -> Callable[[str], str]:
    """Return a function that hides private words in a table's cell or a chart's label.

    A name, or a piece of a number, may be recognised as private only within its sentence, and a
    label has none. So each word of a label is hidden if it is hidden anywhere in the project.
    """
    hide = hider(project)

    @functools.cache
    def hidden_digits() -> dict[str, str]:
        found = {}
        for stored in project.scan():
            if _CELL_OF_DIGITS.search(stored.text):
                sentence = stored.entry().sentence
                forms = zip(sentence.forms, hide(sentence).forms, strict=True)
                found.update({form: hidden for form, hidden in forms if form != hidden})
        return found

    @functools.cache
    def is_hidden_somewhere(word: str) -> bool:
        for entry in project.entries(Filter(text=word)):
            forms = zip(entry.sentence.forms, hide(entry.sentence).forms, strict=True)
            if any(form.casefold() == word and form != hidden for form, hidden in forms):
                return True
        return False

    @functools.cache
    def hide_label(text: str) -> str:
        # A person may have the user name "mark" or "news". The relation or ordinary word of that
        # spelling is hidden only if some sentence uses it as a name.
        words = {text.casefold(), *_WORD.findall(text.casefold())}
        names = [word for word in words if hide.knows(word) and is_hidden_somewhere(word)]
        hidden = hide.hide_alone(text)
        if names:
            hidden = hide.hide(hidden, own=names)
        return _DIGITS.sub(lambda digits: hidden_digits().get(digits[0], digits[0]), hidden)

    return hide_label


def label_hider_if_private(project: Project, *, originals: bool) -> Callable[[str], str] | None:
    """Return a `label_hider` if the project is private and `originals` were not asked for."""
    if originals or not is_private(project):
        return None
    return label_hider(project)


def fact_hider(project: Project, facts: Iterable[Fact]) -> FactHider:
    """Return what gives these facts the stand-ins that the project's sentences get."""
    hide = hider(project)
    # A person whom only a fact names gets a lasting number too.
    hide.learn(sentences_naming_people(facts))
    hide_label = label_hider(project)
    return FactHider(word=hide_label, text=hide_label, sentence=hide)


def review(project: Project, progress: Progress = SILENT) -> PrivacyReview:
    """Find what may still be private in the project's own sentences once they have stand-ins."""
    found, total = PrivacyReview(hider(project)), len(project.ids())
    for done, entry in enumerate(project.entries()):
        if done % 200 == 0:
            progress.step(done / max(total, done + 1), "Looking for what is private")
        found.hide(entry.sentence, entry.id)
    return found


def adopt_stand_ins(project: Project, pairs: Iterable[tuple[Sentence, Sentence]]) -> None:
    """Make the project private, and take over the stand-ins that an anonymised folder uses.

    Each pair is the user's original sentence and the folder's version of it.
    """
    given: defaultdict[str, Counter[int]] = defaultdict(Counter)
    texts = []
    for original, anonymised in pairs:
        texts.append(conllu.dump(anonymised))
        for key, number in numbers_given(original, anonymised):
            given[key][number] += 1

    def adopt(record: _Record) -> _Record:
        numbers = Numbering(record.numbers)
        numbers.reserve("".join(texts))
        numbers.adopt(
            {
                key: counts.most_common(1)[0][0]
                for key, counts in given.items()
                if record.numbers.get(key) not in counts
            }
        )
        return replace(record, numbers=numbers.known, private=True)

    _change(project, adopt)


class _ProjectAnonymiser(Anonymiser):
    """This anonymiser stores in the project any new number that it gives out.

    That happens for a person who is in none of the project's own sentences. Each such person costs
    a write, so call `learn` with all the outside sentences before hiding them one by one.
    """

    def __init__(self, project: Project, numbers: Numbering) -> None:
        super().__init__(numbers=numbers)
        self._project = project

    def learn(self, corpus: Iterable[Sentence]) -> None:
        if not (sentences := list(corpus)):
            return

        # Another command may have given out numbers meanwhile, so this starts from the stored ones.
        def number_these(record: _Record) -> _Record:
            numbers = Numbering(record.numbers)
            hide = Anonymiser(sentences, numbers)
            for sentence in sentences:
                hide(sentence)
            return replace(record, numbers=numbers.known)

        self.numbers = Numbering(_change(self._project, number_these).numbers)

    def __call__(self, sentence: Sentence) -> Sentence:
        count = len(self.numbers.known)
        hidden = super().__call__(sentence)
        if len(self.numbers.known) == count:
            return hidden
        self.learn([sentence])
        return super().__call__(sentence)


def _written_between(project: Project, after: int, last: int) -> Iterator[Sentence]:
    """Give the versions in a range of ids that may name someone.

    Old versions count too, since undo can bring any of them back.
    """
    versions = project.query_list(
        "SELECT json_group_array(id) FROM versions WHERE id > ? AND id <= ?"
        " AND split != 'borrowed' AND NOT removed",
        (after, last),
    )
    for each in project.fetch(sorted(versions)):
        if NAME_HINT.search(each.text):
            yield each.entry().sentence


def _change(project: Project, changed: Callable[[_Record], _Record]) -> _Record:
    """Store what `changed` makes of the record, and return it.

    `changed` may take long, so it runs outside the transaction, where it holds up no edit. If the
    record was changed by someone else meanwhile, it runs again.
    """
    while True:
        stored, note = _read_stored(project), _read_note(project)
        before = _with_note(stored, note)
        record = changed(before)
        # Reading a few versions again is quicker than a write that says they were read.
        is_stored = (record.private, record.numbers) == (stored.private, stored.numbers)
        is_noted = record.private or not note.private
        if is_stored and is_noted and record.read_to - stored.read_to < _QUICKLY_READ:
            return record
        with _for_writing(project) as writable:
            if writable is None:
                if (record.private, record.numbers) != (before.private, before.numbers):
                    _write_note(project, record)
                return record
            with writable.transaction():
                if (_read_stored(writable), _read_note(project)) == (stored, note):
                    _store(writable, record)
                    return record


def _for_writing(project: Project) -> AbstractContextManager[Project | None]:
    """Give the project open for writing, or None if it cannot be written now."""
    if not project.database.read_only:
        return nullcontext(project)
    # Opening a project of an older format for writing would upgrade it, which reading never does.
    if not project.database.is_in_memory:
        with suppress(WorkbenchError):
            return Project.open(project.path)
    return nullcontext()


def _read_stored(project: Project) -> _Record:
    numbers = project.query_list("SELECT json_group_array(json_array(name, number)) FROM stand_ins")
    return _Record(project.get(_PRIVATE, False), project.get(_READ_TO, 0), dict(numbers))


def _with_note(stored: _Record, note: _Record) -> _Record:
    """Add the note's numbers to the stored ones, which win where the two disagree."""
    used = set(stored.numbers.values())
    noted = {key: number for key, number in note.numbers.items() if number not in used}
    return _Record(stored.private or note.private, stored.read_to, noted | stored.numbers)


def _store(project: Project, record: _Record) -> None:
    with project.transaction() as db:
        project.put(_PRIVATE, record.private)
        project.put(_READ_TO, record.read_to)
        db.execute("DELETE FROM stand_ins")
        db.execute(
            "INSERT INTO stand_ins SELECT key, value FROM json_each(?)",
            (json.dumps(record.numbers),),
        )
        project.database.after_commit(lambda: _keep_note(project, record))


def _keep_note(project: Project, record: _Record) -> None:
    """Write the record to the note too, in case an older copy later takes the project's place.

    That copy is then private as well. The project itself already has the record, so a note that
    cannot be written stops nothing.
    """
    with suppress(WorkbenchError):
        _write_note(project, record)


def _note_path(project: Project) -> Path:
    return home.folder_for("privacy", project.path) / "stand-ins.json"


def _read_note(project: Project) -> _Record:
    try:
        note = json.loads(_note_path(project).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return _Record()
    # Another project may since have been made under the same name.
    return _Record(**note["record"]) if note["project"] == project.database.id else _Record()


def _write_note(project: Project, record: _Record) -> None:
    path = _note_path(project)
    home.make_folder(path.parent)
    note = {"project": project.database.id, "record": asdict(record)}
    write_whole(path, [json.dumps(note).encode()])
