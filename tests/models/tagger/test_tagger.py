import random

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.spelling import SPELLING, normalise, shape
from workbench.models.tagger.inventory import MAX_TAGS
from workbench.models.tagger.tagger import Tagger, jackknife
from workbench.progress import Cancelled, Progress
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

NOTHING = Lexicon.learn([])


def tagged(text):
    """Words written as form/lemma/UPOS/XPOS/FEATS, of which the last may be left out."""
    return Sentence([Word(*word.split("/")) for word in text.split()])


def columns(sentences):
    return [(w.lemma, w.upos, w.xpos, w.feats) for s in sentences for w in s.words]


def retag(tagger, sentences):
    copies = [sentence.unparsed(keep_tags=False) for sentence in sentences]
    tagger.fill(copies)
    return copies


def invented(count, seed):
    """A language in which nearly every noun and verb is new, and only endings tell them apart."""
    rng = random.Random(seed)
    sentences = []
    for _ in range(count):
        words = []
        for _ in range(4):
            stem = "".join(rng.choice("bdgklmnp") + rng.choice("aeou") for _ in range(3))
            words.append(
                rng.choice(
                    [
                        f"{stem}ix/{stem}/NOUN/N1/Number=Sing",
                        f"{stem}ixes/{stem}/NOUN/N2/Number=Plur",
                        f"ge{stem}t/{stem}en/VERB/V/Tense=Past",
                    ]
                )
            )
        sentences.append(tagged(" ".join(words)))
    return sentences


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("كيا", "کیا"),
        ("بہتتتتت", "بہت"),
        ("بـــہت", "بہت"),
        ("اُردو", "اردو"),
        ("ﻻ", "لا"),
        ("مےں", "میں"),
        ("گئے", "گیے"),
        ("ещё", "еще"),
        ("SOOOO", "so"),
        ("۱۲", "34"),
        ("@ali", "@maryam"),
        ("https://a.example/x", "www.b.example"),
        ("👍🏽", "👍"),
        ("e\u0301", "é"),
        ("don’t", "don't"),
    ],
)
def test_variants_have_one_spelling(one, other):
    assert normalise(one) == normalise(other)


@pytest.mark.parametrize(("one", "other"), [("کی", "کے"), ("...", "."), ("good", "god")])
def test_different_words_stay_apart(one, other):
    assert normalise(one) != normalise(other)


def test_skeletons_and_shapes():
    assert SPELLING.skeleton("#Fáiltte") == SPELLING.skeleton("failte")
    assert [shape(form) for form in ("McCoy", "12:30", "اُردو", "😂😂")] == ["XxXx", "0:0", "a", "e"]


def test_all_four_columns_of_unknown_words_are_learnt():
    unseen = invented(30, seed=2)
    assert columns(retag(Tagger.fit(invented(80, seed=1), NOTHING), unseen)) == columns(unseen)


def test_context_decides_an_ambiguous_word():
    trees = [tagged("the/_/DET run/_/NOUN"), tagged("we/_/PRON run/_/VERB")] * 10
    assert columns(retag(Tagger.fit(trees, NOTHING), trees[:2])) == columns(trees[:2])


def test_a_given_tag_is_context():
    trees = [tagged("x/_/DET run/_/NOUN"), tagged("x/_/PRON run/_/VERB")] * 30
    asked = [tagged("x/_/DET run"), tagged("x/_/PRON run")]
    Tagger.fit(trees, NOTHING).fill(asked)
    assert [sentence.words[1].upos for sentence in asked] == ["NOUN", "VERB"]


def test_given_columns_are_kept():
    sentence = tagged("dogaix/_/NEW dogaix/mine/_/_/Foreign=Yes")
    Tagger.fit(invented(40, seed=1), NOTHING).fill([sentence])
    assert columns([sentence]) == [("_", "NEW", "_", "_"), ("mine", "NOUN", "N1", "Foreign=Yes")]


def test_untagged_training_words_are_no_tag():
    trees = [tagged("a b c/_/NOUN"), tagged("a b")] * 5
    assert {w.upos for w in retag(Tagger.fit(trees, NOTHING), trees)[0].words} == {"NOUN"}


