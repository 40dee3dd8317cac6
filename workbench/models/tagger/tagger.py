"""The tagger: UPOS, then XPOS and FEATS, then the lemma."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array, State, require, stored_rows
from workbench.models.cores import side_by_side
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.spelling import normalise
from workbench.models.tagger.features import EncodedText
from workbench.models.tagger.keys import letters, spell
from workbench.models.tagger.lemmas import Lemmatiser
from workbench.models.tagger.morphology import Analysis, Inventory, Morphology
from workbench.models.tagger.upos import PartsOfSpeech
from workbench.progress import SILENT, Progress
from workbench.treebank.provenance import copy_cells, open_tags
from workbench.treebank.sentence import AS_READ, EMPTY, TAGS, UNRATED, Author, Cell, Sentence, Word

MAX_TAGS = 250
_FOLDS = 3
#: A fold learns from at most so many trees; more would cost much and change few tags.
_FOLD_TREES = 3000
_CHUNK_WORDS = 20_000
_TAGGED = Author.TOOL + Author.MODEL * len(TAGS) + Author.TOOL * 2


@dataclass(frozen=True)
class _TaggedWords:
    """Tagged sentences as arrays, which all folds of a jackknife share."""

    inventory: Inventory
    text: EncodedText
    words: list[Word]
    tags: Array
    analyses: Array
    lemmas: Array
    importance: Array

    @classmethod
    def of(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        weights: Sequence[float] | None,
        progress: Progress,
    ) -> "_TaggedWords":
        words = [word for tree in trees for word in tree.words]
        found = [analysis for tree in trees for analysis in _analyses(tree)]
        analyses = {each for each in found if each}
        bare = {word.upos for word in words} - {EMPTY} - {upos for upos, _, _ in analyses}
        inventory = Inventory(sorted(analyses | {(upos, EMPTY, EMPTY) for upos in bare}))
        if len(inventory.tags) > MAX_TAGS:
            raise WorkbenchError(
                f"The UPOS column holds {len(inventory.tags):,} different tags, and the limit is "
                f"{MAX_TAGS}. A fine-grained tag set belongs in the XPOS column."
            )
        numbers = {analysis: number for number, analysis in enumerate(inventory.analyses)}
        tags = {tag: number for number, tag in enumerate(inventory.tags)}
        lemmas = ["" if word.lemma == EMPTY else normalise(word.lemma) for word in words]
        return cls(
            inventory,
            EncodedText.of([tree.forms for tree in trees], lexicon, progress),
            words,
            np.array([tags.get(word.upos, ABSENT) for word in words], np.int32),
            np.array([numbers[each] if each else ABSENT for each in found], np.int32),
            spell(letters(lemmas)),
            np.ones(len(trees), np.float32) if weights is None else np.array(weights, np.float32),
        )

    def only(self, chosen: Array) -> "_TaggedWords":
        text, mask = self.text.only(chosen)
        words = [self.words[place] for place in np.flatnonzero(mask).tolist()]
        return _TaggedWords(
            self.inventory, text, words, self.tags[mask], self.analyses[mask],
            self.lemmas[mask], self.importance[chosen],
        )  # fmt: skip

    def learn(self, seed: int, progress: Progress) -> "_Stages | None":
        if (self.tags == ABSENT).all():
            return None
        text, inventory, importance = self.text, self.inventory, self.importance
        size = len(inventory.tags)
        return _Stages(
            PartsOfSpeech.fit(
                text, self.tags, size, self.lemmas, importance, seed, progress.part(0, 0.6)
            ),
            Morphology.fit(text, self.analyses, inventory, importance, seed, progress.part(0.6, 1)),
            Lemmatiser.fit(self.words),
        )


@dataclass(frozen=True)
class _Stages:
    parts_of_speech: PartsOfSpeech
    morphology: Morphology
    lemmatiser: Lemmatiser

    def fill(self, text: EncodedText, words: list[Word]) -> Array:
        inventory, lemmatiser = self.morphology.inventory, self.lemmatiser
        numbers = {tag: number for number, tag in enumerate(inventory.tags)}
        given = np.full(len(words), ABSENT, np.int32)
        guessed = np.ones(len(words), bool)
        wanted = np.full((len(words), 2), ABSENT, np.int32)
        # Raw words, which are nearly all, take a shorter way.
        partly = {place: open_tags(word) for place, word in enumerate(words) if not _is_raw(word)}
        for place, cells in partly.items():
            word = words[place]
            if Cell.UPOS not in cells:
                given[place], guessed[place] = numbers.get(word.upos, ABSENT), False
            for column, (cell, value) in enumerate(
                [(Cell.XPOS, word.xpos), (Cell.FEATS, word.feats)]
            ):
                if cells and cell not in cells and word.authors[cell] == Author.PERSON:
                    wanted[place, column] = inventory.numbers.get(value, ABSENT)
        probabilities = self.parts_of_speech.probabilities(text, given)
        sure = np.where(guessed, probabilities.max(axis=1), 1)
        tags = probabilities.argmax(axis=1).astype(np.int32)
        chosen, shares = self.morphology.choose(text, tags, wanted)
        rated = np.column_stack([sure, sure[:, None] * shares]).astype(np.float64).clip(0, 1)
        rows = zip(words, chosen.tolist(), rated.round(3).tolist(), strict=True)
        for place, (word, number, (of_upos, of_xpos, of_feats)) in enumerate(rows):
            open_cells = partly.get(place)
            guess, analysis = word, inventory.analyses[number]
            if open_cells is not None:
                if not open_cells:
                    continue
                guess = Word(word.form)
                if Cell.UPOS not in open_cells and word.upos != analysis[0]:
                    analysis, of_xpos, of_feats = (word.upos, EMPTY, EMPTY), 0.0, 0.0
            guess.upos, guess.xpos, guess.feats = analysis
            guess.lemma = lemmatiser.lemma(word.form, guess.upos)
            of_lemma = lemmatiser.confidence(word.form, guess.upos)
            of_lemma = of_lemma and int(of_lemma * of_upos * 1000) / 1000
            guess.authors = _TAGGED
            guess.confidences = (None, of_lemma, of_upos, of_xpos, of_feats, None, None)
            if open_cells:
                copy_cells(guess, word, open_cells)
        return sure


def _is_raw(word: Word) -> bool:
    untagged = word.upos == word.lemma == word.xpos == word.feats == EMPTY
    return untagged and word.authors == AS_READ and word.confidences == UNRATED


def _analyses(tree: Sentence) -> Iterator[Analysis | None]:
    """Each word's, where it is known. In a partly tagged tree, a UPOS may have been given alone."""
    partly = any(word.upos == EMPTY for word in tree.words)
    for word in tree.words:
        alone = partly and word.lemma == word.xpos == word.feats == EMPTY
        yield None if alone or word.upos == EMPTY else (word.upos, word.xpos, word.feats)


