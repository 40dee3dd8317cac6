"""The Corpus panel, and the way sentences come in and go out."""

import pytest
from PySide6.QtCore import Qt

from workbench.assets import asset
from workbench.gui.corpus.exporting import ExportDialog
from workbench.gui.corpus.importing import ImportDialog
from workbench.project.datasets import gold_trees
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project

CONTROL = Qt.KeyboardModifier.ControlModifier
TRAIN = asset("sample_data/english/train.conllu")


@pytest.fixture
def browser(window):
    return window.workspace.corpus.browser


@pytest.fixture
def importer(new_window, pick, tmp_path, settle):
    """`importer(name, data)` is the import dialog on such a file, in an empty project."""
    window = new_window()
    Project.create(tmp_path / "new.treebank").close()
    window.files.open(tmp_path / "new.treebank")
    settle(window)

    def start(name, data):
        (tmp_path / name).write_bytes(data)
        pick(tmp_path / name)
        window.workspace.corpus.import_button.click()
        settle(window.session)
        return window.findChild(ImportDialog), window.session

    return start


def texts(session):
    return [entry.sentence.text for entry in session.project.entries()]


def test_filters_narrow_the_table(browser, qtbot):
    project = browser.session.project
    dev = project.ids(Filter(Split.DEV))
    chip = browser.filters.sets.button(2)
    assert chip.text().split() == ["Dev", str(len(dev))]
    chip.click()
    qtbot.waitUntil(lambda: browser.ids == dev)
    browser.filters.text.setText(project.entry(dev[1]).sentence.text.upper())
    qtbot.waitUntil(lambda: browser.ids == [dev[1]])
    assert browser.preview.sentence == project.entry(dev[1]).sentence
    browser.filters.flagged.click()
    qtbot.waitUntil(browser.empty.isVisible)
    browser.empty.button.click()
    qtbot.waitUntil(lambda: browser.ids == project.ids())


def test_a_borrowed_folder_is_listed_apart(window, browser, pick, settle, qtbot, tmp_path, trees):
    own, chip = list(browser.ids), browser.filters.sets.buttons()[-1]
    assert chip.isHidden()
    (tmp_path / "lent").mkdir()
    (tmp_path / "lent/ud-train.conllu").write_bytes(TRAIN.read_bytes())
    pick(tmp_path / "lent")
    window.menus.borrow(folder=True)
    settle(window.session)
    dialog = window.findChild(ImportDialog)
    assert dialog.contents.toPlainText() == "ud-train.conllu"
    dialog.go.click()
    qtbot.waitUntil(lambda: chip.text().split() == ["Borrowed", str(len(trees))])
    assert browser.ids == own
    chip.click()
    qtbot.waitUntil(lambda: len(browser.ids) == len(trees) and browser.delete_action.isEnabled())
    assert not browser.edit_action.isEnabled()
    assert not browser.move_actions[Split.TRAIN].isEnabled()
    settle(window.session)


