"""The Editor as the simulated linguist has it before her, without its window."""

from collections.abc import Callable, Collection, Sequence
from enum import StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.advice import ArcAdvice, Habits
from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.fixes import Fix, fixes_for
from workbench.annotation.walking import Walk
from workbench.project.checking import project_rules
from workbench.project.direction import project_direction
from workbench.project.project import Project
from workbench.project.reviews import CONFIRM
from workbench.treebank import edits
from workbench.treebank.passing import NOTHING_PASSED, Passing
from workbench.treebank.sentence import Cell, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model


class Work(StrEnum):
    """This is what a key is pressed for. A whole analysis counts under TAGS."""

    MOVING = auto()
    WORDS = auto()
    TAGS = auto()
    FEATURES = auto()
    LEMMAS = auto()
    ARCS = auto()
    ACCEPTING = auto()


class Stroke(NamedTuple):
    #: This is a typed character, or a key as the manual names it, such as "Shift+G" or "Return".
    key: str
    work: Work


class WordEdit(NamedTuple):
    """This is an edit of one word, which the full stop can make again on another."""

    label: str
    work: Work
    change: Callable[[Sentence, int], Sentence]
    #: This names the cells of a word that the edit gives, even if their values stay as they were.
    chosen: Callable[[Sentence, int], Collection[Cell]] = lambda sentence, word: ()
    #: The selection then goes on by itself.
    goes_on: bool = True


class Desk:
    """This does for the simulation what `EditorState` does for the widgets, and notes the keys."""

    def __init__(self, project: Project, model: "Model") -> None:
        self.project, self.model = project, model
        self.rules, self.habits = project_rules(project), Habits()
        self._direction = project_direction(project)
        self.last_edit: WordEdit | None = None
        self.correction: Correction
        #: This is the tree that she is making of the open sentence.
        self.gold: Sentence
        #: These are the keys that she has pressed since it opened.
        self.strokes: list[Stroke] = []
        self.word, self.walk = 1, Walk()
        #: A run asks about some words only, so she passes no others and nothing goes on by itself.
        self.is_asked = False
        self._advice: ArcAdvice | None = None

    def open(self, id: int, gold: Sentence) -> None:
        self.correction, self.gold, self.strokes = Correction(self.project, id), gold, []
        self.word, self.walk, self.is_asked = 1, Walk(), False
        self.propose()

    def propose(self) -> None:
        if self.correction.wants_proposal:
            basis = self.sentence
            self.correction.propose(basis, proposal_for(self.project, self.model, basis))

    @property
    def sentence(self) -> Sentence:
        return self.correction.sentence

    @property
    def row(self) -> Word:
        return self.sentence.words[self.word - 1]

    @property
    def wanted(self) -> Word:
        """This is the selected word in the gold tree, once the words are right."""
        return self.gold.words[self.word - 1]

    @property
    def arrows(self) -> tuple[str, str]:
        """These are the arrows to the next word and to the one before."""
        return ("Left", "Right") if self._direction.is_rtl(self.sentence) else ("Right", "Left")

    @property
    def advice(self) -> ArcAdvice:
        known = self._advice
        if not (known and known.sentence is self.sentence and known.word == self.word):
            known = ArcAdvice(self.model, self.sentence, self.word, self.rules.relations)
        self._advice = known
        return known

    @property
    def subject(self) -> tuple[Project, int, "Model", Sentence, int]:
        """This is what the functions that make offers for the selected word are given."""
        return self.project, self.correction.entry.id, self.model, self.sentence, self.word

    def card(self, cells: Collection[Cell]) -> dict[int, Fix]:
        """Return the fixes of these cells that the selected word's card shows."""
        return fixes_for(self.project, self.correction.entry.id, self.advice, cells)

    def select(self, word: int) -> None:
        self.word = word
        self.walk.arrive(word)

    def pass_word(self) -> None:
        self.correction.pass_words(self.walk.passed_by_leaving(self.word))

    def select_least_sure(self) -> None:
        if self.walk.led_to == self.word:
            self.pass_word()
        self.select(self.walk.to_least_sure(self.sentence, self.word) or self.word)

    @property
    def passed_by_fixing(self) -> Passing:
        return self.walk.passed_by_fixing(range(self.word, self.word + 1), is_led=self.is_asked)

    def go_on_from_fix(self) -> None:
        if self.is_asked:
            return
        fixed, span = self.word, range(self.word, self.word + 1)
        self.select(self.walk.after_fix(self.sentence, span))
        self.walk.came_from = fixed if self.word != fixed else 0

    def confirm(self) -> None:
        """Press Space, which also tells the parser that the selected word's arc is right."""
        self.press(Work.MOVING, ["Space"])
        last, passed = self.last_edit, self.passed_by_fixing
        self.apply(CONFIRM, edits.confirm(self.sentence, [self.word]), passed=passed)
        self.correction.pass_words(passed)
        self.last_edit = last
        self.select(self.walk.onwards(self.sentence, self.word))

    def press(self, work: Work, keys: Sequence[str]) -> None:
        self.strokes += [Stroke(key, work) for key in keys]

    def apply(
        self,
        label: str,
        edited: Sentence,
        chosen: Collection[tuple[int, Cell]] = (),
        passed: Passing = NOTHING_PASSED,
    ) -> None:
        """Store an edit with its re-parse."""
        self.last_edit, self.walk.came_from = None, 0
        self.correction.edit(label, edited, self.model, self.model, chosen, passed)
        self.propose()

    def edit(self, keys: Sequence[str], edit: WordEdit) -> None:
        """Press the keys that make this edit of the selected word."""
        self.press(edit.work, keys)
        chosen = {(self.word - 1, cell) for cell in edit.chosen(self.sentence, self.word)}
        self.apply(edit.label, edit.change(self.sentence, self.word), chosen, self.passed_by_fixing)
        self.last_edit = edit
        if edit.goes_on:
            self.go_on_from_fix()

    def repeated(self, *works: Work) -> Word | None:
        """Return what the full stop would make of the selected word, if it does such work."""
        if self.last_edit and self.last_edit.work in works:
            return self.last_edit.change(self.sentence, self.word).words[self.word - 1]
        return None

    def repeat(self) -> None:
        assert self.last_edit
        self.edit(["."], self.last_edit)

    def accept(self) -> None:
        self.press(Work.ACCEPTING, ["Return"])
        self.correction.accept()
        self.habits.learn(self.sentence)
