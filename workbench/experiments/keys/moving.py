"""The fewest keys that select a word."""

from collections.abc import Collection

from workbench.annotation.picking import hints
from workbench.experiments.keys.arcs import has_wrong_arc
from workbench.experiments.keys.desk import Desk, Work
from workbench.project.checking import tree_problems
from workbench.project.reviews import CONFIRM
from workbench.treebank import edits
from workbench.treebank.doubt import least_sure


def go_to(desk: Desk, words: Collection[int]) -> None:
    """Select whichever of these words takes the fewest keys, and of those the earliest."""
    if desk.word in words:
        return
    routes = _routes(desk, problems=[])
    if min(len(routes[word]) for word in words) > 1:
        # Validating is slow, so P is considered only where it might save a key.
        found = tree_problems(desk.sentence, desk.rules, desk.project.knowledge.current())
        found = [problem for problem in found if problem.is_error] or found
        routes = _routes(desk, [problem.word_id or 0 for problem in found])
    word = min(words, key=lambda word: (len(routes[word]), word))
    if routes[word] == [desk.arrows[0]] and _is_worth_confirming(desk):
        # Space goes the same way as the arrow, and tells the parser that this arc is right.
        desk.press(Work.MOVING, ["Space"])
        last = desk.last_edit
        desk.apply(CONFIRM, edits.confirm(desk.sentence, [desk.word]))
        desk.last_edit = last
    else:
        desk.press(Work.MOVING, routes[word])
    desk.word = word


def _is_worth_confirming(desk: Desk) -> bool:
    has_right_words = desk.sentence.forms == desk.gold.forms
    return has_right_words and not (desk.row.checked or has_wrong_arc(desk.row, desk.wanted))


def _routes(desk: Desk, problems: list[int]) -> dict[int, list[str]]:
    """Return the shortest way to each word. J reaches any, so few ways are worth trying."""
    ranked = least_sure(desk.sentence)
    routes: dict[int, list[str]] = {desk.word: []}
    for word, key in _steps(desk, desk.word, ranked[:1], problems):
        routes.setdefault(word, [key])
    for word, route in list(routes.items())[1:]:
        doubted = ranked[1:2] if route == ["N"] else ranked[:1]
        for further, key in _steps(desk, word, doubted, problems):
            routes.setdefault(further, [*route, key])
    for word, code in hints(range(1, len(desk.sentence.words) + 1)).items():
        routes.setdefault(word, ["J", *code.upper()])
    return routes


def _steps(desk: Desk, word: int, doubted: list[int], problems: list[int]) -> list[tuple[int, str]]:
    """Return the words that one key reaches from this one, each with its key."""
    heads = desk.sentence.heads
    forwards, back = desk.arrows
    below = [n for n, head in enumerate(heads, 1) if head == word]
    steps = [
        (min(word + 1, len(heads)), forwards),
        (max(word - 1, 1), back),
        *((each, "N") for each in doubted),
        (heads[word - 1] or word, "Up"),
        (min(below, key=lambda each: abs(each - word), default=word), "Down"),
        (1, "Home"),
        (len(heads), "End"),
    ]
    if problems:
        steps.append((min(problems, key=lambda each: each <= word) or word, "P"))
    return steps
