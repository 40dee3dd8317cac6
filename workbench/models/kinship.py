"""Whether a borrowed model still has anything to teach.

Trees of any language teach a beginner's model what trees are like. But an unrelated tagger's advice
is mostly wrong, and an unrelated parser's habits must be unlearnt. Once the user has a few thousand
words of her own, that costs more than it gives.
"""

from collections.abc import Sequence

from workbench.models.model import Model
from workbench.models.parsers.settings import EncoderSettings
from workbench.models.spelling import normalise
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.text.tokens import token_class

#: Until the user has so many arcs, even an unrelated treebank helps.
_ENOUGH_ARCS = 3000
#: So many of her trees, spread evenly, are compared with the borrowed model.
_COMPARED_TREES = 100
#: A treebank is related if it has this share of her words. One of her own language has about 0.75,
#: and others have up to 0.3.
_KNOWN_WORDS = 0.5
#: It is also related if its tagger gives this share of her words their UPOS. An Italian tagger
#: does so for 0.55 of Spanish words, and unrelated ones for up to 0.3.
_RIGHT_TAGS = 0.4
#: A model that was trained without its borrowed model has this among its notes.
OUTGROWN = (
    "The borrowed trees were not used: they are unlike yours, and you now have enough of your own."
)


def is_outgrown(borrowed: Model, trees: Sequence[Sentence]) -> bool:
    """Say whether a model of these trees would do better without the borrowed one."""
    arcs = sum(word.head is not None for tree in trees for word in tree.words)
    # A multilingual encoder carries what was learnt in one language over to others.
    if arcs < _ENOUGH_ARCS or isinstance(borrowed.recipe.options, EncoderSettings):
        return False
    return not _is_related(borrowed, trees[:: max(1, len(trees) // _COMPARED_TREES)])


def drew_on_borrowed(model: Model) -> bool:
    """Say whether borrowed trees had a part in training this model."""
    return model.borrowed is not None and OUTGROWN not in model.notes


def _is_related(borrowed: Model, trees: Sequence[Sentence]) -> bool:
    """Numbers, punctuation and links are left out, since they look alike in any language."""
    words = [word for tree in trees for word in tree.words]
    places = [place for place, word in enumerate(words) if _is_spelt_out(word.form)]
    theirs = set(map(normalise, borrowed.vocabulary))
    known = sum(normalise(words[place].form) in theirs for place in places)
    if known >= _KNOWN_WORDS * len(places):
        return True
    untagged = [Sentence([Word(form) for form in tree.forms]) for tree in trees]
    guesses = [word for sentence in borrowed.tag(untagged) for word in sentence.words]
    right = sum(guesses[place].upos == words[place].upos for place in places)
    return right >= _RIGHT_TAGS * len(places)


def _is_spelt_out(form: str) -> bool:
    return form[:1].isalpha() and not token_class(form)
