"""The tagger as others use it: it fills a word's open cells, to agree with its settled ones."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from workbench.models.arrays import State
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger.bindings import alternatives_given, listed_lemma
from workbench.models.tagger.parts import TaggerParts
from workbench.models.tagger.tagging import Tagging, WholeAnalysis, given_cells
from workbench.models.tagger.training import HeldOut, TaggedTrees
from workbench.progress import SILENT, Progress
from workbench.treebank.knowledge.dictionary import dictionary_of, with_features
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, DictionaryEntry, Knowledge
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.provenance import copy_cells, needs_tags, open_tags
from workbench.treebank.sentence import EMPTY, TAGS, Author, Cell, Sentence, Word
from workbench.treebank.text.tokens import CLASSES, token_class

#: A treebank agrees about this often with UD's convention for a class of token.
_BY_CLASS = 0.7
#: Before anything is learnt, one of a word's entries is the whole truth about this often.
_BY_ENTRY = 0.9
#: About so many words are tagged at a time, which bounds the memory that is needed.
_CHUNK_WORDS = 20_000


@dataclass(frozen=True)
class Tagger:
    lexicon: Lexicon
    #: This is None if the tagger was shown no tags. It then gives only what the dictionary says.
    parts: TaggerParts | None
    #: Its dictionary binds the tags. The model stores it, and hands it over by `knowing`.
    knowledge: Knowledge = NO_KNOWLEDGE

    @classmethod
    def fit(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        *,
        weights: Sequence[float] | None = None,
        entries: Sequence[DictionaryEntry] = (),
        borrowed: "Tagger | None" = None,
        seed: int = 0,
        progress: Progress = SILENT,
    ) -> Self:
        """Learn from the words that have tags; the others are only context.

        Each tree counts by its weight. The `borrowed` tagger advises the new one, and does all the
        work while these trees have no tags. The `entries` of a dictionary are further examples.
        """
        advising = borrowed.parts if borrowed else None
        examples = TaggedTrees.of(
            trees,
            lexicon,
            weights=weights,
            entries=entries,
            borrowed=advising,
            progress=progress.part(0, 0.4),
        )
        if examples:
            return cls(lexicon, examples.learn(seed, progress.part(0.4, 1)))
        if advising:
            numbers = range(len(advising.inventory.analyses))
            return cls(lexicon, replace(advising, borrowed=True, only_borrowed=numbers))
        return cls(lexicon, None)

    def knowing(self, knowledge: Knowledge) -> Self:
        """Return this tagger, bound by what the user knows about the language."""
        parts = self.parts and self.parts.following(writing_of(knowledge))
        return replace(self, parts=parts, knowledge=knowledge)

    def fill(self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None) -> None:
        """Fill, in place, the tags that are empty or a model's. Arcs are not read."""
        if not self.parts and self.knowledge.dictionary:
            self._fill_untaught(sentences)
        for chunk in _untagged_chunks(sentences):
            if draft := self.draft(chunk, tuned):
                draft.write()

    def _fill_untaught(self, sentences: Sequence[Sentence]) -> None:
        """With nothing learnt, give each word the first of the analyses that it may have."""
        for word in (word for sentence in sentences for word in sentence.words):
            cells = open_tags(word)
            # The word may have had an entry or a class before it was edited.
            stale = [cell for cell in cells if word.authors[cell] == Author.MODEL]
            if stale:
                copy_cells(Word(word.form), word, stale)
            if offers := cells and self._untaught_analyses(word):
                lemma, upos, xpos, feats, probability = offers[0]
                guess = Word(word.form, lemma, upos, xpos, feats)
                guess.credit(TAGS, Author.MODEL)
                guess.confidences = tuple(probability if cell in TAGS else None for cell in Cell)
                copy_cells(guess, word, cells)

    def _untaught_analyses(self, word: Word) -> list[WholeAnalysis]:
        """Return the analyses that a word may have when nothing has been learnt."""
        dictionary = dictionary_of(self.knowledge)
        if not dictionary:
            return []
        given = given_cells(word, open_tags(word))
        entries = alternatives_given(dictionary, word.form, given)
        if not (entries or given.lemma):
            # Without a lemmatiser, the only form that is known to belong to a lemma is itself.
            lemma = listed_lemma(dictionary, word.form, {word.form: 1.0}, is_seen=False)
            entries = alternatives_given(dictionary, word.form, given._replace(lemma=lemma))
        return [
            WholeAnalysis(
                lemma=given.lemma or entry.lemma or EMPTY,
                upos=given.upos or entry.upos or EMPTY,
                xpos=given.xpos or EMPTY,
                feats=given.feats or with_features(EMPTY, entry.feats),
                probability=round(_BY_ENTRY / len(entries), 3),
            )
            for entry in entries
        ]

    def draft(
        self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None
    ) -> Tagging | None:
        """Make the first pass without writing it, or return None if there is nothing to tag."""
        if self.parts and any(map(needs_tags, sentences)):
            return Tagging(self.parts, sentences, tuned=tuned, knowledge=self.knowledge)
        return None

    def analyses(
        self, sentence: Sentence, word_id: int, k: int, tuned: TunedEncoder | None = None
    ) -> list[WholeAnalysis]:
        """Return a word's k likeliest analyses, given the settled cells and any whole tree."""
        if not self.parts:
            return self._untaught_analyses(sentence.words[word_id - 1])[:k]
        draft = Tagging(self.parts, [sentence], tuned=tuned, knowledge=self.knowledge)
        if sentence.is_complete:
            draft.revise()
        return draft.proposals(word_id - 1, k)

    def state(self, borrowed: "Tagger | None" = None) -> State:
        """The `borrowed` tagger is left out, since the model holds it and gives it to `restore`."""
        if not self.parts:
            return {"analyses": []}
        if self.parts.lexicon is not self.lexicon:
            return self.parts.state_with_lexicon()
        return self.parts.state(borrowed.parts if borrowed else None)

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon, borrowed: "Tagger | None" = None) -> Self:
        if not state["analyses"]:
            return cls(lexicon, None)
        parts = TaggerParts.restore(state, lexicon, borrowed.parts if borrowed else None)
        parts.check()
        return cls(lexicon, parts)


