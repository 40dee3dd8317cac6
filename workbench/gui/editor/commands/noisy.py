"""These commands deal with typos, wrong spaces, other languages and obvious repairs."""

from workbench.annotation import noisy
from workbench.annotation.spellings.entries import offered_spelling
from workbench.gui.editor.commands.editing import CommandGroup
from workbench.gui.editor.commands.picker import PickerRow
from workbench.treebank import edits
from workbench.treebank.edits.noisy import intended, pieces
from workbench.treebank.languages import language_code, languages, titles_by_any_name
from workbench.treebank.repairs import repair_of
from workbench.treebank.sentence import Sentence, pairs
from workbench.treebank.text.direction import isolate
from workbench.treebank.validation import validate

_NO_MARK = "No mark"


class Noisy(CommandGroup):
    def mark_space(self) -> None:
        span = self.state.span
        self._store_spacing(edits.mark_space(self.state.sentence, span[0], span[-1]))
        self.state.last_edit = self.mark_space

    def merge_words(self) -> None:
        state, first = self.state, self.state.span[0]
        edited = noisy.merged(state.sentence, first, max(state.span[-1], first + 1), state.rules)
        if len(edited.words) < len(state.sentence.words):
            state.apply("Merge words", edited, first)
        else:
            self._store_spacing(edited)
        state.last_edit = self.merge_words

    def _store_spacing(self, edited: Sentence) -> None:
        state, first = self.state, self.state.span[0]
        span = pieces(edited, first)
        if span != pieces(state.sentence, first):
            self.say(f"Joined by goeswith as “{isolate(intended(edited, first))}”.")
            tagged = state.at_once(lambda model: noisy.retagged(model, edited, span))
            state.apply("Join pieces", tagged, span[0])
            return
        now, before = (
            sum("CorrectSpaceAfter" in token.misc for token in each.tokens)
            for each in (edited, state.sentence)
        )
        state.apply("Mark a wrong space", edited)
        self.say("The space is marked as wrong." if now > before else "The space has no mark now.")

    def mark_typo(self) -> None:
        state = self.state
        title = f"The right spelling of {self.name}. The post keeps its own; empty means no typo"
        self.ask(title, self._store_spelling, text=intended(state.sentence, state.word))
        self.picker.line.selectAll()

    def _store_spelling(self, spelling: str) -> None:
        state, before = self.state, self.state.sentence
        span = pieces(before, state.word)
        edited = edits.mark_typo(before, state.word, spelling)
        words = range(span[0], span[-1] + 1 + len(edited.words) - len(before.words))
        if edited != before:
            tagged = state.at_once(lambda model: noisy.retagged(model, edited, words))
            state.apply("Mark a typo", tagged, span[0])
        state.last_edit = lambda: self._store_spelling(spelling)

    def remember_spelling(self) -> None:
        """Make the selected word's correction an entry, so that it need not be made again."""
        state = self.state
        offer = offered_spelling(state.sentence, state.word, state.session.knowledge)
        if not offer:
            self.say("This word has no new correction to remember. Y gives its right spelling.")
            return
        last_edit = state.last_edit
        state.record(state.correction.remember_spelling(offer))
        state.last_edit = last_edit
        form, correct = map(isolate, offer.entry)
        self.say(f"From now on “{form}” is read as “{correct}”. The Language panel lists it.")

    def mark_language(self) -> None:
        """Ask for a language. The one chosen last comes first, or for a marked word "No mark"."""
        state, preferences, names = self.state, self.state.session.preferences, languages()
        last = preferences.get("editor/other_language", "en")
        common = (title for title, code in titles_by_any_name().items() if len(code) == 2)
        choices = [PickerRow(title) for title in dict.fromkeys([names.get(last, last), *common])]
        if now := pairs(state.row.misc).get("Lang"):
            choices.insert(0, PickerRow(_NO_MARK, "", f"now {names.get(now, now)}"))

        def store(name: str) -> None:
            code = None if name == _NO_MARK else language_code(name)
            state.apply("Mark the language", edits.mark_language(state.sentence, state.span, code))
            state.last_edit = lambda: store(name)
            preferences.put("editor/other_language", code or last)
            self.say(f"Marked as {names.get(code, code)}." if code else "The mark is removed.")

        subject = self.name if len(state.span) == 1 else f"these {len(state.span)} words"
        self.ask(f"The language of {subject}", store, choices)
        self.picker.asks_if_new = False

    def repair(self) -> None:
        """Make the selected word's repair, or else go to the next word that has one."""
        state = self.state
        problems = validate(state.sentence, state.rules)
        for problem in sorted(problems, key=lambda each: (each.word_id or 0) < state.word):
            if repair := repair_of(state.sentence, problem):
                if problem.word_id in (None, state.word):
                    state.apply("Repair", repair.sentence)
                    self.say(f"Repaired: {repair.title}.")
                else:
                    state.select(problem.word_id or state.word)
                    self.say(f"{problem.message} Shift+P again: {repair.title}.")
                return
        self.say("No problem of this tree has an obvious repair.")
