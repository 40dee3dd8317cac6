import pytest
from PySide6.QtWidgets import QApplication

from workbench.gui.editor.passes.questions import QuestionDialog
from workbench.gui.jobs import Latest
from workbench.models.tokenizer.rules import tokenize
from workbench.project.entry import Entry, Split, Status
from workbench.project.stored import runs
from workbench.treebank.layers import Layer, checked_layers
from workbench.treebank.sentence import Author

POSTS = ["She reads a book.", "We saw a dog, too."]


class Reader:
    """Works the main window's Editor with keys."""

    def __init__(self, qtbot, window, model, settle):
        self.qtbot, self.window, self.session, self.settle = qtbot, window, window.session, settle
        self.project = self.session.project
        self.session.adopt_model(self.project.models.add(model, "Small", {}))
        entries = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in POSTS]
        self.ids = self.project.commit("Import", added=entries).added
        window.resize(1366, 768)
        self.session.edit(self.ids)
        self.panel = window.workspace.panel("editor")
        self.state = self.panel.state
        self.rest()

    def rest(self):
        self.settle(self.session)
        work = self.panel.findChildren(Latest)
        self.qtbot.waitUntil(lambda: not any(each.busy for each in work), timeout=120_000)
        self.panel.grab()

    def press(self, *sequences):
        for sequence in sequences:
            self.qtbot.keySequence(QApplication.focusWidget(), sequence)
            self.rest()

    def choose(self, name):
        self.press("Ctrl+P")
        self.qtbot.keyClicks(QApplication.focusWidget(), name)
        if self.panel.picker.isVisible():
            self.press("Return")
        self.rest()

    def layers(self):
        return [checked_layers(self.project.entry(id).sentence) for id in self.ids]

    def drawn(self):
        drawing = self.panel.canvas.drawing
        return bool(drawing.arcs), any("VERB" in text.text for text in drawing.texts)


@pytest.fixture
def user(qtbot, window, model, settle):
    return Reader(qtbot, window, model, settle)


def test_three_passes_make_gold_and_each_shows_its_own_layer(user):
    user.choose("words")
    assert user.drawn() == (False, False)
    user.press("Shift+Space", "Return", "Return")
    assert user.layers() == [[Layer.WORDS]] * 2
    assert user.panel.empty.button.text() == "Go on to the tags"
    user.press("Space")
    assert user.drawn() == (False, True)
    user.press("Return", "Return", "Space")
    assert user.layers() == [[Layer.WORDS, Layer.TAGS]] * 2
    assert user.drawn() == (True, True)
    user.press("Return")
    statuses = [user.project.entry(id).status for id in user.ids]
    assert statuses == [Status.ACCEPTED, Status.IN_PROGRESS]


def test_accepting_in_a_pass_first_shows_the_whole_tree(user):
    user.choose("words")
    user.press("Ctrl+Return")
    assert (user.drawn(), user.project.entry(user.ids[0]).status) == ((True, True), Status.RAW)
    user.press("Return")
    assert user.project.entry(user.ids[0]).status == Status.ACCEPTED
    assert user.drawn() == (False, False)


def test_a_run_asks_for_words_then_tags_and_only_then_for_arcs(user, monkeypatch):
    entry = user.project.entry(user.ids[0])
    entry.sentence, entry.status = user.state.sentence.copy(), Status.AUTOMATIC
    for word in entry.sentence.words:
        word.confidences = (0.9,) * 7
    entry.sentence.words[1].confidences = (0.4, 0.9, 0.4, 0.9, 0.9, 0.9, 0.9)
    user.project.commit("Parse", [entry])
    user.state.set_reparsing(False)
    run = runs.add_run(user.project, "Active", {}, {})
    runs.open_batch(user.project, run, {entry.id: [4]}, user.project.models.current_id)
    user.session.edit([entry.id])
    user.rest()
    seen = []
    while user.state.is_open:
        seen.append((user.state.layer, user.state.asked))
        user.press("Return")
    assert seen[0] == (Layer.WORDS, [2])
    assert {layer for layer, _ in seen[1:-1]} == {Layer.TAGS}
    assert seen[-1] == (None, [4])
    words = user.project.entry(entry.id).sentence.words
    assert [word.checked for word in words] == [False, False, False, True, False]


def test_a_question_takes_one_key_and_leads_to_the_editor_and_back(user):
    def dialog():
        user.qtbot.waitUntil(lambda: isinstance(QApplication.activeWindow(), QuestionDialog))
        return QApplication.activeWindow()

    user.choose("splits")
    questions = dialog().questions
    first = questions.question
    user.press("Y")
    word = user.project.entry(first.entry.id).sentence.words[first.words[0] - 1]
    assert word.authors[0] == Author.PERSON
    user.press("Z")
    assert user.project.entry(first.entry.id) == first.entry
    user.press("K")
    second = questions.question
    dialog().actions()[-1].trigger()
    user.rest()
    assert (user.state.correction.entry.id, user.state.word) == (second.entry.id, second.words[0])
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.press("Ctrl+P", "Return")
    assert dialog().questions.question.text == second.text
    dialog().reject()
