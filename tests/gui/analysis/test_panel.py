import pytest
from PySide6.QtCore import QPoint, Qt

from workbench.gui.analysis.panel import AnalysisPanel
from workbench.gui.analysis.release import CheckedDialog, ReleaseDialog
from workbench.gui.analysis.review.annotators import AnnotatorsTab
from workbench.gui.analysis.review.suspects import SuspectsTab
from workbench.gui.analysis.scores.compare import CompareTab
from workbench.gui.analysis.statistics import StatisticsTab
from workbench.gui.analysis.team.exchanging import collect
from workbench.gui.dialogs.name import NameDialog
from workbench.project import datasets
from workbench.project.entry import Split
from workbench.scoring.attachment import score
from workbench.treebank import edits
from workbench.treebank.io import conllu

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def panel(qtbot, session):
    made = AnalysisPanel(session)
    qtbot.addWidget(made)
    made.resize(1280, 660)
    made.show()
    qtbot.waitUntil(made.isActiveWindow)
    return made


@pytest.fixture
def wait(qtbot, session, settle):
    def rest():
        qtbot.wait(10)
        settle(session)

    return rest


@pytest.fixture
def edited(session):
    asked = []
    session.edit_requested.connect(lambda ids, start, word, _: asked.append((ids[start], word)))
    return asked


def click_cell(qtbot, table, row, column):
    middle = table.visualRect(table.model().index(row, column)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=middle)


def click_chart(qtbot, chart, x, y):
    qtbot.waitUntil(lambda: chart.figure is not None, timeout=60_000)
    point = chart.figure.axes[0].transData.transform((x, y))
    across, up = chart.figure.transFigure.inverted().transform(point)
    qtbot.mouseClick(
        chart, LEFT, pos=QPoint(int(across * chart.width()), int((1 - up) * chart.height()))
    )


def choose_file(box, pick, path):
    pick(path)
    box.setCurrentIndex(box.count() - 1)
    box.activated.emit(box.currentIndex())


def test_with_no_model_it_says_what_to_do(panel, wait):
    wait()
    assert (
        panel.tabs.currentWidget().empty.isVisible()
        and panel.tabs.currentWidget().empty.button.text() == "Go to Parsers"
    )
    assert panel.minimumSizeHint().width() <= 900 and panel.minimumSizeHint().height() <= 560


def test_from_a_bar_to_its_sentences_to_the_editor(
    qtbot, trained_session, panel, model, wait, edited
):
    wait()
    tab, project = panel.tabs.currentWidget(), trained_session.project
    gold = datasets.gold_trees(project, Split.DEV)
    assert tab.figures["LAS"].text() == f"{score(gold, model.parse(gold)).las:.2f}"
    relation, count = tab.sheet.sheet.table.rows[1][:2]
    click_chart(qtbot, tab.sheet.chart, 5, 1.2)
    assert tab.cases.isVisible() and len(tab.cases.selection.words) == count
    assert tab.cases.tree.system.forms == tab.cases.tree.sentence.forms
    qtbot.keyClick(tab.cases.table, Qt.Key.Key_E)
    ((id, word),) = edited
    entry = project.entry(id)
    assert entry.sentence.words[word - 1].deprel == relation
    entry.sentence = edits.relabel(entry.sentence, word, "dep")
    project.commit("Relabel", changed=[entry])
    wait()
    assert tab.cases.tree.sentence.words[word - 1].deprel == "dep"
    qtbot.keyClick(tab.cases.table, Qt.Key.Key_Escape)
    assert tab.sheet.isVisible()
    assert {row[0]: row[1] for row in tab.sheet.sheet.table.rows}[relation] == count - 1


def test_every_view_shows_and_every_cell_has_its_words(qtbot, trained_session, panel, wait):
    wait()
    tab = panel.tabs.currentWidget()
    for place in range(tab.views.count()):
        if name := tab.views.item(place).data(Qt.ItemDataRole.UserRole):
            tab.views.choose(name)
            wait()
            assert tab.sheet.isVisible(), name
            assert tab.sheet.sheet.chart.draw(False).axes[0].has_data(), name
            table = tab.sheet.sheet.table
            for column, header in enumerate(table.headers):
                if column and (
                    header in ("Words", "Gold", "Right", "Errors") or "confusion" in name
                ):
                    sizes = [
                        len(tab.sheet.sheet.select(n, column).words) for n in range(len(table.rows))
                    ]
                    assert sizes == [row[column] or 0 for row in table.rows], (name, header)
    tab.views.choose("confusion")
    wait()
    for as_table in (True, False):
        tab.sheet.as_table.setChecked(as_table)
        assert (tab.sheet.table.isHidden(), tab.sheet.chart.isHidden()) == (not as_table, as_table)
    wait()
    click_chart(qtbot, tab.sheet.chart, 2, 2)
    label = tab.sheet.sheet.table.rows[2][0]
    assert tab.cases.title.text() == f"Gold {label}, system {label}"


def test_two_files_are_compared(qtbot, session, panel, pick, wait, tmp_path):
    trees = datasets.gold_trees(session.project, Split.DEV)
    conllu.write(tmp_path / "after.conllu", trees)
    conllu.write(tmp_path / "other.conllu", trees[1:])
    trees[3].words[0].deprel = "dep"
    conllu.write(tmp_path / "before.conllu", trees)
    tab = panel.show_tab(CompareTab)
    choose_file(tab.boxes[0], pick, tmp_path / "before.conllu")
    wait()
    choose_file(tab.boxes[1], pick, tmp_path / "other.conllu")
    wait()
    assert "other.conllu, line 1: this is not the text of the dev set" in tab.empty.text.text()
    choose_file(tab.boxes[1], pick, tmp_path / "after.conllu")
    wait()
    assert "not significant" in tab.verdict.text() and "fixed: 1;" in tab.verdict.text()
    click_cell(qtbot, tab.sheet.table, 0, 2)
    assert tab.cases.tree.system == trees[3]


