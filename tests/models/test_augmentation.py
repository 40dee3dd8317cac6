import pytest

from workbench.models.steps.parser.augmentation import augmented


def shape(trees):
    return [
        (word.form, tree.words[word.head - 1].form if word.head else None, word.deprel)
        for tree in trees
        for word in tree.words
    ]


@pytest.mark.parametrize("seed", range(5))
def test_joined_trees_differ_only_at_their_roots(trees, seed):
    next(word for word in trees[0].words if word.head).deprel = "parataxis"
    before = [tree.copy() for tree in trees]
    posts = augmented(trees, seed)
    assert trees == before and len(posts) < len(trees) and all(post.is_tree for post in posts)
    for old, new in zip(shape(trees), shape(posts), strict=True):
        assert new == old or (old[1] is None and new[2] == "parataxis")


def test_a_scheme_without_parataxis_is_given_none(trees):
    for tree in trees:
        for word in tree.words:
            word.deprel = word.deprel.upper()
    assert shape(augmented(trees, 0)) == shape(trees)
