"""Projects made from the samples that ship with the workbench."""

from pathlib import Path

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Progress
from workbench.project.db import journal
from workbench.project.entry import OWN_SETS, Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project

#: Each sample's language code.
SAMPLES = {"urdu": "ur", "english": "en"}


def create_sample(path: Path, name: str, progress: Progress = SILENT) -> Project:
    """A new, open project that holds a sample's trees and raw posts."""
    if name not in SAMPLES:
        raise WorkbenchError(f"There is no sample {name!r}. Choose from: {', '.join(SAMPLES)}.")
    project = Project.create(path)
    try:
        with project.transaction() as db:
            for place, split in enumerate(OWN_SETS):
                file = "raw.txt" if split == Split.POOL else f"{split}.conllu"
                part = progress.part(place / len(OWN_SETS), (place + 1) / len(OWN_SETS))
                source = InputFile(asset(f"sample_data/{name}/{file}"))
                import_file(project, source, split, progress=part)
            journal.settle(db)
            project.put("language", SAMPLES[name])
    except BaseException:
        project.close()
        path.unlink()
        raise
    return project
