from dataclasses import replace

import pytest

from workbench.models.spelling import SPELLING, Spelling
from workbench.treebank.text import frozen
from workbench.treebank.text.folding import Folding, fold, readings
from workbench.treebank.text.letters import LETTERS
from workbench.treebank.text.tokens import TOKEN_CLASSES


@pytest.mark.parametrize("group", LETTERS.same + LETTERS.alike)
def test_letters_that_are_one_to_a_model_are_one_to_search(group):
    words = [f"م{letter}م" for letter in group]
    assert len({SPELLING.normalise(word) for word in words}) == 1
    assert len({readings(word) for word in words}) == 1


@pytest.mark.parametrize(("one", "other"), [("کھا", "کہا"), ("پھلی", "پہلی"), ("گۓ", "گے")])
def test_different_words_stay_apart_everywhere(one, other):
    for spelt in (fold, readings, SPELLING.cased, SPELLING.normalise):
        assert spelt(one) != spelt(other)


@pytest.mark.parametrize(
    ("typed", "usual"),
    [("ھے", "ہے"), ("نھیں", "نہیں"), ("که", "کہ"), ("گۓ", "گئے")],
)
def test_a_model_reads_what_people_type(typed, usual):
    assert SPELLING.normalise(typed) == SPELLING.normalise(usual)


def test_known_words_settle_only_the_doubtful_letter():
    spelling = SPELLING.knowing(["کہا", "کھا", "کچھ"])
    assert [spelling.normalise(each) for each in ("کها", "کچه", "کھا")] == ["کہا", "کچھ", "کھا"]
    assert SPELLING.knowing(["بھی"]).normalise("بهي") == "بھی"
    assert spelling.normalise("كتبها").endswith("ہا")


def test_a_caller_can_give_another_table_and_a_model_keeps_it():
    table = replace(LETTERS, alike=("aá",))
    assert Folding(table).readings("más") == ("mas",)
    assert Folding(table).readings("ڪ") == ("ڪ",)
    stored = Spelling.restore(Spelling(table, TOKEN_CLASSES).state())
    assert [stored.normalise(each) for each in ("más", "ڪ", "ھم")] == ["mas", "ڪ", "ہم"]


def test_stored_text_is_folded_as_it_always_was():
    assert frozen.fold("Ёж ’ كِي\u200c") == "ёж ' کِی"
    assert frozen.fold_loosely("Ёж زکوٰة گۓ ٣") == "ёж زکوہ گئے ۳"
