"""Menus, the palette, the manual and the look of the window."""

import re
import threading
from pathlib import Path

import matplotlib
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from workbench.annotation.warmup import warm_up
from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.dialogs.base import Dialog, Notice
from workbench.gui.dialogs.commands import CommandPalette, ShortcutSheet
from workbench.gui.dialogs.font import FontDialog
from workbench.gui.font_files import add_font
from workbench.gui.panel import PANELS
from workbench.gui.shell.manual import Manual
from workbench.gui.widgets import TitledTabs, confirm
from workbench.progress import Progress

CONTROL = Qt.KeyboardModifier.ControlModifier
INPUTS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
)


def test_the_palette_runs_the_command_that_was_typed(window, qtbot):
    qtbot.keyClick(window, Qt.Key.Key_K, CONTROL)
    typed = window.findChild(CommandPalette).commands.filter
    qtbot.keyClicks(typed, "theme dark")
    qtbot.keyClick(typed, Qt.Key.Key_Return)
    assert theme.is_dark()


def test_the_sheet_lists_every_panels_keys_and_none_is_taken_twice(window, settle):
    window.menus.show_shortcuts()
    settle(window.session)
    listed = window.findChild(ShortcutSheet).commands.shown
    assert {c for c in window.workspace.panel("editor").commands() if c.shortcuts()} <= {*listed}
    groups = window.menus.groups(every_panel=True)
    panels = [groups.pop(name.title()) for name in PANELS]
    for commands in panels:
        every = {*commands, *(command for menu in groups.values() for command in menu)}
        keys = [key for each in every for key in {k.toString() for k in each.shortcuts()}]
        assert sorted(keys) == sorted(set(keys))


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_fits_a_small_screen_and_names_its_controls(window, settle, name):
    window.menus.panels[name].trigger()
    settle(window.session)
    assert window.workspace.current == name
    needed = window.minimumSizeHint()
    assert needed.width() <= 1280 and needed.height() <= 700
    unnamed = [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, INPUTS)
        and each.isVisible()
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not isinstance(each.parent(), INPUTS)
        and not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ]
    assert not unnamed


