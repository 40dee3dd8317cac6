"""What every parser promises."""

import random

import pytest

from tests.models.random_trees import with_random_arcs
from workbench.errors import WorkbenchError
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.suggestions import Suggestions
from workbench.models.training import train
from workbench.scoring.attachment import score
from workbench.treebank.sentence import Sentence, Word

NEURAL = {"epochs": 24, "hidden": 64, "embedding": 8}
DEFAULTS = [
    Recipe(name, NEURAL if name == "neural" else {})
    for name in PARSERS
    if name not in ("encoder", "fine-tuned")
]
OTHERS = [
    Recipe("graph", {"projective": True}),
    Recipe("arc-eager", {"backwards": True, "pseudo_projective": False, "jackknife": True}),
    Recipe("arc-eager", {"classifier": "decision-tree"}),
    Recipe("arc-standard", {"classifier": "linear-svm", "features": "basic"}),
    Recipe("covington", {"projective": True}),
    Recipe("stack", {"swap": "eager"}),
    Recipe("stack", {"swap": "none"}),
    Recipe("2-planar", {"classifier": "random-forest"}),
    Recipe("neural", NEURAL | {"oracle": "static"}),
    Recipe("neural", NEURAL | {"system": "swap", "oracle": "search"}),
    Recipe("neural", NEURAL | {"system": "link2"}),
    Recipe("best-first", {"classifier": "id3", "features": "words+pos+location+span", "agenda": 1}),
]


def name_of(recipe):
    return " ".join(map(str, [recipe.parser, *recipe.settings.values()]))


@pytest.mark.parametrize("recipe", DEFAULTS + OTHERS, ids=name_of)
def test_learns_keeps_arcs_and_survives_storage(recipe, trees, model):
    fitted = train(recipe, trees, tagger_from=model)
    parses = fitted.parse(trees)
    assert score(trees, parses).uas > 75
    assert model_from_bytes(model_bytes(fitted), "model").parse(trees) == parses
    rng = random.Random(0)
    given = [with_random_arcs(rng) for _ in range(60)]
    assert all(parse.is_tree for parse in fitted.parse(given))
    for sentence, parse in zip(given, fitted.parse(given, keep_heads=True), strict=True):
        assert parse.is_tree and all(0 <= word.confidence <= 1 for word in parse.words)
        assert all(old in (None, new) for old, new in zip(sentence.heads, parse.heads, strict=True))


@pytest.mark.parametrize("recipe", DEFAULTS + OTHERS[2:10], ids=name_of)
def test_partial_trees_teach_and_the_seed_decides(recipe, trees, model):
    partial = [tree.copy() for tree in trees]
    for word in [word for tree in partial for word in tree.words][::2]:
        word.head, word.deprel = None, "_"
    first, second = (train(recipe, partial, tagger_from=model).parse(trees) for _ in range(2))
    assert first == second and score(trees, first).uas > 78


@pytest.mark.parametrize("recipe", DEFAULTS, ids=name_of)
def test_a_sentence_of_500_words_parses(recipe, trees, model):
    words = [Word(word.form) for tree in trees * 3 for word in tree.words][:500]
    (parse,) = train(recipe, trees, tagger_from=model).parse([Sentence(words)])
    assert parse.is_tree and len(parse.words) == 500


def arcs(sentences):
    return [(w.upos, w.head, w.deprel) for sentence in sentences for w in sentence.words]


def test_misc_deps_and_old_heads_are_never_read(trees):
    telling = [tree.copy() for tree in trees]
    for word in (word for tree in telling for word in tree.words):
        word.misc, word.deps = f"Head={word.head}", f"{word.head}:{word.deprel}"
    plain = train(Recipe(), trees[:30])
    assert model_bytes(train(Recipe(), telling[:30])) == model_bytes(plain)
    assert arcs(plain.parse(telling)) == arcs(plain.parse(tree.unparsed() for tree in trees))


def test_a_parse_does_not_depend_on_its_neighbours(trees):
    model = train(Recipe(), trees[:20])
    alone = [model.parse([tree], retag=True)[0] for tree in trees]
    assert arcs(alone) == arcs(model.parse(trees, retag=True))


def test_confidence_is_higher_for_right_arcs(trees):
    parses = train(Recipe(), trees[:25]).parse(trees[25:], retag=True)
    sure = {True: [], False: []}
    for tree, parse in zip(trees[25:], parses, strict=True):
        for gold, word in zip(tree.words, parse.words, strict=True):
            sure[(gold.head, gold.deprel) == (word.head, word.deprel)].append(word.confidence)
    right, wrong = (sum(each) / len(each) for each in (sure[True], sure[False]))
    assert right > wrong + 0.1


def test_suggestions_put_the_learnt_arc_first(trees, model):
    offered = Suggestions(model, trees[0])
    for number, word in enumerate(trees[0].words, 1):
        assert offered.heads(number)[0][0] == word.head
        assert offered.relations(number, word.head)[0][0] == word.deprel


def test_a_broken_tree_is_left_out_and_named(trees):
    trees[0].words[0].head, trees[0].words[1].head = 2, 1
    model = train(Recipe("arc-eager"), trees)
    assert model.trained_on == len(trees) - 1
    assert trees[0].comment("sent_id") in model.notes[0] and "cycle" in model.notes[0]


@pytest.mark.parametrize("features", ["s9.upos", "s0.colour", "s0.up.form", "s0.form " * 5, " , "])
def test_a_wrong_feature_list_is_refused(features, trees, model):
    with pytest.raises(WorkbenchError):
        train(Recipe("arc-eager", {"feature_list": features}), trees, tagger_from=model)
