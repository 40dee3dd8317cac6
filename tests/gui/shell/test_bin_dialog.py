from PySide6.QtCore import Qt

from workbench.gui.dialogs.backups import BackupsDialog
from workbench.gui.dialogs.bin import BinDialog
from workbench.project import bin


def open_bin(window, settle):
    window.workspace.corpus.browser.bin_action.trigger()
    settle(window.session)
    return window.findChild(BinDialog)


def test_enter_puts_back_the_sentence_whose_tree_is_shown(qtbot, window, settle):
    project = window.session.project
    before = list(project.entries())
    project.commit("Delete 2 sentences", removed=[1, 2])
    dialog = open_bin(window, settle)
    qtbot.keyClick(dialog.table, Qt.Key.Key_Down)
    assert dialog.preview.sentence == before[1].sentence
    qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
    settle(window.session)
    assert list(project.entries()) == before[1:]
    assert [item.sentence_id for item in dialog.items] == [1]
    assert dialog.restore_button.isEnabled()


def test_erasing_asks_first_and_offers_to_delete_models(window, settle, answer, model):
    session = window.session
    session.adopt_model(session.project.models.add(model, "Small", {}))
    session.project.commit("Delete 2 sentences", removed=[1, 2])
    dialog = open_bin(window, settle)
    dialog.table.selectAll()
    for name, left in (("Cancel", 2), ("Erase and delete the models", 0)):
        asked = answer(name)
        dialog.erase_button.click()
        settle(session)
        assert "2 items" in asked[0] and "Small" in asked[0]
        assert len(bin.contents(session.project)) == left
    assert session.model is None
    assert dialog.empty.isVisible()


def test_an_older_copy_offers_the_work_of_the_last_seconds(window, settle):
    path = window.files.path
    older = path.read_bytes()
    window.session.project.commit("Delete", removed=[1])
    window.files.close()
    path.write_bytes(older)
    window.files.open(path)
    settle(window)
    window.findChild(BackupsDialog).go.click()
    settle(window)
    assert "restored" in window.files.path.name
    assert 1 not in window.session.project.ids()


def test_the_bin_opens_when_no_sentence_is_listed(window, settle):
    project = window.session.project
    project.commit("Delete everything", removed=project.ids())
    settle(window.session)
    assert not window.workspace.corpus.browser.ids
    assert open_bin(window, settle).items
