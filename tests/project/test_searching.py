import pytest

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import searching
from workbench.project.datasets import training_trees
from workbench.project.entry import EVERYTHING, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.searching import apply_preview, preview_replacement, search_project
from workbench.treebank.io import conllu
from workbench.treebank.search.keys import read_keys
from workbench.treebank.search.query import compile_query, search
from workbench.treebank.search.replace import Assignment, Replacement
from workbench.treebank.sentence import Sentence, Word

SUBJECTS = compile_query("pattern { V -[nsubj]-> S }")


@pytest.fixture
def project(tmp_path, trees):
    with Project.create(tmp_path / "search.treebank") as made:
        made.extend("Import", [Entry(0, tree, Split.POOL, Status.AUTOMATIC) for tree in trees])
        yield made


def results_of(project, wanted=EVERYTHING, by=""):
    return search_project(project, SUBJECTS, wanted, read_keys(SUBJECTS, by), Progress())


def preview_of(project, field, value):
    results, change = results_of(project), Replacement.of(SUBJECTS, "S", field, value)
    return preview_replacement(project, results, results.hits, change, Progress())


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


def test_a_bulk_change_is_one_step_and_makes_no_automatic_tree_gold(project):
    before = list(project.entries())
    apply_preview(project, preview_of(project, "deprel", "subj"), (), Progress())
    assert results_of(project).hits == []
    assert {entry.status for entry in project.entries()} == {Status.AUTOMATIC}
    assert not any(word.checked for entry in project.entries() for word in entry.sentence.words)
    assert list(training_trees(project)) == []
    project.undo()
    assert list(project.entries()) == before


def test_several_changes_and_a_split_are_one_step_that_spares_what_is_left_out(project):
    before, results = list(project.entries()), results_of(project)
    choices = ("V", "Gloss", "act"), ("S", "Lang", "en"), ("S", "split", "a b")
    change = Replacement(tuple(Assignment.of(SUBJECTS, *choice) for choice in choices))
    preview = preview_replacement(project, results, results.hits[:2], change, Progress())
    (id, _, spared), (other, _, subject) = results.hits[:2]
    left_out = [
        n for n, row in enumerate(preview.rows) if (row.id, row.change.word) == (id, spared)
    ]
    apply_preview(project, preview, left_out, Progress())
    assert project.undo_label == "Change Gloss, Lang, split of 3 words"
    first, second = project.entry(id).sentence, project.entry(other).sentence
    assert sum("Gloss=act" in word.misc for word in first.words + second.words) == 2
    assert not any("Lang" in word.misc for word in first.words)
    assert second.forms[subject - 1 : subject + 1] == ("a", "b")
    project.undo()
    assert list(project.entries()) == before


def test_the_text_filter_ignores_vowel_marks_and_look_alike_letters(project):
    marked = Entry(0, Sentence([Word("اِس"), Word("زکوٰة")]), Split.POOL, Status.AUTOMATIC)
    added = project.extend("Urdu", [marked])
    assert project.ids(Filter(text="اس زکوۃ")) == list(added.ids)


def test_a_preview_of_an_older_corpus_is_not_applied(project):
    preview = preview_of(project, "upos", "X")
    project.commit("Delete", removed=[preview.rows[0].id])
    with pytest.raises(WorkbenchError, match="has changed"):
        apply_preview(project, preview, (), Progress())
    assert project.undo_label == "Delete"
