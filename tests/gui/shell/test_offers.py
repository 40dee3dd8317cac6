from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.bin import BinDialog
from workbench.gui.dialogs.offers import OffersDialog
from workbench.gui.language import exchange
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Misspelling

TEH, TEN = Misspelling("teh", "the"), Misspelling("teh", "ten")


def test_a_spelling_is_saved_changed_in_the_folder_accepted_and_put_back(
    new_window, trees, tmp_path, settle, qtbot, pick
):
    (folder := tmp_path / "ud").mkdir()
    conllu.write(folder / "en_x-ud-train.conllu", trees[:2])
    window = new_window()
    pick(folder)
    window.menus.open_folder()
    settle(window)
    session = window.session
    settle(session)
    session.project.commit("State", stated=[TEH])
    qtbot.waitUntil(window.isWindowModified, timeout=20_000)
    window.files.save()
    qtbot.waitUntil(lambda: not window.isWindowModified(), timeout=20_000)
    file = folder / "not-to-release/language/spellings.tsv"
    file.write_text(file.read_text().replace("the", "ten"))
    qtbot.waitUntil(window.status.offers.isVisible, timeout=20_000)

    qtbot.mouseClick(window.status.offers, Qt.MouseButton.LeftButton)
    offers = window.findChild(OffersDialog)
    qtbot.waitUntil(offers.accept_button.isEnabled)
    offers.accept_button.click()
    qtbot.waitUntil(window.status.offers.isHidden, timeout=20_000)
    assert list(session.knowledge) == [TEN]
    offers.close()

    window.menus.show_bin()
    bin = window.findChild(BinDialog)
    qtbot.waitUntil(bin.restore_button.isEnabled)
    assert bin.listed_facts.table.rows == [["teh", "the"]]
    bin.restore_button.click()
    qtbot.waitUntil(lambda: list(session.knowledge) == [TEH])


def test_a_table_is_imported_and_exported_and_its_faults_are_shown(
    session, tmp_path, pick, settle, qtbot
):
    qtbot.addWidget(parent := QWidget())
    (table := tmp_path / "words.csv").write_text("form,upos\ncat,<b>NOON\n")
    pick(table)
    exchange.import_facts(parent, session, "dictionary")
    settle(session)
    assert parent.findChild(Notice).text.text().startswith("Line 2: '<b>NOON' is not a UPOS tag")
    table.write_text("form,upos\ncat,NOUN\n")
    exchange.import_facts(parent, session, "dictionary")
    settle(session)
    pick(written := tmp_path / "out.tsv")
    exchange.export_facts(parent, session, "dictionary")
    settle(session)
    assert written.read_text().endswith("cat\t\tNOUN\t\n")
