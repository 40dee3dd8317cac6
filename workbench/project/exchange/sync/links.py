"""What the project remembers of each sentence's place and state in the folder."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from workbench.project.exchange.sync import texts
from workbench.project.exchange.sync.files import TreeFile
from workbench.project.project import Project

#: A digest that no block has, so that the next sync looks at the sentence again.
UNSEEN = "-"

_COLUMNS = "sentence, file, name, digest, split, version, base"
# A row with no digest only says where a sentence was, so that it can go back there.
_PRESENT = "SELECT * FROM synced WHERE digest != ''"
_LEAVE = "UPDATE synced SET name = NULL, digest = '', version = NULL, base = ''"
# The first version of a sentence never has `same_as`, so its text can be read directly.
_FIRST_TEXT = """(SELECT iif(columns = '', '', '# global.columns = ' || columns || char(10))
    || conllu FROM versions WHERE sentence = {} ORDER BY id LIMIT 1)"""
_TEXTS = f"""SELECT json_group_array(coalesce(
        (SELECT base FROM synced WHERE sentence = json_extract(value, '$[0]')
            AND file = json_extract(value, '$[1]')),
        {_FIRST_TEXT.format("json_extract(value, '$[0]')")}, ''))
    FROM json_each(?)"""
_BEHIND = f"""SELECT 1 FROM ({_PRESENT}) AS synced LEFT JOIN corpus ON id = sentence
    WHERE id IS NULL OR (status = 'accepted' AND corpus.version IS NOT synced.version)
    UNION ALL SELECT 1 FROM corpus WHERE status = 'accepted' AND split IN ('train', 'dev', 'test')
        AND id NOT IN (SELECT sentence FROM ({_PRESENT})) LIMIT 1"""
_TEXTS_PER_READ = 500


@dataclass(eq=False, slots=True)
class Link:
    """A sentence as it was in `file` at the last sync: see the table `synced`."""

    project: Project
    sentence: int
    file: str
    name: str | None
    digest: str
    #: The set that the sentence's file stands for. The project may use the sentence in another set.
    #: It is empty for an unfinished sentence in a file whose name gives no set.
    split: str
    version: int | None
    base: str | None = None
    _letters: str | None = None

    @property
    def text(self) -> str:
        read_texts(self.project, [self])
        assert self.base is not None
        return self.base

    @property
    def letters(self) -> str:
        if self._letters is None:
            self._letters = texts.letters(self.text)
        return self._letters

    @property
    def row(self) -> tuple[object, ...]:
        return self.sentence, self.file, self.name, self.digest, self.split, self.version, self.base


def read_texts(project: Project, wanted: Iterable[Link]) -> None:
    """Read the texts of many links at once, which is much quicker than one by one."""
    unread = [link for link in wanted if link.base is None]
    found = _texts(project, [(link.sentence, link.file) for link in unread])
    for link, text in zip(unread, found, strict=True):
        link.base = text


def first_texts(project: Project, ids: Collection[int]) -> dict[int, str]:
    """Return the CoNLL-U of these sentences as they first came into the project."""
    return dict(zip(ids, _texts(project, [(id, "") for id in ids]), strict=True))


def _texts(project: Project, places: Sequence[tuple[int, str]]) -> list[str]:
    found = []
    for start in range(0, len(places), _TEXTS_PER_READ):
        found += project.query_list(_TEXTS, (json.dumps(places[start : start + _TEXTS_PER_READ]),))
    return found


def filed(project: Project) -> dict[int, str]:
    """Return, by sentence id, the file of the synced folder that holds each sentence."""
    return _files(project, "digest != ''")


def formerly_filed(project: Project) -> dict[int, str]:
    """Return, by sentence id, the former file of each sentence that has left the folder."""
    return _files(project, "digest = ''")


def _files(project: Project, condition: str) -> dict[int, str]:
    listed = f"SELECT json_group_array(json_array(sentence, file)) FROM synced WHERE {condition}"
    return dict(project.query_list(listed))


def synced_files(project: Project) -> set[str]:
    """Return the files that hold the project's sentences, or that a sync had begun to write."""
    either = f"SELECT file FROM ({_PRESENT}) UNION SELECT file FROM sending"
    return set(project.query_list(f"SELECT json_group_array(file) FROM ({either})"))


def is_behind(project: Project) -> bool:
    """Return whether the folder may lack something of the user's. It reads no file."""
    return bool(project.query(_BEHIND))


def load(project: Project) -> list[Link]:
    """Return the links of all the sentences that the folder held, in corpus order."""
    rows = project.query_list(
        f"""SELECT json_group_array(json_array(sentence, file, name, digest, split, version))
        FROM (SELECT synced.* FROM ({_PRESENT}) AS synced LEFT JOIN sentences ON id = sentence
              ORDER BY anchor, rank)"""
    )
    return [Link(project, *row) for row in rows]


def store(db: Connection, links: Iterable[Link]) -> None:
    db.executemany("REPLACE INTO synced VALUES (?, ?, ?, ?, ?, ?, ?)", (k.row for k in links))


def expect(db: Connection, planned: Iterable[tuple[Link, str]]) -> None:
    """Note links that will hold once their files are written, with the digests they replace."""
    rows = ((*link.row, replaces) for link, replaces in planned)
    db.executemany("INSERT INTO sending VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def forget(db: Connection, places: Iterable[tuple[int, str]]) -> None:
    """Delete the links of sentences that have moved from these files to other ones."""
    db.executemany("DELETE FROM synced WHERE sentence = ? AND file = ?", places)


def leave(db: Connection, places: Iterable[tuple[int, str]]) -> None:
    """Mark sentences as gone from these files, remembering the file in case they are put back."""
    db.executemany(f"{_LEAVE} WHERE sentence = ? AND file = ?", places)


def confirm(project: Project, files: dict[str, TreeFile]) -> None:
    """Turn the links in `sending` into real ones, for the sentences that did reach their files.

    This follows each write. After a kill in the middle of one, it is done at the next sync.
    """
    if not (
        planned := project.query("SELECT rowid, sentence, file, digest, replaces FROM sending")
    ):
        return
    held = {(name, block.digest) for name, file in files.items() for block in file.blocks}
    gone = [(id, file) for _, id, file, new, old in planned if not new and (file, old) not in held]
    come = [row for row, _, file, new, _ in planned if (file, new) in held]
    with project.transaction() as db:
        leave(db, gone)
        db.execute(
            f"REPLACE INTO synced ({_COLUMNS}) SELECT {_COLUMNS} FROM sending"
            " WHERE rowid IN (SELECT value FROM json_each(?))",
            (json.dumps(come),),
        )
        db.execute("DELETE FROM sending")
