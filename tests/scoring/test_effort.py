import pytest

from workbench.scoring.attachment import Conventions, Evaluation
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank.sentence import MultiwordToken, Sentence, Word


def sentence(*forms):
    return Sentence([Word(form, head=int(n > 0), deprel="dep") for n, form in enumerate(forms)])


@pytest.mark.parametrize(
    ("column", "value", "to_fix"),
    [
        *((column, "X=Y", 25) for column in ("lemma", "upos", "feats")),
        ("head", 3, 25),
        ("deprel", "dep:other", 25),
        ("xpos", "X", 0),
    ],
)
def test_any_wrong_cell_but_xpos_is_a_word_to_fix(column, value, to_fix):
    gold, system = sentence(*"abcd"), sentence(*"abcd")
    setattr(system.words[1], column, value)
    assert to_fix_per_100(Evaluation([gold], [system], Conventions(subtypes=False))) == to_fix


def test_a_word_is_known_by_its_token_its_place_in_it_and_its_form():
    gold, apart = sentence(*"abcd"), sentence("a", "b", "c", "d")
    gold.multiword_tokens = [MultiwordToken(2, 3, Word("bc"))]
    assert to_fix_per_100(Evaluation([gold], [gold])) == 0
    assert to_fix_per_100(Evaluation([gold], [sentence("a", "bc", "d")])) == 50
    assert to_fix_per_100(Evaluation([gold], [sentence("ab", "c", "d")])) == 100
    assert to_fix_per_100(Evaluation([gold], [apart])) == 50
