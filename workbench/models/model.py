"""A model is a tokenizer, a tagger and a parser, trained together on the same trees."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.cores import in_order
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels.graph.trees import best_trees, faulty
from workbench.models.learnt import Learnt
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.conventions import Attachments, kinds_of
from workbench.models.parsers.parser import Parse, Parser
from workbench.models.parsers.prior import Prior
from workbench.models.recipe import Recipe
from workbench.models.tagger.tagger import Tagger
from workbench.models.tokenizer.rules import check_length
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.progress import SILENT, Progress
from workbench.treebank.edits.enhanced import fits_tree, is_enhanced
from workbench.treebank.sentence import ARC, EMPTY, TAGS, Author, Cell, Sentence
from workbench.treebank.tree import tree_fault

_PARSED = Author.MODEL * len(ARC)
# A chunk is parsed in one go. Its arc tables grow with the squares of its sentences' lengths.
_CHUNK_WORDS = 4000
_CHUNK_ARCS = 500_000


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, and safe to use from several threads."""

    recipe: Recipe
    codebook: Codebook
    tagger: Tagger
    parser: Parser
    prior: Prior
    #: The forms of the training trees, and the number of those trees.
    vocabulary: frozenset[str]
    trained_on: int
    learnt: Learnt
    #: What the user should know about the training, such as trees that were left out.
    notes: list[str] = field(default_factory=list)
    #: How much the prior adds to the parser's probabilities, so that every arc has some.
    prior_share: float = field(default=0.005, kw_only=True)
    conventions: Attachments = field(default=Attachments({}), kw_only=True)
    #: The borrowed stage that training went on from: a model of other people's trees alone.
    borrowed: "Model | None" = field(default=None, kw_only=True)
    #: Of such a stage, a digest of its trees and recipe.
    source: str = field(default="", kw_only=True)
    tokenizer: Tokenizer = field(default=RULES, kw_only=True)
    #: Of a `fine-tuned` model. The tokenizer, the tagger and the parser all let it vote.
    tuned: TunedEncoder | None = field(default=None, kw_only=True)

    @property
    def relations(self) -> list[str]:
        return list(dict.fromkeys([*self.codebook.relations, self.codebook.root_relation]))

    def has_learnt(self, sentence: Sentence) -> bool:
        """Whether it learnt from this sentence or a repeat of it, itself or through a teacher."""
        return sentence in self.learnt

    def tokenize(self, texts: Sequence[str]) -> list[Sentence]:
        """The words of each text. One with none, or with more than the limit, is refused."""
        sentences = self.tokenizer.split(texts)
        for sentence in sentences:
            check_length(sentence)
        return sentences

    def tag(self, sentences: Iterable[Sentence], retag: bool = False) -> list[Sentence]:
        """Copies with the tags that are empty or a model's, or with `retag` all tags, predicted."""
        copies = [sentence.copy() for sentence in sentences]
        if retag:
            _untag(copies)
        self.tagger.fill(copies, self.tuned)
        return copies

    def parse(
        self,
        sentences: Iterable[Sentence],
        keep_heads: bool = False,
        retag: bool = False,
        progress: Progress = SILENT,
    ) -> list[Sentence]:
        """Copies, each with one well-formed tree. `keep_heads` keeps the arcs that are given.

        An enhanced graph that no longer fits the tree is dropped.
        """
        given = list(sentences)
        parsed: list[Sentence] = []
        for sentence in self.parse_in_place(map(Sentence.copy, given), keep_heads, retag):
            if len(parsed) % 64 == 0:
                progress.step(len(parsed) / len(given))
            parsed.append(sentence)
        return parsed

    def parse_in_place(
        self,
        sentences: Iterable[Sentence],
        keep_heads: bool = False,
        retag: bool = False,
        rated: bool = True,
    ) -> Iterator[Sentence]:
        """Parse a stream of any length in bounded memory, changing its own sentences.

        Unless `rated`, the arcs get no confidences, which is quicker.
        """
        parse = partial(self._parse, keep_heads=keep_heads, retag=retag, rated=rated)
        return itertools.chain.from_iterable(in_order(parse, _chunks(sentences)))

    def head_probabilities(self, batch: Batch) -> Array:
        batch = replace(batch, tuned=self.tuned)
        return self.parser.head_probabilities(
            batch
        ) + self.prior_share * self.prior.head_probabilities(batch)

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        batch = replace(batch, tuned=self.tuned)
        prior = self.prior.relation_probabilities(batch, heads)
        return self.parser.relation_probabilities(batch, heads) + self.prior_share * prior

    def _parse(
        self, sentences: list[Sentence], keep_heads: bool, retag: bool, rated: bool
    ) -> list[Sentence]:
        enhanced = [(s, [(w.head, w.deprel) for w in s.words]) for s in sentences if is_enhanced(s)]
        for sentence in sentences:
            if not keep_heads:
                for word in sentence.words:
                    word.head, word.deprel = None, EMPTY
            elif fault := tree_fault(sentence.heads):
                raise WorkbenchError(f"The given heads cannot be kept, since {fault}.")
        if retag:
            _untag(sentences)
        if draft := self.tagger.draft(sentences, self.tuned):
            draft.write(rated=False)
        elif not self.tagger.stages:
            self.tagger.fill(sentences)
        batch = self.codebook.encode(sentences)
        doubts = np.zeros(len(batch.words), np.float32)
        doubts[batch.positions > 0] = np.maximum(1 - draft.sure, 0) if draft else 0
        batch = replace(batch, tag_doubts=doubts, rated=rated)
        parse, relations = self._arcs(batch, kinds_of(sentences))
        root = self.codebook.root_relation
        # In thousandths, which a project stores exactly.
        columns = parse.heads, parse.labels, parse.confidence.astype(np.float64).clip(0, 1).round(3)
        arcs = zip(*(column[batch.positions > 0].tolist() for column in columns), strict=True)
        first = int(Cell.HEAD)
        words = (word for sentence in sentences for word in sentence.words)
        for word, (head, label, confidence) in zip(words, arcs, strict=True):
            if word.head is None and word.deprel == EMPTY:
                word.deprel = relations[label] if head else root
                word.authors = word.authors[:first] + _PARSED
            elif word.head is None:
                word.credit([Cell.HEAD], Author.MODEL)
                if (word.deprel == root) != (not head):
                    word.deprel = relations[label] if head else root
                    word.credit([Cell.DEPREL], Author.MODEL)
            elif word.deprel == EMPTY:
                word.deprel = relations[label] if head else root
                word.credit([Cell.DEPREL], Author.MODEL)
            else:
                confidence = 1.0
            word.head = head
            if rated:
                word.confidences = (*word.confidences[:first], None, confidence)
        if draft:
            draft.revise()
            draft.write()
        for sentence, before in enhanced:
            if not fits_tree(sentence, before):
                sentence.drop_enhanced()
        return sentences

    def _arcs(self, batch: Batch, kinds: Array) -> tuple[Parse, list[str]]:
        """Well-formed trees, and the relations that their labels stand for."""
        parse = self.parser.parse(replace(batch, tuned=self.tuned))
        self._mend(batch, parse)
        return parse, self.conventions.impose(batch, kinds, parse, self)

    def _mend(self, batch: Batch, parse: Parse) -> None:
        """Replace, in place, what is no tree with the given arcs by the nearest that is."""
        broken = np.flatnonzero(faulty(parse.heads, batch.starts, batch.heads))
        if len(broken):
            part, rows = batch.pick(broken), batch.rows_of(broken)
            tables = self.prior.head_probabilities(part)
            tables[part.table_rows[:-1] + np.maximum(parse.heads[rows], 0)] += 1
            heads, _ = best_trees(tables, part.starts, part.heads)
            moved = heads != parse.heads[rows]
            probabilities = self.prior.relation_probabilities(part, heads)[moved]
            parse.labels[rows[moved]] = probabilities.argmax(axis=1)
            parse.confidence[rows[moved]] = 0.2 * probabilities.max(axis=1)
            parse.heads[rows] = heads


def _untag(sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        for word in sentence.words:
            word.clear(TAGS)


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    words = arcs = 0
    for sentence in sentences:
        chunk.append(sentence)
        words, arcs = words + len(sentence.words), arcs + len(sentence.words) ** 2
        if words >= _CHUNK_WORDS or arcs >= _CHUNK_ARCS:
            yield chunk
            chunk, words, arcs = [], 0, 0
    if chunk:
        yield chunk
