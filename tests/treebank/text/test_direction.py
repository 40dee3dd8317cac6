import pytest

from workbench.treebank.text.direction import Direction, is_rtl


@pytest.mark.parametrize(
    ("text", "rtl"),
    [
        ("بارش ہوئی", True),
        ("@a_very_long_user_name واہ https://example.org/a/long/address", True),
        ("שלום עולם ok", True),
        ("یہ government کی responsibility ہے", True),
        ("گئے #PakistanZindabad #Cricket", True),
        ("They said واہ and left", False),
        ("123 😂 !", False),
    ],
)
def test_direction_is_that_of_most_words(text, rtl):
    assert is_rtl(text) is rtl


@pytest.mark.parametrize(
    ("text", "in_urdu", "in_english"),
    [
        ("prime minister کی press conference", True, False),
        ("#PakistanZindabad 😂", True, False),
        ("responsibility !", True, False),
        ("What a match", False, False),
        ("بارش ہوئی", True, True),
    ],
)
def test_the_language_decides_all_but_a_phrase_in_another_script(text, in_urdu, in_english):
    assert Direction.of([], "ur").is_rtl(text) is in_urdu
    assert Direction.of(["آج بارش ہوئی", "so true"]).is_rtl(text) is in_urdu
    assert Direction.of(["so true"], "en").is_rtl(text) is in_english
    assert [Direction(True, way).is_rtl(text) for way in (True, False)] == [True, False]
