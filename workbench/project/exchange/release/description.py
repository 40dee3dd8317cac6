"""This module makes a release's README, its licence and UD's note to contributors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from workbench.files import cannot_be
from workbench.project.exchange.release import metadata, repository
from workbench.project.exchange.release.metadata import LICENCE, Metadata
from workbench.project.exchange.release.repository import CONTRIBUTING_FILE, LICENCE_FILE
from workbench.treebank.sentence import Sentence


@dataclass
class DescribingFiles:
    files: dict[str, bytes] = field(default_factory=dict)
    #: This is the metadata as the README will give it.
    values: Metadata = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def describe(
    folder: Path, name: str, trees: Sequence[Sentence], earlier: Metadata, given: Metadata
) -> DescribingFiles:
    """Return the describing files of `folder` brought up to date, or new ones where it has none.

    What is `given` outranks what the folder says, which outranks what was said `earlier`.
    """
    found, today = DescribingFiles(), date.today()
    old = repository.readme_text(folder)
    stated = metadata.read(old)
    told = metadata.tidied(earlier) | stated | metadata.tidied(given)
    values = metadata.defaults(trees, today) | told
    if assumed := [f"{key}: {values[key]}" for key in metadata.LAYERS if key not in told]:
        found.notes.append(f"Assumed, and wrong if they were converted: {'; '.join(assumed)}.")
    readme = metadata.readme(old, name, values, today)
    found.files[repository.readme_path(folder).name] = readme.encode()
    found.values = metadata.read(readme)
    found.gaps += metadata.faults(readme, trees)

    found.files[CONTRIBUTING_FILE] = metadata.CONTRIBUTING.encode()
    if _with_lf(folder / CONTRIBUTING_FILE) not in (None, found.files[CONTRIBUTING_FILE]):
        found.notes.append(f"{CONTRIBUTING_FILE} is given the text that UD prescribes.")

    licence, terms = values.get(LICENCE), _with_lf(folder / LICENCE_FILE)
    if licence and (terms is None or licence != stated.get(LICENCE)):
        if licence in metadata.LICENCES:
            terms = metadata.licence_notice(licence).encode()
        else:
            found.gaps.append(f"Put the terms of {licence} in {LICENCE_FILE}.")
    if terms is not None:
        found.files[LICENCE_FILE] = terms
    return found


def _with_lf(path: Path) -> bytes | None:
    """Return a file's bytes with the LF line endings that UD requires, or None if it is absent."""
    with cannot_be("read", path):
        if not path.is_file():
            return None
        return path.read_bytes().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
