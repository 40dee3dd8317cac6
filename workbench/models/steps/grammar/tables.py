"""Trees as the tables that the kernels of `kernels/graph/faults.py` read."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph import faults
from workbench.models.kernels.graph.faults import FLAGS, HEAD, LABEL, OWN_TAG, TAG, RuleTables
from workbench.models.steps.grammar.auxiliaries import AuxiliaryLists
from workbench.models.steps.grammar.rules import rule_tables
from workbench.treebank.descriptions import TAGS
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word, pairs

LISTED = faults.LISTED_AUXILIARY | faults.LISTED_COPULA
_CELLS = attrgetter("deprel", "upos", "feats")
_ROOT_ROW = Word("", upos="X", head=ROOT, deprel="root")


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

    #: This has the word of each row. A root's row has a blank one.
    words: list[Word]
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
        tables = cls._without_lemmas(sentences, laws, relations)
        tables._note_lemmas(np.arange(len(tables.trees)))
        return tables

    @classmethod
    def broken_rules(cls, sentences: Sequence[Sentence], laws: Laws) -> Array:
        """The imposed rules that each sentence breaks, as bits [sentence]."""
        tables = cls._without_lemmas(sentences, laws, ())
        trees, rules = tables.trees, tables.rules
        # Every word of a corpus comes through here, and the rules read the lemmas of only a few.
        by_relation = rules.roles[trees[:, LABEL]] & (faults.COPULA | faults.PIECE)
        by_tag = rules.classes[trees[:, TAG]] & faults.AUXILIARY
        tables._note_lemmas(np.flatnonzero(by_relation | by_tag))
        return faults.find_broken_rules(trees, tables.traits, tables.starts, rules)

    @classmethod
    def _without_lemmas(
        cls, sentences: Sequence[Sentence], laws: Laws, relations: Sequence[str]
    ) -> Self:
        words: list[Word] = []
        for sentence in sentences:
            words.append(_ROOT_ROW)
            words += sentence.words
        starts = np.cumsum([0, *(len(each.words) + 1 for each in sentences)], dtype=np.int64)
        # Words that are alike in these cells share the work.
        kinds: defaultdict[tuple[str, str, str], int] = defaultdict(itertools.count().__next__)
        of_words = np.fromiter(map(kinds.__getitem__, map(_CELLS, words)), np.intp, len(words))
        names = tuple(dict.fromkeys([*relations, *sorted({deprel for deprel, _, _ in kinds})]))
        tags = tuple(dict.fromkeys([*TAGS, *sorted({upos for _, upos, _ in kinds})]))
        labels = {name: label for label, name in enumerate(names)}

        distinct = [_traits(upos, feats, tags) for _, upos, feats in kinds]
        traits = np.array(distinct, np.int32).reshape(-1, 3)[of_words]
        trees = np.empty_like(traits)
        trees[:, HEAD] = [UNKNOWN if word.head is None else word.head for word in words]
        trees[:, LABEL] = np.array([labels[deprel] for deprel, _, _ in kinds], np.int32)[of_words]
        trees[:, TAG] = traits[:, OWN_TAG]
        return cls(words, starts, trees, traits, tags, names, laws)

    def _note_lemmas(self, rows: Array) -> None:
        flags = [self.laws.lemma_flags(self.words[row].lemma) for row in rows.tolist()]
        self.traits[rows, FLAGS] |= np.array(flags, np.int32)

    @property
    def rules(self) -> RuleTables:
        return rule_tables(self.tags, self.relations, self.laws.rules)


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
