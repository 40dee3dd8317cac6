import pytest

from workbench.treebank.text.renumbering import renumber


@pytest.mark.parametrize(
    ("numbers", "old", "new", "expected"),
    [
        ([3], "ha ha ha", "h a ha ha", [4]),
        ([1], "cannot go", "can not go", [1, 2]),
        ([2, 3], "can not go", "cannot go", [1, 2]),
        ([2, 3], "va au bois", "va à le bois", [2, 3, 4]),
        ([2], "a xyz b", "a 123 b", [2]),
        ([2, 3], "a xyz b", "a b", [2]),
        ([2], "a b", "new a b", [3]),
    ],
)
def test_words_are_found_again(numbers, old, new, expected):
    assert renumber(numbers, old.split(), new.split()) == expected
