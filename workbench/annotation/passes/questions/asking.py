"""Going through a queue of questions: answering, passing over and taking back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from workbench.annotation.labels import ANSWER
from workbench.errors import WorkbenchError
from workbench.project import reviews
from workbench.project.entry import UNFINISHED, Entry, Filter, Status
from workbench.project.project import Project
from workbench.treebank.layers import Layer, has_persons_cell
from workbench.treebank.sentence import Sentence

#: A project remembers so many of the latest answers that leave no trace in a tree.
_MOST_MARKS = 10_000


class AnswerMark(NamedTuple):
    """A question is not asked while the project's list of this `name` holds this `value`."""

    name: str
    value: str


@dataclass(frozen=True)
class Answer:
    #: This tells the user what the answer will do.
    effect: str
    #: This is the sentence's entry as the answer leaves it.
    entry: Entry
    mark: AnswerMark | None = None


@dataclass(frozen=True)
class Question:
    text: str
    #: This is the sentence as it is stored, and then as it is shown.
    entry: Entry
    shown: Sentence
    words: Sequence[int]
    yes: Answer
    no: Answer
    #: This is the tree that a yes would give, if its differences can be drawn under `shown`.
    other: Sentence | None = None
    reason: str = ""
    #: If the question is about one layer alone, the others are not drawn.
    layer: Layer | None = None
    #: If the project has this mark, the question has been answered before.
    mark: AnswerMark | None = None


class Subject(NamedTuple):
    """A question is made only in its turn, since earlier answers may have changed or settled it."""

    id: int
    ask: Callable[[Entry], Question | None]


class _Left(NamedTuple):
    """This is a question that the user has left behind, and what she did with it."""

    place: int
    question: Question
    answer: Answer | None
    stored: Entry


def begun(entry: Entry, sentence: Sentence) -> Entry:
    """Return the entry with this sentence, in which a person has now decided something."""
    is_begun = entry.status in UNFINISHED and has_persons_cell(sentence)
    return replace(
        entry, sentence=sentence, status=Status.IN_PROGRESS if is_begun else entry.status
    )


def flagged(entry: Entry, note: str) -> Entry:
    return replace(entry, flagged=True, note=f"{entry.note} {note}".strip())


class Questions:
    def __init__(self, project: Project, title: str, subjects: Sequence[Subject]) -> None:
        self.project, self.title, self._subjects = project, title, subjects
        self._left: list[_Left] = []
        #: This is the place of the open question among the subjects.
        self.place = 0
        #: This is None once the queue has ended.
        self.question: Question | None = None
        self.refresh()

    def __len__(self) -> int:
        return len(self._subjects)

    @property
    def answered(self) -> int:
        return sum(each.answer is not None for each in self._left)

    @property
    def can_go_back(self) -> bool:
        return bool(self._left)

    def refresh(self) -> None:
        """Ask the first question from the present place on that is still open."""
        marks: dict[str, set[str]] = {}
        while self.place < len(self._subjects):
            id, ask = self._subjects[self.place]
            entry = self._entry(id)
            question = self.question = ask(entry) if entry else None
            if question and not question.mark:
                return
            if question and (mark := question.mark):
                if mark.name not in marks:
                    marks[mark.name] = set(self.project.get(mark.name, []))
                if mark.value not in marks[mark.name]:
                    return
            self.place += 1
        self.question = None

    def answer(self, yes: bool) -> None:
        """Store the answer as one undoable step, and go on."""
        if not (question := self.question):
            return
        answer, before = question.yes if yes else question.no, question.entry
        if self._entry(before.id) != before:
            self.refresh()
            raise WorkbenchError("This sentence has just been changed elsewhere. Look again.")
        with self.project.transaction() as db:
            if answer.entry != before:
                self.project.commit(ANSWER, [answer.entry])
            if answer.entry.status != before.status and before.status != Status.ACCEPTED:
                start = reviews.StartingPoint(question.shown)
                reviews.record_start(db, before.id, answer.entry.sentence, start)
            if mark := answer.mark:
                kept = self.project.get(mark.name, [])[-_MOST_MARKS:]
                self.project.put(mark.name, [*kept, mark.value])
        self._go_on(question, answer)

    def pass_over(self) -> None:
        """Leave the question unanswered. Another queue will ask it again."""
        if self.question:
            self._go_on(self.question, None)

    def go_back(self) -> None:
        """Take back the last answer, and ask its question again."""
        if not self._left:
            return
        place, question, answer, stored = self._left[-1]
        now = self._entry(stored.id)
        if answer and answer.entry != question.entry and now != question.entry:
            if now != stored or self.project.undo_label != ANSWER:
                raise WorkbenchError("You have made other changes since. Undo those first.")
            self.project.undo()
        if answer and (mark := answer.mark):
            kept = [value for value in self.project.get(mark.name, []) if value != mark.value]
            self.project.put(mark.name, kept)
        self._left.pop()
        self.place = place
        self.refresh()

    def _go_on(self, question: Question, answer: Answer | None) -> None:
        stored = self._entry(question.entry.id) or question.entry
        self._left.append(_Left(self.place, question, answer, stored))
        self.place += 1
        self.refresh()

    def _entry(self, id: int) -> Entry | None:
        return next(self.project.entries(Filter(ids=[id])), None)
