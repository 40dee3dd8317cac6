"""These commands change the features of the words that are selected in the grid."""

from functools import partial

from workbench.annotation.morphology.grid import FeatureChange, all_have, toggling, with_changes
from workbench.errors import WorkbenchError
from workbench.gui.editor.commands.editing import CommandGroup
from workbench.gui.editor.commands.picker import Picker, PickerRow
from workbench.gui.editor.grid.page import FeatureGrid
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.treebank.edits.values import items
from workbench.treebank.sentence import Cell


class FeatureCommands(CommandGroup):
    def __init__(
        self, state: EditorState, canvas: TreeCanvas, picker: Picker, grid: FeatureGrid
    ) -> None:
        super().__init__(state, canvas, picker)
        self._grid = grid
        #: These changes were made one after another to these words. The full stop repeats them all.
        self._made: list[FeatureChange] = []
        self._made_to = range(0)
        grid.value_chosen.connect(self._toggle)
        grid.list_wanted.connect(self._choose)
        grid.cleared.connect(lambda name: self._change(FeatureChange(name, None)))
        grid.repeated.connect(self._repeat)
        grid.finished.connect(self._finish)

    def open_grid(self) -> None:
        state = self.state
        if self.refuses("FEATS"):
            return
        if Cell.FEATS not in state.cells:
            self.say(f"Only the {state.layer} are on show. Ctrl+P chooses another pass.")
        else:
            self._made, self._made_to = [], range(0)
            self._grid.open()

    def _finish(self) -> None:
        self._grid.shut()
        if self._made_to == self.state.span:
            self.state.go_on_from_fix()

    def _toggle(self, feature: str) -> None:
        if not feature.partition("=")[2]:
            raise WorkbenchError("Write a feature as Name=Value.")
        self._change(toggling(self.state.sentence, self.state.span, feature))

    def _change(self, change: FeatureChange) -> None:
        state = self.state
        # A change that has since been undone is not repeated.
        holding = [each for each in self._made if state.row.features.get(each.name) == each.value]
        made = [*holding, change] if self._made_to == state.span else [change]
        self.edit_each("Change FEATS", partial(with_changes, made))
        self._made, self._made_to = made, state.span
        if change.name in self._grid.table.names:
            self._grid.table.name = change.name
            self._grid.table.show_cursor()

    def _repeat(self) -> None:
        if self._made:
            self.edit_each("Change FEATS", partial(with_changes, self._made))
            self._made_to = self.state.span
        else:
            self.say("There is no change of features to repeat.")

    def _choose(self, name: str) -> None:
        state, parent = self.state, self.picker.parentWidget()
        assert parent
        own = items(state.row.feats)
        now = [each for each in own if all_have(state.sentence, state.span, each)]
        known = state.known_values("FEATS", state.row)
        choices = [
            PickerRow(feature, "✓" if feature in now else "", known.get(feature, ""))
            for feature in dict.fromkeys([*now, *known])
            if name in ("", feature.partition("=")[0])
        ]
        title = f"{name or 'Features'} of {self.names}. Picking a value sets or clears it"
        self.picker.ask(title, self._grid.cursor_rect(parent), self._toggle, choices)
