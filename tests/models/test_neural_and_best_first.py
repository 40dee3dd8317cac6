import random

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.best_first.agenda import search
from workbench.models.best_first.parser import SYSTEM
from workbench.models.kernels import moves
from workbench.models.model import train
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.transition.walks import Walks
from workbench.scoring.attachment import score
from workbench.treebank.sentence import Sentence, Word

NEURAL = {"epochs": 24, "hidden": 64, "embedding": 8}
RECIPES = [
    ("neural", NEURAL),
    ("neural", NEURAL | {"oracle": "static"}),
    ("neural", NEURAL | {"system": "swap", "oracle": "search"}),
    ("neural", NEURAL | {"system": "link2"}),
    ("best-first", {}),
    ("best-first", {"classifier": "id3", "features": "words+pos+location+span", "agenda": 1}),
]


def fit(parser, settings, trees, model):
    return train(Recipe(parser, settings), trees, tagger_from=model)


def with_random_arcs(dice):
    """Random words, with some arcs of a random tree, whose arcs may cross."""
    size = dice.randint(1, 14)
    order = dice.sample(range(1, size + 1), size)
    words = [Word(dice.choice("a-?"), upos=dice.choice(["NOUN", "X"])) for _ in order]
    for place, word in enumerate(order):
        if dice.random() < 0.5:
            words[word - 1].head = dice.choice(order[:place] or [0])
    return Sentence(words)


@pytest.mark.parametrize(("parser", "settings"), RECIPES)
def test_learns_keeps_arcs_and_survives_storage(parser, settings, trees, model):
    fitted = fit(parser, settings, trees, model)
    parses = fitted.parse(trees)
    assert score(trees, parses).uas > 75
    assert model_from_bytes(model_bytes(fitted), "model").parse(trees) == parses
    dice = random.Random(0)
    given = [with_random_arcs(dice) for _ in range(60)]
    for sentence, parse in zip(given, fitted.parse(given, keep_heads=True), strict=True):
        assert parse.is_tree and all(0 <= word.confidence <= 1 for word in parse.words)
        assert all(old in (None, new) for old, new in zip(sentence.heads, parse.heads, strict=True))


@pytest.mark.parametrize("parser", ["neural", "best-first"])
def test_partial_trees_teach_and_the_seed_decides(parser, trees, model):
    partial = [tree.copy() for tree in trees]
    for word in [word for tree in partial for word in tree.words][::4]:
        word.head, word.deprel = None, "_"
    settings = NEURAL if parser == "neural" else {}
    first, second = (fit(parser, settings, partial, model).parse(trees) for _ in range(2))
    assert first == second and score(trees, first).uas > 55


def test_swap_has_no_dynamic_oracle():
    with pytest.raises(WorkbenchError, match="no dynamic oracle"):
        Recipe("neural", {"system": "swap", "oracle": "dynamic"})


def searched(model, size, chances, bound):
    """The heads found, and how many states were expanded, with `chances(s0, b0)` as the model."""
    walks, asked = Walks(SYSTEM, model.codebook.encode([Sentence([Word("w")] * size)])), []

    def classify(which):
        asked.append(which)
        table = np.zeros((1, moves.MOVES))
        place = walks.located(["s0", "b0"], which)[0].tolist()
        table[0, [moves.SHIFT, moves.LEFT, moves.RIGHT]] = chances(*place)
        return table

    search(walks, classify, bound)
    return walks.heads[1:].tolist(), len(asked)


def test_the_agenda_turns_back_to_a_state_whose_next_action_is_recommended(model):
    # Nothing can be shifted at the last word, so neither arc from (2, 3) scores. The likelier,
    # LEFT-ARC, leads on to no recommended action; RIGHT-ARC does.
    def chances(top, front):
        return (0.6, 0.21, 0.19) if front == 3 or not top else (0.8, 0.1, 0.1)

    heads, expanded = searched(model, 3, chances, 50)
    assert heads.count(0) == 1 and expanded > 4


@pytest.mark.parametrize("bound", [1, 20])
def test_the_bound_keeps_a_useless_classifier_finite(model, bound):
    heads, expanded = searched(model, 60, lambda *_: (0.4, 0.3, 0.3), bound)
    assert heads.count(0) == 1 and expanded <= 4 * 60 + 2 * bound


def test_the_tags_between_two_words_decide_the_relation(model):
    def tree(text, relation):
        words = [Word(tag, upos=tag, head=1, deprel="dep") for tag in text.split()]
        words[0].head, words[0].deprel, words[-1].deprel = 0, "root", relation
        return Sentence(words)

    trees = [tree("VERB ADP NOUN", "obl")] * 3 + [tree("VERB DET NOUN", "obj")] * 5
    asked = tree("VERB ADP NOUN", "_")
    for between, relation in ((3, "obl"), (0, "obj")):
        fitted = fit("best-first", {"between": between}, trees, model)
        assert fitted.parse([asked], keep_heads=True)[0].words[-1].deprel == relation
