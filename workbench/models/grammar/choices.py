"""What else the words of some proposals could be, by the model's own probabilities."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.grammar.tables import TreeTables
from workbench.models.kernels.graph.faults import FLAGS, HEAD, LABEL, OPEN_HEAD, OPEN_LABEL, TAG
from workbench.models.kernels.graph.repairs import Odds
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import ArcOdds
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.treebank.sentence import Cell, Word

#: No head or relation that the model knows is less likely than this.
_POSSIBLE = 1e-6
#: A word that by its class should have no dependents is so much less likely as a head.
_UNWANTED_HEAD = 1e-3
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
    no_heads = builder.conventions.without_dependents(batch.sentences, codebook.lexicon.spelling)
    if no_heads.any():
        dependents = np.repeat(rows, np.diff(batch.table_rows))
        head_rows = batch.firsts[dependents] + np.arange(len(heads)) - batch.table_rows[dependents]
        heads[no_heads[head_rows]] *= _UNWANTED_HEAD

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
