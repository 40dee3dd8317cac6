"""The user's patterns that proposals must not match."""

from pathlib import Path

import pytest

from workbench.annotation.correcting import reparse
from workbench.models.starter import starter_model
from workbench.models.storage import load_model
from workbench.models.suggestions import Suggestions
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge, Misspelling, SavedRule
from workbench.treebank.knowledge.rules import avoided
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.validation import validate

OBJECT = "pattern { V -[obj]-> O }"
PATTERNS = [
    OBJECT,
    "pattern { X [upos=PRON] }",
    "pattern { X [upos=PUNCT] }",
    "pattern { X [Number=Sing] }",
    "pattern { H -[nsubj]-> S; S [upos=PRON] }",
    "pattern { H -> D; D [upos=DET]; D < H }",
    "pattern { H -[punct]-> P; H [upos=VERB] }",
    "pattern { H -[^obl|root]-> D; D [upos=NOUN]; H [upos=VERB] }",
    "pattern { V [upos=VERB] } without { V -[nsubj]-> S }",
    "pattern { R -[root]-> V; V [upos=VERB] }",
    "pattern { H -[det|amod]-> D; D << H }",
]


def avoiding(*patterns, also=()):
    rules = [SavedRule(f"rule {n}", "avoid", pattern) for n, pattern in enumerate(patterns)]
    return Knowledge().with_facts([*rules, *also])


def words_of(trees):
    return [tree.unparsed(keep_tags=False) for tree in trees]


def count(knowledge, trees):
    return sum(len(avoided(knowledge, tree)) for tree in trees)


def cells(tree, *names):
    return [[getattr(word, name) for name in names] for word in tree.words]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_no_proposal_matches_and_the_others_stay(young, unseen, pattern):
    knowledge, given = avoiding(pattern), words_of(unseen[:12])
    before, after = young.parse(given), young.knowing(knowledge).parse(given)
    assert count(knowledge, before) > 0 == count(knowledge, after)
    for old, new in zip(before, after, strict=True):
        assert new.is_tree and (old == new) == (not avoided(knowledge, old))


def test_several_rules_hold_at_once(young, unseen):
    knowledge = avoiding(OBJECT, "pattern { V -[obl|iobj|nsubj]-> O }", "pattern { X [upos=PRON] }")
    assert count(knowledge, young.knowing(knowledge).parse(words_of(unseen[:12]))) == 0


def test_the_change_is_small_doubted_and_keeps_uds_rules(young, unseen):
    given = words_of(unseen)
    for old, new in zip(
        young.parse(given), young.knowing(avoiding(OBJECT)).parse(given), strict=True
    ):
        assert cells(old, "lemma", "upos", "feats") == cells(new, "lemma", "upos", "feats")
        assert not [problem for problem in validate(new) if problem.is_error]
        for was, now in zip(old.words, new.words, strict=True):
            assert was.deprel != "obj" or now.confidence < 0.5


def test_her_cells_and_given_ones_are_never_changed(young, unseen):
    model = young.knowing(avoiding(OBJECT, "pattern { X [upos=PRON] }"))
    fields = ("lemma", "upos", "feats", "head", "deprel")
    for kept, gold in zip(model.parse(unseen, keep_heads=True), unseen, strict=True):
        assert cells(kept, *fields) == cells(gold, *fields)
    (tree,) = model.parse(words_of(unseen[:1]))
    root = tree.heads.index(0) + 1
    id = 2 if root == 1 else 1
    (again,) = reparse(model, [edits.attach(tree, id, root, "obj")])
    assert [n for n, word in enumerate(again.words, 1) if word.deprel == "obj"] == [id]


def test_a_models_arcs_stay_if_they_are_to_be_kept(young, unseen):
    trees = young.parse(words_of(unseen[:12]))
    kept = young.knowing(avoiding(OBJECT)).parse(trees, keep_heads=True)
    assert [cells(t, "head", "deprel") for t in kept] == [cells(t, "head", "deprel") for t in trees]


def test_what_her_dictionary_demands_stays(young):
    entry = DictionaryEntry(form="dog", upos="NOUN", feats="Number=Sing")
    knowledge = avoiding("pattern { X [upos=NOUN] }", "pattern { X [Number=Sing] }", also=[entry])
    (tree,) = young.knowing(knowledge).parse([Sentence([Word("the"), Word("dog"), Word("cat")])])
    assert (tree.words[1].upos, tree.words[1].features["Number"]) == ("NOUN", "Sing")
    assert {match.words for match in avoided(knowledge, tree)} == {(2,)}


def test_it_holds_after_a_rewrite(young, unseen):
    rewrite = SavedRule("r", "rewrite", "pattern { e: V -[obj]-> O }", "e.label = iobj")
    knowledge, given = avoiding("pattern { V -[iobj]-> O }", also=[rewrite]), words_of(unseen[:12])
    assert count(knowledge, young.knowing(Knowledge().with_facts([rewrite])).parse(given)) > 0
    assert count(knowledge, young.knowing(knowledge).parse(given)) == 0


def test_misspelt_words_keep_their_marks_and_pieces(young):
    spellings = [Misspelling("dgo", "dog"), Misspelling("gar den", "garden")]
    knowledge = avoiding("pattern { X [upos=NOUN] }", "pattern { X -[det]-> Y }", also=spellings)
    given = Sentence([Word(form) for form in ["The", "dgo", "saw", "the", "gar", "den", "today"]])
    (tree,) = young.knowing(knowledge).parse([given])
    assert tree.is_tree and not avoided(knowledge, tree)
    assert "Typo=Yes" in tree.words[1].feats and "Typo=Yes" in tree.words[4].feats
    assert (tree.words[5].head, tree.words[5].deprel) == (5, "goeswith") and 6 not in tree.heads


def test_it_binds_the_starter_and_a_model_of_format_1():
    knowledge = avoiding("pattern { V -[nsubj]-> S }")
    given = [Sentence([Word("she", upos="PRON"), Word("runs", upos="VERB")])]
    old = load_model(Path(__file__).parents[2] / "project/format1/default.model")
    for model in (starter_model(), old):
        assert count(knowledge, model.parse(given)) == 1
        assert count(knowledge, model.knowing(knowledge).parse(given)) == 0


def test_the_editor_does_not_offer_it_first(young, unseen):
    model, given, tried = young.knowing(avoiding(OBJECT)), words_of(unseen[:12]), 0
    for old, new in zip(young.parse(given), model.parse(given), strict=True):
        for id, word in enumerate(old.words, 1):
            if word.deprel == "obj" and new.words[id - 1].head == word.head:
                assert Suggestions(model, new).relations(id, word.head)[0][0] != "obj"
                tried += 1
    assert tried
