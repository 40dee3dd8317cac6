"""Preferences are what the user has chosen for the window, whichever project is open."""

import json
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QFontMetricsF, QGuiApplication, QRawFont

APPLICATION = "treebank-workbench"
TEXT_SIZE = 13
_RECENT = 8
# Many interface fonts lack Urdu's letters, and Qt would borrow them one by one, breaking the joins.
_FALLBACK = "Noto Naskh Arabic"
_PLAIN = "Noto Sans"
#: A very narrow space is widened to so many pixels for each point of the font's size.
_SPACE = 0.5
_REGULAR, _BOLD = "Regular", "Bold"


class Preferences(QObject):
    #: The theme or the font of the sentences changed.
    appearance_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        path = user_config_path(APPLICATION) / "window.ini"
        self._settings = QSettings(str(path), QSettings.Format.IniFormat, self)

    def get(self, key: str, default: Any) -> Any:
        """Return a stored JSON value, or `default` when there is none of its type."""
        try:
            value = json.loads(str(self._settings.value(key, "")))
        except ValueError:
            return default
        return value if isinstance(value, type(default)) else default

    def put(self, key: str, value: Any) -> None:
        self._settings.setValue(key, json.dumps(value))

    def flush(self) -> None:
        self._settings.sync()

    def text_font(self, scale: float = 1.0) -> QFont:
        """Return the font of the treebank's own words."""
        return text_font(self.get("text/family", ""), self.get("text/size", TEXT_SIZE) * scale)

    def set_text_font(self, family: str, size: int) -> None:
        self.put("text/family", family)
        self.put("text/size", size)
        self.appearance_changed.emit()

    @property
    def theme(self) -> str:
        """The theme is "system", "light" or "dark"."""
        return self.get("theme", "system")

    def set_theme(self, theme: str) -> None:
        self.put("theme", theme)
        self.appearance_changed.emit()

    @property
    def recent(self) -> list[Path]:
        return [path for name in self.get("recent", []) if (path := Path(name)).exists()]

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self.put("recent", [str(each) for each in paths][:_RECENT])


def text_font(family: str, size: float) -> QFont:
    """Make a font for sentences. An empty family means the interface's own."""
    font = QGuiApplication.font()
    font.setFamilies([family or font.family(), _FALLBACK])
    font.setPointSizeF(size)
    # A Nastaliq font has almost no space, and she must see where the spaces were typed.
    if (space := QFontMetricsF(font).horizontalAdvance(" ")) < _SPACE / 2 * size:
        font.setWordSpacing(_SPACE * size - space)
    # A bold face that claims the regular weight would be taken first, as in Debian's Nastaliq.
    styles = QFontDatabase.styles(family) if family else []
    if {_REGULAR, _BOLD} <= set(styles) and not QFontDatabase.bold(family, _BOLD):
        font.setStyleName(_REGULAR)
    return font


def interface_font() -> QFont:
    """Return the system's font, made fit for the Urdu in labels, fields and tables."""
    font = QGuiApplication.font()
    letters = QRawFont.fromFont(font)
    # An alias such as "Sans Serif" would give way to the fallback, even for Latin text.
    family = QFontInfo(font).family()
    # Qt prefers a font with part of the script, such as DejaVu Sans, to any fallback.
    is_partial = letters.supportsCharacter(ord("ب")) and not letters.supportsCharacter(ord("ے"))
    if is_partial and QFontDatabase.hasFamily(_PLAIN):
        family = _PLAIN
    font.setFamilies([family, _FALLBACK])
    return font
