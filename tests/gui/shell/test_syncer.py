from PySide6.QtCore import Qt

from workbench.gui.analysis.release import CheckedDialog, ReleaseDialog
from workbench.gui.dialogs.conflicts import ConflictsDialog
from workbench.project import bin
from workbench.treebank.io import conllu


def test_a_folder_is_opened_merged_settled_and_saved(
    new_window, trees, tmp_path, settle, qtbot, pick, answer
):
    file, theirs = tmp_path / "ud" / "en_x-ud-train.conllu", [tree.copy() for tree in trees[:4]]
    file.parent.mkdir()
    conllu.write(file, theirs)
    window = new_window()
    pick(file.parent)
    window.menus.open_folder()
    settle(window)
    session = window.session
    settle(session)
    entry = session.project.entry(1)
    entry.sentence.words[0].lemma = entry.sentence.words[1].lemma = "mine"
    session.project.commit("Edit", [entry])
    qtbot.waitUntil(window.isWindowModified, timeout=20_000)
    theirs[0].words[0].lemma = theirs[1].words[0].lemma = "theirs"
    conllu.write(file, theirs)
    qtbot.waitUntil(window.status.conflicts.isVisible, timeout=20_000)
    assert session.project.entry(2).sentence.words[0].lemma == "theirs"

    qtbot.mouseClick(window.status.conflicts, Qt.MouseButton.LeftButton)
    dialog = window.findChild(ConflictsDialog)
    ((_, other),) = dialog.choices.values()
    assert not dialog.go.isEnabled()
    other.click()
    qtbot.mouseClick(dialog.go, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(window.status.conflicts.isHidden)
    assert conllu.read(file) == theirs

    asked = answer("Save")
    assert not window.files.close()
    qtbot.waitUntil(lambda: window.files.session is None, timeout=20_000)
    assert len(asked) == 1
    assert [word.lemma for word in conllu.read(file)[0].words[:2]] == ["theirs", "mine"]
    assert window.preferences.recent[0] == file.parent


def test_a_release_of_the_synced_folder_offers_to_save_first(
    new_window, trees, tmp_path, settle, qtbot, pick, answer
):
    file = tmp_path / "UD_English-Posts" / "en_posts-ud-test.conllu"
    file.parent.mkdir()
    conllu.write(file, trees[:4])
    window = new_window()
    pick(file.parent)
    window.menus.open_folder()
    settle(window)
    settle(window.session)
    entry = window.session.project.entry(1)
    entry.sentence.words[0].lemma = "mine"
    window.session.project.commit("Edit", [entry])

    asked = answer("Save and go on")
    dialog = ReleaseDialog(window, window.session)
    dialog.language.setText("en")
    dialog.choose_repository()
    dialog.go.click()
    qtbot.waitUntil(lambda: window.findChild(CheckedDialog) is not None, timeout=120_000)
    assert len(asked) == 1
    assert conllu.read(file)[0].words[0].lemma == "mine"


def test_a_faulty_folder_opens_and_a_cut_file_is_settled_at_once(
    new_window, trees, tmp_path, settle, qtbot, pick, answer
):
    file = tmp_path / "ud" / "en_x-ud-train.conllu"
    file.parent.mkdir()
    faulty = "# sent_id = faulty\n1\tno columns\n\n"
    file.write_text(faulty + conllu.dumps(trees[:20]), encoding="utf-8")
    window = new_window()
    pick(file.parent)
    asked = answer("Go on without them")
    window.menus.open_folder()
    qtbot.waitUntil(lambda: window.files.session is not None, timeout=20_000)
    project = window.session.project
    assert "line 2" in asked[0] and len(project.ids()) == 20
    settle(window.session)

    file.write_text(faulty + conllu.dumps(trees[:5]), encoding="utf-8")
    qtbot.waitUntil(window.status.conflicts.isVisible, timeout=20_000)
    assert len(project.ids()) == 20
    qtbot.mouseClick(window.status.conflicts, Qt.MouseButton.LeftButton)
    dialog = window.findChild(ConflictsDialog)
    assert dialog.reasons.currentText() == "Would be removed (15)"
    answer("Move to the bin")
    dialog.all_theirs.click()
    qtbot.waitUntil(window.status.conflicts.isHidden, timeout=20_000)
    assert (len(project.ids()), len(bin.contents(project))) == (5, 15)
