"""UD's rules in a model's proposals, and in what the Editor offers."""

from collections import Counter
from dataclasses import replace

import pytest

from workbench.annotation.correcting import reparse
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.starter import starter_model
from workbench.models.steps.grammar.imposed import ImposedRules
from workbench.models.steps.grammar.rules import RULES
from workbench.models.steps.grammar.step import GrammarStep
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.suggestions import Suggestions
from workbench.models.training import TrainingData, train, train_borrowed
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge
from workbench.treebank.sentence import Author, Cell, Sentence, Word
from workbench.treebank.validation import Rules, validate

QUICK = Recipe("quick")
ENGLISH = Knowledge(language="en")


def errors(trees, language=""):
    problems = (problem for tree in trees for problem in validate(tree, Rules(language)))
    return Counter(problem.code for problem in problems if problem.code in RULES)


def free(model):
    return model.with_step(GrammarStep(ImposedRules(names=())))


def imposed(model):
    return set(model.steps[GrammarStep].imposed.names)


def arcs(tree):
    return [(word.head, word.deprel) for word in tree.words]


def words_of(trees):
    return [tree.unparsed(keep_tags=False) for tree in trees]


def two_subjects():
    rows = [("she", "PRON", 3, "nsubj"), ("he", "PRON", 3, "nsubj"), ("ran", "VERB", 0, "root")]
    return Sentence([Word(form, form, tag, head=h, deprel=name) for form, tag, h, name in rows])


@pytest.mark.parametrize("parser", sorted(PARSERS.keys() - {"encoder", "fine-tuned"}))
def test_every_parser_keeps_the_rules_whether_rated_or_not(parser, english, unseen):
    settings = {"epochs": 4, "hidden": 32, "embedding": 8} if parser == "neural" else {}
    model, given = train(Recipe(parser, settings), english[:8]), words_of(unseen)
    parsed = model.parse(given)
    assert errors(free(model).parse(given)) and not errors(parsed)
    assert all(tree.is_tree for tree in parsed)
    assert all(0 <= word.confidence <= 1 for tree in parsed for word in tree.words)
    unrated = model.parse_in_place(words_of(unseen), rated=False)
    assert list(map(arcs, unrated)) == list(map(arcs, parsed))


def test_only_faulty_sentences_change_and_given_tags_never(young, unseen):
    given = [tree.unparsed() for tree in unseen]
    for old, new, gold in zip(free(young).parse(given), young.parse(given), unseen, strict=True):
        assert (old == new) == (not errors([old]))
        assert [(w.lemma, w.upos, w.feats) for w in new.words] == [
            (w.lemma, w.upos, w.feats) for w in gold.words
        ]


def test_the_starter_keeps_the_rules():
    tags = ["PROPN", "PROPN", "NOUN", "VERB", "PRON", "NOUN", "PUNCT"]
    given = [Sentence([Word("x", upos=tag) for tag in tags])]
    assert errors(free(starter_model()).parse(given)) and not errors(starter_model().parse(given))


def test_given_arcs_stay_even_if_they_break_a_rule(young):
    (kept,) = young.parse([two_subjects()], keep_heads=True)
    assert arcs(kept) == arcs(two_subjects())


def test_a_subject_that_she_sets_displaces_the_models(young, unseen):
    tried = 0
    for tree in young.parse(words_of(unseen)):
        subject = next((word for word in tree.words if word.deprel == "nsubj"), None)
        for id, word in enumerate(tree.words, 1):
            if subject and (word.head, word.deprel) == (subject.head, "obj"):
                (again,) = reparse(young, [edits.attach(tree, id, word.head, "nsubj")])
                assert arcs(again)[id - 1] == (word.head, "nsubj") and not errors([again])
                tried += 1
    assert tried


def noun_made_auxiliary(model, unseen):
    """A proposal in which the relation of the model's NOUN was set to aux, and that word's ID."""
    for tree in model.parse(words_of(unseen)):
        for id, word in enumerate(tree.words, 1):
            if word.upos == "NOUN" and word.head:
                return edits.attach(tree, id, word.head, "aux"), id
    raise AssertionError


@pytest.mark.parametrize("knowledge", [Knowledge(), ENGLISH], ids=["no language", "English"])
def test_setting_aux_makes_the_models_noun_an_auxiliary(young, unseen, knowledge):
    model = young.knowing(knowledge)
    edited, id = noun_made_auxiliary(model, unseen)
    word = reparse(model, [edited])[0].words[id - 1]
    assert (word.upos, word.deprel, word.authors[Cell.UPOS]) == ("AUX", "aux", Author.MODEL)


def test_but_not_a_noun_that_she_or_her_dictionary_gave(young, unseen):
    edited, id = noun_made_auxiliary(young, unseen)
    entry = DictionaryEntry(form=edited.words[id - 1].form, upos="NOUN")
    bound = young.knowing(Knowledge().with_facts([entry]))
    assert reparse(bound, [edited])[0].words[id - 1].upos == "NOUN"
    edited.words[id - 1].credit([Cell.UPOS], Author.PERSON)
    assert reparse(young, [edited])[0].words[id - 1].upos == "NOUN"


