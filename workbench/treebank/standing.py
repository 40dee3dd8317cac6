"""This module keeps UD's records of each treebank: its excused errors and its first release.

The validator comes without them, so they are known only once the user has loaded a copy.
"""

import json
import re
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, read_lines, write_whole
from workbench.in_use import remove
from workbench.treebank import language_data

WHERE = "github.com/UniversalDependencies/docs-automation"
ADVICE = (
    "UD excuses some errors in treebanks that it has released before. To have that taken into "
    f"account, download {WHERE} and load it as UD language data."
)
_DISPENSATIONS, _RELEASES = "dispensations.json", "releases.json"
_YEARS_EXCUSED = 4


@dataclass(frozen=True)
class _Records:
    #: For each treebank, this has the day on which its dispensation from each check began.
    dispensations: dict[str, dict[str, str]]
    first_releases: dict[str, str]
    last_release: str


def _path() -> Path:
    return language_data.home().with_name("ud-records.json")


def is_loaded() -> bool:
    return _path().is_file()


def forget() -> None:
    with cannot_be("removed", _path()):
        remove(_path())


def records_in(folder: Path) -> Path | None:
    """Return the folder that has the records, if `folder` is it or is UD's repository."""
    places = (folder, folder / "valdan")
    return next((each for each in places if (each / _DISPENSATIONS).is_file()), None)


def store(source: Path) -> None:
    texts = ["\n".join(read_lines(source / name)) for name in (_DISPENSATIONS, _RELEASES)]
    try:
        records = _parse(*texts)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise WorkbenchError(
            f"{source}: UD's records here cannot be read ({error}). Download {WHERE} again."
        ) from None
    with cannot_be("written", _path()):
        _path().parent.mkdir(parents=True, exist_ok=True)
    write_whole(_path(), [json.dumps(asdict(records)).encode()])


def _parse(dispensations: str, releases: str) -> _Records:
    excused: dict[str, dict[str, str]] = {}
    for check, granted in json.loads(dispensations)["dispensations"].items():
        for treebank in granted["treebanks"]:
            excused.setdefault(treebank, {})[check] = str(date.fromisoformat(granted["date"]))
    history = json.loads(releases)
    numbers = sorted(history["releases"], key=_in_order)
    first: dict[str, str] = {}
    for number in numbers:
        for treebank in history["releases"][number]["treebanks"]:
            first.setdefault(treebank, number)
        for old, new in history["renamed_after_release"].get(number, ()):
            first[new] = first.get(old, number)
    return _Records(excused, first, numbers[-1])


def _in_order(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def _loaded() -> _Records | None:
    return _Records(**json.loads(_path().read_bytes())) if is_loaded() else None


def excused_checks(treebank: str, today: date) -> set[str]:
    """Return the checks that a treebank such as UD_Turkish-PUD may still fail."""
    records = _loaded()
    granted = records.dispensations.get(treebank, {}) if records else {}
    oldest = f"{today.year - _YEARS_EXCUSED}-{today:%m-%d}"
    return {check for check, day in granted.items() if day >= oldest}


def first_release_faults(treebank: str, since: str) -> list[str]:
    """Say what is untrue in `since`, the README's value of `Data available since`."""
    records, claimed = _loaded(), re.search(r"v([0-9]+\.[0-9]+)", since)
    if not (records and claimed):
        return []
    fault = f"Data available since in the README: “{since}” is not true."
    if first := records.first_releases.get(treebank):
        return [] if first == claimed[1] else [f"{fault} Give UD v{first}."]
    if _in_order(claimed[1]) <= _in_order(records.last_release):
        return [f"{fault} UD has not released {treebank}: give one after v{records.last_release}."]
    return []
