"""`StoredModels` keeps a project's trained models inside its file."""

import hashlib
import io
import json
import time
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, cast

from workbench.errors import WorkbenchError
from workbench.project.db.database import Database
from workbench.project.knowledge import StoredKnowledge

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.recipe import Recipe

_CURRENT = "current model"
_PART_BYTES = 4_000_000
_NAME = "SELECT name FROM models WHERE id = ?"


class DamagedModel(WorkbenchError):
    """A stored model cannot be read, though the rest of the project can."""


@dataclass(frozen=True)
class StoredModel:
    id: int
    name: str
    recipe: "Recipe"
    scores: dict[str, Any]
    trees: int
    created: datetime


class StoredModels:
    def __init__(self, database: Database, knowledge: StoredKnowledge) -> None:
        self._database = database
        self._knowledge = knowledge
        #: The model in use is large, so all who load it share one, under the digest of its file.
        self._in_use: tuple[bytes, Model] | None = None

    def add(self, model: "Model", name: str, scores: Mapping[str, Any]) -> int:
        """Store a model and return its id. It is put to use only if no other is in use."""
        from workbench.models.storage import model_bytes

        # The project's own facts bind it when it is loaded. A copy of them could never be erased.
        data = model_bytes(model.knowing(model.knowledge.with_only(model.knowledge.writing)))
        recipe = json.dumps(model.recipe.to_json())
        with self._database.transaction() as db:
            current = self.current_id
            id = db.execute(
                "INSERT INTO models (name, recipe, scores, trees, created) VALUES (?, ?, ?, ?, ?)",
                (name, recipe, json.dumps(dict(scores)), model.trained_on, time.time()),
            ).lastrowid
            _put_file(db, cast(int, id), data)
            self._database.put(_CURRENT, current or id)
        return cast(int, id)

    def list(self) -> list[StoredModel]:
        """Return the stored models, oldest first."""
        from workbench.models.recipe import Recipe

        return [
            StoredModel(
                id=id,
                name=name,
                recipe=Recipe.from_json(json.loads(recipe)),
                scores=json.loads(scores),
                trees=trees,
                created=datetime.fromtimestamp(created),
            )
            for id, name, recipe, scores, trees, created in self._database.query(
                "SELECT id, name, recipe, scores, trees, created FROM models ORDER BY id"
            )
        ]

    def load(self, id: int) -> "Model":
        """Return the model, bound by what the project now knows and may be scored with."""
        from workbench.models.storage import model_from_bytes

        source = f"The model “{self._name(id)}” in {self._database.path}"
        with self._database.reader() as db:
            data = _file_of(db, id)
        digest, kept = hashlib.blake2b(data).digest(), self._in_use
        model = kept[1] if kept and kept[0] == digest else model_from_bytes(data, source)
        if id == self.current_id:
            self._in_use = digest, model
        return model.knowing(self._knowledge.without_held_out())

    def load_for_proposing(self, id: int) -> "Model":
        """Return the model, bound by all that the project knows. It must not be scored."""
        return self.load(id).knowing(self._knowledge.current())

    def load_current(self) -> "Model | None":
        """Load the model in use, unless there is none or it cannot be read."""
        with suppress(WorkbenchError):
            if (id := self.current_id) is not None:
                return self.load(id)
        return None

    def check(self) -> None:
        """Raise `DamagedModel` unless every model's file matches its own checksums."""
        for id, name in self._database.query("SELECT id, name FROM models"):
            with self._database.reader() as db:
                data = _file_of(db, id)
            # The model may have been removed since it was listed.
            if not _is_sound(data) and self._database.query(_NAME, (id,)):
                raise DamagedModel(
                    f"The model “{name}” in {self._database.path} is damaged. Your trees are "
                    "sound. Delete that model and train again, or restore a backup."
                )

    def rename(self, id: int, name: str) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE models SET name = ? WHERE id = ?", (name, id))

    def put_scores(self, id: int, scores: Mapping[str, Any]) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE models SET scores = ? WHERE id = ?", (json.dumps(dict(scores)), id))

    def remove(self, id: int) -> None:
        with self._database.transaction() as db:
            remove(db, [id])

    @property
    def current_id(self) -> int | None:
        """Return the id of the model in use, which is the adopted one, or else the only one."""
        if (adopted := self._database.get(_CURRENT)) is not None:
            return int(adopted)
        ids = self._database.query("SELECT id FROM models LIMIT 2")
        return int(ids[0][0]) if len(ids) == 1 else None

    @property
    def current(self) -> StoredModel | None:
        id = self.current_id
        return next((stored for stored in self.list() if stored.id == id), None)

    def adopt(self, id: int) -> None:
        with self._database.transaction():
            self._name(id)  # This raises an error if there is no such model.
            self._database.put(_CURRENT, id)

    def _name(self, id: int) -> str:
        for (name,) in self._database.query(_NAME, (id,)):
            return str(name)
        raise WorkbenchError(f"Model {id} is not in the project; it may have been removed.")


