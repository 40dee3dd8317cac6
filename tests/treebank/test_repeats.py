import random

import pytest
import regex

from workbench.models.tokenizer.rules import tokenize
from workbench.treebank import repeats
from workbench.treebank.anonymise import anonymise
from workbench.treebank.io import conllu

URDU = "میں نے آج بازار سے 2 کتابیں خریدیں اور پھر گھر جا کر سو گیا۔"
LONG = "We drove all the way to the coast last weekend and never once saw the sea."


def are_repeats(one, other):
    one, other = tokenize(one), tokenize(other)
    found = repeats.is_repeat(one, repeats.keys(other))
    assert found == repeats.is_repeat(other, repeats.keys(one))
    assert found == (repeats.groups([one, other]) == [[0, 1]])
    return found


CHANGES = [
    lambda text: f"RT @sana_k: {text}",
    lambda text: f"rt \u200e@ali: @sana {text}",
    lambda text: f"@sana @ali {text}",
    lambda text: f"{text} https://t.co/Ab12",
    lambda text: f"{text} pic.twitter.com/Ab12 via @dawn",
    lambda text: f"{text} 😂👍🏽❤️",
    lambda text: f"{text} #خبر #News",
    lambda text: f"@USER {text} URL",
    lambda text: f"“{text}”",
    lambda text: text.replace("۔", "."),
    lambda text: text.replace("۔", ""),
    lambda text: text.replace("کتاب", "کِتاب"),
    lambda text: text.replace("ھ", "ه"),
    lambda text: text.replace("میں", "مےں"),
    lambda text: text.replace("ک", "ك").replace("ی", "ي"),
    lambda text: text.replace("2", "۲"),
    lambda text: text.replace("آ", "ا"),
    lambda text: text.replace("جا کر", "جاکر"),
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_retweet_or_a_respelling_is_a_repeat(change):
    assert are_repeats(URDU, change(URDU))


def test_so_is_any_mixture_and_its_anonymised_copy():
    chance = random.Random(0)
    for _ in range(200):
        text = URDU
        for change in chance.sample(CHANGES, 4):
            text = change(text)
        assert are_repeats(URDU, text), text
        assert repeats.is_repeat(anonymise(tokenize(text)), repeats.keys(tokenize(URDU))), text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (LONG, f"RT @ann: {LONG[:60]}…"),
        (LONG, f"{LONG[:57]}... https://t.co/x"),
        (f"{LONG[:57]}…", f"{LONG[:66]}…"),
        ("اس کے لیے", "اس کےلئے"),
        ("اس کے لیے", "اس کےلیے"),
        ("زکوٰۃ دو", "زکوة دو"),
        ("שָׁלוֹם לך", "שלום לך"),
        ("salt &amp; pepper", "Salt & pepper!"),
        ("😂😂", "RT @ann: 😂😂"),
    ],
)
def test_other_repeats(one, other):
    assert are_repeats(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (LONG, LONG.replace("sea", "sun")),
        (LONG, f"{LONG} Never again."),
        ("لڑکی کی بات", "لڑکے کی بات"),
        ("वह काम है", "वह कम है"),
        ("दिन", "दान"),
        ("กิน", "กัน"),
        ("ไม่", "ไม้"),
        ("mi papá", "mi papa"),
        ("I love #Paris", "I love #Lahore"),
        ("#one", "#two"),
        ("@sana", "@ali"),
        ("@sana 😂", "@sana 😭"),
        ("https://t.co/a", "https://t.co/b"),
        ("😂", "😭"),
        ("?", "!"),
        ("It costs $5", "It costs €5"),
        ("2 books", "3 books"),
    ],
)
def test_different_sentences_are_not_repeats(one, other):
    assert not are_repeats(one, other)


def test_groups_follow_chains_of_repeats():
    texts = [LONG, "Hello", LONG.replace("sea", "sun"), f"{LONG[:60]}…", "hello!", "Bye"]
    assert repeats.groups(map(tokenize, texts)) == [[0, 2, 3], [1, 4], [5]]


def test_the_stored_keys_do_not_change():
    assert repeats.key_columns(tokenize(f"RT @sana: {URDU} {LONG}")) == (
        -7173314495304391783,
        4901315510923628084,
        3245804917117308377,
    )


@pytest.mark.parametrize("suite", ["ur_udtb", "ar_pud", "zh_gsdsimp", "he_iahltwiki"])
def test_edited_prose_has_no_false_repeats(shared, suite):
    trees = [
        t for path in (shared / "treebanks" / suite).glob("*.conllu") for t in conllu.read(path)
    ]
    assert all(len({trees[n].text for n in group}) == 1 for group in repeats.groups(trees))


def test_passing_over_plain_words_changes_no_key():
    quick = repeats._additions()
    thorough = regex.compile(quick.pattern.removeprefix(repeats._PASSED_OVER))
    parts = "RT rt via art @ @a URL URL1 EMAIL USER & amp ; http :// www . com a é گھر : , ! ' 1 /"
    parts, draw = parts.split() + [" "] * 12, random.Random(0)
    for _ in range(20_000):
        text = "".join(draw.choices(parts, k=draw.randrange(12)))
        assert quick.sub("□", text) == thorough.sub("□", text), text
