"""This module gives the Editor's commands their names, their keys and their menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.annotation.fixes import ANALYSIS_DIGITS, ARC_DIGITS
from workbench.gui.editor.commands.analyses import Analyses
from workbench.gui.editor.commands.dictionary import DictionaryCommands
from workbench.gui.editor.commands.editing import Corrections, Moves
from workbench.gui.editor.commands.features import FeatureCommands
from workbench.gui.editor.commands.fixing import FixCommands
from workbench.gui.editor.commands.noisy import Noisy
from workbench.gui.editor.commands.passes import Passes
from workbench.gui.editor.commands.picker import Picker
from workbench.gui.editor.commands.rules import RuleCommands
from workbench.gui.editor.commands.structure import Structure
from workbench.gui.editor.grid.page import FeatureGrid
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.gui.widgets import action
from workbench.gui.widgets.basics import Keys
from workbench.gui.widgets.tree.preview import save_picture
from workbench.gui.widgets.tree.viewport import ZOOM_STEP
from workbench.treebank.sentence import ROOT


class Commands:
    """Plain keys work in the tree only, so that they never catch what the user types elsewhere."""

    def __init__(
        self, panel: QWidget, canvas: TreeCanvas, picker: Picker, grid: FeatureGrid
    ) -> None:
        self._panel, self._canvas, self._grid = panel, canvas, grid
        parts = canvas.state, canvas, picker
        self.corrections = Corrections(*parts)
        self.analyses = Analyses(*parts)
        self.features = FeatureCommands(*parts, grid)
        grid.toggled.connect(lambda: self.analyses.hold_offers(grid.is_open))
        self.fixing = FixCommands(self.corrections, self.analyses)
        self.dictionary = DictionaryCommands(*parts)
        self.rules = RuleCommands(*parts)
        self.passes = Passes(self.corrections)
        self.all: list[QAction] = []
        #: This menu holds the commands for a right click. The menu bar shows the same ones.
        self.menu = QMenu(panel)
        self._correcting(self.corrections)
        self.menu.addSeparator()
        self.noisy = Noisy(*parts)
        self._structure(self.menu.addMenu("Words and sentences"), Structure(*parts))
        self._noisy(self.menu.addMenu("Typos and repairs"), self.noisy)
        self._moving(self.menu.addMenu("Go to"), Moves(*parts))
        self._passes(self.menu.addMenu("Passes and questions"), self.passes)
        self.view = self.menu.addMenu("Show")
        self._viewing()
        self.menu.addSeparator()
        self._finishing(self.corrections)

    def add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], object],
        keys: Keys = (),
        icon: str = "",
        anywhere: bool = False,
    ) -> QAction:
        """Add a command. Its keys work in the tree, or with `anywhere` in the whole panel."""

        def in_the_tree() -> None:
            self._grid.shut()
            # Leaving a cell or the comments stores what the user has typed there.
            self._panel.setFocus()
            run()

        command = action(self._panel, text, in_the_tree, keys, icon)
        command.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        command.setShortcutVisibleInContextMenu(True)
        command.setIconVisibleInMenu(False)
        # A held key must not accept or delete one thing after another.
        command.setAutoRepeat(menu.title() in ("Go to", "Show"))
        (self._panel if anywhere else self._canvas).addAction(command)
        menu.addAction(command)
        self.all.append(command)
        return command

    def _correcting(self, group: Corrections) -> None:
        add, heads = partial(self.add, self.menu), self.menu.addMenu("Attach")
        self.add(heads, "Attach to a head chosen by its hint", self._canvas.offer_heads, "H")
        self.add(heads, "Make this word the root", partial(group.attach, ROOT, goes_on=True), "0")
        fixes = self.menu.addMenu("Take a fix")
        for kind, digits in (("arc", ARC_DIGITS), ("analysis", ANALYSIS_DIGITS)):
            for digit in digits:
                take = partial(self.fixing.take, digit)
                self.add(fixes, f"Take {kind} {digit} from the card", take, str(digit))
        self.idea = self.add(fixes, "Take the better idea", self.fixing.take_idea, "Tab")
        add("Change the relation…", group.relabel, "R")
        add("Choose a whole analysis…", self.analyses.choose, ",")
        add("Change the tag…", partial(group.change, "UPOS"), "T")
        add("Change the features in a grid", self.features.open_grid, "F")
        add("Change the lemma…", partial(group.change, "LEMMA"), "L")
        add("Change XPOS…", partial(group.change, "XPOS"), "X")
        add("Change MISC…", partial(group.change, "MISC"))
        add("Repeat the last edit", group.repeat, ".")
        add("Correct the same word elsewhere…", self.analyses.elsewhere, "Shift+A")
        add("Add the word to the dictionary", self.dictionary.add_word, "Shift+D")
        add("Find others like this, or make a rule…", self.rules.others_like_this, "Shift+O")
        self.menu.addSeparator()
        add("Confirm this arc", group.confirm, "Space")
        add("Confirm all arcs up to here", partial(group.confirm, from_start=True), "Shift+Space")
        add("Unlock this arc", group.unlock, "U")
        add("Let the passed words move again", group.release_passed, "Shift+U")
        add("Re-parse now", group.parse_again, "Ctrl+R", anywhere=True)
        state = group.state
        self.reparse = add(
            "Re-parse after each correction", lambda: state.set_reparsing(not state.reparsing)
        )
        self.reparse.setCheckable(True)
        self.reparse.setChecked(state.reparsing)
        going_on = add("Go on after a fix", lambda: state.set_going_on(not state.goes_on))
        going_on.setCheckable(True)
        going_on.setChecked(state.goes_on)
        retrain = add("Train as trees are added", state.retrainer.toggle)
        retrain.setCheckable(True)
        retrain.setChecked(state.retrainer.enabled)

    def _structure(self, menu: QMenu, group: Structure) -> None:
        add = partial(self.add, menu)
        add("Retype the word…", partial(self.corrections.change, "FORM"), ["E", "F2"])
        add("Split the word…", group.split_word, "S")
        add("Merge with the next word", self.noisy.merge_words, "M")
        add("Insert a word after…", partial(group.insert_word, before=False), "I")
        add("Insert a word before…", partial(group.insert_word, before=True), "B")
        # A Mac's own keyboard has no Delete key, so Command+Backspace does the same.
        add("Delete the word", group.delete_words, ["Delete", "Ctrl+Backspace"])
        add("Add or remove the space after the word", group.toggle_space, "W")
        add("Make or remove a multiword token…", group.group, "Shift+G")
        menu.addSeparator()
        add("Split the sentence before this word", group.split_sentence, "Ctrl+B")
        self.split_post = add("Split the post into sentences", group.split_post, "Ctrl+Shift+B")
        self.merge_sentences = add("Merge with the next sentence", group.merge_sentences, "Ctrl+J")
        menu.addSeparator()
        add("Add an enhanced dependency…", group.add_edge, "A")
        add("Remove an enhanced dependency…", group.remove_edge)
        add("Add an empty node…", group.add_empty_node, "O")
        add("Delete an empty node…", group.delete_empty_node)

    def _noisy(self, menu: QMenu, group: Noisy) -> None:
        add = partial(self.add, menu)
        add("Mark a stray or missing space (goeswith)", group.mark_space, "G")
        add("Mark a typo…", group.mark_typo, "Y")
        add("Always correct this spelling", group.remember_spelling, "Shift+Y")
        add("Mark the word's language…", group.mark_language, "Shift+L")
        add("Repair the problem", group.repair, "Shift+P")

    def _moving(self, menu: QMenu, group: Moves) -> None:
        add, state = partial(self.add, menu), group.state
        add("The least sure word", group.to_least_sure, "N")
        add("Any word, by its hint", self._canvas.offer_words, "J")
        add("Back to the word just fixed", group.to_last_fixed, "Backspace")
        add("The next problem", group.to_problem, "P")
        for side in ("Left", "Right"):
            move = partial(group.sideways, right=side == "Right")
            add(f"The word to the {side.lower()}", move, side)
            add(
                f"Select more words to the {side.lower()}",
                partial(move, extend=True),
                f"Shift+{side}",
            )
        add("The word's head", group.to_head, "Up")
        add("The word's nearest dependent", group.to_dependent, "Down")
        add("The first word", lambda: state.select(1), "Home")
        add("The last word", lambda: state.select(len(state.sentence.words)), "End")
        menu.addSeparator()
        turn = group.to_sentence
        self.previous = add(
            "Previous sentence", partial(turn, -1), "PgUp", icon="previous", anywhere=True
        )
        self.next = add("Next sentence", partial(turn, 1), "PgDown", icon="next", anywhere=True)

    def _passes(self, menu: QMenu, group: Passes) -> None:
        self.add(menu, "Choose a pass or questions…", group.choose, "Ctrl+P", anywhere=True)
        menu.addSeparator()
        for choice in group.choices:
            self.add(menu, choice.title, choice.run)

    def _viewing(self) -> None:
        add, canvas = partial(self.add, self.view), self._canvas
        self.hierarchy = add(
            "Hierarchical view", lambda: canvas.show_hierarchy(not canvas.hierarchy), "V", "tree"
        )
        self.hierarchy.setCheckable(True)
        for option, text, key in (
            ("lines", "Long sentences whole, on several lines", "Shift+W"),
            ("lemmas", "Lemmas under the words", ""),
            ("xpos", "XPOS beside the tags", ""),
            ("features", "Features under the words", ""),
        ):
            shown = add(text, partial(canvas.toggle, option), key or ())
            shown.setCheckable(True)
            shown.setChecked(canvas.shows(option))
        turned = add("Override the direction of writing", canvas.reverse_direction, "Ctrl+Alt+D")
        turned.setCheckable(True)
        turned.setChecked(canvas.session.direction.forced is not None)
        self.zooms = [
            add(
                "Zoom out",
                lambda: canvas.set_zoom(canvas.scale / ZOOM_STEP),
                ["-", "Ctrl+-"],
                "zoom-out",
            ),
            add(
                "Zoom in",
                lambda: canvas.set_zoom(canvas.scale * ZOOM_STEP),
                ["+", "=", "Ctrl++", "Ctrl+="],
                "zoom-in",
            ),
            add("Fit the whole tree, or zoom automatically", canvas.toggle_fit, "Z", "fit"),
        ]
        self.view.addSeparator()

    def _finishing(self, group: Corrections) -> None:
        add, state = partial(self.add, self.menu), group.state
        self.go_on = add("Accept and go on", self.passes.go_on, ["Return", "Enter"])
        add(
            "Accept the whole tree",
            self.passes.accept_whole,
            ["Ctrl+Return", "Ctrl+Enter"],
            anywhere=True,
        )
        self.skip = add("Skip", group.skip, "K", "skip")
        self.flag = add("Flag…", group.flag, "Q", "flag")
        self.picture = add(
            "Save the tree as a picture…",
            lambda: save_picture(self._panel, state.session, state.sentence),
            icon="export",
        )