def test_a_font_is_added_from_a_file_and_another_file_is_refused(window, pick, tmp_path):
    (wrong := tmp_path / "font.ttf").write_bytes(b"PK not a font")
    with pytest.raises(WorkbenchError, match="not a font"):
        add_font(wrong)
    pick(Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf"))
    window.menus.choose_font()
    dialog = window.findChild(FontDialog)
    dialog.add.click()
    dialog.go.click()
    assert window.preferences.text_font().family() == "STIXGeneral"
    assert [path.name for path in tmp_path.glob("user/**/*.ttf")] == ["STIXGeneral.ttf"]
    QFontDatabase.removeAllApplicationFonts()


def test_the_font_and_layout_are_remembered(window, new_window, settle):
    window.menus.choose_font()
    dialog = window.findChild(FontDialog)
    dialog.points.setValue(30)
    dialog.go.click()
    browser, path = window.workspace.corpus.browser, window.files.path
    assert browser.table.rowHeight(0) > 36
    browser.splitter.moveSplitter(browser.splitter.height(), 1)
    window.close()

    again = new_window()
    again.files.open(path)
    settle(again)
    settle(again.session)
    assert again.preferences.text_font().pointSize() == 30
    assert again.workspace.corpus.browser.splitter.sizes()[1] == 0


def test_f1_opens_the_panels_page_and_its_links_work(window, qtbot):
    qtbot.keyClick(window, Qt.Key.Key_F1)
    pages = window.findChild(Manual).pages
    assert pages.toPlainText().startswith("The Corpus panel")
    pages.anchorClicked.emit(QUrl("tutorial.md"))
    assert pages.toPlainText().startswith("Tutorial")


def test_the_manual_links_only_to_what_it_has_and_lists_every_page():
    pages = list(asset("docs").glob("*.md"))
    linked = {
        page.name: set(re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")))
        for page in pages
    }
    assert not {
        link for links in linked.values() for link in links if not asset(f"docs/{link}").exists()
    }
    assert not linked.keys() - linked["index.md"] - {"index.md"}


def test_each_link_to_a_heading_of_the_manual_finds_it():
    texts = {page.name: page.read_text(encoding="utf-8") for page in asset("docs").glob("*.md")}
    headings = {
        (name, re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-"))
        for name, text in texts.items()
        for heading in re.findall(r"(?m)^#+ (.*)", text)
    }
    links = {
        (page or name, heading)
        for name, text in texts.items()
        for page, heading in re.findall(r"\]\(([\w-]+\.md)?#([\w-]+)\)", text)
    }
    assert len(links) > 50 and not links - headings


def test_the_warm_up_runs_on_the_default_parser():
    steps = []
    warm_up(lambda: None, Progress(lambda done, message: steps.append(done)))
    assert max(steps) > 0.5


def test_a_question_shows_markup_as_text(window, monkeypatch):
    formats = []
    monkeypatch.setattr(
        QMessageBox,
        "exec",
        lambda box: formats.extend(t.textFormat() for t in box.findChildren(QLabel) if t.text()),
    )
    assert not confirm(window, "Delete <b>x</b>?", "<i>y</i>", "Delete")
    assert formats == [Qt.TextFormat.PlainText] * 2


def test_the_status_bar_cancels_a_job(window, qtbot, settle):
    def endless(progress):
        while True:
            progress.step(0.25, "Reading")

    job = window.session.jobs.start("Importing", endless)
    meter = window.status.meters[0]
    qtbot.waitUntil(lambda: meter.text.text() == "Importing: Reading")
    meter.cancel.trigger()
    settle(window.session)
    assert job.cancelled
    qtbot.waitUntil(meter.isHidden)


def test_the_notice_of_compiling_lasts_as_long_as_the_warm_up(window, qtbot, settle):
    ended, status = threading.Event(), window.status
    status.warming = window.jobs.start("Warming up", lambda _: ended.wait(), quiet=True)
    status._compiled.setInterval(1)
    status.show_compiling()
    qtbot.wait(30)
    shown = status.compiling.isVisible()
    ended.set()
    assert shown
    qtbot.waitUntil(status.compiling.isHidden)


def test_a_fault_in_backing_up_is_reported_as_one(window, settle, errors, monkeypatch):
    monkeypatch.setattr("workbench.project.backups.back_up", lambda project: 1 / 0)
    window.files.back_up()
    settle(window.session)
    assert isinstance(errors.pop(), ZeroDivisionError)


@pytest.mark.parametrize("name", PANELS)
def test_tab_reaches_every_control_of_every_view(window, qtbot, settle, name):
    window.show_panel(name)
    views = window.workspace.panel(name).findChild(TitledTabs)
    for place in range(views.bar.count() if views else 1):
        if views:
            views.bar.setCurrentIndex(place)
        settle(window.session)
        window.show_panel(name)
        settle(window.session)
        assert window.focusWidget().isVisible()
        reached = set()
        for _ in range(50):
            qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
            reached.add(window.focusWidget())
        assert reached == {
            each
            for each in window.findChildren(QWidget)
            if each.isVisible() and each.isEnabled() and not each.focusProxy()
            if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        }


@pytest.mark.parametrize("command", ["export", "make_release", "edit_rules", "choose_font"])
def test_a_dialog_starts_in_its_first_field_and_enter_is_its_verb(window, qtbot, command):
    getattr(window.menus, command)()
    dialog = window.findChild(Dialog)
    qtbot.waitUntil(dialog.isActiveWindow)
    assert isinstance(dialog.focusWidget(), QComboBox | QLineEdit) and dialog.go.isDefault()
    dialog.reject()


def test_a_dialog_grows_with_its_text(window, qtbot):
    notice = Notice(window, "Title", ["Short"])
    notice.open()
    notice.text.setText("A long line that has to wrap. " * 30)
    qtbot.waitUntil(lambda: notice.text.height() >= notice.text.heightForWidth(notice.text.width()))
    notice.reject()
