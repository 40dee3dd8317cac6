import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.kernels.transition import moves
from workbench.models.parsers.best_first.agenda import search
from workbench.models.parsers.best_first.parser import SYSTEM
from workbench.models.parsers.transition.walks import Walks
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.sentence import Sentence, Word


def fit(parser, settings, trees, model):
    return train(Recipe(parser, settings), trees, tagger_from=model)


def test_swap_has_no_dynamic_oracle():
    with pytest.raises(WorkbenchError, match="no dynamic oracle"):
        Recipe("neural", {"system": "swap", "oracle": "dynamic"})


def searched(model, size, probabilities, bound):
    """The heads found, and the states expanded, with `probabilities(s0, b0)` as the model."""
    walks, asked = Walks(SYSTEM, model.codebook.encode([Sentence([Word("w")] * size)])), []

    def classify(which):
        asked.append(which)
        table = np.zeros((1, moves.MOVES))
        state = walks.states
        place = [state[state[0, moves.SIZES + pile], pile] for pile in (moves.STACK, moves.BUFFER)]
        table[0, [moves.SHIFT, moves.LEFT, moves.RIGHT]] = probabilities(*place)
        return table

    search(walks, classify, bound)
    return walks.heads[1:].tolist(), len(asked)


def test_the_agenda_turns_back_to_a_state_whose_next_action_is_recommended(model):
    # Nothing can be shifted at the last word, so neither arc from (2, 3) scores. The likelier,
    # LEFT-ARC, leads on to no recommended action; RIGHT-ARC does.
    def probabilities(top, front):
        return (0.6, 0.21, 0.19) if front == 3 or not top else (0.8, 0.1, 0.1)

    heads, expanded = searched(model, 3, probabilities, 50)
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