def test_delete_is_one_step_that_undo_takes_back(window, browser, qtbot, settle):
    before = list(browser.ids)
    qtbot.keyClick(browser.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(browser.table, Qt.Key.Key_Delete)
    qtbot.waitUntil(lambda: browser.ids == before[2:])
    assert window.menus.undo.text() == "&Undo: Delete 2 sentences"
    qtbot.keyClick(window, Qt.Key.Key_Z, CONTROL)
    qtbot.waitUntil(lambda: browser.ids == before)
    qtbot.keyClick(window, Qt.Key.Key_Y, CONTROL)
    qtbot.waitUntil(lambda: browser.ids == before[2:])


def test_moving_a_sentence_does_not_make_it_gold(browser, settle):
    project = browser.session.project
    gold = gold_trees(project, Split.TEST)
    browser.table.selectRow(len(browser.ids) - 1)
    browser.move_actions[Split.TEST].trigger()
    settle(browser.session)
    moved = project.entry(browser.ids[-1])
    assert (moved.split, moved.status) == (Split.TEST, Status.RAW)
    assert gold_trees(project, Split.TEST) == gold
    assert browser.table.sentences.line(len(browser.ids) - 1).cells[1] == "Test"


def test_the_first_file_of_trees_is_split(importer, settle):
    dialog, session = importer("trees.conllu", TRAIN.read_bytes())
    dialog.go.click()
    settle(session)
    assert {split for split, _ in session.project.counts()} == {Split.TRAIN, Split.DEV, Split.TEST}


@pytest.mark.parametrize(
    ("name", "target"),
    [("ur-ud-DEV.conllu", "dev"), ("my_test.conllu", "test"), ("latest.conllu", "split")],
)
def test_a_files_name_suggests_its_set(importer, name, target):
    assert importer(name, TRAIN.read_bytes())[0].into.currentData() == target


def test_faults_are_listed_and_the_sound_sentences_can_be_taken(importer, settle):
    sound = "1\tyes\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    dialog, session = importer("train.conllu", f"1\tno\n\n{sound}1 no\n".encode())
    dialog.go.click()
    settle(session)
    assert [line[:6] for line in dialog.contents.toPlainText().split("\n")] == ["Line 1", "Line 5"]
    assert texts(session) == []
    dialog.import_sound.click()
    settle(session)
    assert texts(session) == ["yes"]


def test_ticked_columns_become_comments(importer, settle):
    dialog, session = importer("posts.txt", "text\tplace\tspeaker\nہاں\tLahore\tA".encode("utf-16"))
    assert dialog.contents.toPlainText() == "ہاں\n# speaker = A"
    for row, state in enumerate((Qt.CheckState.Checked, Qt.CheckState.Unchecked)):
        dialog.comments.item(row).setCheckState(state)
        settle(session)
    dialog.go.click()
    settle(session)
    (entry,) = session.project.entries()
    assert entry.sentence.comments[1:] == ["# text = ہاں", "# place = Lahore"]


def test_a_table_in_another_encoding_is_read_as_the_user_says(importer, settle):
    dialog, session = importer("posts.csv", "id,body\n1,مرحبا بكم\n".encode("cp1256"))
    assert "encoding" in dialog.caption.text()
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("cp1256"))
    settle(session)
    dialog.column.setCurrentText("body")
    dialog.column.activated.emit(1)
    settle(session)
    assert dialog.contents.toPlainText() == "مرحبا بكم\n# post_id = 1"
    dialog.go.click()
    settle(session)
    assert texts(session) == ["مرحبا بكم"]
    assert set(session.project.counts()) == {(Split.POOL, Status.RAW)}


def test_the_tables_sentences_export_as_anonymous_text(importer, settle, pick, tmp_path):
    dialog, session = importer("posts.txt", b"hello @sana\ngoodbye\n")
    window = dialog.parentWidget()
    dialog.go.click()
    settle(session)
    window.workspace.corpus.browser.filters.text.setText("hello")
    window.workspace.corpus.export_button.click()
    dialog = window.findChild(ExportDialog)
    assert not dialog.go.isEnabled()
    dialog.what.setCurrentIndex(dialog.what.findData("listed"))
    dialog.format.setCurrentIndex(dialog.format.findData("text"))
    dialog.anonymise.click()
    pick(tmp_path / "out.txt")
    dialog.go.click()
    settle(session)
    assert (tmp_path / "out.txt").read_text() == "hello @USER1\n"


def test_the_table_shows_and_filters_by_metadata(browser, qtbot):
    project, model = browser.session.project, browser.table.sentences
    entry = project.entry(browser.ids[1])
    entry.sentence.comments[:0] = ["# newdoc id = story", "# Speaker = <b>A</b>"]
    project.commit("Comment", [entry])
    qtbot.waitUntil(lambda: "Document" in model.headers)
    browser.columns.aboutToShow.emit()
    qtbot.waitUntil(lambda: "# speaker" in [item.text() for item in browser.columns.actions()])
    next(item for item in browser.columns.actions() if item.text() == "# speaker").trigger()
    shown = dict(zip(model.headers, model.line(1).cells, strict=True))
    assert (shown["Document"], shown["# speaker"]) == ("story", "<b>A</b>")
    browser.filters.more.click()
    qtbot.keyClicks(browser.filters.comment, "speaker=<b>a")
    qtbot.waitUntil(lambda: browser.ids == [entry.id])
    browser.document_action.trigger()
    qtbot.waitUntil(lambda: len(browser.ids) > 1 and browser.ids[0] == entry.id)
    browser.filters.more.click()
    qtbot.waitUntil(lambda: browser.ids == project.ids())
