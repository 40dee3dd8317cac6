"""This module makes projects from the samples that ship with the workbench."""

from pathlib import Path

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Progress
from workbench.project.entry import OWN_SETS, Split
from workbench.project.exchange.source import InputFile
from workbench.project.exchange.starting import create_project
from workbench.project.project import Project

#: This gives each sample's language code.
SAMPLES = {"urdu": "ur", "english": "en"}


def create_sample(path: Path, name: str, progress: Progress = SILENT) -> Project:
    """Return a new, open project that holds a sample's trees and raw posts."""
    if name not in SAMPLES:
        raise WorkbenchError(f"There is no sample {name!r}. Choose from: {', '.join(SAMPLES)}.")
    names = {split: "raw.txt" if split == Split.POOL else f"{split}.conllu" for split in OWN_SETS}
    files = [
        (InputFile(asset(f"sample_data/{name}/{file}")), split) for split, file in names.items()
    ]
    return create_project(path, SAMPLES[name], files, progress)[0]
