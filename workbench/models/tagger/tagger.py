"""The tagger as others use it: it fills a word's open cells, to agree with its settled ones."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from workbench.models.arrays import Array, State
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger.classes import CLASSES, token_class
from workbench.models.tagger.stages import Stages
from workbench.models.tagger.tagging import Tagging, WholeAnalysis
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.training import TaggedTrees
from workbench.progress import SILENT, Progress
from workbench.treebank.provenance import copy_cells, needs_tags, open_tags
from workbench.treebank.sentence import TAGS, Author, Sentence, Word

#: About how often a treebank agrees with UD's convention for a class of token.
_BY_CLASS = 0.7
_CHUNK_WORDS = 20_000


@dataclass(frozen=True)
class Tagger:
    """One that was shown no tags has no stages, and leaves the columns empty."""

    lexicon: Lexicon
    stages: Stages | None

    @classmethod
    def fit(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        *,
        weights: Sequence[float] | None = None,
        borrowed: "Tagger | None" = None,
        seed: int = 0,
        progress: Progress = SILENT,
    ) -> Self:
        """Learn from the words that have tags; the others are only context.

        The `borrowed` tagger advises the new tagger. It does all the work while
        these trees have no tags.
        """
        advising = borrowed.stages if borrowed else None
        examples = TaggedTrees.of(trees, lexicon, weights, advising, progress.part(0, 0.4))
        if examples:
            return cls(lexicon, examples.learn(seed, progress.part(0.4, 1)))
        return cls(lexicon, advising and replace(advising, borrowed=True))

    def fill(self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None) -> None:
        """Fill, in place, the tags that are empty or a model's. Arcs are not read."""
        for chunk in _untagged_chunks(sentences):
            if draft := self.draft(chunk, tuned):
                draft.write()

    def draft(
        self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None
    ) -> Tagging | None:
        """The first pass over these sentences, not yet written. None if there is nothing to do."""
        if self.stages and any(map(needs_tags, sentences)):
            return Tagging(self.stages, sentences, tuned=tuned)
        return None

    def analyses(
        self, sentence: Sentence, word_id: int, k: int, tuned: TunedEncoder | None = None
    ) -> list[WholeAnalysis]:
        """A word's k likeliest whole analyses, given the settled cells and any whole tree."""
        if not self.stages:
            return []
        draft = Tagging(self.stages, [sentence], tuned=tuned)
        if sentence.is_complete:
            draft.revise()
        return draft.proposals(word_id - 1, k)

    def state(self, borrowed: "Tagger | None" = None) -> State:
        """`borrowed` is one that the model holds anyway, and will give to `restore`."""
        if not self.stages:
            return {"analyses": []}
        if self.stages.lexicon is not self.lexicon:
            return self.stages.whole_state()
        return self.stages.state(borrowed.stages if borrowed else None)

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon, borrowed: "Tagger | None" = None) -> Self:
        if not state["analyses"]:
            return cls(lexicon, None)
        own = None if "lexicon" in state else lexicon
        stages = Stages.restore(state, own, borrowed.stages if borrowed else None)
        stages.check()
        return cls(lexicon, stages)


class ClassTagger(Tagger):
    """For use before any example: it tags only the tokens whose class shows in their form."""

    def fill(self, sentences: Sequence[Sentence], tuned: TunedEncoder | None = None) -> None:
        for word in (word for sentence in sentences for word in sentence.words):
            cells, name = open_tags(word), token_class(word.form)
            guess = Word(word.form)
            if name:
                guess = Word(word.form, word.form, CLASSES[name].upos)
                guess.credit(TAGS, Author.MODEL)
                guess.confidences = (None, *[_BY_CLASS] * len(TAGS), None, None)
            copy_cells(
                guess, word, [cell for cell in cells if name or word.authors[cell] == Author.MODEL]
            )


def jackknife(
    trees: Sequence[Sentence],
    lexicon: Lexicon,
    seed: int = 0,
    progress: Progress = SILENT,
    borrowed: Tagger | None = None,
) -> list[Sentence]:
    """Copies of the trees, each tagged by a tagger that never saw it.

    A parser that learns from these knows how far to trust the tags that it will be given.
    """
    copies = [tree.copy() for tree in trees]

    def retag(stages: Stages, chosen: Array, text: EncodedText) -> None:
        held_out = list(itertools.compress(copies, chosen))
        for copy in held_out:
            for word in copy.words:
                word.clear(TAGS)
        Tagging(stages, held_out, text).write(rated=False)

    if examples := TaggedTrees.of(
        trees, lexicon, None, borrowed.stages if borrowed else None, progress.quiet()
    ):
        examples.in_folds(retag, True, seed, progress)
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
