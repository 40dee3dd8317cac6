"""The simulated linguist's keys, pressed in the real widgets, must give the gold trees."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.gui.editor.test_panel import Linguist
from workbench.assets import asset
from workbench.experiments.keys.building import count_keys, import_texts
from workbench.experiments.keys.desk import Work
from workbench.gui.editor.panel import EditorPanel
from workbench.project.entry import Status
from workbench.project.project import Project
from workbench.treebank.io import conllu

#: These trees need every kind of word edit.
#: Each row has ID, FORM, LEMMA, UPOS, FEATS, HEAD and DEPREL.
ENGLISH = """
1-2 Don't
1 Do do AUX Mood=Imp 3 aux
2 n't not PART Polarity=Neg 3 advmod
3 e-mail e-mail VERB VerbForm=Inf 0 root
4-5 au
4 à à ADP _ 7 case
5 le le DET Definite=Def 7 det
6 New~York New~York PROPN _ 7 compound:city
7 bus+ bus NOUN Number=Sing 3 obl
8 stop stop NOUN Number=Sing|Typo=Yes 7 flat

1-3 whatchagot
1 what what PRON PronType=Int 3 obj
2 cha you PRON Person=2 3 nsubj
3 got get VERB Tense=Past 0 root
4 ?!+ ?! PUNCT _ 3 punct
5 ! ! PUNCT _ 3 punct
"""
URDU = """
1 وہ وہ PRON Person=3 2 nsubj
2-3 آئےگا
2 آئے آنا VERB Number=Sing 0 root
3 گا گا AUX Tense=Fut 2 aux
4 کل+ کل ADV _ 2 advmod
5 شام شام NOUN Gender=Fem 2 obl
"""


def trees_of(table):
    """A + after a form means that no space follows, and ~ is a space."""
    lines = []
    for line in table.strip().splitlines():
        id, form, lemma, upos, feats, head, relation = [*line.split(), *"_" * 7][:7]
        misc = "SpaceAfter=No" if form.endswith("+") else "_"
        cells = [id, form.rstrip("+"), lemma, upos, "_", feats, head, relation, "_", misc]
        lines.append("\t".join(cells).replace("~", " ") if line else "")
    return conllu.loads("\n".join(lines) + "\n\n")


def annotation(tree):
    words = [(w.form, w.lemma, w.upos, w.features, w.head, w.deprel) for w in tree.words]
    return words, [(t.first, t.last, t.row.form) for t in tree.multiword_tokens], tree.spelled


class Replayer(Linguist):
    def __init__(self, qtbot, session):
        self.qtbot, self.session, self.project = qtbot, session, session.project
        self.ids = self.project.ids()
        self.panel = EditorPanel(session)
        self.state, self.canvas = self.panel.state, self.panel.canvas
        self.panel.resize(1600, 1000)
        self.panel.show()
        qtbot.addWidget(self.panel)
        qtbot.waitUntil(self.panel.isActiveWindow)
        self.open(self.ids)

    def strike(self, key):
        target = QApplication.focusWidget()
        if len(key) == 1 and isinstance(target, QLineEdit):
            plain = Qt.KeyboardModifier.NoModifier
            code = ord(key.upper()[0])
            QApplication.sendEvent(target, QKeyEvent(QEvent.Type.KeyPress, code, plain, key))
        else:
            self.press(key)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "replay.treebank") as made:
        yield made


@pytest.mark.parametrize(
    ("language", "table", "is_trained"),
    [("english", ENGLISH, True), ("urdu", URDU, False)],
    ids=["left to right, with a model", "right to left, from the starter rules"],
)
def test_the_simulated_keys_build_the_gold_trees(
    request, qtbot, monkeypatch, project, settle, language, table, is_trained
):
    from workbench.models.recipe import Recipe
    from workbench.models.training import train

    folder = asset(f"sample_data/{language}")
    gold = [*trees_of(table), *conllu.read(folder / "dev.conllu")[:1]]
    model = train(Recipe(), conllu.read(folder / "train.conllu")[:8]) if is_trained else None
    built = count_keys(gold, model, training=lambda project: None).built
    assert {stroke.work for each in built for stroke in each.strokes} == set(Work)

    import_texts(project, gold)
    if model:
        project.models.adopt(project.models.add(model, "Given", {}))
    monkeypatch.setattr("workbench.gui.editor.state._READING_SECONDS", 0)
    session = request.getfixturevalue("session")
    settle(session)
    user = Replayer(qtbot, session)
    for place, (each, tree) in enumerate(zip(built, gold, strict=True)):
        user.rest()
        user.panel.grab()
        for stroke in each.strokes:
            if stroke.key.isdigit() and user.canvas.hasFocus():
                user.qtbot.waitUntil(lambda: not user.state.are_fixes_unread)
            user.strike(stroke.key)
        keys = " ".join(stroke.key for stroke in each.strokes)
        assert annotation(user.stored(place).sentence) == annotation(tree), keys
        assert user.stored(place).status == Status.ACCEPTED
