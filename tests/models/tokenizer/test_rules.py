import random
import re

import pytest

from workbench.errors import FileFaults, WorkbenchError
from workbench.models.tokenizer import rules
from workbench.models.tokenizer.rules import tokenize
from workbench.models.tokenizer.tokenizer import RULES
from workbench.treebank.io import conllu


@pytest.mark.parametrize(
    "marked",
    [
        "اچھا¦،¦کل آؤ¦۔¦کیوں¦؟؟ رکو¦۔۔۔",
        "خوب¦👨🏻‍🍳¦🇵🇰¦🇮🇪¦❤️¦1️⃣ واہ¦😂¦😂",
        "می‌خواهم کِتابٌ हिन्दी¦।",
        "RT @a_b¦: .¦@c #عید_مبارک¦! #a¦#b @sara¦آپ @Seán",
        "(¦https://example.org/a_(b)?x=1&y=2¦)¦. www.example.org¦, example.com/a¦!",
        "دیکھیں¦https://example.org/a¦۔ https://t.c… me@example.org¦.",
        "ok¦:) :-( ;D <3 ^_^ :P :'( (: ¯\\_(ツ)_/¯ note¦:¦Do",
        "9:30 1,250.75 ۱۲٫۵ 3/4/2030 2030-01-02 50¦% $¦5 2nd 7.30pm 10¦.",
        "I¦'m do¦n't Sam¦’s O'Neill l'¦uomo d'¦fhág po' well-known t-athair",
        "'¦quoted¦' U.S. Dr. R&B &amp; wait¦...¦what¦?! a¦->¦b ذمہ_دار",
        "کے¦11 3¦کوچ PTI¦کی میں¦ok https://t.co/abc¦یہ https://ur.example.org/اردو #نیا2030",
        "k'iche' q'eqchi' l'¦Italia",
        "\u200fسلام\u200f \u2066@name\u2069",
    ],
)
def test_words(marked):
    text = marked.replace("¦", "")
    sentence = tokenize(text)
    assert list(sentence.forms) == marked.replace("¦", " ").split(" ")
    assert sentence.comment("text") == sentence.spelled == text


def test_text_is_put_into_nfc():
    assert tokenize("cafe\u0301 \u0627\u0653ج").forms == ("café", "آج")


def test_any_spacing_becomes_one_space():
    assert tokenize(" a\tb\r\nc\u00a0\u2028d \u200f e\x00f ").text == "a b c d e f"


def test_random_text_loses_nothing_and_reads_back():
    rng = random.Random(0)
    pieces = [*"ab1 .,:'’@#_-/)(=ہے۔😂🏽\u200d\u200c\u200f\u064e\ufe0f", "http://", "n't", "www."]
    for _ in range(3000):
        text = "a" + "".join(rng.choices(pieces, k=rng.randint(0, 12))).replace(" ", " b")
        sentence = tokenize(text)
        assert sentence.spelled == text
        assert conllu.dumps(conllu.loads(conllu.dump(sentence))) == conllu.dump(sentence)


@pytest.mark.parametrize("text", ["", " \t", "\u200f", "a " * 1001, "a,b" * 30_000])
def test_nothing_and_too_much_are_refused(text):
    with pytest.raises(WorkbenchError):
        tokenize(text)


def test_a_file_names_the_line_of_a_post_that_is_too_long(tmp_path):
    path = tmp_path / "posts.txt"
    path.write_text("one\n\n" + "a " * 1001 + "\ntwo\n", encoding="utf-8")
    with pytest.raises(FileFaults, match="line 3: the post is over the limit"):
        list(RULES.read(path))
    sound = RULES.read(path, faults=[])
    assert [(s.comment("sent_id"), s.text, s.line) for s in sound] == [
        ("1", "one", 1),
        ("2", "two", 4),
    ]


def test_the_pattern_for_simple_chunks_changes_nothing(monkeypatch):
    parts = [*'aoOxD31@#.,:;!?-" ', "Mr", "vs", "www", "http", "com"]
    draw = random.Random(0)
    texts = [rules.tidy("".join(draw.choices(parts, k=4))) for _ in range(5000)]
    quick = list(map(rules.by_rules, texts))
    monkeypatch.setattr(rules, "_SIMPLE_CHUNK", re.compile("(?!)"))
    assert list(map(rules.by_rules, texts)) == quick
