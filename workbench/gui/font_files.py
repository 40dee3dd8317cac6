"""Fonts that the user has added from files.

They need no installing, and they take the place of a system's older font of the same name.
"""

from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtGui import QFontDatabase

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, write_whole
from workbench.gui.preferences import APPLICATION


def _folder() -> Path:
    return user_data_path(APPLICATION) / "fonts"


def load_added_fonts() -> None:
    for path in sorted(_folder().glob("*")):
        QFontDatabase.addApplicationFont(str(path))


def add_font(path: Path) -> str:
    """Load a font, keep a copy of it for later starts, and return the name of its family."""
    with cannot_be("read", path):
        data = path.read_bytes()
    loaded = QFontDatabase.addApplicationFontFromData(data)
    if not (families := QFontDatabase.applicationFontFamilies(loaded)):
        raise WorkbenchError(
            f"{path}: this is not a font. Choose a .ttf or .otf file; unpack a .zip first."
        )
    with cannot_be("written", _folder()):
        _folder().mkdir(parents=True, exist_ok=True)
    write_whole(_folder() / path.name, [data])
    return families[0]
