"""What a tuned encoder learns of tags and lemmas, and its vote on them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.examples import LEMMA, UPOS, XPOS, Tags
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.known import given_tags
from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.treebank.sentence import EMPTY, Sentence, pairs
from workbench.treebank.text.tokens import token_class

#: The encoder rules nothing out, so what the user has corrected since the tuning can still win.
_FLOOR = 0.005
#: A value that the encoder has never seen counts as having this probability.
_UNSEEN = 0.2


def known_tags(trees: Sequence[Sentence]) -> Iterator[tuple[list[Tags], list[bool]]]:
    """Yield for each tree its words' tags, and whether each word's analysis is fully known."""
    words = [word for tree in trees for word in tree.words]
    found = zip(words, *given_tags(trees, words), strict=True)
    for tree in trees:
        tags: list[Tags] = []
        whole = []
        for word, upos, analysis in itertools.islice(found, len(tree.words)):
            lemma = None if word.lemma == EMPTY else _rule(word.form, word.lemma)
            cells = _cells(*analysis[1:]) if analysis else {}
            tags.append({**cells, UPOS: None if upos == EMPTY else upos, LEMMA: lemma})
            whole.append(analysis is not None)
        yield tags, whole


def _cells(xpos: str, feats: str) -> dict[str, str]:
    """Return the XPOS and each feature, under the names of the encoder's columns."""
    return {XPOS: xpos, **{f"{name}=": value for name, value in pairs(feats).items()}}


def _rule(form: str, lemma: str) -> str:
    """Describe how the lemma is made: whether capitals are lowered, and how the ending changes."""
    lowered = form != form.lower() and lemma == lemma.lower()
    form, lemma = form.lower(), lemma.lower()
    if form != lemma and token_class(form):
        # A rule of its own would spell out a user's name or a link.
        return f"{lowered:d}\tother"
    stem = next(n for n in range(len(form), -1, -1) if lemma.startswith(form[:n]))
    return f"{lowered:d}\t{form[stem:]}\t{lemma[stem:]}"


@dataclass(frozen=True)
class TunedVoter:
    """It translates between the encoder's tags, which are single values, and the tagger's."""

    tuned: TunedEncoder
    inventory: Inventory
    #: These are [encoder's tag, tagger's tag] and [encoder's tag, analysis], and hold 1 where the
    #: two belong together.
    of_tags: Array
    of_analyses: Array
    #: For each analysis, this is the log probability of its values that are new to the encoder.
    unseen: Array

    @classmethod
    def of(cls, tuned: TunedEncoder, inventory: Inventory) -> Self:
        numbers, columns = tuned.labels.tag_numbers, tuned.labels.columns.keys() - {UPOS, LEMMA}
        of_tags = np.zeros((len(numbers), len(inventory.tags)), np.float32)
        of_analyses = np.zeros((len(numbers), len(inventory.analyses)), np.float32)
        for analysis, (upos, xpos, feats) in enumerate(inventory.analyses):
            if (tag := (XPOS, xpos) if upos == EMPTY else (UPOS, upos)) in numbers:
                of_tags[numbers[tag], inventory.tag_of[analysis]] = 1
            cells = _cells(xpos, feats)
            own = [(column, cells.get(column, EMPTY)) for column in columns]
            of_analyses[[numbers[tag] for tag in own if tag in numbers], analysis] = 1
        unseen = np.float32(np.log(_UNSEEN)) * (len(columns) - of_analyses.sum(axis=0))
        return cls(tuned, inventory, of_tags=of_tags, of_analyses=of_analyses, unseen=unseen)

    def read(self, sentences: Sequence[tuple[str, ...]]) -> Array:
        """Return the probabilities [word, encoder's tag], which other methods take as `read`."""
        return np.exp(np.concatenate([each.tags[1:] for each in self.tuned.read(sentences)]))

    def tags(self, read: Array, marginals: Array) -> Array:
        """Combine the tagger's probabilities [word, tag] with the encoder's."""
        own = np.where(self.of_tags.any(axis=0), read @ self.of_tags + _FLOOR, marginals)
        share = self.tuned.votes.tags
        joined = own**share * marginals ** (1 - share)
        return (joined / joined.sum(axis=1, keepdims=True)).astype(np.float32)

    def analyses(self, read: Array, tags: Array, scores: Array) -> Array:
        """Combine the tagger's `scores` with the encoder's.

        They are those of all the analyses of each word's tag in `tags`, laid end to end.
        """
        bounds, starts = self.inventory.bounds, self.inventory.starts(tags)
        own, logs = np.empty_like(scores), np.log(read + _FLOOR)
        for tag in np.unique(tags):
            words, its = np.flatnonzero(tags == tag), slice(bounds[tag], bounds[tag + 1])
            places = starts[words, None] + np.arange(its.stop - its.start)
            own[places] = logs[words] @ self.of_analyses[:, its] + self.unseen[its]
        share = self.tuned.votes.analyses
        return share * own + (1 - share) * scores

    def lemmas(self, read: Array, form: str, lemmas: Lemmas) -> Lemmas:
        """Rank a word's lemmas again with the encoder's vote. `read` is that word's row."""
        labels, power = self.tuned.labels, self.tuned.votes.lemmas
        if len(lemmas) < 2 or LEMMA not in labels.columns:
            return lemmas
        votes = {
            lemma: share * (read[labels.number(LEMMA, _rule(form, lemma))] + _FLOOR) ** power
            for lemma, share in lemmas.items()
        }
        scale = sum(lemmas.values()) / (sum(votes.values()) or 1)
        ranked = sorted(votes, key=votes.__getitem__, reverse=True)
        return {lemma: float(scale * votes[lemma]) for lemma in ranked}