class ClassTagger(Tagger):
    """Before there is any example, this tags the tokens whose class shows in their form."""

    def fill(self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None) -> None:
        self._fill_untaught(sentences)

    def _untaught_analyses(self, word: Word) -> list[WholeAnalysis]:
        listed, name = super()._untaught_analyses(word), token_class(word.form)
        if listed or not name:
            return listed
        return [WholeAnalysis(word.form, CLASSES[name].upos, EMPTY, EMPTY, _BY_CLASS)]


def jackknife(
    trees: Sequence[Sentence],
    lexicon: Lexicon,
    seed: int = 0,
    progress: Progress = SILENT,
    borrowed: Tagger | None = None,
    knowledge: Knowledge = NO_KNOWLEDGE,
) -> list[Sentence]:
    """Return copies of the trees, each tagged by a tagger that never saw it.

    A parser that learns from these knows how far to trust the tags that it will be given.
    """
    copies = [tree.copy() for tree in trees]

    def retag(fold: HeldOut) -> None:
        held_out = list(itertools.compress(copies, fold.chosen))
        for copy in held_out:
            for word in copy.words:
                word.clear(TAGS)
        Tagging(fold.parts, held_out, fold.text, knowledge=knowledge).write(rated=False)

    advising = borrowed.parts if borrowed else None
    entries = list(knowledge.dictionary)
    examples = TaggedTrees.of(
        trees, lexicon, entries=entries, borrowed=advising, progress=progress.quiet()
    )
    if examples:
        examples.in_folds(retag, lemmas=True, seed=seed, progress=progress)
    return copies


def _untagged_chunks(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    chunk, size = [], 0
    for sentence in sentences:
        if needs_tags(sentence):
            chunk.append(sentence)
            size += len(sentence.words)
        if size >= _CHUNK_WORDS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
