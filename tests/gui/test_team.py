"""Three annotators, from dealing to release, through the window."""

from PySide6.QtCore import Qt

from workbench.gui.analysis.release import CheckedDialog, ReleaseDialog
from workbench.gui.analysis.review.annotators import AnnotatorsTab
from workbench.gui.analysis.team.dealing import DealDialog
from workbench.gui.analysis.team.exchanging import collect
from workbench.gui.analysis.team.tab import TeamTab
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.name import NameDialog
from workbench.gui.editor.views.ending import QueueEnd
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.stored import batches
from workbench.treebank import edits
from workbench.treebank.io import conllu


def test_three_annotators_from_dealing_to_release(
    qtbot, window, model, settle, pick, answer, tmp_path
):
    def wait():
        for _ in range(2):
            qtbot.wait(20)
            settle(window)
            settle(window.session)
        for notice in window.findChildren(Notice):
            notice.close()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)

    def tab(kind):
        window.show_panel("analysis")
        shown = window.workspace.panel("analysis").show_tab(kind)
        wait()
        return shown

    lead = window.session.project.path
    window.session.adopt_model(window.session.project.models.add(model, "Small", {}))
    window.menus.ask_name()
    asking = window.findChild(NameDialog)
    asking.name.setCurrentText("Amna")
    asking.go.click()
    assert window.session.project.author == "Amna"
    before = len(datasets.gold_trees(window.session.project, Split.TRAIN))

    tab(TeamTab).deal()
    dialog = window.findChild(DealDialog)
    qtbot.keyClicks(dialog.names, "Sana, Bilal")
    dialog.size_box.setValue(3)
    dialog.overlap.setValue(2)
    pick(tmp_path / "out")
    dialog.go.click()
    wait()
    first, second = (set(each.sentences) for each in batches.listed(window.session.project))
    disputed = min(first & second)

    for name in ("Sana", "Bilal"):
        window.files.open(tmp_path / "out" / f"{name} batch 1.treebank")
        wait()
        editor = window.workspace.panel("editor")
        state = editor.state
        for _ in range(3):
            qtbot.waitUntil(lambda state=state: state.correction.sentence.is_tree, timeout=60_000)
            work = state.correction
            if work.sentence.comment("workbench_batch_id") == str(disputed):
                work.edit("Tag", edits.set_field(work.sentence, 1, "LEMMA", name.lower()))
                work.flag(f"{name} is not sure of the first word")
            qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
            wait()
        (tmp_path / name).mkdir()
        pick(tmp_path / name / "batch.conllu")
        ending = editor.findChild(QueueEnd)
        assert ending.title.text() == "The batch is done"
        ending.button.click()
        wait()

    window.files.open(lead)
    wait()
    project, team = window.session.project, tab(TeamTab)
    for name in ("Sana", "Bilal", "Sana"):
        pick(tmp_path / name / "batch.conllu")
        collect(team, window.session)
        wait()
    rows = [[row[1], *row[3:7]] for row in team.batches.table.rows]
    assert rows == [["Sana", 3, 2, 3, 0], ["Bilal", 3, 2, 3, 0]]
    assert [row[0] for row in team.notes.table.rows] == ["Sana", "Bilal"]

    two = tab(AnnotatorsTab)
    assert two.empty.title.text() == "Bilal and Sana differ"
    answer("Accept")
    two.accept_button.click()
    wait()
    two.empty.button.click()
    wait()
    assert "Sentences compared: 2" in two.summary.text()
    assert project.entry(disputed).status != Status.ACCEPTED
    while two.table.isVisible():
        qtbot.keyClick(two.table, Qt.Key.Key_M)
        wait()
    assert project.entry(disputed).sentence.words[0].lemma == "bilal"
    two.compare(None, "Bilal")
    wait()
    two.accept_button.click()
    wait()
    assert len(project.ids(Filter(Split.TRAIN, Status.ACCEPTED))) == before + 4
    credited = project.query("SELECT author FROM steps ORDER BY id DESC LIMIT 4")
    assert sorted(credited) == [("Bilal",), ("Bilal, Sana",), ("Bilal, Sana",), ("Sana",)]

    dialog = ReleaseDialog(window, window.session)
    dialog.language.setText("en")
    dialog.name.setText("Posts")
    pick(tmp_path)
    dialog.go.click()
    wait()
    window.findChild(CheckedDialog).go.click()
    wait()
    released = conllu.read(tmp_path / "UD_English-Posts" / "en_posts-ud-train.conllu")
    assert "bilal" in [tree.words[0].lemma for tree in released]
    assert "workbench_" not in conllu.dumps(released)
