"""These file dialogs remember their folder, and never let output replace a project."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QToolButton, QWidget

from workbench.gui import theme
from workbench.gui.preferences import Preferences
from workbench.project.file.identity import SUFFIX
from workbench.project.guard import check_output

PROJECTS = f"Projects (*{SUFFIX})"
CONLLU = "CoNLL-U (*.conllu)"
ANY = "All files (*)"

_OWN_FOLDER, _OTHERS_FOLDER = "folder", "others_folder"
_ARROWS = {"backButton": "previous", "forwardButton": "next", "toParentButton": "field-up"}


def pick_file(
    parent: QWidget, title: str, filters: str = ANY, *, is_others: bool = False
) -> Path | None:
    """Ask for an existing file. `filters` is Qt's, such as "Text (*.txt);;All files (*)".

    What `is_others` work, such as a treebank to borrow, has a remembered folder of its own, so that
    the user's work is never proposed to go there.
    """
    dialog = _dialog(parent, title, filters, is_others=is_others)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog, is_others=is_others)


def pick_folder(parent: QWidget, title: str, *, is_others: bool = False) -> Path | None:
    dialog = _dialog(parent, title, "", is_others=is_others)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _ask(dialog, is_others=is_others)


def pick_output(
    parent: QWidget, title: str, name: str, filters: str, inputs: Collection[Path] = ()
) -> Path | None:
    """Ask for a file to write. It gets the chosen filter's suffix if the user typed none.

    Raises WorkbenchError if it is a project or one of `inputs`.
    """
    dialog = _dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(
        lambda chosen: dialog.setDefaultSuffix(chosen.partition("*.")[2].split(" ")[0].rstrip(")"))
    )
    dialog.selectFile(name)
    if path := _ask(dialog):
        check_output(path, *inputs)
    return path


def _dialog(parent: QWidget, title: str, filters: str, *, is_others: bool = False) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    own = Preferences().get(_OWN_FOLDER, documents)
    folder = Path(Preferences().get(_OTHERS_FOLDER, own) if is_others else own)
    dialog = QFileDialog(parent, title, str(folder if folder.is_dir() else Path.home()), filters)
    # Where the system has no dialog of its own, Qt's has black arrows even in the dark theme.
    for name, icon in _ARROWS.items():
        if arrow := dialog.findChild(QToolButton, name):
            arrow.setIcon(theme.icon(icon))
    return dialog


def _ask(dialog: QFileDialog, *, is_others: bool = False) -> Path | None:
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    Preferences().put(_OTHERS_FOLDER if is_others else _OWN_FOLDER, str(path.parent))
    return path
