"""These questions go through the likely errors in the gold trees."""

from dataclasses import replace
from functools import partial

from workbench.annotation.passes.questions import cells
from workbench.annotation.passes.questions.asking import (
    Answer,
    AnswerMark,
    Question,
    Questions,
    Subject,
    flagged,
)
from workbench.annotation.passes.questions.matches import change_question
from workbench.annotation.suspects import queue
from workbench.annotation.suspects.finding import PARSER, Suspect
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.provenance import is_made_up
from workbench.treebank.search.replace import Assignment, Replacement
from workbench.treebank.sentence import ARC, Sentence


def error_questions(project: Project, split: Split, progress: Progress) -> Questions:
    """Queue the suspects that wait in a set. If none does, it is searched first."""
    listed = queue.waiting(project, split)
    if not listed:
        listed = queue.search(project, split, Recipe(PARSER), progress)
        queue.keep(project, split, listed)
    subjects = [Subject(each.number, partial(_ask, project, each, tree)) for each, tree in listed]
    return Questions(project, "Likely errors", subjects)


def _ask(project: Project, suspect: Suspect, found_in: Sentence, entry: Entry) -> Question | None:
    tree, word = entry.sentence, suspect.word
    if entry.status != Status.ACCEPTED or tree.forms != found_in.forms:
        return None
    mark = AnswerMark(*queue.dismissal(suspect, tree))
    if mark != queue.dismissal(suspect, found_in):
        return None
    question = Question(
        text=f"Is {cells.quoted(tree, word)} annotated wrongly?",
        entry=entry,
        shown=tree,
        words=[word],
        yes=Answer(
            "The sentence is flagged, to be corrected later.",
            flagged(entry, f"Correct {tree.forms[word - 1]}."),
            mark,
        ),
        no=Answer("Your tree is right, and stays as it is.", entry, mark),
        reason=" ".join(suspect.reasons),
        mark=mark,
    )
    if suspect.arc:
        return _about_the_arc(question, word, *suspect.arc)
    if suspect.usual:
        change = Replacement((Assignment(0, *suspect.usual),))
        if asked := change_question(project, entry, change, [(word,)], word, model=None):
            return replace(question, text=asked.text, other=asked.other, yes=asked.yes)
    return question


def _about_the_arc(question: Question, word: int, head: int, relation: str) -> Question:
    edited = edits.attach(question.shown, word, head, relation)
    effect = f"{cells.described(edited, {word: ARC})}."
    if is_made_up(edited):
        effect += " Another word has to move, so the tree is in progress until you accept it again."
    return replace(
        question,
        text=f"Take the parsers' arc for {cells.quoted(edited, word)}?",
        other=edited,
        yes=Answer(effect, replace(question.entry, sentence=edited)),
    )
