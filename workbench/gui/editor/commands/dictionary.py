"""This command adds the selected word to the project's dictionary."""

from workbench.gui.editor.commands.editing import CommandGroup


class DictionaryCommands(CommandGroup):
    def add_word(self) -> None:
        self.state.session.show_panel("language")