def _needs_tags(word: Word) -> bool:
    return word.upos == EMPTY or (word.authors != AS_READ and bool(open_tags(word)))


class Tagger:
    """Fills the tag columns. One that was shown no tags leaves them empty."""

    def __init__(self, lexicon: Lexicon, stages: _Stages | None) -> None:
        self._lexicon, self._stages = lexicon, stages

    @classmethod
    def fit(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        *,
        weights: Sequence[float] | None = None,
        seed: int = 0,
        progress: Progress = SILENT,
    ) -> "Tagger":
        """Learn from the words that have a UPOS; the others are only context."""
        examples = _TaggedWords.of(trees, lexicon, weights, progress.part(0, 0.7))
        return cls(lexicon, examples.learn(seed, progress.part(0.7, 1)))

    def fill(self, sentences: Sequence[Sentence]) -> Array:
        """Fill, in place, the tags that are empty or a model's, in the light of the others.

        Returns the probability of every word's UPOS, which is 1 where it chose none.
        """
        starts = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        sure = np.ones(starts[-1], np.float32)
        if self._stages:
            for chunk in _untagged_chunks(sentences):
                text = EncodedText.of([sentences[n].forms for n in chunk], self._lexicon, SILENT)
                words = [word for n in chunk for word in sentences[n].words]
                shifts = np.repeat(starts[chunk] - text.starts[:-1], np.diff(text.starts))
                sure[shifts + np.arange(len(words))] = self._stages.fill(text, words)
        return sure

    def state(self) -> State:
        if self._stages is None:
            return {"analyses": []}
        return {
            "analyses": [list(each) for each in self._stages.morphology.inventory.analyses],
            **self._stages.parts_of_speech.state(),
            **self._stages.morphology.state(),
            **self._stages.lemmatiser.state(),
        }

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon) -> "Tagger":
        analyses = stored_rows(state, "analyses", str, str, str)
        if not analyses:
            return cls(lexicon, None)
        require(analyses == sorted(analyses))
        inventory = Inventory(analyses)
        stages = _Stages(
            PartsOfSpeech.restore(state, len(inventory.tags), lexicon.encoder),
            Morphology.restore(state, inventory),
            Lemmatiser.restore(state),
        )
        return cls(lexicon, stages)


def jackknife(
    trees: Sequence[Sentence], lexicon: Lexicon, seed: int = 0, progress: Progress = SILENT
) -> list[Sentence]:
    """Copies of the trees, each tagged by a tagger that never saw it.

    A parser that learns from these knows how far to trust the tags that it will be given.
    """
    examples = _TaggedWords.of(trees, lexicon, None, progress.quiet())
    copies = [tree.copy() for tree in trees]
    folds = np.arange(len(trees)) % _FOLDS

    def retag(fold: int, part: Progress) -> None:
        others = np.flatnonzero(folds != fold)
        others = np.random.default_rng(seed).permutation(others)[:_FOLD_TREES]
        if stages := examples.only(np.isin(np.arange(len(trees)), others)).learn(seed, part):
            held_out = copies[fold::_FOLDS]
            for copy in held_out:
                for word in copy.words:
                    word.clear(TAGS)
            Tagger(lexicon, stages).fill(held_out)

    side_by_side([partial(retag, fold) for fold in range(min(_FOLDS, len(trees)))], progress)
    return copies


def _untagged_chunks(sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    chunk, size = [], 0
    for number, sentence in enumerate(sentences):
        if any(map(_needs_tags, sentence.words)):
            chunk.append(number)
            size += len(sentence.words)
        if size >= _CHUNK_WORDS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
