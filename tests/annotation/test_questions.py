import pytest

from workbench.annotation.passes.questions.errors import error_questions
from workbench.annotation.passes.questions.matches import change_questions, rule_questions
from workbench.annotation.passes.questions.splits import proposed_splits, split_questions
from workbench.annotation.retraining import what_is_due
from workbench.annotation.suspects import queue
from workbench.annotation.suspects.finding import Suspect
from workbench.annotation.words.bulk import preview_change
from workbench.errors import WorkbenchError
from workbench.models.starter import starter_model
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import SILENT
from workbench.project import datasets
from workbench.project.entry import EVERYTHING, Entry, Split, Status
from workbench.project.searching import search_project
from workbench.treebank import edits, provenance
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.search.query import compile_query
from workbench.treebank.search.replace import Replacement
from workbench.treebank.sentence import Author, Cell

POSTS = ["She reads a book and a poem.", "We saw a dog."]


def add(project, sentences, status, split=Split.POOL):
    entries = [(None, Entry(0, each, split, status)) for each in sentences]
    return project.commit("Import", added=entries).added


def persons(project, id):
    words = enumerate(project.entry(id).sentence.words, 1)
    return {(n, cell) for n, word in words for cell in Cell if word.authors[cell] == Author.PERSON}


@pytest.fixture
def parsed(project, model):
    return add(project, model.parse(map(tokenize, POSTS)), Status.AUTOMATIC)


def changes(project, pattern, field, value):
    query = compile_query(pattern)
    found = search_project(project, query, EVERYTHING, (), SILENT)
    change = Replacement.of(query, "W", field, value)
    preview = preview_change(project, found.revision, found.hits, change, None, SILENT)
    return change_questions(project, preview, (), None)


def test_an_answer_decides_just_its_split_and_the_tokenizer_follows(project):
    posts = ["I like cats&dogs, really.", "More cats&dogs"]
    first, _ = add(project, map(tokenize, posts), Status.RAW)
    add(project, [tokenize("Held out, this.")], Status.RAW, Split.DEV)
    questions = split_questions(project, starter_model(), SILENT)
    assert len(questions) == 3
    assert questions.question.words == range(3, 7)
    questions.answer(yes=False)
    assert project.entry(first).sentence.forms == ("I", "like", "cats&dogs", ",", "really", ".")
    assert persons(project, first) == {(3, Cell.SPLIT), (4, Cell.SPLIT)}
    # The second post is no longer split there, so the full stop comes next.
    assert (questions.question.entry.id, questions.question.words) == (first, range(5, 7))
    questions.answer(yes=True)
    assert questions.question is None
    assert split_questions(project, starter_model(), SILENT).question is None
    assert [entry.id for entry in datasets.entries_without_arcs(project)] == [first]
    questions.go_back()
    questions.go_back()
    assert (persons(project, first), project.entry(first).status) == (set(), Status.RAW)
    assert questions.question.words == range(3, 7)


def test_no_to_a_multiword_token_gives_back_the_written_word(project):
    sentence = edits.split_word(tokenize("vado al mare"), 2, ["a", "il"])
    provenance.split_by_model(sentence).words[0].credit([Cell.UPOS], Author.PERSON)
    (id,) = add(project, [sentence], Status.IN_PROGRESS)
    split_questions(project, starter_model(), SILENT).answer(yes=False)
    stored = project.entry(id).sentence
    assert (stored.forms, stored.multiword_tokens) == (("vado", "al", "mare"), [])


def test_text_without_spaces_is_asked_about_in_pairs():
    sentence = provenance.split_by_model(edits.split_word(tokenize("abcdef"), 1, "abcdef"))
    assert list(proposed_splits(sentence)) == [range(1, 3), range(3, 5), range(5, 7)]


