"""How soon the window shows, and how it behaves on a project of 1.5 million words.

Each part runs in a process of its own, on the present display or else off screen.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

WORDS = 1_500_000
SUITE = "ur_udtb"


class Stall(NamedTuple):
    """How long the window did not answer, in milliseconds.

    On a loaded machine only `running` and `own` mean anything.
    """

    elapsed: float
    #: This counts the window's work and its waits for the GIL, but not waits for the disk or for
    #: other programs.
    running: float
    #: This counts only the work of the window's own thread.
    own: float


def clocks() -> tuple[float, float, float]:
    return time.perf_counter(), time.process_time(), time.thread_time()


def longest(beats) -> Stall:
    gaps = [[1000 * (b - a) for a, b in zip(*pair, strict=True)] for pair in pairwise(beats)]
    stalls = [(elapsed, min(elapsed, process), own) for elapsed, process, own in gaps]
    return Stall(*map(max, zip(*stalls, strict=True)))


def show() -> None:
    """Start as the `workbench` command does, and leave once the window has been painted."""
    from workbench.cli.main import main
    from workbench.gui.shell.window import MainWindow

    def leave(window, path):
        from PySide6.QtTest import QTest

        QTest.qWaitForWindowExposed(window)
        window.repaint()
        os._exit(0)

    MainWindow.begin = leave
    sys.argv[1:] = []
    main()


def use(folder: Path) -> None:
    from workbench.gui.app import start_qt

    application = start_qt()

    import psutil
    from PySide6.QtCore import QEventLoop, QTimer

    from benchmarks.common import report, seconds
    from workbench.gui.jobs import Latest
    from workbench.gui.panel import PANELS
    from workbench.gui.shell.memory import Collector
    from workbench.gui.shell.window import MainWindow
    from workbench.gui.widgets import TitledTabs
    from workbench.learning.training import project_recipe, train_for_use
    from workbench.models.encoder.files import Readiness, readiness
    from workbench.models.recipe import Recipe
    from workbench.models.training import train
    from workbench.project import backups
    from workbench.project.datasets import training_trees
    from workbench.project.entry import Filter, Split
    from workbench.project.exchange import exporting, importing

    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    application.processEvents()

    def stall(done, begin=lambda: None) -> Stall:
        """Call `begin`, run the window until `done()`, and return its longest stall."""
        beats = [clocks()]
        loop, timer = QEventLoop(), QTimer(interval=5)

        def beat():
            beats.append(clocks())
            if len(beats) % 10 == 0:
                window.update()
            if len(beats) > 10 and done():
                loop.quit()

        timer.timeout.connect(beat)
        timer.start()
        begin()
        loop.exec()
        timer.stop()
        return longest(beats)

    def report_stall(title: str, begin=lambda: None, begun=lambda: True) -> None:
        found = stall(lambda: begun() and idle(), begin)
        report(f"Longest stall {title}", found.elapsed, "ms", "< 100")
        report("  while the process ran, at most", found.running, "ms")
        report("  in the window's own thread", found.own, "ms")

    def idle() -> bool:
        session = window.files.session
        if window.jobs.running or (session and session.jobs.running):
            return False
        return not any(work.busy for work in window.findChildren(Latest))

    report_stall("as the window starts", partial(window.begin, None), lambda: window.status.warming)

    def open_project():
        window.files.open(folder / "large.treebank")
        stall(lambda: window.workspace and window.workspace.corpus.browser.ids)
        window.repaint()

    report("Open 1.5 million words, to the first rows on screen", seconds(open_project), "s", "< 1")
    report_stall("while its model loads")
    project, browser = window.session.project, window.workspace.corpus.browser
    bar, chance = browser.table.verticalScrollBar(), random.Random(0)

    def jump():
        bar.setValue(chance.randrange(bar.maximum()))
        application.processEvents()

    def type_filter():
        browser.filters.text.setText("پاکستان")
        stall(lambda: len(browser.ids) < count)

    def select_all():
        browser.table.selectAll()
        application.processEvents()

    count = len(browser.ids)
    report("Scroll to a random place and repaint", 1000 * seconds(jump, 200), "ms")
    report("Select every sentence", 1000 * seconds(select_all), "ms")
    report("Filter by text, with the pause after typing", 1000 * seconds(type_filter), "ms")
    for name in PANELS:
        report_stall(f"as the {name} panel first shows", partial(window.show_panel, name))
        tabs = window.workspace.panel(name).tabs
        if isinstance(tabs, TitledTabs):
            for place in range(1, tabs.bar.count()):
                turn = partial(tabs.bar.setCurrentIndex, place)
                report_stall(f"as its tab {tabs.bar.tabText(place)} first shows", turn)
            tabs.bar.setCurrentIndex(0)
    window.show_panel("corpus")
    megabytes = psutil.Process().memory_info().rss / 1e6
    report("Memory, with a model and every panel", megabytes, "MB", "< 500")

    sweep = application.findChild(Collector)._sweep
    report_stall("as garbage is swept", sweep)
    edited = project.entry(project.ids(Filter(Split.TRAIN))[0])

    def save_edit():
        edited.flagged = not edited.flagged
        project.commit("Flag", changed=[edited])

    saving = QTimer(interval=1000)
    saving.timeout.connect(save_edit)
    saving.start()
    print("An edit is saved every second during each job.")
    source = importing.InputFile(folder / "more.conllu")
    jobs = {
        "training": lambda p: train_for_use(project, project_recipe(project), p),
        "an import": lambda p: importing.import_file(project, source, Split.POOL, progress=p),
        "an export": lambda p: exporting.export_set(project, "pool", folder / "out.conllu", p),
        "a backup": lambda _: backups.back_up(project),
    }
    if readiness() is Readiness.READY:
        brief = Recipe("fine-tuned", {"tuning_epochs": 1, "network_epochs": 2})
        jobs["the first tuning"] = lambda p: train(brief, training_trees(project)[:20], progress=p)
        jobs["a later tuning"] = jobs["the first tuning"]
    for title, work in jobs.items():
        start = partial(window.session.jobs.start, title, work, on_error=sys.exit)
        report_stall(f"during {title}", start)
    saving.stop()
    window.close()


def main() -> None:
    from benchmarks.common import part_path, repeated, report, seconds
    from workbench.learning.training import project_recipe, train_for_use
    from workbench.progress import Progress
    from workbench.project.entry import Split
    from workbench.project.exchange.importing import InputFile, import_file
    from workbench.project.project import Project
    from workbench.treebank.io import conllu

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name)
        if not os.environ.get("DISPLAY"):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

        def run(*arguments: str) -> None:
            subprocess.run([sys.executable, "-m", "benchmarks.window", *arguments], check=True)

        report("From the command to the window", seconds(lambda: run("show"), 5), "s", "< 2")
        conllu.write(folder / "large.conllu", repeated(SUITE, WORDS))
        conllu.write(folder / "more.conllu", repeated(SUITE, WORDS // 5))
        with Project.create(folder / "large.treebank") as project:
            import_file(project, InputFile(part_path(SUITE, "seed")), Split.TRAIN)
            import_file(project, InputFile(part_path(SUITE, "dev")), Split.DEV)
            project.models.adopt(train_for_use(project, project_recipe(project), Progress())[0])
            import_file(project, InputFile(folder / "large.conllu"), Split.POOL)
        run("use", name)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["show"]:
            show()
        case ["use", name]:
            use(Path(name))
        case _:
            main()