def test_an_auxiliary_gets_a_listed_lemma_unless_her_dictionary_has_another(english):
    model = train(QUICK, TrainingData(english, knowledge=ENGLISH))
    given = Sentence([Word("She"), Word("wouldd", upos="AUX"), Word("go")])
    given.words[1].credit([Cell.UPOS], Author.PERSON)
    assert model.parse([given])[0].words[1].lemma == "would"
    bound = model.knowing(ENGLISH.with_facts([DictionaryEntry(form="wouldd", lemma="wouldd")]))
    assert bound.parse([given])[0].words[1].lemma == "wouldd"


def test_a_lemma_that_she_types_does_not_cost_an_auxiliary_its_tag(english):
    model = train(QUICK, TrainingData(english, knowledge=ENGLISH))
    given = Sentence([Word("She"), Word("will", lemma="will2"), Word("go")])
    given.words[1].credit([Cell.LEMMA], Author.PERSON)
    word = model.parse([given])[0].words[1]
    assert (word.lemma, word.upos) == ("will2", "AUX")


def test_a_rule_that_her_trees_break_is_not_imposed_even_after_saving(english):
    model = train(QUICK, [*english[:8], two_subjects()])
    assert set(RULES) - imposed(model) == {"too-many-subjects"}
    assert imposed(model_from_bytes(model_bytes(model), "")) == imposed(model)


def test_one_slip_in_a_thousand_trees_waives_nothing(english):
    trees = [english[0]] * 999
    assert "too-many-subjects" in ImposedRules.learn([*trees, two_subjects()], "").names
    assert "too-many-subjects" not in ImposedRules.learn(trees + [two_subjects()] * 2, "").names


def test_what_a_partial_tree_leaves_open_breaks_nothing(english):
    trees = [tree.copy() for tree in english]
    for tree in trees:
        for word in tree.words[::2]:
            word.clear([Cell.UPOS, Cell.DEPREL])
        for word in tree.words[::3]:
            word.clear([Cell.HEAD])
    assert set(ImposedRules.learn(trees, "en").names) == set(RULES)


def test_borrowed_and_automatic_trees_waive_nothing(english):
    borrowed = train_borrowed(QUICK, [*english[:8], two_subjects()])
    automatic = TrainingData(english[:3], automatic=[two_subjects()])
    for data in ([], automatic):
        assert imposed(train(QUICK, data, borrowed=borrowed)) == set(RULES)


def test_no_rule_is_imposed_under_sud(young, english, unseen):
    names = {"nsubj": "subj", "obj": "comp:obj", "obl": "udep", "case": "comp:obj", "amod": "mod"}
    names |= {"advmod": "mod", "aux": "comp:aux", "nmod": "udep", "nmod:poss": "mod@poss"}
    trees = [
        replace(tree, words=[replace(w, deprel=names.get(w.deprel, w.deprel)) for w in tree.words])
        for tree in english[:8]
    ]
    assert not imposed(train(QUICK, trees))
    assert not imposed(train(QUICK, [], borrowed=train_borrowed(QUICK, trees)))
    given = words_of(unseen)
    assert young.knowing(Knowledge(scheme="sud")).parse(given) == free(young).parse(given)


def test_lists_bind_only_a_language_that_the_trees_were_checked_against(english):
    rules = ImposedRules.learn(english, language="")
    assert "be" in rules.laws(Knowledge()).lists.copulas
    assert rules.laws(ENGLISH).lists and not rules.laws(Knowledge(language="ur")).lists
    assert "aux-lemma" not in ImposedRules.learn(english, language="ur").names


def test_the_offers_favour_the_mended_relation_over_the_unlawful_one(young, unseen, english):
    given, agreed = [tree.unparsed() for tree in unseen + english[12:]], []
    for old, new in zip(free(young).parse(given), young.parse(given), strict=True):
        for id, (was, now) in enumerate(zip(old.words, new.words, strict=True), 1):
            if was.head == now.head and was.deprel != now.deprel:
                offers = dict(Suggestions(young, new).relations(id, now.head))
                assert sum(offers.values()) == pytest.approx(1)
                plain = dict(Suggestions(free(young), new).relations(id, now.head))
                lead, plain_lead = (each[now.deprel] / each[was.deprel] for each in (offers, plain))
                assert lead > plain_lead
                agreed.append(lead > 1)
    # A second subject or object rightly stays ahead where the first one is in doubt.
    assert sum(agreed) >= 0.5 * len(agreed) > 0


def test_a_second_subject_is_offered_low_once_she_has_checked_the_first(young):
    tree = two_subjects()
    tree.words[1].deprel = "obj"
    tree.words[0].checked = True
    shares = [
        dict(Suggestions(each, tree).relations(2, 3))["nsubj"] for each in (free(young), young)
    ]
    assert shares[1] < shares[0] / 2
