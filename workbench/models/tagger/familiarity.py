"""Whether a pretrained encoder knows the language of some trees.

A list of its languages would not say: it may know Arabic, but not Arabic in Latin letters.
"""

from collections.abc import Sequence

import numpy as np

from workbench.models.encoder.tags import TagProbe
from workbench.models.encoder.vectors import Encoder
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger.training import HeldOut, TaggedTrees
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence

#: The test reads about so many words, and needs so many tags to say no.
_TESTED_WORDS, _LEAST_TAGS = 2500, 150
#: The encoder may be behind by this share of the words through chance alone.
_CHANCE = 0.02


def knows_language(encoder: Encoder, trees: Sequence[Sentence], progress: Progress) -> bool:
    """Say whether the encoder's vectors alone tag held-out words as well as their letters do.

    With 30 trees or 300, they lead where the encoder knows the language, and otherwise they are
    some ten points behind.
    """
    step = 1 + sum(len(tree.words) for tree in trees) // _TESTED_WORDS
    trees = trees[::step]
    examples = TaggedTrees.of(trees, Lexicon.learn([]), borrowed=None, progress=progress.quiet())
    if examples is None or np.count_nonzero(examples.tags != ABSENT) < _LEAST_TAGS:
        return True
    vectors, tags = encoder.vectors([tree.forms for tree in trees], progress), examples.tags
    leads = np.zeros(len(tags))

    def compare(fold: HeldOut) -> None:
        held = examples.text.words_in(fold.chosen)
        size, weights = len(examples.inventory.tags), np.ones(np.count_nonzero(~held), np.float32)
        probe = TagProbe.fit(vectors[~held], tags[~held], size, weights, 0, progress.quiet())
        leads[held] += probe.evidence(vectors[held]).argmax(axis=1) == tags[held]
        leads[held] -= fold.parts.tag_freely(fold.text).marginals.argmax(axis=1) == tags[held]

    examples.in_folds(compare, lemmas=False, seed=0, progress=progress.quiet())
    return bool(leads[tags != ABSENT].mean() > -_CHANCE)
