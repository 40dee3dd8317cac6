"""What else the words of some proposals could be, by the model's own probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph import faults, repairs
from workbench.models.kernels.graph.faults import (
    FLAGS,
    HEAD,
    LABEL,
    OPEN_HEAD,
    OPEN_LABEL,
    TAG,
    mark_faults,
)
from workbench.models.kernels.graph.repairs import Odds
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import ArcOdds
from workbench.models.steps.grammar.tables import Laws, TreeTables
from workbench.models.steps.parser.builder import TreeBuilder, TreeDraft
from workbench.treebank.knowledge.respelling import Reading
from workbench.treebank.sentence import Author, Cell, Sentence, Word

#: No head or relation that the model knows is less likely than this.
_POSSIBLE = 1e-6
#: A word that by its class should have no dependents is so much less likely as a head.
_UNWANTED = 1e-3
#: A parser is too sure of its relations where it has broken a rule. This power evens them out.
_RELATION_POWER = 0.6


def open_arcs(tables: TreeTables, *, heads: Array, relations: Array) -> None:
    """Note, in place, the rows whose head and whose relation may change. Both are Boolean [row]."""
    tables.traits[heads, FLAGS] |= OPEN_HEAD
    tables.traits[relations, FLAGS] |= OPEN_LABEL


def odds_of(tables: TreeTables, batch: Batch, arcs: ArcOdds, builder: TreeBuilder) -> Odds:
    """The parser's probabilities in the numbering of `tables`. No word has a choice of tags.

    The tables must number the builder's relations first, and `arcs` must be for their heads.
    """
    rows, codebook = np.arange(len(tables.trees)), builder.codebook
    # After borrowing, several of the parser's labels may bear one name. This adds them up.
    by_name = np.zeros((len(codebook.relations), len(tables.relations)), np.float32)
    by_name[np.arange(len(by_name)), [*map(tables.relations.index, codebook.relations)]] = 1

    heads = np.maximum(arcs.heads, _POSSIBLE).astype(np.float32)
    no_roots, no_heads = builder.conventions.barred(batch, codebook.lexicon.spelling)
    heads[batch.table_rows[:-1][no_roots]] = 0
    if no_heads.any():
        dependents = np.repeat(rows, np.diff(batch.table_rows))
        head_rows = batch.firsts[dependents] + np.arange(len(heads)) - batch.table_rows[dependents]
        heads[no_heads[head_rows]] *= _UNWANTED

    labels = (np.maximum(arcs.relations, _POSSIBLE) @ by_name) ** _RELATION_POWER
    tags = np.zeros((len(rows), len(tables.tags)), np.float32)
    tags[rows, tables.trees[:, TAG]] = 1
    numbers = [*map(codebook.tag_number, tables.tags)]
    return Odds(
        proposed=tables.trees.copy(),
        heads=heads,
        labels=(labels / labels.sum(axis=1, keepdims=True)).astype(np.float32),
        tags=tags,
        prior=builder.prior.relation_shares[np.ix_(numbers, numbers)] @ by_name,
    )


def favour(odds: Odds, batch: Batch, rows: Array) -> None:
    """Make, in place, the proposed arcs of these rows sure, as a convention or a rule gave them."""
    odds.heads[batch.table_rows[rows] + odds.proposed[rows, HEAD]] = 1
    odds.labels[rows, odds.proposed[rows, LABEL]] = 1


def rate(word: Word, cell: Cell, confidence: float) -> None:
    # Confidences are rounded to thousandths, which a project stores exactly.
    rounded = round(min(float(confidence), 1.0), 3)
    word.confidences = (*word.confidences[:cell], rounded, *word.confidences[cell + 1 :])


@dataclass(frozen=True)
class SentenceChoices:
    """One sentence's tables and odds, for a search in Python. It never changes a tree in place."""

    tables: TreeTables
    odds: Odds

    @classmethod
    def of_proposal(
        cls, sentence: Sentence, draft: TreeDraft, number: int, builder: TreeBuilder, laws: Laws
    ) -> Self:
        """`sentence` is what later steps have made of the draft's sentence with this number."""
        codebook, which = builder.codebook, np.array([number])
        tables, batch = (
            TreeTables.of([sentence], laws, codebook.relations),
            codebook.encode([sentence]),
        )
        drafted = draft.batch.rows_of(which)
        # The parser read a word that was written in pieces as one. These are the IDs that it saw.
        ids = np.arange(len(tables.trees))
        if len(ids) != len(drafted):
            ids = np.array([*map(Reading(sentence).word_id, ids.tolist())]).clip(
                max=len(drafted) - 1
            )
        is_piece = np.diff(ids, prepend=-1) == 0
        rows, arcs = drafted[ids], builder.arc_odds(draft, which)
        heads = arcs.heads.reshape(len(drafted), -1)[np.ix_(ids, ids)]
        odds = odds_of(tables, batch, ArcOdds(heads.ravel(), arcs.relations[ids]), builder)
        odds.heads.reshape(heads.shape)[:, is_piece] = 0

        def is_open(cell: Cell, given: Array) -> Array:
            by_model = np.array([word.authors[cell] == Author.MODEL for word in tables.words])
            return np.asarray(by_model & (given[rows] == UNKNOWN) & ~is_piece)

        open_arcs(
            tables,
            heads=is_open(Cell.HEAD, draft.batch.heads),
            relations=is_open(Cell.DEPREL, draft.batch.labels),
        )
        parsed = [tables.relations.index(codebook.relations[n]) for n in draft.parse.labels[rows]]
        was_moved = ids[tables.trees[:, HEAD]] != draft.parse.heads[rows]
        favour(odds, batch, np.flatnonzero(was_moved | (tables.trees[:, LABEL] != parsed)))
        return cls(tables, odds)

    def weight(self, tree: Array) -> int:
        """How much the tree's faults weigh."""
        marks = np.empty(len(tree), np.int64)
        return mark_faults(tree, self.tables.traits, self.tables.rules, marks)

    def moves(self, tree: Array, words: Sequence[int], freed: bool = False) -> tuple[Array, Array]:
        """The moves of these words' arcs, and their gains. If `freed`, settled arcs move too."""
        traits, which = self.tables.traits.copy(), np.array(words, np.int64)
        if freed:
            traits[which, FLAGS] |= OPEN_HEAD | OPEN_LABEL
        odds = self._with_tags_of(tree)
        return repairs.moves_of(tree, which, traits, self.tables.rules, odds, least=0.0)

    def moved(self, tree: Array, move: Array) -> Array:
        return repairs.moved(tree, move, self.tables.traits)

    def repaired(self, tree: Array, keeping: Array, with_tags: bool = False) -> Array:
        """The tree with its faults mended, but not by the arcs of the words in `keeping`."""
        mended, traits = tree.copy(), self.tables.traits.copy()
        traits[keeping, FLAGS] &= ~(OPEN_HEAD | OPEN_LABEL)
        odds = self.odds if with_tags else self._with_tags_of(tree)
        repairs.repair_all(mended, traits, self.tables.starts, self.tables.rules, odds)
        return mended

    def probability(self, tree: Array, word: int) -> float:
        return repairs.arc_probability(tree, word, self.tables.traits, self.odds)

    def loss(self, before: Array, after: Array) -> float:
        return repairs.loss_between(before, after, self.tables.traits, self.odds)

    def _with_tags_of(self, tree: Array) -> Odds:
        """The odds in which each word can have only the tag that it has in this tree."""
        return self.odds._replace(
            tags=np.eye(len(self.tables.tags), dtype=np.float32)[tree[:, TAG]]
        )


def load_kernels() -> None:
    """Load the kernels, or compile them, so that the first fault does not keep the user waiting."""
    tables = TreeTables.of([Sentence([Word("a", head=0, deprel="root")])], Laws(rules=0))
    tags = len(tables.tags)
    odds = Odds(
        proposed=tables.trees,
        heads=np.ones(4, np.float32),
        labels=np.ones((2, 1), np.float32),
        tags=np.ones((2, tags), np.float32),
        prior=np.ones((tags, tags, 2, 1), np.float32),
    )
    choices, tree = SentenceChoices(tables, odds), tables.trees
    moves, _ = repairs.moves_of(
        tree, np.array([1], np.int64), tables.traits, tables.rules, odds, least=0.0
    )
    faults.find_broken_rules(tree, tables.traits, tables.starts, tables.rules)
    choices.weight(tree)
    choices.probability(tree, 1)
    choices.loss(choices.moved(tree, moves[0]), choices.repaired(tree, keeping=np.array([1])))