def test_yes_and_no_to_a_change_are_learnt_and_not_asked_again(project, parsed):
    ask = 'pattern { W [form="a"] }', "upos", "NUM"
    questions = changes(project, *ask)
    assert "NUM" in questions.question.yes.effect and "DET" in questions.question.no.effect
    questions.answer(yes=True)
    questions.answer(yes=False)
    assert persons(project, parsed[0]) == {(3, Cell.UPOS), (6, Cell.UPOS)}
    (learnt,) = datasets.entries_without_arcs(project)
    assert [word.upos for word in learnt.sentence.words] == [*"__", "NUM", *"__", "DET", *"__"]
    assert changes(project, *ask).question.entry.id == parsed[1]
    project.undo()
    assert changes(project, *ask).question.words == [6]


def test_a_split_at_each_match_keeps_its_place(project, parsed):
    questions = changes(project, 'pattern { W [form="book"|"poem"] }', "split", "* k")
    assert len(questions) == 1
    questions = changes(project, 'pattern { W [form="reads"|"and"|"poem"] }', "split", "x y")
    while questions.question:
        questions.answer(yes=True)
    tokens = project.entry(parsed[0]).sentence.multiword_tokens
    assert [token.row.form for token in tokens] == ["reads", "and", "poem"]


def test_a_rules_matches_are_confirmed_or_flagged(project, parsed):
    rule = SavedRule("Determiners", "check", "pattern { N -[det]-> D }")
    questions = rule_questions(project, rule, None, SILENT)
    noun = project.entry(parsed[0]).sentence.words[2].head
    questions.answer(yes=True)
    cells = {(3, Cell.UPOS), (3, Cell.HEAD), (3, Cell.DEPREL), (noun, Cell.UPOS)}
    assert persons(project, parsed[0]) == cells
    (learnt,) = datasets.training_trees(project)
    assert [head for head in learnt.heads if head is not None] == [noun]
    while questions.question:
        questions.answer(yes=False)
    assert (project.entry(parsed[1]).flagged, persons(project, parsed[1])) == (True, set())
    assert rule_questions(project, rule, None, SILENT).question is None


def test_a_rewrite_is_asked_at_each_match_and_answers_make_training_due(project, model):
    add(project, model.parse(tokenize(f"We saw a dog {n}.") for n in "bcdef"), Status.AUTOMATIC)
    rule = SavedRule("Numbers", "rewrite", 'pattern { W [form="a"] }', "W.upos = NUM")
    questions = rule_questions(project, rule, None, SILENT)
    for _ in range(5):
        assert what_is_due(project) is None
        questions.answer(yes=True)
    assert what_is_due(project)


def test_an_answer_is_not_taken_back_over_a_later_edit(project, parsed):
    questions = changes(project, 'pattern { W [form="dog"] }', "upos", "X")
    questions.answer(yes=True)
    project.commit("Flag", [project.entry(parsed[0])])
    with pytest.raises(WorkbenchError, match="other changes"):
        questions.go_back()
    assert project.entry(parsed[1]).sentence.words[3].upos == "X"


def test_likely_errors_are_corrected_or_dismissed_and_stay_gold(project, tree):
    provenance.vouch(tree)
    (id,) = add(project, [tree], Status.ACCEPTED, Split.TRAIN)
    root = tree.heads.index(0) + 1
    first, second, third = [n for n in range(1, len(tree.words)) if n not in tree.heads][:3]
    suspects = [
        Suspect(id, first, 3, ["Odd."], arc=(root, "vocative")),
        Suspect(id, second, 2, ["Odd."], usual=("upos", "X")),
        Suspect(id, third, 1, ["Odd."], arc=(root, "vocative")),
    ]
    queue.keep(project, Split.TRAIN, [(each, tree) for each in suspects])
    questions = error_questions(project, Split.TRAIN, SILENT)
    for yes in (True, True, False):
        questions.answer(yes)
    entry = project.entry(id)
    words = dict(enumerate(entry.sentence.words, 1))
    assert (words[first].deprel, words[second].upos) == ("vocative", "X")
    assert (words[third], entry.status) == (tree.words[third - 1], Status.ACCEPTED)
    assert queue.waiting(project, Split.TRAIN) == []
    questions.go_back()
    assert [each.word for each, _ in queue.waiting(project, Split.TRAIN)] == [third]
