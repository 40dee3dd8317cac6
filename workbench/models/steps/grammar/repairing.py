"""Mending the proposals that break a rule. The others cost only the check."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph import faults
from workbench.models.kernels.graph.faults import FLAGS, HEAD, LABEL, TAG
from workbench.models.kernels.graph.repairs import Odds, repair_all
from workbench.models.steps.grammar.choices import favour, odds_of, open_arcs, rate
from workbench.models.steps.grammar.lemmas import offer_lemmas, write_lemmas
from workbench.models.steps.grammar.tables import Laws, TreeTables
from workbench.models.steps.parser.builder import TreeBuilder, TreeDraft
from workbench.models.tagger.tagging import Tagging
from workbench.treebank.knowledge.dictionary import DictionaryIndex
from workbench.treebank.sentence import EMPTY, Author, Cell

#: A changed tag also brings a relation that fits it well, which would make the change too cheap.
#: So the tags' probabilities are raised to this power.
_TAG_POWER = 2.0
#: An arc that was not the parser's first choice is never rated higher than this.
_SECOND_CHOICE = 0.5


def repair(
    draft: TreeDraft,
    builder: TreeBuilder,
    tagging: Tagging | None,
    laws: Laws,
    entries: DictionaryIndex,
) -> None:
    """Change, in place, the model's cells in the draft's sentences until they keep the rules.

    A fault that only other cells could mend is left.
    """
    which = np.flatnonzero(TreeTables.broken_rules(draft.batch.sentences, laws))
    if not len(which):
        return
    rows, batch = draft.batch.rows_of(which), draft.batch.pick(which)
    tables = TreeTables.of(batch.sentences, laws, builder.codebook.relations)
    by_model = np.array([word.authors[Cell.DEPREL] == Author.MODEL for word in tables.words])
    open_arcs(tables, heads=batch.heads == UNKNOWN, relations=by_model & (batch.labels == UNKNOWN))
    odds = odds_of(tables, batch, builder.arc_odds(draft, which), builder)
    favour(odds, batch, np.flatnonzero(draft.is_conventional[rows]))
    # The tagger has no rows for the roots, so these are the rows' places among its words.
    places = rows - np.repeat(which + 1, batch.sizes)
    is_word = batch.positions > 0
    if tagging:
        _offer_tags(tables, odds, tagging, np.flatnonzero(is_word), places[is_word])
    lemmas = offer_lemmas(tables, odds, tagging, places, entries)
    confidences = repair_all(tables.trees, tables.traits, tables.starts, tables.rules, odds)
    _write_arcs(tables, odds, confidences, rated=batch.rated)
    if tagging:
        _write_tags(tables, odds, tagging, places, rated=batch.rated)
    write_lemmas(tables, lemmas, rated=batch.rated)


def _offer_tags(
    tables: TreeTables, odds: Odds, tagging: Tagging, rows: Array, places: Array
) -> None:
    """Put, in place, the tagger's probabilities into the odds of these rows."""
    shares = tagging.tag_probabilities(places, tables.tags)
    if EMPTY in tables.tags:
        shares[:, tables.tags.index(EMPTY)] = 0
    odds.tags[rows] = shares**_TAG_POWER
    own = tables.trees[rows, TAG]
    odds.tags[rows, own] = odds.tags[rows].max(axis=1)


def _write_arcs(tables: TreeTables, odds: Odds, confidences: Array, *, rated: bool) -> None:
    """Give the words the arcs of the tables that differ from the proposed ones."""
    arc = [HEAD, LABEL]
    for row in np.flatnonzero((tables.trees[:, arc] != odds.proposed[:, arc]).any(axis=1)).tolist():
        word, (head, label, _) = tables.words[row], tables.trees[row].tolist()
        word.head, word.deprel = head, tables.relations[label]
        if rated:
            rate(word, Cell.DEPREL, min(confidences[row], _SECOND_CHOICE))


def _write_tags(
    tables: TreeTables, odds: Odds, tagging: Tagging, places: Array, *, rated: bool
) -> None:
    old, new = odds.proposed[:, TAG], tables.trees[:, TAG]
    rows = np.flatnonzero(old != new).tolist()
    tagging.retag({int(places[row]): tables.tags[new[row]] for row in rows}, rated)
    if not rated:
        return
    for row in rows:
        word, shares = tables.words[row], odds.tags[row] ** (1 / _TAG_POWER)
        if tables.traits[row, FLAGS] & faults.OPEN_LABEL:
            sure = shares[new[row]]
        else:
            # The relation is settled, so the tag must be one of those that fit it.
            fits = tables.rules.misfits[:, tables.trees[row, LABEL]] & tables.laws.rules == 0
            sure = shares[new[row]] / max(shares[fits].sum(), shares[new[row]])
        for cell in (Cell.XPOS, Cell.FEATS):
            if (if_tag_is_right := word.confidences[cell]) is not None:
                rate(word, cell, sure * if_tag_is_right)
        rate(word, Cell.UPOS, sure)
