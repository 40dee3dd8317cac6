from workbench.gui.corpus.lexicon.view import LexiconView
from workbench.project.entry import Entry, Split, Status
from workbench.treebank.sentence import Sentence, Word


def test_forms_and_lemmas_that_look_the_same_share_a_row(qtbot, session, settle):
    spellings = ["\ufb90\ufbff\ufe8e", "\ufb90\ufbff\ufe8e", "کیا", "كيا"]
    trees = [Sentence([Word(each, each, "PRON", head=0, deprel="root")]) for each in spellings]
    added = [(None, Entry(0, tree, Split.TRAIN, Status.ACCEPTED)) for tree in trees]
    session.project.commit("Import", added=added)
    view = LexiconView(session)
    qtbot.addWidget(view)
    view.show()
    settle(session)
    view.text.setText("کیا")
    settle(session)
    (form,), (analysis,) = view.forms.table.rows, view.analyses.table.rows
    assert tuple(form) == ("کیا", 4, "PRON", "a lemma is typed in two ways")
    assert tuple(analysis[:2]) == (4, "کیا")
    qtbot.waitUntil(lambda: len(view.browser.table.rows.hits) == 4)
