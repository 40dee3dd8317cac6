"""What adding a word to the dictionary means, and which accepted words disagree with it."""

import pytest

from workbench.annotation.correcting import Correction, proposal_for
from workbench.annotation.dictionary.adding import plan_addition
from workbench.annotation.dictionary.disagreements import disagreements
from workbench.errors import WorkbenchError
from workbench.progress import SILENT
from workbench.project.entry import Entry, Split, Status
from workbench.treebank.edits.fields import set_field
from workbench.treebank.knowledge.dictionary import dictionary_of
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import Sentence, Word


def accepted(project, text, split=Split.TRAIN):
    """Add a tree of words that are written as form/lemma/UPOS/FEATS/MISC, and return its id."""
    words = []
    for place, written in enumerate(text.split()):
        form, lemma, upos, feats, misc = (*written.split("/"), "_", "_")[:5]
        relation = "dep" if place else "root"
        words.append(Word(form, lemma, upos, "_", feats, min(place, 1), relation, misc=misc))
    entry = Entry(0, Sentence(words), split, Status.ACCEPTED)
    return project.commit("Import", added=[(None, entry)]).added[0]


def add(project, correction, word=1, **cells):
    """Correct some cells of a word, add it, and return what the user is told."""
    if isinstance(correction, int):
        correction = Correction(project, correction)
    for name, value in cells.items():
        correction.edit("Edit", set_field(correction.sentence, word, name.upper(), value))
    corrected = correction.corrected_tags(word)
    addition = plan_addition(
        project, correction.entry.id, correction.sentence, word, corrected, SILENT
    )
    addition.make(project)
    return addition.account


def state(project, *written):
    project.commit("Add", stated=[DictionaryEntry(*each.split("/")) for each in written])


def entries(project):
    return ["/".join(entry) for entry in project.knowledge.current().dictionary]


def test_a_nouns_gender_is_about_its_lemma_which_keeps_its_other_tags(project):
    accepted(project, "booked/book/VERB book/book/NOUN/Gender=Masc")
    id = accepted(project, "books/book/NOUN/Gender=Masc|Number=Plur")
    told = add(project, id, feats="Gender=Fem|Number=Plur")
    assert entries(project) == ["/book/NOUN/Gender=Fem", "/book/VERB/"]
    assert "every form of “book” is NOUN Gender=Fem" in told
    assert "against 1 accepted word" in told
    project.undo()
    assert entries(project) == []


def test_a_gender_replaces_what_was_said_of_the_lemma_and_its_forms(project):
    state(project, "/book/NOUN/Animacy=Inan|Gender=Masc", "book/book/NOUN/Gender=Masc|Number=Sing")
    add(project, accepted(project, "books/book/NOUN/Gender=Masc"), feats="Gender=Fem")
    assert entries(project) == [
        "/book/NOUN/Animacy=Inan|Gender=Fem",
        "book/book/NOUN/Gender=Fem|Number=Sing",
    ]


def test_a_gender_that_was_added_to_a_proposal_is_about_the_lemma(project, model):
    post = Entry(0, Sentence([Word("the"), Word("dogs")]), Split.POOL, Status.RAW)
    correction = Correction(project, project.commit("Import", added=[(None, post)]).added[0])
    correction.propose(correction.sentence, proposal_for(project, model, correction.sentence))
    word = correction.sentence.words[1]
    assert word.upos == "NOUN"
    add(project, correction, 2, feats=f"Gender=Fem|{word.feats}")
    assert entries(project) == [f"/{word.lemma}/NOUN/Gender=Fem"]


@pytest.mark.parametrize(
    ("word", "cells", "wanted"),
    [
        ("bona/bon/ADJ/Gender=Masc", {"feats": "Gender=Fem"}, ["bona/bon/ADJ/Gender=Fem"]),
        ("Fast/fast/ADJ/Degree=Pos", {"upos": "ADV"}, ["fast/fast/ADV/"]),
        ("Him/he/PRON/Case=Acc", {}, ["him/he/PRON/Case=Acc"]),
        ("ﬁsh/fish/NOUN", {}, ["fish/fish/NOUN/_"]),
        ("Bill/Bill/PROPN", {}, ["Bill/Bill/PROPN/_"]),
        ("teh/the/DET/Typo=Yes/CorrectForm=the", {}, ["the/the/DET/_"]),
        (
            "oxen/oxen/NOUN/Gender=Fem",
            {"lemma": "ox", "feats": "Gender=Masc"},
            ["/ox/NOUN/Gender=Masc", "oxen/ox/NOUN/"],
        ),
    ],
)
def test_an_entry_says_what_she_corrected(project, word, cells, wanted):
    add(project, accepted(project, word), **cells)
    assert entries(project) == wanted


def test_an_ambiguous_form_keeps_the_readings_of_her_training_trees(project):
    accepted(project, "That/that/DET/Number=Sing that/that/SCONJ")
    accepted(project, "that/that/ADV", Split.TEST)
    id = accepted(project, "that/that/PRON/Number=Sing")
    told = add(project, id)
    assert entries(project) == [
        "that/that/PRON/Number=Sing",
        "that/that/DET/Number=Sing",
        "that/that/SCONJ/_",
    ]
    assert "keeps DET Number=Sing and SCONJ with no features from your trees" in told
    assert "against 1 accepted word" in told
    revision = project.revision
    assert "already says" in add(project, id)
    assert project.revision == revision


