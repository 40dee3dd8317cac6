"""A model is a tagger and a parser, trained together on the same trees."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.batch import Batch, Codebook
from workbench.models.cores import in_order
from workbench.models.kernels.jit import Array
from workbench.models.kernels.trees import best_trees, faulty
from workbench.models.lexicon import Lexicon
from workbench.models.parser import Parse, Parser
from workbench.models.prior import Prior
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.tagger import Tagger, jackknife
from workbench.progress import Progress
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, tree_fault

_SILENT = Progress()
_PRIOR_SHARE = 0.005
# A chunk is parsed in one go. Its arc tables grow with the squares of its sentences' lengths.
_CHUNK_WORDS = 4000
_CHUNK_ARCS = 500_000


class NoTrees(WorkbenchError):
    """Training was given no arc to learn from."""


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
    #: What the user should know about the training, such as trees that were left out.
    notes: list[str] = field(default_factory=list)

    @property
    def relations(self) -> list[str]:
        return list(dict.fromkeys([*self.codebook.relations, self.codebook.root_relation]))

    def tag(self, sentences: Iterable[Sentence], retag: bool = False) -> list[Sentence]:
        """Copies in which the words without a UPOS, or with `retag` all words, are tagged."""
        copies = [sentence.copy() for sentence in sentences]
        self._tag(copies, retag)
        return copies

    def parse(
        self,
        sentences: Iterable[Sentence],
        keep_heads: bool = False,
        retag: bool = False,
        progress: Progress = _SILENT,
    ) -> list[Sentence]:
        """Copies, each with one well-formed tree. `keep_heads` keeps the arcs that are given."""
        given = list(sentences)
        parsed: list[Sentence] = []
        for sentence in self.parse_in_place(map(Sentence.copy, given), keep_heads, retag):
            if len(parsed) % 64 == 0:
                progress.step(len(parsed) / len(given))
            parsed.append(sentence)
        return parsed

    def parse_in_place(
        self, sentences: Iterable[Sentence], keep_heads: bool = False, retag: bool = False
    ) -> Iterator[Sentence]:
        """Parse a stream of any length in bounded memory, changing its own sentences."""
        chunks = in_order(lambda chunk: self._parse(chunk, keep_heads, retag), _chunks(sentences))
        return itertools.chain.from_iterable(chunks)

    def suggest(self, sentence: Sentence) -> "Suggestions":
        """Ranked heads and relations, given the sentence's tags and its checked arcs."""
        return Suggestions(self, sentence)

    def head_chances(self, batch: Batch) -> Array:
        return self.parser.head_chances(batch) + _PRIOR_SHARE * self.prior.head_chances(batch)

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        prior = self.prior.relation_chances(batch, heads)
        return self.parser.relation_chances(batch, heads) + _PRIOR_SHARE * prior

    def _tag(self, sentences: Sequence[Sentence], retag: bool) -> None:
        if retag:
            for sentence in sentences:
                for word in sentence.words:
                    word.lemma = word.upos = word.xpos = word.feats = EMPTY
        if untagged := [s for s in sentences if any(word.upos == EMPTY for word in s.words)]:
            self.tagger.fill(untagged)

    def _parse(self, sentences: list[Sentence], keep_heads: bool, retag: bool) -> list[Sentence]:
        for sentence in sentences:
            if not keep_heads:
                for word in sentence.words:
                    word.head, word.deprel, word.checked = None, EMPTY, False
            elif fault := tree_fault(sentence.heads):
                raise WorkbenchError(f"The given heads cannot be kept, since {fault}.")
        self._tag(sentences, retag)
        batch = self.codebook.encode(sentences)
        parse = self.parser.parse(batch)
        self._mend(batch, parse)
        relations, root = self.codebook.relations, self.codebook.root_relation
        arcs = zip(*(column[batch.positions > 0].tolist() for column in parse), strict=True)
        words = (word for sentence in sentences for word in sentence.words)
        for word, (head, label, confidence) in zip(words, arcs, strict=True):
            if word.head is None or word.deprel == EMPTY:
                word.confidence = confidence
            else:
                word.confidence = 1.0
            if word.deprel == EMPTY or (word.head is None and (word.deprel == root) != (not head)):
                word.deprel = relations[label] if head else root
            word.head = head
        return sentences

    def _mend(self, batch: Batch, parse: Parse) -> None:
        """Replace, in place, what is no tree with the given arcs by the nearest that is."""
        broken = np.flatnonzero(faulty(parse.heads, batch.starts, batch.heads))
        if len(broken):
            part, rows = batch.pick(broken), batch.rows_of(broken)
            tables = self.prior.head_chances(part)
            tables[part.table_rows[:-1] + np.maximum(parse.heads[rows], 0)] += 1
            heads, _ = best_trees(tables, part.starts, part.heads)
            moved = heads != parse.heads[rows]
            chances = self.prior.relation_chances(part, heads)[moved]
            parse.labels[rows[moved]] = chances.argmax(axis=1)
            parse.confidence[rows[moved]] = 0.2 * chances.max(axis=1)
            parse.heads[rows] = heads


