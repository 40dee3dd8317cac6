"""The list of treebanks that ships with the workbench. Reading it needs no network."""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.files import read_lines
from workbench.learning.borrowing import MOST_WORDS

#: This environment variable names a list to use in place of the one that is shipped.
LIST_VARIABLE = "WORKBENCH_UD_CATALOGUE"
#: A file comes whole or not at all, so a download may have somewhat more words than are learnt.
_MOST_DOWNLOADED_WORDS = 1.3 * MOST_WORDS


@dataclass(frozen=True)
class ListedFile:
    name: str
    words: int
    #: This is in bytes. Above 4 MB it is an estimate.
    size: int
    #: This is git's SHA-1 of the file.
    digest: str


@dataclass(frozen=True)
class ListedTreebank:
    #: This is its name in Universal Dependencies without "UD_", such as "Urdu-UDTB".
    name: str
    language: str
    #: This is an ISO 15924 code, such as "Arab".
    script: str
    genres: tuple[str, ...]
    licence: str
    #: These are a release of Universal Dependencies, and the commit that it was made from.
    release: str
    commit: str
    #: These are the files to download, which for a very large treebank are not all that it has.
    files: tuple[ListedFile, ...]
    all_words: int

    @property
    def repository(self) -> str:
        return f"UD_{self.name}"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def words(self) -> int:
        return sum(file.words for file in self.files)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def listed_treebanks() -> list[ListedTreebank]:
    own = os.environ.get(LIST_VARIABLE)
    return _read(Path(own) if own else asset("resources/catalogue/treebanks.jsonl"))


def treebank_named(name: str) -> ListedTreebank | None:
    """Find a treebank by a name such as "Urdu-UDTB" or "UD_Urdu-UDTB", in any letter case."""
    wanted = name.casefold().removeprefix("ud_").replace(" ", "_")
    return next((each for each in listed_treebanks() if each.name.casefold() == wanted), None)


@functools.cache
def _read(path: Path) -> list[ListedTreebank]:
    treebanks = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                treebanks.append(_treebank(line))
        except (ValueError, KeyError, TypeError):
            raise WorkbenchError(f"{path}, line {number}: this describes no treebank.") from None
    return [treebank for treebank in treebanks if treebank.files]


def _treebank(line: str) -> ListedTreebank:
    row = json.loads(line)
    files = [ListedFile(**file) for file in row.pop("files")]
    return ListedTreebank(
        genres=tuple(row.pop("genres")),
        all_words=row.pop("words"),
        files=_worth_downloading(files),
        **row,
    )


def _worth_downloading(files: list[ListedFile]) -> tuple[ListedFile, ...]:
    """Take the largest files first, as far as they fit into what is learnt."""
    taken: list[ListedFile] = []
    for file in sorted(files, key=lambda file: -file.words):
        words = sum(each.words for each in taken)
        if words < MOST_WORDS and words + file.words <= _MOST_DOWNLOADED_WORDS:
            taken.append(file)
    return tuple(taken)
