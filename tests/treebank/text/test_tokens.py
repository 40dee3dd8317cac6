import random

import pytest

from workbench.models.tokenizer.rules import by_rules, tokenize
from workbench.treebank.anonymise import anonymise
from workbench.treebank.repeats import is_repeat, keys
from workbench.treebank.text.direction import is_rtl
from workbench.treebank.text.tokens import (
    COUNTRY_DOMAINS,
    DRAWN_FACES,
    GENERIC_DOMAINS,
    TokenClasses,
    token_class,
)

LINKS = [
    *(f"news.{domain}" for domain in GENERIC_DOMAINS + COUNTRY_DOMAINS),
    *("bbc.co.uk", "bit.ly/a1", "www.example.de", "ftp://example.org/a", "sana@example.de"),
]


@pytest.mark.parametrize("link", LINKS)
def test_a_link_is_one_to_every_part(link):
    post = tokenize(f"دیکھیں {link}، ابھی")
    assert post.forms == ("دیکھیں", link, "،", "ابھی")
    assert token_class(link) == "link"
    assert is_rtl(f"دیکھیں {link} {link}")
    hidden = anonymise(post)
    assert hidden.forms[1] in ("URL", "EMAIL")
    assert is_repeat(hidden, keys(post))


@pytest.mark.parametrize("face", [*DRAWN_FACES, ":-)", "^_^", "<3"])
def test_an_emoticon_is_one_to_every_part(face):
    assert tokenize(f"well {face}").forms == ("well", face)
    assert token_class(face) == "emoticon"


@pytest.mark.parametrize("form", ["word", "well-known", "come.in", "U.S.", "3rd"])
def test_ordinary_words_have_no_class(form):
    assert token_class(form) == ""


def test_what_the_rules_find_has_its_class():
    parts = [*"aoO3D.:;/@#()-_^😀", "com", "pk", "www.", "http://", " "]
    draw = random.Random(0)
    checked = 0
    for _ in range(3000):
        post = by_rules(" ".join("".join(draw.choices(parts, k=6)).split()))
        for place, kind in post.kinds.items():
            assert token_class(post.forms[place]) == kind.name.lower(), post.forms[place]
            checked += 1
    assert checked > 1000


def test_a_caller_can_give_other_lists():
    classes = TokenClasses(domains=["de"], faces=[])
    assert [classes.of(form) for form in ("zeit.de", "dawn.com", "o.O")] == ["link", "", ""]
