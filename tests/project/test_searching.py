import pytest

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import searching
from workbench.project.entry import EVERYTHING, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.searching import search_project
from workbench.treebank.io import conllu
from workbench.treebank.search.keys import read_keys
from workbench.treebank.search.query import compile_query, search
from workbench.treebank.sentence import Sentence, Word

SUBJECTS = compile_query("pattern { V -[nsubj]-> S }")


@pytest.fixture
def project(tmp_path, trees):
    with Project.create(tmp_path / "search.treebank") as made:
        made.extend("Import", [Entry(0, tree, Split.POOL, Status.AUTOMATIC) for tree in trees])
        yield made


def results_of(project, wanted=EVERYTHING, by=""):
    return search_project(project, SUBJECTS, wanted, read_keys(SUBJECTS, by), Progress())


def test_a_project_gives_the_matches_of_its_sentences(project, trees):
    expected = [match.words for _, match in search(SUBJECTS, trees * 30, (), Progress())]
    project.extend("More", [Entry(0, tree, Split.POOL, Status.AUTOMATIC) for tree in trees * 29])
    results = results_of(project, by="S.upos")
    assert [hit[1:] for hit in results.hits] == expected
    assert next(iter(results.groups)) == ("PRON",)
    assert sum(map(len, results.groups.values())) == len(expected)
    assert results_of(project, Filter(Split.DEV)).hits == []


def test_sentences_with_other_columns_are_searched(project):
    text = "# global.columns = ID DEPREL HEAD FORM\n1\tnsubj\t2\tWe\n2\troot\t0\tgo\n"
    change = project.extend("Plus", [Entry(0, conllu.loads(text)[0], Split.DEV, Status.ACCEPTED)])
    assert results_of(project).hits[-1] == (change.ids[0], 2, 1)


def test_too_many_matches_are_refused(project, monkeypatch):
    monkeypatch.setattr(searching, "MAX_MATCHES", 5)
    with pytest.raises(WorkbenchError, match="Narrow the search"):
        results_of(project)


def test_the_text_filter_ignores_vowel_marks_and_look_alike_letters(project):
    marked = Entry(0, Sentence([Word("اِس"), Word("زکوٰة")]), Split.POOL, Status.AUTOMATIC)
    added = project.extend("Urdu", [marked])
    assert project.ids(Filter(text="اس زکوۃ")) == list(added.ids)


@pytest.mark.parametrize("typed", ["ışık geldi", "IŞIK GELDİ"])
def test_the_text_filter_finds_turkish_in_any_letter_case(project, typed):
    texts = ("Işık geldi", "ışık geldi", "IŞIK GELDİ")
    sentences = [Sentence([Word(form) for form in text.split()]) for text in texts]
    added = project.extend("Turkish", [Entry(0, s, Split.POOL, Status.RAW) for s in sentences])
    assert project.ids(Filter(text=typed)) == list(added.ids)


@pytest.mark.parametrize("typed", ["ёлка", "елка"])
def test_the_text_filter_knows_the_same_letters_as_search(project, typed):
    sentences = [Sentence([Word(form)]) for form in ("Ёлка", "елка")]
    added = project.extend("Russian", [Entry(0, s, Split.POOL, Status.RAW) for s in sentences])
    assert project.ids(Filter(text=typed)) == list(added.ids)
