"""This command makes a rule from the selected words."""

from workbench.annotation.rules import correction_of
from workbench.gui.corpus.search.rules.by_example import ByExampleDialog
from workbench.gui.editor.commands.editing import CommandGroup
from workbench.treebank.knowledge.rules.describing import describe


class RuleCommands(CommandGroup):
    def others_like_this(self) -> None:
        state = self.state
        id, sentence = state.correction.entry.id, state.sentence
        present = describe(sentence, state.span)
        correction = correction_of(state.project, id, sentence, state.span)
        ByExampleDialog(self.canvas, state.session, id, present, correction).open()
