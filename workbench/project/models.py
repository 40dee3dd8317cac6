"""The models stored in a project."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from workbench.errors import WorkbenchError
from workbench.project.db.database import Database

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.recipe import Recipe

_CURRENT = "current model"
_PART_BYTES = 4_000_000


@dataclass(frozen=True)
class StoredModel:
    id: int
    name: str
    recipe: "Recipe"
    scores: dict[str, Any]
    trees: int
    created: datetime


class StoredModels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, model: "Model", name: str, scores: Mapping[str, Any]) -> int:
        """Store a model. It is put to use only if no other is in use."""
        from workbench.models.storage import model_bytes

        data = memoryview(model_bytes(model))
        recipe = json.dumps(model.recipe.to_json())
        with self._database.transaction() as db:
            current = self.current_id
            id = db.execute(
                "INSERT INTO models (name, recipe, scores, trees, created) VALUES (?, ?, ?, ?, ?)",
                (name, recipe, json.dumps(dict(scores)), model.trained_on, time.time()),
            ).lastrowid
            for number, start in enumerate(range(0, len(data), _PART_BYTES)):
                part = data[start : start + _PART_BYTES]
                db.execute("INSERT INTO model_parts VALUES (?, ?, ?)", (id, number, part))
            self._database.put(_CURRENT, current or id)
        return cast(int, id)

    def list(self) -> list[StoredModel]:
        """Oldest first."""
        from workbench.models.recipe import Recipe

        return [
            StoredModel(
                id,
                name,
                Recipe.from_json(json.loads(recipe)),
                json.loads(scores),
                trees,
                datetime.fromtimestamp(created),
            )
            for id, name, recipe, scores, trees, created in self._database.query(
                "SELECT id, name, recipe, scores, trees, created FROM models ORDER BY id"
            )
        ]

    def load(self, id: int) -> "Model":
        from workbench.models.storage import model_from_bytes

        source = f"The model “{self._name(id)}” in {self._database.path}"
        parts = self._database.query(
            "SELECT data FROM model_parts WHERE model = ? ORDER BY number", (id,)
        )
        return model_from_bytes(b"".join(part for (part,) in parts), source)

    def rename(self, id: int, name: str) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE models SET name = ? WHERE id = ?", (name, id))

    def put_scores(self, id: int, scores: Mapping[str, Any]) -> None:
        with self._database.transaction() as db:
            db.execute("UPDATE models SET scores = ? WHERE id = ?", (json.dumps(dict(scores)), id))

    def remove(self, id: int) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM model_parts WHERE model = ?", (id,))
            db.execute("DELETE FROM models WHERE id = ?", (id,))
            if self.current_id == id:
                self._database.put(_CURRENT, None)

    @property
    def current_id(self) -> int | None:
        """The model that the editor uses: the one adopted, or else the only one."""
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
            self._name(id)
            self._database.put(_CURRENT, id)

    def _name(self, id: int) -> str:
        for (name,) in self._database.query("SELECT name FROM models WHERE id = ?", (id,)):
            return str(name)
        raise WorkbenchError(f"Model {id} is not in the project; it may have been removed.")
