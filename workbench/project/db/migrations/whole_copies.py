"""These functions find and rewrite the backups of format 1, which were plain copies of the file.

They lie in a folder whose name ends in the first characters of the project's `path_id`. A project
that is migrated from format 1 takes that `path_id` as its id, so they are found after it moves.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from workbench.files import write_whole
from workbench.in_use import remove
from workbench.project.archive import Backup
from workbench.project.file.identity import SUFFIX, path_id
from workbench.project.home import home

_TIME_IN_NAME = "%Y-%m-%d %H.%M.%S.%f"
_ID_CHARACTERS = 12


def is_one(backup: Backup) -> bool:
    """Say whether the backup is a whole copy, and not one of those in an archive."""
    return backup.number is None


def listed(path: Path, project_ids: Iterable[str]) -> list[Backup]:
    """Return the whole copies of the project at `path`, which has had these ids."""
    found = []
    for id in project_ids:
        for file in home("backups").glob(f"*-{id[:_ID_CHARACTERS]}/*{SUFFIX}"):
            # A file that is not named after a time is no backup.
            with suppress(ValueError, FileNotFoundError):
                found.append(_backup_in(file, path))
    return found


def _backup_in(file: Path, project: Path) -> Backup:
    made = datetime.strptime(file.stem, _TIME_IN_NAME).replace(tzinfo=UTC).astimezone()
    name, _, id = file.parent.name.rpartition("-")
    # Of a project that has since moved, only the name that it had is known.
    was_here = id == path_id(project)[:_ID_CHARACTERS]
    source = project.resolve() if was_here else Path(name + SUFFIX)
    return Backup(path=file, number=None, time=made, source=source, size=file.stat().st_size)


def rewrite(backups: Iterable[Backup], change: Callable[[bytes], bytes | None]) -> None:
    """Replace each whole copy by what `change` makes of its bytes, or delete it if that is None."""
    for backup in filter(is_one, backups):
        data = change(backup.path.read_bytes())
        if data is None:
            remove(backup.path)
        else:
            write_whole(backup.path, [data])
