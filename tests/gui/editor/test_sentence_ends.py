"""Doubtful ends in the Editor, and what one correction does to the rest of the text."""

import pytest

from tests.annotation.ends.test_redividing import imported
from tests.gui.editor.test_panel import Linguist
from workbench.gui.editor.running_text import RunningText
from workbench.gui.editor.views.headers import QueueBar
from workbench.gui.editor.views.offers import Offers
from workbench.project.project import Project

TEXT = 'It is in Vol. Two now. "Is it far?" Ana asked. Look in Vol. Three then. We did.'


@pytest.fixture
def project(tmp_path):
    """It has no trees, so the rules divide its text."""
    with Project.create(tmp_path / "p.treebank") as made:
        yield made


@pytest.fixture
def user(qtbot, session):
    made = Linguist(qtbot, session)
    made.ids = imported(made.project, TEXT)
    made.open(made.ids)
    return made


def shown(user):
    offers = user.panel.findChild(Offers)
    has_bar = any("¦" in each.text() for each in user.panel.findChildren(RunningText))
    return has_bar, offers.split.isVisible(), offers.join.isVisible()


def queued(user):
    queue = user.state.queue
    return [user.project.entry(id).sentence.text for id in queue.ids if queue.exists(id)]


def test_a_doubtful_end_is_marked_and_one_merge_mends_the_rest(user, qtbot):
    assert shown(user) == (True, False, True)
    user.press("Ctrl+J")
    qtbot.waitUntil(lambda: len(queued(user)) == 4, timeout=60_000)
    user.rest()
    assert queued(user)[2] == "Look in Vol. Three then."
    assert user.panel.findChild(QueueBar).place.text().startswith("1 of 4")
    assert user.state.sentence.text == "It is in Vol. Two now."
    assert (len(queued(user)), shown(user)) == (4, (False, False, False))


def test_a_possible_end_is_marked_and_split_with_one_key(user):
    user.open(user.ids, 2)
    assert shown(user) == (True, True, False)
    user.press("Ctrl+Shift+B")
    user.rest()
    assert queued(user)[2:4] == ['"Is it far?"', "Ana asked."]
    assert shown(user) == (False, False, False)
