"""Quick, standard and best are shown as three tiles, of which one is chosen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QRadioButton, QWidget

from workbench.gui.jobs import Latest
from workbench.gui.session import Session
from workbench.gui.widgets import column_in, label, lines, row
from workbench.learning import choices
from workbench.learning.training import recipe_name
from workbench.models.recipe import Recipe

#: This is the distance from a radio button's edge to its text, in pixels.
_INDENT = 23


class _Tile(QFrame):
    """A click anywhere on the tile presses its radio button."""

    def __init__(self, title: str, about: str) -> None:
        super().__init__()
        self.setProperty("role", "choice")
        self.radio = QRadioButton(title)
        self.about = label(about, "muted", wrap=True)
        self.time = label(" ", wrap=True)
        self.time.setToolTip("Estimated from timings on this computer")
        self.download = label(role="muted")
        details = lines(self.about, self.time, spacing=3)
        details.setContentsMargins(_INDENT, 0, 0, 0)
        column_in(self, row(self.radio, None, self.download), details, spacing=3, margins=(10, 8))
        self.radio.toggled.connect(self._mark)

    def show_cost(self, cost: choices.Cost) -> None:
        self.time.setText(cost.time)
        self.download.setText(cost.download)
        self.radio.setAccessibleDescription(f"{self.about.text()} {cost.time}. {cost.download}.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.radio.setFocus()
            self.radio.click()

    def _mark(self, chosen: bool) -> None:
        self.setProperty("chosen", chosen)
        self.style().polish(self)
        self.update()


class ChoiceList(QWidget):
    #: The user picked this `Recipe`.
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._estimating = Latest(self, session.jobs, "Estimating the parsers' times", delay=0)
        self.tiles = {name: _Tile(name.title(), about) for name, about in choices.ABOUT.items()}
        #: This is the last recipe that was none of the three. Its tile stays, so that a click on
        #: another loses nothing.
        self._own = self._present = Recipe()
        self.own = _Tile("Your own", "")
        self._group = QButtonGroup(self)
        column_in(self, *self.tiles.values(), self.own, spacing=6).addStretch()
        for tile in (*self.tiles.values(), self.own):
            self._group.addButton(tile.radio)
        self._group.buttonClicked.connect(self._clicked)
        self.own.time.hide()
        self.own.hide()

    def show_recipe(self, recipe: Recipe) -> None:
        self._present = recipe
        tile = self.tiles.get(choices.choice_of(recipe) or "", self.own)
        if tile is self.own:
            self._own = recipe
            tile.about.setText(recipe_name(recipe))
            tile.show()
        tile.radio.setChecked(True)
        self.setFocusProxy(tile.radio)

    def refresh(self) -> None:
        self._estimating.request(lambda _: choices.costs(self._project), self._show_costs)

    def _show_costs(self, costs: dict[str, choices.Cost]) -> None:
        for name, cost in costs.items():
            self.tiles[name].show_cost(cost)

    def _clicked(self, radio: QRadioButton) -> None:
        name = next((name for name, tile in self.tiles.items() if tile.radio is radio), None)
        self.chosen.emit(choices.recipe_for(name, self._present) if name else self._own)