def test_without_tags_it_leaves_the_columns_empty():
    trees = [tagged("a b")]
    tagger = Tagger.restore(Tagger.fit(trees, NOTHING).state(), NOTHING)
    assert retag(tagger, trees) == trees == jackknife(trees, NOTHING)


@pytest.mark.parametrize(("weights", "winner"), [((1, 0.05), "NOUN"), ((0.05, 1), "VERB")])
def test_heavier_trees_win(weights, winner):
    trees = [tagged("run/_/NOUN"), tagged("run/_/VERB")] * 10
    tagger = Tagger.fit(trees, NOTHING, weights=weights * 10)
    assert retag(tagger, trees[:1])[0].words[0].upos == winner


def test_too_many_tags_are_refused():
    trees = [tagged(f"a/_/T{n}") for n in range(MAX_TAGS + 1)]
    with pytest.raises(WorkbenchError, match="XPOS"):
        Tagger.fit(trees, NOTHING)


def test_training_can_be_cancelled(trees):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        Tagger.fit(trees, NOTHING, progress=progress)


def test_the_jackknife_never_sees_a_trees_own_tags():
    trees = [*invented(30, seed=1), tagged("unique/secret/INTJ")]
    before = columns(trees)
    held_out = jackknife(trees, NOTHING)
    assert columns(trees) == before
    assert held_out[-1].words[0].upos in ("NOUN", "VERB")
    assert held_out[-1].words[0].lemma != "secret"
    right = [a == b for a, b in zip(columns(held_out), before, strict=True)]
    assert np.mean(right) > 0.9


def test_a_seed_and_a_stored_state_give_the_same_tags(trees):
    lexicon = Lexicon.learn([tree.forms for tree in trees])
    tagger = Tagger.fit(trees[10:], lexicon, seed=3)
    state = Tagger.fit(trees[10:], lexicon, seed=3).state()
    restored = Tagger.restore(state, Lexicon.restore(lexicon.state()))
    assert retag(restored, trees) == retag(tagger, trees)


def arrays(state):
    for name, value in state.items():
        if isinstance(value, dict):
            yield from arrays(value)
        elif isinstance(value, np.ndarray) and len(value):
            yield state, name


def test_every_cut_array_is_refused(trees):
    state = Tagger.fit(trees[:20], NOTHING, borrowed=Tagger.fit(trees[20:25], NOTHING)).state()
    # The exceptions are a set of analyses, so any number of them fits.
    found = [(part, name) for part, name in arrays(state) if name != "exceptions"]
    assert len(found) > 30
    for part, name in found:
        whole, part[name] = part[name], part[name][:-1]
        with pytest.raises(ValueError, match="do not fit"):
            Tagger.restore(state, NOTHING)
        part[name] = whole


def test_any_form_gets_columns_that_can_be_written(trees):
    rng = random.Random(0)
    letters = "aZ_ İßﷺ\u200c\u0301#@'۔ے😂0\x00"
    forms = ["".join(rng.choices(letters, k=rng.choice([1, 2, 5, 40]))) for _ in range(1000)]
    sentences = [Sentence([Word(form) for form in forms]), Sentence([Word("a")])]
    Tagger.fit(trees, NOTHING).fill(sentences)
    assert all(all(row) and row[1] != "_" for row in columns(sentences))


def test_accuracy_on_irish_tweets(shared):
    folder = shared / "treebanks" / "ga_twittirish"
    dev = conllu.read(folder / "dev.conllu")
    guessed = retag(Tagger.fit(conllu.read(folder / "seed.conllu"), NOTHING), dev)
    assert (
        np.mean([a[1] == b[1] for a, b in zip(columns(dev), columns(guessed), strict=True)]) > 0.86
    )


def test_it_says_how_sure_it_is():
    trees = [tagged("run/_/NOUN"), tagged("run/_/VERB"), tagged("the/_/DET")] * 20
    sure = (
        Tagger.fit(trees, NOTHING).draft([tagged("run/_/NEW"), tagged("run"), tagged("the")]).sure
    )
    assert sure[0] == 1
    assert 0.3 < sure[1] < 0.7
    assert 0.9 < sure[2] < 1


def test_a_large_treebank_is_learnt_in_parts():
    unseen = invented(30, seed=2)
    assert columns(retag(Tagger.fit(invented(1100, seed=1), NOTHING), unseen)) == columns(unseen)
