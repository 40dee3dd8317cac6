"""The editor: the corrections that re-parsing saves, and how soon the screen answers."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks.common import SUITES, load, report
from workbench.experiments.simulate import simulate
from workbench.gui import theme
from workbench.gui.editor.panel import EditorPanel
from workbench.gui.jobs import Latest
from workbench.gui.preferences import Preferences
from workbench.gui.session import Session
from workbench.gui.shell.memory import Collector
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import Fact

URDU = SUITES[0]


def savings(urdu: Model) -> None:
    saved = []
    for suite in SUITES:
        model = urdu if suite == URDU else train(Recipe(), load(suite, "seed"))
        result = simulate(model, load(suite, "test")).as_json()
        report(f"{suite}: corrections per 100 words, no re-parse", result["without_reparse"])
        report(f"{suite}: corrections per 100 words, re-parsing", result["corrections_per_100"])
        saved.append(result["saved_percent"])
    report("Corrections saved, mean", statistics.mean(saved), "%", "at least 10, aim 20")


def latencies(
    model: Model,
    folder: Path,
    facts: Sequence[Fact] = (),
    clock: Callable[[], float] = time.perf_counter,
) -> None:
    """Time edits in the window, in a project that knows these facts."""
    application = QApplication.instance() or QApplication([])
    Collector(application)
    theme.apply("light")
    gold = [tree for tree in load(URDU, "test") if 38 <= len(tree.words) <= 44][:15]
    with Project.create(folder / "editor.treebank") as project:
        raw = [tree.unparsed(keep_tags=False) for tree in gold]
        entries = [(None, Entry(0, words, Split.POOL, Status.RAW)) for words in raw]
        ids = project.commit("Import", added=entries, stated=facts).added
        project.models.adopt(project.models.add(model, "Seed", {}))
        session = Session(project, Preferences())
        panel = EditorPanel(session)
        panel.resize(1280, 660)
        panel.show()
        state = panel.state

        def rest() -> None:
            while session.jobs.running or any(each.busy for each in panel.findChildren(Latest)):
                application.processEvents()
                time.sleep(0.005)

        def until_painted(step: Callable[[], object]) -> float:
            rest()
            start = clock()
            step()
            application.processEvents()
            assert state.sentence.is_tree
            return 1000 * (clock() - start)

        def attach() -> None:
            edited = edits.attach(
                state.sentence, state.word, *next(iter(state.advice().other_arcs))
            )
            state.apply("Attach", edited)

        def retag() -> None:
            upos = "NOUN" if state.sentence.words[state.word - 1].upos == "VERB" else "VERB"
            state.apply("Tag", edits.set_field(state.sentence, state.word, "UPOS", upos))

        session.edit(ids)
        edit_times, tag_times, turn_times = [], [], []
        for _ in ids[1:]:
            for word in (3, 17, 30):
                state.select(word)
                edit_times.append(until_painted(attach))
            tag_times.append(until_painted(retag))
            turn_times.append(until_painted(panel.menu.next.trigger))
        rest()
    edit, turn = statistics.median(edit_times), statistics.median(turn_times)
    report("Edit to repaint, with saving and re-parse, 40 words", edit, "ms", "under 50")
    tag = statistics.median(tag_times)
    report("Changed UPOS to repaint, with re-tagging, 40 words", tag, "ms", "under 50")
    report("Next sentence to repaint, with its proposal, 40 words", turn, "ms", "under 30")


def main() -> None:
    model = train(Recipe(), load(URDU, "seed"))
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["XDG_CONFIG_HOME"] = folder
        latencies(model, Path(folder))
    savings(model)


if __name__ == "__main__":
    main()
