"""Lets a word's lemma weigh on its XPOS, where both list its morphemes: see `morphemes.py`."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.lemmas.lemmatiser import Lemmatises
from workbench.models.tagger.text import EncodedText
from workbench.treebank.sentence import EMPTY

#: A number of morphemes that none of a word's lemmas has keeps this probability.
_OTHER_COUNT = 0.01
#: An XPOS that cannot be made to agree with the lemma has this probability.
_IMPOSSIBLE = 1e-6


def morpheme_scores(
    lemmatiser: Lemmatises, inventory: Inventory, text: EncodedText, places: Array, tags: Array
) -> Array | float:
    """Return a list of scores that favours the analyses with as many morphemes as the lemma.

    It is for the words at `places`, with these `tags`. It is just 0 if no morphemes are listed.
    """
    morphemes = lemmatiser.morphemes
    if not morphemes.separator or not len(places):
        return 0.0
    sizes = np.array([len(morphemes.parts(xpos)) for _, xpos, _ in inventory.analyses])
    names = list(inventory.tags)
    words = list(zip(text.words[places].tolist(), tags.tolist(), strict=True))
    distinct = list(dict.fromkeys(words))
    guesses = lemmatiser.lemmas([(text.forms[form], names[tag], EMPTY) for form, tag in distinct])
    scores = {}
    for (form, tag), lemmas in zip(distinct, guesses, strict=True):
        own = sizes[inventory.bounds[tag] : inventory.bounds[tag + 1]]
        letters = len("".join(morphemes.parts(next(iter(lemmas)))))
        shares = np.where(own <= letters, _OTHER_COUNT, _IMPOSSIBLE)
        for lemma, share in lemmas.items():
            shares[own == len(morphemes.parts(lemma))] += share
        scores[form, tag] = np.log(shares, dtype=np.float32)
    return np.concatenate([scores[word] for word in words])


def morpheme_fit(lemmatiser: Lemmatises, inventory: Inventory, lemma: str) -> Array | float:
    """Return how well each analysis [analysis] goes with a lemma that the user has given."""
    morphemes = lemmatiser.morphemes
    if not morphemes.separator:
        return 1.0
    agrees = [morphemes.agree(lemma, xpos) for _, xpos, _ in inventory.analyses]
    return np.where(agrees, 1.0, _IMPOSSIBLE**2)
