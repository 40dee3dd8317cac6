"""Where the user stopped. It is kept in the project, so it follows a renamed or copied file."""

from contextlib import suppress
from typing import Any

from workbench.annotation.queue import Queue
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.treebank.layers import Layer


def remember(project: Project, name: str, value: Any) -> None:
    """Store a value in the project. If the project cannot be written, it is just not stored."""
    with suppress(WorkbenchError):
        if recall(project, name) != value:
            project.put(f"last {name}", value)


def recall(project: Project, name: str, default: Any = None) -> Any:
    return project.get(f"last {name}", default)


def remember_place(queue: Queue, word: int) -> None:
    is_open = queue.place < len(queue.ids)
    remember(queue.project, "queue", [queue.title, queue.ids] if is_open else None)
    remember(queue.project, "pass", queue.layer if is_open else None)
    remember(queue.project, "word", [queue.ids[queue.place], word] if is_open else None)


def last_place(project: Project) -> tuple[Queue, int] | None:
    """Return the queue and the selected word as they were left, if that sentence still exists."""
    listed, place = recall(project, "queue"), recall(project, "word")
    if not (listed and place):
        return None
    (title, ids), (id, word) = listed, place
    if id not in ids:
        return None
    layer = recall(project, "pass")
    queue = Queue(project, ids, title, ids.index(id), Layer(layer) if layer else None)
    return (queue, word) if queue.exists(id) else None
