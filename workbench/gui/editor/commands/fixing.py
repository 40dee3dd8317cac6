"""These commands make a whole fix with one key: one from the word's card, or a better idea."""

from workbench.annotation.advice import WholeArc
from workbench.annotation.fixes import ARC_DIGITS, nearest_idea
from workbench.gui.editor.commands.analyses import Analyses
from workbench.gui.editor.commands.editing import CommandGroup, Corrections
from workbench.gui.editor.wording import describe_idea
from workbench.treebank.passing import Passing


class FixCommands(CommandGroup):
    def __init__(self, corrections: Corrections, analyses: Analyses) -> None:
        super().__init__(corrections.state, corrections.canvas, corrections.picker)
        self._corrections, self._analyses = corrections, analyses

    def take(self, digit: int) -> None:
        """Take the fix that the card shows beside this digit, and no other."""
        state = self.state
        if state.are_fixes_unread:
            self.say("The fixes for this word are only just appearing. Look, then press again.")
            return
        if digit not in state.adviser.fixes:
            other = "H chooses any head" if digit in ARC_DIGITS else "T chooses any tag"
            self.say(f"The card has no fix {digit}. {other}.")
            return
        value = state.adviser.fixes[digit].value
        if isinstance(value, WholeArc):
            self._corrections.set_arc(*value, goes_on=True)
        else:
            self._analyses.take(value, goes_on=True)
        state.await_reading_of_fix()

    def take_idea(self) -> None:
        state = self.state
        if idea := nearest_idea(state.adviser.ideas, state.word):
            said = describe_idea(state.sentence, idea)
            passed = Passing([idea.word], state.cells)
            state.apply("Take a better idea", idea.taken(state.sentence), passed=passed)
            self.say(f"Taken. {said}")
