"""A parser with what a model adds to it, so that every result is one well-formed tree."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.trees import best_trees, faulty
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.conventions import Attachments, kinds_of
from workbench.models.parsers.parser import Parse, Parser
from workbench.models.parsers.prior import Prior
from workbench.treebank.sentence import ARC, EMPTY, Author, Cell

#: The authors of a head and a relation that the model gave.
_PARSED = "".join(Author.MODEL for _ in ARC)
#: An arc that had to be mended gets this share of the prior's confidence in it.
_MENDED_CONFIDENCE = 0.2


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

    def attach(self, batch: Batch) -> None:
        """Fill, in place, the heads and relations that the batch's sentences lack."""
        parse = self.parser.parse(batch)
        self._mend(batch, parse)
        kinds = kinds_of(batch.sentences, self.codebook.lexicon.spelling)
        relations = self.conventions.impose(batch, kinds, parse, self)
        self._write(batch, parse, relations)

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