def remove(db: Connection, ids: Iterable[int]) -> None:
    for id in ids:
        db.execute("DELETE FROM model_parts WHERE model = ?", (id,))
        db.execute("DELETE FROM models WHERE id = ?", (id,))
        db.execute(
            "UPDATE preferences SET value = 'null' WHERE key = ? AND value = ?", (_CURRENT, str(id))
        )


def that_learnt(
    db: Connection, keys: Collection[int], among: Collection[int] | None = None
) -> dict[int, str]:
    """Return, by id, the names of the models that may have learnt a sentence with these keys.

    The `keys` are repeat keys. If `among` is given, only the models with those ids are looked at.
    """
    listed = db.execute("SELECT id, name FROM models").fetchall() if keys else []
    return {
        id: name
        for id, name in listed
        if (among is None or id in among) and _may_have_learnt(_file_of(db, id), keys)
    }


def that_spell(db: Connection, words: Collection[str]) -> dict[int, str]:
    """Return, by id, the names of the models that hold one of these words, but not from a tree."""
    listed = db.execute("SELECT id, name FROM models").fetchall() if words else []
    return {id: name for id, name in listed if _may_spell(_file_of(db, id), words)}


def _may_spell(data: bytes, words: Collection[str]) -> bool:
    from workbench.models import archive

    try:
        contents = archive.unpack(data, "The model")
    except WorkbenchError:
        return True
    wanted = set(words).difference(contents.get("vocabulary", ()))
    return not wanted.isdisjoint(_texts_in(contents.get("steps")))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(each)


def learn_keys(db: Connection, id: int, heirs: Mapping[int, Collection[int]]) -> None:
    """Add to the repeat keys that a model is recorded as having learnt.

    `heirs` maps the key of a wording that is being erased to the keys of the same sentence's other
    wordings. A model that learnt the first is recorded as knowing those too, or else it could later
    be scored on a sentence that it has learnt.
    """
    from workbench.models import archive
    from workbench.models.learnt import Learnt

    # A damaged model can be passed over, since it will never be scored.
    with suppress(WorkbenchError), archive.refusing_damage("The model"):
        contents = archive.unpack(_file_of(db, id), "The model")
        learnt = Learnt.restore(contents["learnt"])
        if added := {heir for key in learnt.keys & heirs.keys() for heir in heirs[key]}:
            contents["learnt"] = replace(learnt, keys=learnt.keys | added).state()
            _put_file(db, id, archive.pack(contents))


def _put_file(db: Connection, id: int, data: bytes) -> None:
    db.execute("DELETE FROM model_parts WHERE model = ?", (id,))
    for number, start in enumerate(range(0, len(data), _PART_BYTES)):
        part = memoryview(data)[start : start + _PART_BYTES]
        db.execute("INSERT INTO model_parts VALUES (?, ?, ?)", (id, number, part))


def _may_have_learnt(data: bytes, keys: Collection[int]) -> bool:
    from workbench.models import archive
    from workbench.models.learnt import Learnt

    try:
        contents = archive.unpack(data, "The model")
        with archive.refusing_damage("The model"):
            learnt = Learnt.restore(contents["learnt"])
    except WorkbenchError:
        return True
    return bool(learnt.unrecorded) or not learnt.keys.isdisjoint(keys)


def _file_of(db: Connection, id: int) -> bytes:
    parts = db.execute("SELECT data FROM model_parts WHERE model = ? ORDER BY number", (id,))
    return b"".join(part for (part,) in parts)


def _is_sound(data: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        return False
