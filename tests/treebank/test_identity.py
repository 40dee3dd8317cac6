import pytest

from workbench.treebank import identity
from workbench.treebank.identity import Seen
from workbench.treebank.io import conllu


def paired(old, new):
    """Each side is a list of `id:words`. The result pairs their places."""
    sides = [
        [Seen(n, each.partition(":")[0] or None, each.partition(":")[2]) for n, each in side]
        for side in (enumerate(old), enumerate(new))
    ]
    return sorted((old.item, new.item) for old, new in identity.pair(*sides).pairs)


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        (["1:well", "2:well", "3:well"], ["2:well", "3:well"], [(1, 0), (2, 1)]),
        (["1:well", "2:well"], ["2:well", "9:well"], [(1, 0)]),
        (["1:itrained", "2:wewenthome"], ["2:itrained", "3:wewenthome"], [(0, 0), (1, 1)]),
        (["1:theyrecieveit"], ["1:theyreceiveit"], [(0, 0)]),
        (["1:theyrecieveit"], ["2:theyreceiveit"], []),
        (["1:theyrecieveit"], ["1:nothingofthekind"], []),
        ([":first", ":theyrecieveit"], [":first", ":theyreceiveit"], [(0, 0), (1, 1)]),
        ([":well", ":well"], [":well"], []),
    ],
)
def test_which_sentence_is_which(old, new, pairs):
    assert paired(old, new) == pairs


def test_text_and_sentence_give_the_same_wording(trees):
    (token,) = conllu.loads(
        "1-2\tim\t_\t_\t_\t_\t_\t_\t_\t_\n"
        + "".join(f"{n}\t{form}{chr(9)}_\t_\t_\t_\t_\t_\t_\t_\n" for n, form in enumerate("abc", 1))
    )
    assert identity.letters_of(token) == "imc"
    for tree in [token, *trees]:
        assert identity.letters_in(conllu.dump(tree)) == identity.letters_of(tree)
