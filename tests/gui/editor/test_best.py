"""The Editor beside Best, whose encoder is a tiny one here."""

import os
import signal

from tests.gui.conftest import PATIENCE_MS
from tests.models.encoder.conftest import brief, own_cache, recipe, tiny  # noqa: F401
from workbench.gui.editor.panel import EditorPanel
from workbench.gui.retrainer import Retrainer
from workbench.learning.training import choose_recipe
from workbench.models.encoder import process
from workbench.project.entry import Filter, Split
from workbench.treebank import edits


def test_best_takes_over_from_standard_and_its_crashes_cost_nothing(
    qtbot,
    session,
    errors,
    settle,
    brief,  # noqa: F811
):
    def proposal_is(title):
        wanted = f"● {title}'s proposal"
        qtbot.waitUntil(lambda: panel.sentence_bar.status.text() == wanted, timeout=PATIENCE_MS)

    def kill():
        qtbot.waitUntil(lambda: process.process_id() is not None, timeout=PATIENCE_MS)
        os.kill(process.process_id(), signal.SIGTERM)

    process.stop()
    said = []
    session.status_posted.connect(said.append)
    choose_recipe(session.project, brief)
    retrainer = Retrainer.of(session)
    if not retrainer.enabled:
        retrainer.toggle()
    panel = EditorPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    panel.open_queue(session.project.ids(Filter(Split.POOL)), 0, None, "")
    proposal_is("Standard")
    kill()
    assert not retrainer.give_way(brief)
    proposal_is("Best")
    assert any("started again" in each for each in said)

    settle(session)
    said.clear()
    state = panel.state
    kill()
    state.apply("Split word", edits.split_word(state.sentence, 1, ["zz", "top"]))
    assert session.project.entry(state.correction.entry.id).sentence.forms[:2] == ("zz", "top")
    qtbot.waitUntil(lambda: not state.correction.wants_proposal, timeout=PATIENCE_MS)
    assert state.sentence.is_tree
    assert any("started again" in each for each in said)
    assert not errors
    settle(session)
    process.stop()
