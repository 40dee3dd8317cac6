"""These commands give a word a whole analysis, and carry a correction to other words."""

from functools import partial

from workbench.annotation.spellings.entries import offered_spelling
from workbench.annotation.words import occurrences
from workbench.annotation.words.offers import Offer, offers
from workbench.gui.corpus.lexicon.change import ChangeWordsDialog, describe_analysis
from workbench.gui.editor.commands.editing import CommandGroup
from workbench.gui.editor.commands.noisy import Noisy
from workbench.gui.editor.commands.picker import Picker, PickerRow
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.gui.editor.wording import percent
from workbench.gui.jobs import Latest
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.selected import cells_of_analysis
from workbench.treebank.edits.typos import correct_form
from workbench.treebank.sentence import EMPTY, TAGS, Cell, Sentence
from workbench.wording import counted


class Analyses(CommandGroup):
    def __init__(self, state: EditorState, canvas: TreeCanvas, picker: Picker) -> None:
        super().__init__(state, canvas, picker)
        self._counting = Latest(canvas, state.session.jobs, "Looking for the same word", delay=250)
        self._offered: object = None
        self._holds_offers = False
        self._noisy = Noisy(state, canvas, picker)
        state.changed.connect(self._offer_elsewhere)
        state.opened.connect(self._counting.cancel)
        # An offer that came late would hide what the status bar says of a new entry.
        state.session.knowledge_changed.connect(self._counting.cancel)

    def choose(self) -> None:
        state, now = self.state, WordAnalysis.of(self.state.row)
        id, sentence, word = state.correction.entry.id, state.sentence, state.word
        found = state.at_once(lambda model: offers(state.project, id, model, sentence, word))
        if not found:
            self.say("Neither the model nor your trees have an analysis yet. Press T for a tag.")
            return
        choices = {_choice(offer, offer.analysis == now): offer.analysis for offer in found}
        listed = {choice.value: analysis for choice, analysis in choices.items()}
        self.ask(
            f"Analysis of {self.names}",
            lambda text: self.take(listed[text], goes_on=True),
            list(choices),
            listed_only=True,
        )

    def take(self, analysis: WordAnalysis, goes_on: bool = False) -> None:
        """Give the analysis to the selected words. One that is spelt otherwise keeps its lemma."""
        form = intended(self.state.sentence, self.state.word)

        def cells(word: int) -> list[Cell]:
            offered = cells_of_analysis(self.state.sentence, word, form)
            return [cell for cell in offered if cell in self.state.annotated_cells]

        def give(sentence: Sentence, word: int) -> Sentence:
            return set_tags(sentence, word, analysis.cells(cells(word)))

        self.edit_each("Change the analysis", give, cells, goes_on=goes_on)

    def elsewhere(self) -> None:
        """Preview the word's correction, or else its whole analysis, on others spelt like it.

        A corrected spelling reaches the others as an entry, which brings all the marks of a typo.
        """
        state = self.state
        if state.correction.corrected_tags(state.last_corrected):
            state.select(state.last_corrected)
        if offered_spelling(state.sentence, state.word, state.session.knowledge):
            self._noisy.remember_spelling()
            return
        values = state.correction.corrected_tags(state.word)
        if not values and state.row.upos == EMPTY:
            self.say("Give this word a tag first.")
            return
        annotated = [cell for cell in TAGS if cell in state.annotated_cells]
        values = values or WordAnalysis.of(state.row).cells(annotated)
        find = partial(self._differing(), values)
        ChangeWordsDialog(self.canvas, state.session, state.row.form, values, find).open()

    def _differing(self) -> "partial[list[occurrences.Occurrence]]":
        return partial(occurrences.differing, self.state.project, self.state.row.form)

    def hold_offers(self, on: bool) -> None:
        """While the grid is open, Shift+A is the key of a value, so its offer has to wait."""
        self._holds_offers = on
        self._counting.cancel()
        self._offer_elsewhere()

    def _offer_elsewhere(self) -> None:
        if self._holds_offers or not self.state.is_open:
            return
        state, name = self.state, self.name
        values = state.correction.corrected_tags(state.word)
        subject = state.correction.entry.id, state.word, values
        if not values or subject == self._offered or correct_form(state.row):
            return
        self._offered = subject

        def offer(found: list[occurrences.Occurrence]) -> None:
            more = " or more" if len(found) == occurrences.MOST_OFFERED else ""
            if found and state.last_corrected == subject[1] and not state.correction.left_gold:
                self.say(
                    f"{name} lacks this correction in {counted(len(found), 'other place')}{more}. "
                    "Shift+A shows a preview."
                )

        self._counting.request(partial(self._differing(), values), offer)


def _choice(offer: Offer, is_present: bool) -> PickerRow:
    mark = percent(offer.probability)
    if is_present:
        mark = f"✓ {mark}".strip()
    used = f"{offer.times}× before" if offer.times else ""
    return PickerRow(describe_analysis(offer.analysis), mark, used)
