"""The window's look is two sets of colours, with a style sheet and icons that follow them."""

import dataclasses
import functools
from dataclasses import dataclass
from string import Template

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.assets import asset
from workbench.gui.preferences import interface_font


@dataclass(frozen=True)
class Colors:
    window: str
    surface: str
    stripe: str
    rail: str
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    accent_hover: str
    on_accent: str
    selection: str
    good: str
    warning: str
    danger: str


LIGHT = Colors(
    window="#f5f6f8",
    surface="#ffffff",
    stripe="#f9fafb",
    rail="#eaedf1",
    hover="#e2e6ec",
    border="#d5d9e0",
    text="#1c2129",
    muted="#5b6472",
    disabled="#9aa2ae",
    accent="#2563c9",
    accent_hover="#1d53ac",
    on_accent="#ffffff",
    selection="#dce8fb",
    good="#1a7f4b",
    warning="#a15c00",
    danger="#c22f2f",
)
DARK = Colors(
    window="#1b1e24",
    surface="#23272e",
    stripe="#262a32",
    rail="#15181d",
    hover="#30353f",
    border="#3a404b",
    text="#e4e7ec",
    muted="#9ca5b3",
    disabled="#666e7b",
    accent="#6ea4f7",
    accent_hover="#8bb7f9",
    on_accent="#10151d",
    selection="#2b4166",
    good="#5cc98d",
    warning="#e8b04e",
    danger="#f28080",
)

_ROLES = {
    "window": ("Window",),
    "surface": ("Base", "Button", "ToolTipBase", "Light"),
    "stripe": ("AlternateBase",),
    "hover": ("Midlight",),
    "border": ("Mid", "Dark"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "accent": ("Link", "LinkVisited", "Accent"),
    "selection": ("Highlight",),
}


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def colors() -> Colors:
    return DARK if is_dark() else LIGHT


def apply(choice: str) -> None:
    """Dress the application in "light", "dark", or whichever the "system" uses."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if choice == "dark" or (choice == "system" and system_dark) else LIGHT
    sheet = Template(asset("resources/style.qss").read_text(encoding="utf-8")).substitute(
        dataclasses.asdict(chosen), icons=asset("resources/icons").as_posix()
    )
    if sheet != application.styleSheet():
        if not application.styleSheet():
            application.setStyle("Fusion")
            application.setFont(interface_font())
        application.setPalette(_palette(chosen))
        application.setStyleSheet(sheet)


def _palette(chosen: Colors) -> QPalette:
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(getattr(QPalette.ColorRole, role), QColor(getattr(chosen, name)))
    for role in ("WindowText", "Text", "ButtonText"):
        disabled = QPalette.ColorGroup.Disabled
        palette.setColor(disabled, getattr(QPalette.ColorRole, role), QColor(chosen.disabled))
    return palette


def icon(name: str, color: str = "muted") -> QIcon:
    """Make the icon `resources/icons/<name>.svg`, in one of the theme's `Colors`."""
    return QIcon(_IconEngine(name, color))


@functools.cache
def _drawing(name: str, color: str) -> bytes:
    source = asset(f"resources/icons/{name}.svg").read_bytes()
    return source.replace(b"currentColor", color.encode())


class _IconEngine(QIconEngine):
    """This draws when asked, so that an icon follows the theme and is sharp at any scale."""

    def __init__(self, name: str, color: str) -> None:
        super().__init__()
        self._name, self._color = name, color

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        color = "accent" if state == QIcon.State.On else self._color
        color = "disabled" if mode == QIcon.Mode.Disabled else color
        renderer = QSvgRenderer(_drawing(self._name, getattr(colors(), color)))
        renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        renderer.render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _IconEngine(self._name, self._color)
