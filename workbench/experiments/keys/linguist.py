"""The order in which the simulated linguist corrects a sentence."""

from collections.abc import Callable

from workbench.errors import WorkbenchError
from workbench.experiments.keys.arcs import fix_arc, has_wrong_arc
from workbench.experiments.keys.desk import Desk
from workbench.experiments.keys.moving import go_to
from workbench.experiments.keys.tags import fix_tags, has_wrong_tags
from workbench.experiments.keys.words import fix_words, wrong_stretches
from workbench.treebank.sentence import Word

#: A word takes a few steps at most. With this many for each, the tree is out of the keys' reach.
_STEPS_PER_WORD = 30


def correct(desk: Desk) -> None:
    """Make the open sentence the gold tree, and accept it."""
    for _ in range(_STEPS_PER_WORD * len(desk.gold.words)):
        if not _step(desk):
            desk.accept()
            return
    raise WorkbenchError("The Editor's keys do not lead to it.")


def _step(desk: Desk) -> bool:
    """Move or make an edit. Return False if nothing is wrong."""
    if stretches := wrong_stretches(desk.sentence, desk.gold):
        fix_words(desk, stretches[0])
        return True
    mistagged, misattached = _wrong(desk, has_wrong_tags), _wrong(desk, has_wrong_arc)
    wrong = sorted({*mistagged, *misattached})
    is_led = desk.walk.led_to == desk.word
    if not wrong:
        return False
    if not is_led and desk.word != wrong[0]:
        # She reads in order, since a fix passes the words before it.
        go_to(desk, wrong[:1], may_confirm=desk.word < wrong[0])
    elif desk.word in mistagged:
        fix_tags(desk)
    elif desk.word in misattached:
        fix_arc(desk)
    else:
        go_to(desk, wrong, may_confirm=True)
    return True


def _wrong(desk: Desk, differs: Callable[[Word, Word], bool]) -> list[int]:
    both = enumerate(zip(desk.sentence.words, desk.gold.words, strict=True), 1)
    return [word for word, (row, wanted) in both if differs(row, wanted)]
