"""The Editor's views share this state: the queue, the open sentence and the selected word."""

import math
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from workbench.annotation.advice import ArcAdvice, Habits, known_values
from workbench.annotation.correcting import Correction, evidence, proposal_for
from workbench.annotation.ends.doubts import NO_DOUBTS, EndDoubts, end_doubts
from workbench.annotation.passes.checking import confirms_unseen
from workbench.annotation.passes.doubts import LayerInDoubt, layer_in_doubt
from workbench.annotation.queue import Queue
from workbench.annotation.retagging import Place
from workbench.annotation.retyping import account_of_retyping
from workbench.annotation.walking import Walk
from workbench.annotation.warmup import starter, warmed
from workbench.annotation.words.classes import has_open_members
from workbench.gui.editor.adviser import FixFinder
from workbench.gui.editor.proposer import Proposer
from workbench.gui.jobs import Latest
from workbench.gui.redivider import Redivider
from workbench.gui.retrainer import Retrainer
from workbench.gui.session import Session
from workbench.models.encoder.process import without_waiting
from workbench.project.checking import project_rules, tree_problems
from workbench.project.entry import Change, Entry
from workbench.project.stored.runs import asking
from workbench.treebank.knowledge.rules.problems import Guideline, guidelines_for
from workbench.treebank.layers import Layer, layer_alone
from workbench.treebank.passing import NOTHING_PASSED, Passing, passed_words
from workbench.treebank.sentence import Author, Cell, Sentence, Word
from workbench.treebank.validation import Problem

if TYPE_CHECKING:
    from workbench.models.model import Model

T = TypeVar("T")

#: A tree cannot be accepted until it has been on the screen for a glance. It needs the longer time
#: if a new model has put it in the place of the tree that the user was reading.
_GLANCE_SECONDS = 0.3
_READING_SECONDS = 1.0
#: Nor can it be accepted so soon after a fix that took no relation key. That Enter was a habit.
_HABIT_SECONDS = 1.0

_LEFT_GOLD = "This tree is not gold until you have checked what changed and accepted it."


