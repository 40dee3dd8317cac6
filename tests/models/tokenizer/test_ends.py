"""Where running text is divided: by the rules, and after learning."""

import random
from itertools import count, islice

import pytest

from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.tokenizer.ends.divider import BY_RULES, MOST_CHUNKS
from workbench.models.tokenizer.ends.training import learn
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import train, train_borrowed
from workbench.treebank.sentence import MAX_WORDS, Sentence, Word

NOUNS = ["map", "road", "tower", "bridge", "river", "wall", "gate", "farm", "hill", "mill"]
QUICK = Recipe("arc-eager", {"jackknife": False})


def tree(text):
    """A flat tree with the words that the rules find."""
    words = [Word(w.form, w.form, "X", head=1, deprel="dep", misc=w.misc) for w in words_of(text)]
    words[0].head, words[0].deprel = 0, "root"
    return Sentence(words, [f"# text = {text}"])


def words_of(text):
    return tokenize(text).words


def divided(divider, *pieces):
    return [sentence.strip() for sentence in divider.sentences(pieces)]


def speech(seed, sentences):
    """Sentences without punctuation, which begin with a pronoun and end with a particle."""
    rng = random.Random(seed)
    return [
        " ".join([rng.choice(["mi", "yu"]), *rng.sample(NOUNS, rng.randint(2, 7)), "pinis"])
        for _ in range(sentences)
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "Այսօր կիրակի է։|Մենք տանն ենք։",
        "ის წერს.|მე ვკითხულობ.",
        "So 😂😂😂 good.|𐌰𐌱 went home. 😂|Then we slept.",
        'She said " Go home. "|We left.|" Why? "|Nobody knew.',
        "Il a dit « Pars. »|Je suis parti.",
        "ሰላም ነው።|ደህና ነኝ።",
        '"Is it far?" Ana asked.|"No!" Ben said.',
        '"कोण आले?" आईने विचारले.|कोणी बोलले नाही.',
        "எஸ்.எஸ். ராஜன் வந்தார்.|அவர் பேசினார்.",
    ],
)
def test_the_rules(marked):
    assert divided(BY_RULES, marked.replace("|", " ")) == marked.split("|")


def test_ends_are_learnt_where_nothing_marks_them():
    divider, new = learn([tree(text) for text in speech(1, 30)]), speech(2, 20)
    assert divided(divider, " ".join(new)) == new
    assert len(divided(BY_RULES, " ".join(new))) == 1


def test_an_abbreviation_in_one_tree_is_known_next_time():
    text = "We live in Hauptstr. Nine now. They live in town."
    assert len(divided(BY_RULES, text)) == 3
    trees = [tree("It is in Hauptstr. Five today."), tree("The mill is old.")]
    assert divided(learn(trees), text) == ["We live in Hauptstr. Nine now.", "They live in town."]


def test_a_word_that_usually_has_no_stop_is_not_taken_for_an_abbreviation():
    divider = BY_RULES.corrected({"no": False})
    assert len(divided(divider, "See no. Five here. It is fine.")) == 2
    assert len(divided(divider, "We have no map and no food. She said no. We left.")) == 3


def test_proposed_trees_teach_nothing():
    assert learn([tokenize(text) for text in speech(1, 30)]) is BY_RULES


def test_a_model_keeps_its_ends_and_passes_them_to_a_borrower():
    borrowed = train_borrowed(QUICK, [tree(text) for text in speech(1, 40)])
    stored = model_from_bytes(model_bytes(train(QUICK, [], borrowed=borrowed)), "m")
    new = speech(2, 10)
    assert divided(stored.tokenizer.divider, " ".join(new)) == new


@pytest.mark.parametrize("seed", range(6))
def test_any_text_in_any_pieces_keeps_its_letters_in_sentences_that_fit(seed):
    rng = random.Random(seed)
    bits = [
        "a",
        "Ab",
        " ",
        " ",
        ".",
        "。",
        "猫",
        "「",
        "」",
        '"',
        "?",
        "😂",
        "\n",
        "ہے",
        "۔",
        "é",
        "-",
    ]
    bits = rng.sample(bits, rng.randint(2, len(bits)))
    text = "".join(rng.choices(bits, k=40_000))
    cuts = sorted(rng.sample(range(len(text)), 5))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    divider = learn([tree(each) for each in speech(1, 10)]) if seed % 2 else BY_RULES
    sentences = divided(divider, *pieces)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(0 < len(words_of(sentence)) <= MAX_WORDS for sentence in sentences)


def test_a_text_without_end_gives_sentences_before_much_of_it_is_read():
    read = count()
    endless = (f"word{number} " for number in read)
    sentences = list(islice(BY_RULES.sentences(endless), 100))
    assert all(0 < len(sentence.split()) <= MOST_CHUNKS for sentence in sentences)
    assert next(read) < 20_000
