"""What the project remembers of each sentence's place and state in the folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from workbench.project.exchange.sync.files import TreeFile
from workbench.project.project import Project

_COLUMNS = "sentence, file, name, digest, split, version, base"
_FIRST_VERSION = (
    "SELECT iif(columns = '', '', '# global.columns = ' || columns || char(10)) || conllu"
    " FROM versions WHERE sentence = ? ORDER BY id LIMIT 1"
)

_BEHIND = """SELECT 1 FROM synced LEFT JOIN corpus ON id = sentence
    WHERE id IS NULL OR corpus.split != synced.split
        OR (status = 'accepted' AND corpus.version IS NOT synced.version)
    UNION ALL SELECT 1 FROM corpus WHERE status = 'accepted' AND split IN ('train', 'dev', 'test')
        AND id NOT IN (SELECT sentence FROM synced) LIMIT 1"""


@dataclass(eq=False, slots=True)
class Link:
    """A sentence as it was in `file` at the last sync: see the table `synced`."""

    project: Project
    sentence: int
    file: str
    name: str | None
    digest: str
    split: str
    version: int | None
    base: str | None = None

    @property
    def text(self) -> str:
        if self.base is None:
            found = self.project.query(
                "SELECT base FROM synced WHERE sentence = ? AND file = ? AND base NOT NULL",
                (self.sentence, self.file),
            )
            self.base = found[0][0] if found else first_text(self.project, self.sentence)
        return self.base

    @property
    def row(self) -> tuple[object, ...]:
        return self.sentence, self.file, self.name, self.digest, self.split, self.version, self.base


def first_text(project: Project, sentence: int) -> str:
    return str(project.query(_FIRST_VERSION, (sentence,))[0][0])


def filed(project: Project) -> dict[int, str]:
    """By id, the file of the synced folder that holds each sentence, whatever its set."""
    return dict(
        project.query_list("SELECT json_group_array(json_array(sentence, file)) FROM synced")
    )


def is_behind(project: Project) -> bool:
    """Whether the folder may lack something of the user's. It reads no file."""
    return bool(project.query(_BEHIND))


def load(project: Project) -> list[Link]:
    rows = project.query_list(
        "SELECT json_group_array(json_array(sentence, file, name, digest, split, version))"
        " FROM synced"
    )
    return [Link(project, *row) for row in rows]


def store(db: Connection, links: Iterable[Link]) -> None:
    db.executemany("REPLACE INTO synced VALUES (?, ?, ?, ?, ?, ?, ?)", (k.row for k in links))


def expect(db: Connection, planned: Iterable[tuple[Link, str]]) -> None:
    """Note links that will hold once their files are written, with the digests they replace."""
    rows = ((*link.row, replaces) for link, replaces in planned)
    db.executemany("INSERT INTO sending VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def forget(db: Connection, sentence: int, file: str) -> None:
    db.execute("DELETE FROM synced WHERE sentence = ? AND file = ?", (sentence, file))


def confirm(project: Project, files: dict[str, TreeFile]) -> None:
    """Of what was about to be written, record what these files show was. Forget the rest."""
    if not (planned := project.query("SELECT sentence, file, digest, replaces FROM sending")):
        return
    held = {(name, block.digest) for name, file in files.items() for block in file.blocks}
    gone = [[id, file] for id, file, new, old in planned if not new and (file, old) not in held]
    come = [[id, file] for id, file, new, _ in planned if (file, new) in held]
    among = (
        "(sentence, file) IN"
        " (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
    )
    with project.transaction() as db:
        db.execute(f"DELETE FROM synced WHERE {among}", (json.dumps(gone),))
        db.execute(
            f"REPLACE INTO synced ({_COLUMNS}) SELECT {_COLUMNS} FROM sending WHERE {among}",
            (json.dumps(come),),
        )
        db.execute("DELETE FROM sending")
