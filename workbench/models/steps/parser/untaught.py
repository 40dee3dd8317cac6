"""Until there is an arc to learn from, trees are built by UD's general rules."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.kernels.columns import TAGS
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.graph.parser import decode
from workbench.models.parsers.parser import ArcOdds, Parse, Parser
from workbench.models.parsers.prior import Prior
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.progress import Progress
from workbench.treebank.sentence import EMPTY

_NOMINAL = "NOUN PROPN PRON"
_PREDICATE = "VERB ADJ"
#: What UD's guidelines say of any language, whatever its word order: the dependent's tags, the
#: head's tags, the relation, and a rough weight. ROOT as the head makes a root.
_ARCS = [
    ("VERB", "ROOT", "dep", 400),
    (f"{_NOMINAL} ADJ", "ROOT", "dep", 10),
    (_NOMINAL, "VERB", "nsubj", 40),
    (_NOMINAL, "VERB", "obj", 35),
    (f"{_NOMINAL} NUM", "VERB", "obl", 30),
    (_NOMINAL, "ADJ", "nsubj", 8),
    (_NOMINAL, "NOUN PROPN", "nmod", 15),
    ("PROPN", "PROPN", "flat", 60),
    ("ADJ", "NOUN PROPN", "amod", 100),
    ("DET", "NOUN PROPN", "det", 100),
    ("NUM", "NOUN", "nummod", 100),
    ("ADP", f"{_NOMINAL} NUM", "case", 100),
    ("AUX", "VERB", "aux", 100),
    ("AUX", f"{_NOMINAL} ADJ", "cop", 20),
    ("ADV PART", _PREDICATE, "advmod", 100),
    ("ADV PART", f"{_NOMINAL} ADV", "advmod", 10),
    ("SCONJ", _PREDICATE, "mark", 100),
    ("CCONJ", f"{_NOMINAL} {_PREDICATE}", "cc", 100),
    ("VERB", "VERB", "advcl", 30),
    ("VERB", "NOUN", "acl", 5),
    ("PUNCT", "VERB", "punct", 100),
    ("PUNCT", f"{_NOMINAL} ADJ", "punct", 20),
    ("INTJ SYM", "VERB", "discourse", 100),
    ("INTJ SYM", f"{_NOMINAL} ADJ", "discourse", 20),
    (f"X {EMPTY}", f"{_NOMINAL} {_PREDICATE}", "dep", 20),
    # A word that has no tag yet may be anything.
    (EMPTY, f"ROOT {EMPTY}", "dep", 20),
    (_NOMINAL, EMPTY, "dep", 20),
]


@dataclass(frozen=True)
class _PriorParser(Parser):
    """It chooses each head by the two words' tags and their distance alone."""

    prior: Prior

    @classmethod
    def fit(cls, batch: Batch, settings: Any, seed: int, progress: Progress) -> Self:
        return cls(Prior.fit(batch))

    def head_probabilities(self, batch: Batch) -> Array:
        return self.prior.head_probabilities(batch)

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        return self.prior.relation_probabilities(batch, heads)

    def parse(self, batch: Batch) -> Parse:
        return decode(self, batch)[0]

    def parse_with_odds(self, batch: Batch) -> tuple[Parse, ArcOdds]:
        return decode(self, batch)

    def state(self) -> State:
        return self.prior.state()

    @classmethod
    def restore(cls, state: State, settings: Any, relations: int) -> Self:
        return cls(Prior.restore(state, relations))


def is_untaught(builder: TreeBuilder) -> bool:
    return isinstance(builder.parser, _PriorParser)


def untaught_builder() -> TreeBuilder:
    tags = sorted({tag for dependents, *_ in _ARCS for tag in dependents.split()})
    relations = sorted({relation for _, _, relation, _ in _ARCS})
    numbers = {tag: number for number, tag in enumerate(["ROOT", *tags])}
    # The shape is [dependent's tag, head's tag, whether the head follows, relation].
    counts = np.zeros((TAGS, TAGS, 2, len(relations)), np.int32)
    for dependents, heads, relation, weight in _ARCS:
        for dependent in dependents.split():
            for head in heads.split():
                counts[numbers[dependent], numbers[head], :, relations.index(relation)] = weight
    lexicon, prior = Lexicon.learn([]), Prior(counts)
    numbering = Codebook.learn([], lexicon).state() | {
        "relations": relations,
        "tags": tags,
        "by_xpos": False,
    }
    return TreeBuilder(
        codebook=Codebook(numbering, lexicon),
        parser=_PriorParser(prior),
        prior=prior,
        conventions=Attachments.fit([], lexicon.spelling),
    )
