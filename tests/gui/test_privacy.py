import pytest
from PySide6.QtGui import QGuiApplication

from workbench.figures.tables import Table
from workbench.gui.corpus.exporting import ExportDialog
from workbench.gui.dialogs.base import Dialog
from workbench.gui.dialogs.privacy import PrivacyDialog
from workbench.gui.widgets import ResultTable
from workbench.gui.widgets.tree.preview import save_picture
from workbench.models.tokenizer.rules import tokenize
from workbench.project import privacy
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank.io import conllu

POST = "@zqx_sana @zqxali @mark ask zqxali at zqx.co"


@pytest.fixture
def dialog(window, settle):
    entry = Entry(0, tokenize(POST), Split.POOL, Status.RAW)
    window.session.project.commit("Add", added=[(None, entry)])
    window.menus.show_privacy()
    settle(window.session)
    return window.findChild(PrivacyDialog)


def test_the_dialog_makes_the_project_private_and_opens_what_is_left(window, dialog, qtbot):
    project = window.session.project
    dialog.private.click()
    assert privacy.is_private(project)
    place = next(n for n, row in enumerate(dialog.table.table.rows) if "zqx.co" in row[1])
    with qtbot.waitSignal(window.session.edit_requested) as asked:
        dialog.table.row_activated.emit(place)
    assert [project.entry(id).sentence.text for id in asked.args[0]] == [POST]


@pytest.mark.parametrize("originals", [False, True])
def test_pictures_and_tables_have_stand_ins(window, dialog, pick, settle, tmp_path, originals):
    dialog.private.click()
    dialog.originals.setChecked(originals)
    pick(tmp_path / "tree.tex")
    save_picture(window, window.session, tokenize(POST))
    settle(window.session)
    assert ("zqxali" in (tmp_path / "tree.tex").read_text()) == originals
    for holder in (window.workspace.corpus, Dialog(window, "Any")):
        table = ResultTable()
        table.setParent(holder)
        table.show_table(Table(["Text"], [[POST], ["zqxali"], ["zqx_sana-12"], ["mark"]]))
        table.copy()
        copied = QGuiApplication.clipboard().text()
        assert ("zqxali" in copied, "sana" in copied) == (originals, originals)
        assert copied.split()[-1] == "mark"


def test_the_default_export_holds_every_accepted_tree(window, pick, settle, tmp_path):
    privacy.make_private(window.session.project)
    window.menus.export()
    export = window.findChild(ExportDialog)
    assert export.anonymise.isChecked()
    pick(tmp_path / "all.conllu")
    export.go.click()
    settle(window.session)
    project = window.session.project
    assert project.ids(Filter(Split.DEV, Status.ACCEPTED))
    accepted = project.ids(Filter(status=Status.ACCEPTED))
    assert len(conllu.read(tmp_path / "all.conllu")) == len(accepted)
