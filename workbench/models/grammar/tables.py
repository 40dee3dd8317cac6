"""Trees as the tables that the kernels of `kernels/graph/faults.py` read."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.grammar.rules import rule_tables
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph import faults
from workbench.models.kernels.graph.faults import FLAGS, HEAD, LABEL, OWN_TAG, TAG, RuleTables
from workbench.treebank.auxiliaries import AuxiliaryLists
from workbench.treebank.descriptions import TAGS
from workbench.treebank.sentence import EMPTY, Sentence, Word, pairs

LISTED = faults.LISTED_AUXILIARY | faults.LISTED_COPULA
_ANALYSIS = attrgetter("upos", "feats")


@dataclass(frozen=True)
class Laws:
    """The rules that are imposed, and the lists that two of them need."""

    #: This has a bit for each rule, as `rules.RULES` gives them.
    rules: int
    lists: AuxiliaryLists | None = None
    #: These are the forms of auxiliaries that the training trees show, each with its lemma.
    auxiliary_forms: frozenset[tuple[str, str]] = frozenset()

    def lemma_flags(self, lemma: str) -> int:
        """The traits that a word has by its lemma. One that is not given counts as listed."""
        if lemma == EMPTY:
            return LISTED
        if not self.lists:
            return faults.HAS_LEMMA | LISTED
        flags = faults.HAS_LEMMA
        if lemma in self.lists.auxiliaries:
            flags |= faults.LISTED_AUXILIARY
        if lemma in self.lists.copulas:
            flags |= faults.LISTED_COPULA
        return flags


@dataclass(frozen=True)
class TreeTables:
    """Some whole or partial trees, with the rows of a `Batch`."""

    sentences: Sequence[Sentence]
    starts: Array
    #: These are int32 [row, column], with the columns that the kernels name.
    trees: Array
    traits: Array
    #: These are the names for which the numbers in the tables stand.
    tags: tuple[str, ...]
    relations: tuple[str, ...]
    laws: Laws

    @classmethod
    def of(cls, sentences: Sequence[Sentence], laws: Laws, relations: Sequence[str] = ()) -> Self:
        """The `relations` are numbered first, whether or not the sentences have them."""
        words = [word for sentence in sentences for word in sentence.words]
        starts = np.cumsum([0, *(len(each.words) + 1 for each in sentences)], dtype=np.int64)
        is_word = np.ones(starts[-1], bool)
        is_word[starts[:-1]] = False

        deprels = [word.deprel for word in words]
        names = tuple(dict.fromkeys([*relations, *sorted(set(deprels))]))
        labels = {name: label for label, name in enumerate(names)}
        analyses: dict[tuple[str, str], int] = {}
        of_words = [analyses.setdefault(each, len(analyses)) for each in map(_ANALYSIS, words)]
        tags = tuple(dict.fromkeys([*TAGS, *sorted(upos for upos, _ in analyses)]))
        lemmas = [word.lemma for word in words]
        lemma_flags = {lemma: laws.lemma_flags(lemma) for lemma in set(lemmas)}

        trees, traits = np.zeros((2, len(is_word), 3), np.int32)
        distinct = np.array([_traits(upos, feats, tags) for upos, feats in analyses], np.int32)
        traits[is_word] = distinct.reshape(-1, 3)[of_words]
        traits[is_word, FLAGS] |= np.array([lemma_flags[lemma] for lemma in lemmas], np.int32)
        trees[is_word, HEAD] = [UNKNOWN if word.head is None else word.head for word in words]
        trees[is_word, LABEL] = [labels[deprel] for deprel in deprels]
        trees[:, TAG] = traits[:, OWN_TAG]
        return cls(sentences, starts, trees, traits, tags, names, laws)

    @property
    def rules(self) -> RuleTables:
        return rule_tables(self.tags, self.relations, self.laws.rules)

    @functools.cached_property
    def words(self) -> list[Word]:
        """The word of each row. A root's row has a blank one."""
        root = Word("")
        return [word for sentence in self.sentences for word in (root, *sentence.words)]

    def broken_rules(self) -> Array:
        """The imposed rules that each sentence breaks, as bits [sentence]."""
        return faults.broken_rules(self.trees, self.traits, self.starts, self.rules)

    def pick(self, which: Array, rows: Array) -> Self:
        """The tables of the sentences whose numbers are in `which`, and which have these rows."""
        return replace(
            self,
            sentences=[self.sentences[number] for number in which.tolist()],
            starts=np.concatenate([[0], np.cumsum(np.diff(self.starts)[which])]),
            trees=self.trees[rows],
            traits=self.traits[rows],
        )


@functools.lru_cache(1 << 14)
def _traits(upos: str, feats: str, tags: tuple[str, ...]) -> tuple[int, int, int]:
    """The row of traits that a word has by its tag and its features."""
    features = pairs(feats)
    shown = {
        faults.NEGATIVE: features.get("Polarity") == "Neg",
        faults.POSSESSIVE: features.get("Poss") == "Yes",
        faults.MISSPELT: features.get("Typo") == "Yes",
        faults.HAS_FEATURES: feats != EMPTY,
    }
    external = features.get("ExtPos", upos)
    flags = sum(flag for flag, is_shown in shown.items() if is_shown)
    return flags, tags.index(upos), tags.index(external if external in tags else upos)