class EditorState(QObject):
    #: Another sentence was opened, or none is open any more.
    opened = Signal()
    #: The open sentence, its status or its flag changed.
    changed = Signal()
    #: This follows `opened` and `changed`, and each move of the selection.
    selected = Signal()
    advised = Signal()
    validated = Signal()
    #: The doubts about where the open sentence ends came or went.
    doubted = Signal()
    #: The queue has other sentences, since untouched text was divided again.
    requeued = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.project = session, session.project
        self.queue = Queue(self.project, [], "")
        self._correction: Correction | None = None
        self.word = self._anchor = 1
        #: This is the one layer that is on show, in a pass or while a run asks about it.
        self.layer: Layer | None = None
        #: This is true once the user has asked to see all of the open sentence in spite of that.
        self._wants_whole = False
        #: This is the session's model, once its kernels are loaded and it answers without a wait.
        self._project_model: Model | None = None
        #: This is the last model asked for, and the same model bound by the present knowledge.
        self._bound: tuple[Model, Model] | None = None
        self._proposer = Proposer(session, self)
        self._proposer.loaded.connect(self._model_ready)
        self._proposed: Sentence | None = None
        self.reparsing: bool = session.preferences.get("editor/reparse", True)
        self.rules = project_rules(self.project)
        self.habits = Habits()
        self.problems: list[Problem] = []
        #: These are the user's rules that apply to the tree. They are found with its problems.
        self.guidelines: list[Guideline] = []
        self.end_doubts = NO_DOUBTS
        self._doubted_forms: tuple[str, ...] | None = None
        self.adviser = FixFinder(session, self)
        self.adviser.changed.connect(self.advised)
        self.walk = Walk()
        #: This says whether the selection goes on by itself after a fix.
        self.goes_on: bool = session.preferences.get("editor/go_on", True)
        #: Passing words stores nothing, so this keeps the trees that were left with such words.
        self._read: dict[int, tuple[Entry, Sentence]] = {}
        #: Calling this makes the last edit again, on the words that are selected then.
        self.last_edit: Callable[[], object] | None = None
        #: These say when the tree was first painted, and for how long it must be seen, if at all.
        self._shown_at = math.inf
        self._needs_seconds = 0.0
        #: The next sentence is parsed early. This holds the model, the sentence and its proposal.
        self._ahead: tuple[Model, Sentence, Sentence] | None = None
        #: The Editor made these changes itself, so it ignores them when the project announces them.
        self._own: list[Change] = []
        #: This says whether to turn to the sentence that an undo or a redo changes.
        self.following = False
        self.retrainer = Retrainer.of(session)
        self._redivider = Redivider.of(session)
        jobs = session.jobs
        self._doubting = Latest(self, jobs, "Checking the sentence's end", delay=60)
        self._warming = Latest(self, jobs, "Getting the model ready", delay=0)
        self._proposing = Latest(self, jobs, "Parsing the sentence", delay=0)
        self._validating = Latest(self, jobs, "Checking the tree", delay=120)
        self._preparing = Latest(self, jobs, "Parsing the next sentence", delay=60)
        self._reading = Latest(self, jobs, "Reading the sentence")
        self._counting = Latest(self, jobs, "Counting tags", delay=300)
        session.changed.connect(self._project_changed)
        session.model_changed.connect(self._warm)
        session.knowledge_changed.connect(self._model_ready)
        session.rules_changed.connect(self._rules_changed)
        self._warm()
        self._count_habits()

    @property
    def is_open(self) -> bool:
        return self._correction is not None

    @property
    def correction(self) -> Correction:
        assert self._correction
        return self._correction

    @property
    def sentence(self) -> Sentence:
        return self.correction.sentence

    @property
    def row(self) -> Word:
        return self.sentence.words[self.word - 1]

    @property
    def span(self) -> range:
        return range(min(self.word, self._anchor), max(self.word, self._anchor) + 1)

    @property
    def _asked(self) -> list[int]:
        if not self.is_open or self.queue.layer:
            return []
        return self.queue.asked(self.correction.entry.id, self.sentence)

    @property
    def is_asking(self) -> bool:
        """This is true if a waiting run wants only some of this sentence's words checked."""
        return bool(self._asked)

    @property
    def asked(self) -> list[int]:
        return self._in_doubt.words

    @property
    def _in_doubt(self) -> LayerInDoubt:
        return layer_in_doubt(self.sentence, self._asked, self.session.knowledge.unannotated)

    @property
    def shown(self) -> Sentence:
        """This is the sentence to draw, in which the layers that are not on show are blank."""
        return layer_alone(self.sentence, self.layer) if self.layer else self.sentence

    @property
    def cells(self) -> tuple[Cell, ...]:
        """These are the cells that the user is working on."""
        return self.layer.cells if self.layer else tuple(Cell)

    @property
    def annotated_cells(self) -> list[Cell]:
        return [cell for cell in Cell if cell not in self.session.knowledge.unannotated]

    @property
    def cells_to_show(self) -> list[Cell]:
        """These are the annotated cells that she is working on. Arcs are shown with the UPOS."""
        wanted = (*self.cells, Cell.UPOS) if self.layer is Layer.ARCS else self.cells
        return [cell for cell in self.annotated_cells if cell in wanted]

    def show_whole(self) -> None:
        self._wants_whole = True
        self._announce()

    def _choose_layer(self) -> None:
        before, self.layer = self.layer, None
        if self.is_open and not self._wants_whole:
            # A run's arcs are shown in the whole tree, which Ctrl+Enter may then accept.
            in_doubt = self._in_doubt.layer
            self.layer = self.queue.layer or (None if in_doubt is Layer.ARCS else in_doubt)
        if self.is_open and self.layer != before:
            self.await_glance()
            if (asked := self.asked) and self.word not in asked:
                self.word = self._anchor = asked[0]

    @property
    def model(self) -> "Model | None":
        """This is the project's model, or for a sentence in a batch the model that proposed it."""
        if self.is_open and self.correction.is_unaided:
            return None
        model = self._proposer.model if self._proposer.run else self._project_model
        if model is None:
            return None
        knowledge = self.session.knowledge
        if not (self._bound and self._bound[0] is model and self._bound[1].knowledge == knowledge):
            self._bound = model, model.knowing(knowledge)
        return self._bound[1]

    @property
    def is_unread(self) -> bool:
        """This is true if the tree came too recently for the user to have seen it."""
        if self.correction.is_gold or not self._needs_seconds:
            return False
        return time.monotonic() - self._shown_at < self._needs_seconds

    @property
    def are_fixes_unread(self) -> bool:
        adviser = self.adviser
        return not adviser.advice or time.monotonic() - adviser.listed_at < _GLANCE_SECONDS

    def await_reading_of_fix(self) -> None:
        self._await_reading(_HABIT_SECONDS)

    def painted(self) -> None:
        """Note that the open tree is on the screen."""
        self._shown_at = min(self._shown_at, time.monotonic())

    def await_glance(self) -> None:
        """Note that more of the tree is coming into view, and needs a look of its own."""
        self._await_reading(_GLANCE_SECONDS)

    def _await_reading(self, seconds: float) -> None:
        self._shown_at, self._needs_seconds = math.inf, seconds

    @property
    def reparser(self) -> "Model | None":
        return self.model if self.reparsing else None

    def start(self, queue: Queue, word: int | None = None) -> None:
        self.queue = queue
        there = 0 <= queue.place < len(queue.ids) and queue.exists(queue.ids[queue.place])
        self.open(queue.place if there else queue.neighbour(1), word)

    def open(self, place: int | None, word: int | None = None) -> None:
        """Open a place of the queue. None is its end."""
        self.queue.place = len(self.queue.ids) if place is None else place
        if self.is_open and passed_words(self.sentence):
            self._read[self.correction.entry.id] = self.correction.entry, self.sentence
        self._correction, self.problems, self.guidelines = None, [], []
        self._redivider.open_id = None if place is None else self.queue.ids[place]
        self.walk = Walk()
        self._await_reading(_GLANCE_SECONDS)
        run = None if place is None else asking(self.project, self.queue.ids[place])
        self._proposer.follow(run)
        if place is not None:
            id, self._wants_whole = self.queue.ids[place], False
            correction = Correction(self.project, id, bool(self.queue.layer), waits=False)
            self._correction = correction
            # The queue remembers the asked words, so that Enter does not turn into Accept when the
            # run stops waiting.
            if run and (asked := run.batch[correction.entry.id]):
                self.queue.remember_asked(correction.entry.id, self.sentence, asked)
            entry, read = self._read.pop(correction.entry.id, (None, self.sentence))
            ahead = self._ahead
            if entry == correction.entry and correction.propose(self.sentence, read):
                correction.outdate_proposal()
            if ahead and correction.wants_proposal and ahead[:2] == (self.model, self.sentence):
                correction.propose(self.sentence, ahead[2])
            self.word = self._anchor = word or next(iter(self.asked), 1)
            self._prepare_next()
        self._announce(opened=True)

    def select(self, word: int, extend: bool = False) -> None:
        before, self.word = self.word, min(max(word, 1), len(self.sentence.words))
        if not extend:
            self._anchor = self.word
        if self.word != before:
            self.walk.arrive(self.word)
            self._advise()
        self.selected.emit()

    def select_least_sure(self) -> bool:
        """Go to the least sure word, or from there to the next least sure."""
        if self.walk.led_to == self.word:
            self.pass_word()
        word = self.walk.to_least_sure(self.sentence, self.word, self.asked)
        self.select(word or self.word)
        return word is not None

    def pass_word(self) -> None:
        """Note that the user leaves the selected word as it is."""
        self.correction.pass_words(self.walk.passed_by_leaving(self.word))

    @property
    def passed_by_fixing(self) -> Passing:
        """A run leads her to the words that it asks about, so she passes no others."""
        return self.walk.passed_by_fixing(self.span, is_led=self.is_asking)

    def go_on_from_fix(self) -> None:
        """Select the word that the user is likeliest to need after fixing the selected ones."""
        if self.goes_on and self.model and not (self.is_asking or self.correction.is_gold):
            fixed = self.word
            word = self.walk.after_fix(self.sentence, self.span)
            if word not in self.span:
                self.select(word)
                self.walk.came_from = fixed

    @property
    def last_corrected(self) -> int:
        """This is the selected word, or the one from which the selection has just gone on."""
        return self.walk.came_from or self.word

    def apply(
        self,
        label: str,
        edited: Sentence,
        select: int | None = None,
        chosen: Collection[Place] = (),
        passed: Passing = NOTHING_PASSED,
    ) -> None:
        """Store an edit of `sentence`, with its re-parse."""
        self.last_edit, self.walk.came_from = None, 0
        before = self.sentence
        if self.layer and confirms_unseen(before, edited, self.layer):
            self.session.status(f"Only the {self.layer} are on show, so only they can be checked.")
            return
        change = self.correction.edit(label, edited, self.reparser, self.model, chosen, passed)
        self.record(change, select)
        if said := account_of_retyping(before, self.sentence):
            if self.correction.left_gold:
                said.append(_LEFT_GOLD)
            self.session.status(" ".join(said))
        elif (
            self.reparser and self.reparser.recipe.reads_encoder and self.correction.wants_proposal
        ):
            self.session.status("Reading the new words. Their tags and arcs come in a moment.")

    def record(self, change: Change | None, select: int | None = None) -> None:
        """Show a step that `correction` has just stored."""
        if change:
            self._own.append(change)
            for id in reversed(change.added):
                self.queue.place_of(id)
            if self._ahead and has_open_members(self._ahead[2]):
                self._ahead = None
                self._prepare_next()
            if self.correction.left_gold:
                self.session.status(_LEFT_GOLD)
        if select:
            self.word = self._anchor = select
        self._announce()

    def turn(self, change: Change | None, place: int | None) -> None:
        """Leave a sentence after a step that needs no showing."""
        if change:
            self._own.append(change)
        batch_done = self._proposer.run and self.queue.first_unfinished() is None
        self.open(None if batch_done else place)

    def set_reparsing(self, on: bool) -> None:
        self.reparsing = on
        self.session.preferences.put("editor/reparse", on)

    def set_going_on(self, on: bool) -> None:
        self.goes_on = on
        self.session.preferences.put("editor/go_on", on)

    def advice(self, word: int | None = None) -> ArcAdvice:
        if word in (None, self.word) and self.adviser.advice:
            return self.adviser.advice
        subject = self.sentence, word or self.word, self.rules.relations
        return self.at_once(lambda model: ArcAdvice(model, *subject))

    def at_once(self, work: "Callable[[Model | None], T]") -> T:
        """Do the work with the model, or without it if the window would wait for the encoder."""
        model = self.model

        def without_model() -> T:
            self._reading.request(lambda _: work(model), lambda _: None)
            return work(None)

        return without_waiting(lambda: work(model), without_model)

    def once_read(self, command: Callable[[], object]) -> None:
        """Run a command that parses the open sentence, after the encoder has read that."""
        model, sentence = self.model, self.sentence

        def run(_: object) -> None:
            if self.is_open and self.sentence is sentence:
                command()

        def read_first() -> None:
            assert model
            self._reading.request(lambda _: proposal_for(self.project, model, sentence), run)

        without_waiting(command, read_first)

    def known_values(self, column: str, row: Word) -> dict[str, str]:
        return known_values(column, row, self.habits, self.rules)

    def _announce(self, opened: bool = False) -> None:
        self.adviser.forget()
        self._doubt_ends(opened)
        self._choose_layer()
        self.walk.cells = self.cells
        if self.is_open:
            last = len(self.sentence.words)
            self.word, self._anchor = min(self.word, last), min(self._anchor, last)
            self.walk.came_from = min(self.walk.came_from, last)
            self._propose()
            self._validate()
            self._advise()
            if self.reparser and passed_words(self.sentence):
                self.adviser.rethink(self.reparser, self.sentence, self.cells)
        else:
            for work in (self._proposing, self._validating):
                work.cancel()
        if opened:
            self.opened.emit()
        else:
            self.changed.emit()
        self.selected.emit()

    def _propose(self) -> None:
        correction, basis, model = self.correction, self.sentence, self.model

        def show(proposal: Sentence) -> None:
            self._proposed = proposal
            if proposal is not basis and correction.propose(basis, proposal):
                if evidence(basis) != evidence(proposal):
                    replaced = basis.is_tree and correction.is_untouched
                    self._await_reading(_READING_SECONDS if replaced else _GLANCE_SECONDS)
                self._announce()
            elif proposal is not basis and self.is_open and self.sentence is basis:
                self._propose()  # She passed more words while it was being made.

        self._proposing.cancel()
        wanted = correction.wants_proposal and (
            self.reparsing or correction.is_untouched or bool(self.layer)
        )
        # A tree that was made ahead, or by a run, may predate the user's last corrections.
        follows = self.reparsing and not correction.is_gold
        stale = (
            (correction.has_open_split or follows)
            and not self._asked
            and basis is not self._proposed
        )
        if model and (wanted or stale):
            self._proposing.request(
                lambda _: proposal_for(self.project, model, basis, not wanted), show
            )

    def _prepare_next(self) -> None:
        model, queue = self.model, self.queue
        ids = queue.ids[queue.place + 1 : queue.place + 2]

        def parse(_: object) -> "tuple[Model, Sentence, Sentence] | None":
            following = (
                Correction(self.project, ids[0], bool(queue.layer))
                if queue.exists(ids[0])
                else None
            )
            if model and following and following.wants_proposal:
                basis = following.sentence
                return model, basis, proposal_for(self.project, model, basis)
            return None

        if model and ids:
            self._preparing.request(parse, lambda ahead: setattr(self, "_ahead", ahead))

    def _advise(self) -> None:
        advise = partial(ArcAdvice, self.model, self.sentence, self.word, self.rules.relations)
        self.adviser.rank(self.correction.entry.id, advise, self.cells)

    def _validate(self) -> None:
        sentence, rules, knowledge = self.sentence, self.rules, self.session.knowledge

        def check(_: object) -> tuple[list[Problem], list[Guideline]]:
            problems = [] if is_early else tree_problems(sentence, rules, knowledge)
            return problems, guidelines_for(knowledge, sentence)

        def show(found: tuple[list[Problem], list[Guideline]]) -> None:
            self.problems, self.guidelines = found
            self.validated.emit()

        # A tree that is being built from nothing would have an error at every word.
        is_early = self.correction.is_unaided and self.correction.unfinished is not None
        # Errors in arcs that are not on show would only puzzle the user.
        is_early |= self.layer in (Layer.WORDS, Layer.TAGS)
        self._validating.request(check, show)

    def _doubt_ends(self, opened: bool = False) -> None:
        """Look for doubtful ends. Those on show stay meanwhile, if they still fit the words."""
        self._doubting.cancel()
        wanted = self.is_open and not self.correction.is_gold
        forms = self.sentence.forms if wanted else None
        if opened or forms != self._doubted_forms:
            self.end_doubts, self._doubted_forms = NO_DOUBTS, forms
        if wanted:
            find = partial(
                end_doubts, self.project, self.model, self.correction.entry, self.sentence
            )
            self._doubting.request(lambda _: find(), self._show_doubts)

    def _show_doubts(self, doubts: EndDoubts) -> None:
        self.end_doubts = doubts
        self.doubted.emit()

    def _rules_changed(self) -> None:
        self.rules = project_rules(self.project)
        if self.is_open:
            self._validate()
            self._advise()

    def _warm(self) -> None:
        model, untrained = self.session.model, self.project.models.current_id is None

        def ready(model: "Model | None") -> None:
            self._project_model = model
            self._model_ready()

        def load(_: object) -> "Model | None":
            if model:
                return warmed(model)
            return starter() if untrained else None

        self._warming.request(load, ready)

    def _model_ready(self) -> None:
        self._ahead = self._proposed = None
        if self.is_open:
            self.correction.outdate_proposal()
            self._announce()
            self._prepare_next()

    def _count_habits(self) -> None:
        self._counting.request(
            lambda progress: Habits.of(self.project, progress),
            lambda habits: setattr(self, "habits", habits),
        )

    def _project_changed(self, change: Change) -> None:
        if self._own and self._own[0] is change:
            del self._own[0]
            return
        if change.redivided:
            self.queue.follow_division(change.ids, change.added)
            self.requeued.emit()
            self._doubt_ends()
        elif len(change.ids) > 2:
            self._count_habits()
        present = self.correction.entry.id if self.is_open else None
        if present is not None and present in change.ids and self.queue.exists(present):
            before = self.sentence
            if self.correction.refresh():
                self._select_undone(before)
        elif not self._follow(change) and present in change.ids:
            self.open(self.queue.neighbour(1))

    def _select_undone(self, before: Sentence) -> None:
        """Put the selection on the word whose locks came or went, where there is just one."""
        pairs = enumerate(zip(before.words, self.sentence.words, strict=False), 1)
        words = [word for word, (old, new) in pairs if _locks(old) != _locks(new)]
        self.record(None, words[0] if len(words) == 1 else None)

    def _follow(self, change: Change) -> bool:
        """Turn to the sentence of an undo or a redo; never to one that a job changed."""
        undone = self.following and change is self.session.last_undone and len(change.ids) <= 2
        found = [id for id in change.ids if self.queue.exists(id)] if undone else []
        if found:
            self.open(self.queue.place_of(found[0]))
        return bool(found)


def _locks(word: Word) -> list[bool]:
    return [author == Author.PERSON for author in word.authors]
