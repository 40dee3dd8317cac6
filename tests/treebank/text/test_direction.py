import pytest

from workbench.treebank.text.direction import is_rtl


@pytest.mark.parametrize(
    ("text", "rtl"),
    [
        ("بارش ہوئی", True),
        ("@a_very_long_user_name واہ https://example.org/a/long/address", True),
        ("שלום עולם ok", True),
        ("They said واہ and left", False),
        ("123 😂 !", False),
    ],
)
def test_direction_is_that_of_most_letters(text, rtl):
    assert is_rtl(text) is rtl