def test_a_borrowed_word_that_is_spelt_alike_is_still_allowed(project):
    accepted(project, "saw/see/VERB/Tense=Past " * 30 + "saw/saw/X", Split.BORROWED)
    told = add(project, accepted(project, "saw/see/VERB"), upos="NOUN", lemma="saw")
    assert entries(project) == ["saw/saw/NOUN/", "saw/see/VERB/"]
    assert "“saw” may be NOUN" in told and "keeps VERB of “see” from the borrowed" in told


def test_a_word_that_is_ambiguous_in_the_borrowed_trees_stays_so(project):
    accepted(
        project, "that/that/DET that/that/SCONJ books/book/VERB book/book/NOUN", Split.BORROWED
    )
    add(project, accepted(project, "that/that/DET"), upos="SCONJ")
    add(project, accepted(project, "books/book/NOUN/Gender=Masc"), feats="Gender=Fem")
    assert entries(project) == [
        "that/that/SCONJ/",
        "that/that/DET/",
        "/book/NOUN/Gender=Fem",
        "/book/VERB/",
    ]


def test_a_borrowed_convention_is_overruled_and_she_is_told(project):
    accepted(project, "how/how/PRON how/how/PRON", Split.BORROWED)
    told = add(project, accepted(project, "how/how/PRON"), upos="ADV")
    assert entries(project) == ["how/how/ADV/"]
    assert "“how” is always ADV" in told and "PRON is ruled out" in told


def test_adding_a_word_again_replaces_what_she_has_since_corrected(project):
    accepted(project, "saw/see/VERB", Split.BORROWED)
    correction = Correction(project, accepted(project, "saw/see/PROPN"))
    add(project, correction, lemma="saw")
    told = add(project, correction, upos="NOUN")
    assert entries(project) == ["saw/see/VERB/", "saw/saw/NOUN/"]
    assert "It replaces PROPN." in told
    project.undo()
    assert entries(project) == ["saw/saw/PROPN/", "saw/see/VERB/"]


def test_adding_a_lemma_again_replaces_its_tag(project):
    correction = Correction(project, accepted(project, "Rose/Rose/NOUN/Gender=Masc"))
    add(project, correction, feats="Gender=Fem")
    add(project, correction, upos="PROPN")
    assert entries(project) == ["/Rose/PROPN/Gender=Fem"]


def test_an_entry_that_another_word_or_sentence_gave_is_not_replaced(project):
    add(project, accepted(project, "that/that/X", Split.DEV), upos="PRON")
    correction = Correction(project, accepted(project, "that/that/X that/that/X", Split.DEV))
    add(project, correction, 1, upos="DET")
    add(project, correction, 2, upos="SCONJ")
    assert entries(project) == ["that/that/PRON/", "that/that/DET/", "that/that/SCONJ/"]


def test_a_capitalised_form_with_entries_of_its_own_gains_the_reading(project):
    state(project, "Bill/Bill/PROPN/")
    add(project, accepted(project, "Bill/bill/NOUN"))
    assert entries(project) == ["Bill/Bill/PROPN/", "Bill/bill/NOUN/_"]


def test_a_whole_analysis_replaces_a_vaguer_entry(project):
    state(project, "him//PRON/")
    add(project, accepted(project, "him/he/PRON/Case=Nom"), feats="Case=Acc")
    assert entries(project) == ["him/he/PRON/Case=Acc"]


def test_a_word_of_a_test_tree_binds_proposals_and_is_not_learnt(project):
    add(project, accepted(project, "him/he/PRON", Split.TEST))
    assert entries(project) and not project.knowledge.without_held_out().dictionary


def test_a_word_without_a_tag_is_refused(project):
    with pytest.raises(WorkbenchError, match="tag first"):
        add(project, accepted(project, "him/he/_"))


def test_disagreements_name_what_differs(project):
    state(
        project, "a//DET/", "a//ADP/", "him/he//", "/ox/NOUN/Gender=Masc", "so//ADV/_", "the//DET/"
    )
    first = accepted(project, "a/a/X A/a/DET him/him/PRON so/so/ADV/Degree=Pos")
    second = accepted(
        project, "oxen/ox/NOUN/Gender=Fem|Number=Plur ox/ox/NOUN teh/the/X/Typo=Yes/CorrectForm=the"
    )
    found = disagreements(project, dictionary_of(project.knowledge.current()), SILENT)
    assert [(each.sentence_id, each.word_id, *each.difference) for each in found] == [
        (first, 1, "X", "DET or ADP"),
        (first, 3, "lemma “him”", "lemma “he”"),
        (first, 4, "Degree=Pos", "no features"),
        (second, 1, "Gender=Fem", "Gender=Masc"),
        (second, 2, "no Gender", "Gender=Masc"),
        (second, 3, "X", "DET"),
    ]
