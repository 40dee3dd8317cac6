"""Borrowed trees made more like what the user's parser will meet."""

import random
from collections.abc import Sequence

from workbench.treebank.sentence import EMPTY, ROOT, Sentence

#: Universal Dependencies joins the sentences of one post by this relation.
_SIDE_BY_SIDE = "parataxis"
#: A tree is joined to the one before with this probability, up to so many words in all.
_JOINED = 0.6
_LONGEST = 35
#: These shares of the posts lose their XPOS and their FEATS.
_WITHOUT_XPOS = 0.7
_WITHOUT_FEATS = 0.5


def augmented(trees: Sequence[Sentence], seed: int) -> list[Sentence]:
    """Copies of whole trees, some joined into posts, and some without XPOS or FEATS.

    The user's treebank may lack these columns, or fill them in another way. The same seed does
    the same to the same trees under other tags.
    """
    draw = random.Random(seed).random
    joins = any(word.deprel == _SIDE_BY_SIDE for tree in trees for word in tree.words)
    posts: list[Sentence] = []
    for tree in trees:
        words = tree.copy().words
        before = posts[-1].words if posts else []
        if joins and before and draw() < _JOINED and len(before) + len(words) <= _LONGEST:
            root = posts[-1].heads.index(ROOT) + 1
            for word in words:
                if word.head:
                    word.head += len(before)
                else:
                    word.head, word.deprel = root, _SIDE_BY_SIDE
            posts[-1] = Sentence(before + words)
        else:
            posts.append(Sentence(words))
    for post in posts:
        drawn = draw()
        for word in post.words:
            if drawn < _WITHOUT_XPOS:
                word.xpos = EMPTY
            if drawn < _WITHOUT_FEATS:
                word.feats = EMPTY
    return posts
