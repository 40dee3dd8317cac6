"""This command adds the selected word to the project's dictionary."""

from functools import partial

from workbench.annotation.dictionary.adding import Addition, plan_addition, why_not_addable
from workbench.gui.editor.commands.editing import CommandGroup


class DictionaryCommands(CommandGroup):
    def add_word(self) -> None:
        state = self.state
        if reason := why_not_addable(state.row):
            self.say(reason)
            return
        plan = partial(
            plan_addition,
            state.project,
            state.correction.entry.id,
            state.sentence,
            state.word,
            state.correction.corrected_tags(state.word),
        )

        def make(addition: Addition) -> None:
            addition.make(state.project)
            self.say(addition.account)

        state.session.jobs.start("Adding to the dictionary", plan, make)
