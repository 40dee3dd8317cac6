"""A form is made from a declaration of settings, with each setting explained under it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from workbench.gui import theme
from workbench.gui.widgets.basics import label
from workbench.gui.widgets.layout import column_in, row
from workbench.gui.widgets.pickers import pick_file
from workbench.settings import Setting, Value, describe

_WIDEST = 2**31 - 1
FIELD_WIDTH = 130


@dataclass(frozen=True)
class Field:
    widget: QWidget
    get: Callable[[], Value]
    set: Callable[[Any], None]


class _NoWheel:
    """Scrolling past a setting must not change it."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Choice(_NoWheel, QComboBox):
    pass


class _Whole(_NoWheel, QSpinBox):
    pass


class _Decimal(_NoWheel, QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        point = self.locale().decimalPoint()
        return super().textFromValue(value).rstrip("0").removesuffix(point)


class FormScroll(QScrollArea):
    """The form's fields end in line with those above it, until a scroll bar needs the room."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_form(self, form: QWidget) -> None:
        form.setContentsMargins(0, 4, 0, 0)
        self.setWidget(form)
        form.setAutoFillBackground(False)


class SettingsForm(QWidget):
    """`skip` names the settings that the caller shows in its own way."""

    changed = Signal()

    def __init__(
        self,
        declaration: type,
        values: Mapping[str, Value] | None = None,
        skip: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._settings = [each for each in describe(declaration) if each.name not in skip]
        self.fields = {each.name: self._field(each) for each in self._settings}
        self._shown: Collection[str] = self.fields
        self._blocks: dict[str, QWidget] = {}
        self._layout = column_in(self, spacing=10)
        self._layout.addStretch()
        self.set_values(values or {})

    def values(self) -> dict[str, Value]:
        return {name: field.get() for name, field in self.fields.items()}

    def changed_values(self) -> dict[str, Value]:
        """Return the values that differ from their defaults."""
        values = self.values()
        return {s.name: values[s.name] for s in self._settings if values[s.name] != s.default}

    def set_values(self, values: Mapping[str, Value]) -> None:
        """Show these values, and the defaults of the rest, without emitting `changed`."""
        with QSignalBlocker(self):
            for each in self._settings:
                self.fields[each.name].set(values.get(each.name, each.default))

    def show_only(self, names: Collection[str]) -> None:
        self._shown = names
        if self.isVisible():
            self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        """Styling widgets is slow, so a field joins the form only when it is first to be seen."""
        place = 0
        for each in self._settings:
            wanted = each.name in self._shown
            if wanted and each.name not in self._blocks:
                self._blocks[each.name] = self._block(each, self.fields[each.name].widget)
                self._layout.insertWidget(place, self._blocks[each.name])
            if block := self._blocks.get(each.name):
                block.setVisible(wanted)
                place += 1

    def _block(self, setting: Setting, widget: QWidget) -> QWidget:
        widget.setAccessibleName(setting.label)
        widget.setAccessibleDescription(setting.help)
        block = QWidget(self)
        layout = column_in(block, spacing=2)
        if isinstance(widget, QComboBox | QSpinBox | QDoubleSpinBox):
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            widget.setMinimumWidth(FIELD_WIDTH)
            name = label(setting.label, wrap=True)
            layout.addLayout(row(name, widget, grow=name))
        else:
            if not isinstance(widget, QCheckBox):
                layout.addWidget(label(setting.label))
            layout.addWidget(widget)
        layout.addWidget(label(setting.help, "hint", wrap=True))
        return block

    def _field(self, setting: Setting) -> Field:
        if isinstance(setting.default, bool):
            box = QCheckBox(setting.label)
            box.toggled.connect(self.changed)
            return Field(box, box.isChecked, box.setChecked)
        if not isinstance(setting.default, str):
            return self._number_field(setting)
        if setting.choices:
            combo = _Choice()
            combo.addItems(list(setting.choices))
            combo.currentIndexChanged.connect(self.changed)
            return Field(combo, combo.currentText, combo.setCurrentText)
        if setting.kind == "text":
            text = QPlainTextEdit(tabChangesFocus=True)
            text.setMaximumHeight(110)
            text.textChanged.connect(self.changed)
            return Field(text, text.toPlainText, text.setPlainText)
        line = QLineEdit()
        line.textChanged.connect(self.changed)
        if setting.kind == "file":
            browse = line.addAction(theme.icon("open"), QLineEdit.ActionPosition.TrailingPosition)
            browse.setText("Choose a file")
            browse.triggered.connect(
                lambda: line.setText(str(pick_file(self, setting.label) or line.text()))
            )
        return Field(line, line.text, line.setText)

    def _number_field(self, setting: Setting) -> Field:
        low, high = max(setting.low, -_WIDEST), min(setting.high, _WIDEST)
        spin: QSpinBox | QDoubleSpinBox
        if isinstance(setting.default, int):
            spin = _Whole(minimum=int(low), maximum=int(high))
        else:
            spin = _Decimal(decimals=8)
            spin.setRange(low, high)
            spin.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        spin.setMaximumWidth(FIELD_WIDTH)
        spin.valueChanged.connect(self.changed)
        return Field(spin, spin.value, spin.setValue)