def test_a_dismissed_suspect_stays_dismissed(qtbot, session, panel, wait):
    tab = panel.show_tab(SuspectsTab)
    wait()
    qtbot.mouseClick(tab.search_button, LEFT)
    qtbot.waitUntil(tab.table.isVisible, timeout=180_000)
    first, *rest = tab.listed
    assert tab.tree.sentence == first[1]
    qtbot.keyClick(tab.table, Qt.Key.Key_D)
    tab.invalidate()
    wait()
    assert tab.listed == rest


def test_a_colleagues_version_is_settled_by_keys(qtbot, session, panel, pick, wait, tmp_path):
    tab = panel.show_tab(AnnotatorsTab)
    pick(path := tmp_path / "Sana.conllu")
    theirs = datasets.gold_trees(session.project, Split.TRAIN)[:20]
    theirs[0].words[0].deprel = theirs[1].words[0].deprel = "dep"
    conllu.write(path, theirs)
    collect(tab, session)
    wait()
    asking = tab.findChild(NameDialog)
    assert asking.name.currentText() == "Sana"
    asking.go.click()
    panel.activateWindow()
    qtbot.waitUntil(panel.isActiveWindow)
    qtbot.waitUntil(tab.table.isVisible, timeout=20_000)
    assert "UAS: 100.00" in tab.summary.text()
    qtbot.keyClick(tab.table, Qt.Key.Key_T)
    qtbot.keyClick(tab.table, Qt.Key.Key_M)
    wait()
    assert tab.empty.title.text() == "No difference is left"
    mine = datasets.gold_trees(session.project, Split.TRAIN)
    assert [tree.words[0].deprel == "dep" for tree in mine[:2]] == [True, False]


def test_a_count_opens_its_sentences(qtbot, session, panel, wait, edited):
    tab = panel.show_tab(StatisticsTab)
    wait()
    tab.views.choose("deprel")
    click_cell(qtbot, tab.sheet.table, 2, 2)
    wait()
    entry = session.project.entry(edited[0][0])
    assert entry.split == Split.DEV
    assert tab.sheet.sheet.table.rows[2][0] in [word.deprel for word in entry.sentence.words]


def test_a_release_is_made_from_the_window(session, panel, pick, wait, tmp_path):
    dialog = ReleaseDialog(panel, session)
    dialog.language.setText("EN")
    dialog.go.click()
    assert "name" in dialog.fault.text()
    dialog.name.setText("Posts")
    pick(tmp_path)
    dialog.go.click()
    wait()
    checked = panel.findChild(CheckedDialog)
    assert "License" in checked.text.toPlainText() and not list(tmp_path.glob("UD_*"))
    checked.go_back()
    dialog = next(each for each in panel.findChildren(ReleaseDialog) if each.isVisible())
    dialog.chosen["License"].setCurrentIndex(1)
    typed = {"Summary": "Posts. " * 8, "Genre": "social", "Contributors": "A, B", "Contact": "a@b"}
    for key, text in typed.items():
        dialog.typed[key].setText(text)
    dialog.go.click()
    wait()
    checked = next(each for each in panel.findChildren(CheckedDialog) if each.isVisible())
    assert checked.go.text() == "Write the release"
    checked.go.click()
    wait()
    assert "by-sa" in (tmp_path / "UD_English-Posts/LICENSE.txt").read_text(encoding="utf-8")

    session.project.commit("Delete", removed=session.project.ids()[:1])
    ReleaseDialog(panel, session).go.click()
    wait()
    checked = next(each for each in panel.findChildren(CheckedDialog) if each.isVisible())
    assert checked.held.isVisible() and checked.held.model().rowCount() == 1
    published = sum(trees for trees, _ in checked.prepared.sizes.values())
    checked.withdraw_button.click()
    wait()
    checked = next(each for each in panel.findChildren(CheckedDialog) if each.isVisible())
    assert sum(trees for trees, _ in checked.prepared.sizes.values()) == published - 1


def test_what_blocks_a_release_opens_in_the_editor(qtbot, session, panel, pick, wait, tmp_path):
    entry = session.project.entry(session.project.ids()[3])
    word = next(id for id, each in enumerate(entry.sentence.words, 1) if each.deprel == "nsubj")
    entry.sentence = edits.relabel(entry.sentence, word, "nsubj:odd")
    session.project.commit("Subtype", changed=[entry])
    dialog = ReleaseDialog(panel, session)
    dialog.language.setText("English")
    dialog.name.setText("Posts")
    pick(tmp_path)
    dialog.go.click()
    wait()
    checked = panel.findChild(CheckedDialog)
    assert "nsubj:odd" in checked.text.toPlainText()
    with qtbot.waitSignal(session.edit_requested) as asked:
        checked.edit_button.click()
    assert asked.args[:3] == [[entry.id], 0, word]


def test_the_older_model_is_before_whichever_is_in_use(trained_session, panel, model, wait):
    trained_session.project.models.add(model, "Newer", {})
    tab = panel.show_tab(CompareTab)
    wait()
    assert [box.currentText() for box in tab.boxes] == ["Small", "Newer"]
