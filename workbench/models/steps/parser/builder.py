"""A parser with what a model adds to it, so that every result is one well-formed tree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.trees import best_trees, faulty
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.conventions import Attachments, kinds_of
from workbench.models.parsers.parser import ArcOdds, Parse, Parser
from workbench.models.parsers.prior import Prior
from workbench.treebank.sentence import ARC, EMPTY, Author, Cell

#: The authors of a head and a relation that the model gave.
_PARSED = "".join(Author.MODEL for _ in ARC)
#: An arc that had to be mended gets this share of the prior's confidence in it.
_MENDED_CONFIDENCE = 0.2


class TreeDraft(NamedTuple):
    """What the parser made of a batch, kept for the steps that may have to choose other arcs."""

    batch: Batch
    #: This is the parser's own result, before it was mended or given the conventions.
    parse: Parse
    odds: ArcOdds | None
    #: This is true where a convention changed the arc, as [row].
    is_conventional: Array


@dataclass(frozen=True)
class TreeBuilder:
    codebook: Codebook
    parser: Parser
    prior: Prior
    conventions: Attachments
    #: How much the prior adds to the parser's probabilities, so that every arc has some.
    prior_share: float = 0.005

    def head_probabilities(self, batch: Batch) -> Array:
        """The sentences' [word, head] tables, laid end to end as `batch.table_rows` says."""
        prior = self.prior.head_probabilities(batch)
        return self.parser.head_probabilities(batch) + self.prior_share * prior

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        """The probabilities [row, relation], given the head of each row in `heads`."""
        prior = self.prior.relation_probabilities(batch, heads)
        return self.parser.relation_probabilities(batch, heads) + self.prior_share * prior

    def attach(self, batch: Batch) -> TreeDraft:
        """Fill, in place, the heads and relations that the batch's sentences lack."""
        own, odds = self.parser.parse_with_odds(batch)
        parse = Parse(*(each.copy() for each in own))
        self._mend(batch, parse)
        heads, labels = parse.heads.copy(), parse.labels.copy()
        kinds = kinds_of(batch.sentences, self.codebook.lexicon.spelling)
        relations = self.conventions.impose(batch, kinds, parse, self)
        self._write(batch, parse, relations)
        return TreeDraft(batch, own, odds, (heads != parse.heads) | (labels != parse.labels))

    def arc_odds(self, draft: TreeDraft, which: Array) -> ArcOdds:
        """The probabilities for the draft's sentences in `which`, without parsing them again."""
        part, rows = draft.batch.pick(which), draft.batch.rows_of(which)
        parse = Parse(*(each[rows] for each in draft.parse))
        lines = part.table_rows[:-1]
        sizes = np.diff(part.table_rows)
        heads = self.prior.head_probabilities(part)
        heads /= np.repeat(np.add.reduceat(heads, lines), sizes)
        relations = self.prior.relation_probabilities(part, np.maximum(parse.heads, 0))
        if draft.odds:
            cells = np.repeat(draft.batch.table_rows[rows] - lines, sizes) + np.arange(len(heads))
            heads = draft.odds.heads[cells] + self.prior_share * heads
            heads /= np.repeat(np.add.reduceat(heads, lines), sizes)
            relations = draft.odds.relations[rows] + self.prior_share * relations
            return ArcOdds(heads, relations / relations.sum(axis=1, keepdims=True))
        # This parser says only how sure it is of its own arc. The prior shares out its doubt, half
        # of which is about the head and half about the relation.
        sure = np.sqrt(parse.confidence.clip(0, 1 - self.prior_share))
        heads *= np.repeat(1 - sure, sizes)
        heads[lines + np.maximum(parse.heads, 0)] += sure
        relations *= (1 - sure)[:, None]
        relations[np.arange(len(rows)), parse.labels] += sure
        return ArcOdds(heads, relations)

    def _mend(self, batch: Batch, parse: Parse) -> None:
        """Replace, in place, what is no tree with the given arcs by the nearest that is."""
        broken = np.flatnonzero(faulty(parse.heads, batch.starts, batch.heads))
        if not len(broken):
            return
        part, rows = batch.pick(broken), batch.rows_of(broken)
        tables = self.prior.head_probabilities(part)
        # Each of the parser's own arcs outweighs any that the prior offers in its place.
        tables[part.table_rows[:-1] + np.maximum(parse.heads[rows], 0)] += 1
        heads, _ = best_trees(tables, part.starts, part.heads)
        moved = heads != parse.heads[rows]
        probabilities = self.prior.relation_probabilities(part, heads)[moved]
        parse.labels[rows[moved]] = probabilities.argmax(axis=1)
        parse.confidence[rows[moved]] = _MENDED_CONFIDENCE * probabilities.max(axis=1)
        parse.heads[rows] = heads

    def _write(self, batch: Batch, parse: Parse, relations: list[str]) -> None:
        """Put the arcs into the words. `relations` are the names of the parse's labels."""
        root, rated = self.codebook.root_relation, batch.rated
        is_word = batch.positions > 0
        # Confidences are rounded to thousandths, which a project stores exactly.
        confidences = parse.confidence[is_word].astype(np.float64).clip(0, 1).round(3)
        arcs = zip(
            (word for sentence in batch.sentences for word in sentence.words),
            parse.heads[is_word].tolist(),
            parse.labels[is_word].tolist(),
            confidences.tolist(),
            strict=True,
        )
        head_cell = int(Cell.HEAD)
        for word, head, label, confidence in arcs:
            relation = relations[label] if head else root
            if word.head is None and word.deprel == EMPTY:
                word.deprel = relation
                word.authors = word.authors[:head_cell] + _PARSED
            elif word.head is None:
                word.credit([Cell.HEAD], Author.MODEL)
                # A given relation stays, unless it disagrees on whether the word is the root.
                if (word.deprel == root) != (head == 0):
                    word.deprel = relation
                    word.credit([Cell.DEPREL], Author.MODEL)
            elif word.deprel == EMPTY:
                word.deprel = relation
                word.credit([Cell.DEPREL], Author.MODEL)
            else:
                confidence = 1.0
            word.head = head
            if rated:
                word.confidences = (*word.confidences[:head_cell], None, confidence)
