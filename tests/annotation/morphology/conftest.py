import pytest

from workbench.project.entry import Entry, Split, Status
from workbench.treebank.sentence import TAGS, Author, Sentence, Word


@pytest.fixture
def tagged():
    """Make a chain of words, each written as form/lemma/UPOS/XPOS/FEATS."""

    def make(text, author=Author.TOOL):
        words = [Word(*each.split("/")) for each in text.split()]
        for head, word in enumerate(words):
            word.head, word.deprel = head, "dep" if head else "root"
            word.credit(TAGS, author)
        return Sentence(words)

    return make


@pytest.fixture
def add(project):
    def add_trees(*trees, split=Split.TRAIN):
        entries = [(None, Entry(0, tree, split, Status.ACCEPTED)) for tree in trees]
        return project.commit("Import", added=entries).added

    return add_trees
