"""This module refuses an export to a place from which the project would read it back."""

from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.exchange.exporting import ExportOptions
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.project import Project


def check_destination(project: Project, path: Path, style: ExportOptions) -> None:
    """Refuse to add an anonymised file to the synced folder.

    Sync knows an anonymised sentence by the file and id that it had. In a new file, beside its
    original, it would pass for another sentence.
    """
    folder = folder_of(project)
    is_new_file_of_trees = path.suffix.lower() in (".conllu", ".conllup") and not path.exists()
    if not (folder and is_new_file_of_trees and style.hides(project)):
        return
    if path.resolve().is_relative_to(folder.resolve()):
        raise WorkbenchError(
            f"{path} would be in the folder that the project is kept in step with, and its "
            "sentences would come back as new ones. Export to another folder."
        )
