"""The fewest keys that select a word."""

from collections.abc import Collection
from dataclasses import replace

from workbench.annotation.picking import hints
from workbench.experiments.keys.arcs import has_wrong_arc
from workbench.experiments.keys.desk import Desk, Work
from workbench.project.checking import tree_problems


def go_to(desk: Desk, words: Collection[int], *, may_confirm: bool = False) -> None:
    """Select whichever of these words takes the fewest keys, and of those the earliest.

    If she `may_confirm` the selected word, Space is one of the ways. Its re-parse may change where
    it leads, so the caller must look again.
    """
    if desk.word in words:
        return
    may_confirm = may_confirm and not has_wrong_arc(desk.row, desk.wanted)
    if may_confirm and replace(desk.walk).onwards(desk.sentence, desk.word) in words:
        desk.confirm()
        return
    routes = _routes(desk, problems=[])
    if min(len(routes[word]) for word in words) > 1:
        # Validating is slow, so P is considered only where it might save a key.
        found = tree_problems(desk.sentence, desk.rules, desk.project.knowledge.current())
        found = [problem for problem in found if problem.is_error] or found
        routes = _routes(desk, [problem.word_id or 0 for problem in found])
    word = min(words, key=lambda word: (len(routes[word]), word))
    # After J, an N is a letter of the word's hint.
    is_jump = routes[word][0][0] == "J"
    for key, reached in routes[word]:
        desk.press(Work.MOVING, [key])
        if key == "N" and not is_jump:
            desk.select_least_sure()
            continue
        if key == desk.arrows[0]:
            desk.pass_word()
        desk.select(reached)


def _routes(desk: Desk, problems: list[int]) -> dict[int, list[tuple[str, int]]]:
    """Return the shortest way to each word, as its keys, each with the word selected after it.

    J reaches any word, so few ways are worth trying.
    """
    routes: dict[int, list[tuple[str, int]]] = {desk.word: []}
    steps = _steps(desk, desk.word, problems)
    if desk.walk.came_from:
        steps.append(("Backspace", desk.walk.came_from))
    if doubted := replace(desk.walk).to_least_sure(desk.sentence, desk.word):
        steps.append(("N", doubted))
    for key, word in steps:
        routes.setdefault(word, [(key, word)])
    near = list(routes.items())[1:]
    jumps = {
        word: [*((key, desk.word) for key in ["J", *code[:-1].upper()]), (code[-1].upper(), word)]
        for word, code in hints(range(1, len(desk.sentence.words) + 1)).items()
    }
    for word, route in near:
        for key, further in _steps(desk, word, problems):
            if len(jumps[further]) > 2:
                routes.setdefault(further, [*route, (key, further)])
    return jumps | routes


def _steps(desk: Desk, word: int, problems: list[int]) -> list[tuple[str, int]]:
    """Return the keys that move from this word, each with the word that it reaches."""
    heads = desk.sentence.heads
    forwards, back = desk.arrows
    below = [n for n, head in enumerate(heads, 1) if head == word]
    steps = [
        (forwards, min(word + 1, len(heads))),
        (back, max(word - 1, 1)),
        ("Up", heads[word - 1] or word),
        ("Down", min(below, key=lambda each: abs(each - word), default=word)),
        ("Home", 1),
        ("End", len(heads)),
    ]
    if problems:
        steps.append(("P", min(problems, key=lambda each: each <= word) or word))
    return steps