class Suggestions:
    """A model's ranked choices for one sentence. Each list has probabilities, best first."""

    def __init__(self, model: Model, sentence: Sentence) -> None:
        self._model, self._shown = model, sentence.heads
        self._locked = model.tag([sentence.unparsed(keep_checked=True)])[0]
        if tree_fault(self._locked.heads):
            self._locked = self._locked.unparsed()
        self._table = self._head_table(self._locked)

    def heads(self, word_id: int) -> list[tuple[int, float]]:
        table = self._table
        if self._locked.words[word_id - 1].head is not None:
            table = self._head_table(self._freed(word_id))
        return [(head, chance) for head, chance in _ranked(table[word_id]) if head != word_id]

    def relations(self, word_id: int, head_id: int) -> list[tuple[str, float]]:
        codebook = self._model.codebook
        if head_id == ROOT:
            return [(codebook.root_relation, 1.0)]
        batch = codebook.encode([self._freed(word_id)])
        # The tree on the screen, as far as it can be kept around the arc in question.
        table = self._table.copy()
        for word, head in enumerate(self._shown, 1):
            if head is not None:
                table[word, head] += 1
        table[word_id, head_id] += 100
        heads, _ = best_trees(table.ravel(), batch.starts, np.full_like(batch.heads, -1))
        chances = self._model.relation_chances(batch, heads)[word_id]
        return [(codebook.relations[label], chance) for label, chance in _ranked(chances)]

    def _freed(self, word_id: int) -> Sentence:
        sentence = self._locked.copy()
        sentence.words[word_id - 1].head = None
        return sentence

    def _head_table(self, sentence: Sentence) -> Array:
        batch = self._model.codebook.encode([sentence])
        return self._model.head_chances(batch).reshape(len(batch.words), -1)


def _ranked(chances: Array) -> list[tuple[int, float]]:
    order = np.argsort(-chances, kind="stable")
    return list(zip(order.tolist(), (chances[order] / chances.sum()).tolist(), strict=True))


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


def train(
    recipe: Recipe,
    trees: Sequence[Sentence],
    *,
    weights: Sequence[float] | None = None,
    raw: Iterable[Sentence] = (),
    tagger_from: Model | None = None,
    progress: Progress = _SILENT,
) -> Model:
    """Train on whole or partial trees. Only the forms of `raw` are read, for word clusters."""
    options, seed = recipe.options, recipe.seed
    trees, weights, notes = _sound(trees, weights)
    progress.step(0, "Training the tagger")
    if tagger_from:
        lexicon, tagger = tagger_from.codebook.lexicon, tagger_from.tagger
    else:
        texts = [sentence.forms for sentence in itertools.chain(trees, raw)]
        vectors = Path(options.vectors) if options.vectors else None
        lexicon = Lexicon.learn(texts, vectors, seed, options.open_encoder())
        tagger = Tagger.fit(
            trees, lexicon, weights=weights, seed=seed, progress=progress.part(0, 0.1)
        )
    parsed = [k for k, tree in enumerate(trees) if any(head is not None for head in tree.heads)]
    examples = [trees[k].copy() for k in parsed]
    tagger.fill([tree for tree in examples if any(word.upos == EMPTY for word in tree.words)])
    codebook = Codebook.learn(examples, lexicon)
    batch = codebook.encode(examples, [weights[k] for k in parsed])
    if options.jackknife:
        # Trees that count for less are automatic, and have their share of wrong tags already.
        full = np.flatnonzero(batch.weights >= min(1, batch.weights.max()))
        retagged = jackknife([examples[k] for k in full], lexicon, seed, progress.part(0.1, 0.3))
        words = batch.words.copy()
        words[batch.rows_of(full)] = codebook.encode(retagged).words
        batch = replace(batch, retagged=words)
    progress.step(0.3, "Training the parser")
    parser = PARSERS[recipe.parser].load().fit(batch, options, seed, progress.part(0.3, 1))
    vocabulary = frozenset(word.form for tree in trees for word in tree.words)
    return Model(recipe, codebook, tagger, parser, Prior.fit(batch), vocabulary, len(parsed), notes)


def _sound(
    trees: Sequence[Sentence], weights: Sequence[float] | None
) -> tuple[list[Sentence], list[float], list[str]]:
    """The trees that are not broken, their weights, and a note on each of the others."""
    kept, kept_weights, notes = [], [], []
    for number, tree in enumerate(trees):
        if fault := tree_fault(tree.heads):
            name = tree.comment("sent_id") or number + 1
            notes.append(f"Sentence {name} was left out of training: {fault}.")
        else:
            kept.append(tree)
            kept_weights.append(1.0 if weights is None else weights[number])
    if not any(word.head is not None for tree in kept for word in tree.words):
        raise NoTrees(" ".join(["There are no trees to learn from.", *notes[:5]]))
    return kept, kept_weights, notes
