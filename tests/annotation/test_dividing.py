"""The divisions that S offers, and what taking one does."""

import random

from tests.experiments.test_keys import random_tree
from workbench.annotation.dividing import Divisions, likely_divisions, moved
from workbench.models.recipe import Recipe
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import train
from workbench.treebank.edits.dividing import divide, written_tokens
from workbench.treebank.sentence import Author, Cell, MultiwordToken, Sentence, Word


def test_every_offer_gives_its_tokens_and_keeps_the_text_and_the_tree(model):
    rng, taken = random.Random(3), 0
    for _ in range(25):
        tree = random_tree(rng)
        before, word = tree.copy(), rng.randint(1, len(tree.words))
        offered = likely_divisions(rng.choice([model, None]), tree, word)
        assert len(set(offered)) == len(offered) <= 9
        for division in offered:
            divided, taken = divide(tree, division), taken + 1
            assert (divided.spelled, divided.is_tree, tree) == (tree.spelled, True, before)
            assert moved(division._replace(old=division.new), divided, division.first_word)
            assert len(written_tokens(divided)) == (
                len(written_tokens(tree)) + len(division.new) - len(division.old)
            )
            assert divided.words[division.first_word - 1].authors[Cell.SPLIT] == Author.PERSON
    assert taken > 100


def test_the_habit_of_her_trees_comes_first():
    def tree(stem):
        words = [Word("ka", "ka", "ADP", head=2, deprel="case")]
        words.append(Word(stem, stem, "NOUN", head=0, deprel="root"))
        return Sentence(words, multiword_tokens=[MultiwordToken(1, 2, Word(f"ka{stem}"))])

    model = train(Recipe(), list(map(tree, ["lim", "tosu", "rebe", "nuvo", "pid"])))
    best = likely_divisions(model, tokenize("kadome"), 1)[0]
    assert [token.words for token in best.new] == [("ka", "dome")]


def test_typed_spaces_may_make_words_or_a_multiword_token():
    divisions = Divisions(None, tokenize("cannot go"), 1)
    assert [[token.words for token in each.new] for each in divisions.given("can not")] == [
        [("can",), ("not",)],
        [("can", "not")],
    ]
    assert divisions.given("can nut") == divisions.given("") == []


def test_no_offer_cuts_a_letter_from_its_accent():
    offered = likely_divisions(None, tokenize("كَتَبَ"), 1)
    words = {word for each in offered for token in each.new for word in token.words}
    assert words and not any(word.startswith("\u064e") for word in words)
