"""The part of a model that turns raw text into words. It never changes the text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.models.tokenizer import rules
from workbench.models.tokenizer.ends.divider import BY_RULES, Divider
from workbench.models.tokenizer.pieces import PieceOdds, decided_parts, is_decided, sentences_of
from workbench.models.tokenizer.spaced import SpacedWords
from workbench.progress import SILENT, Progress
from workbench.treebank import provenance
from workbench.treebank.documents import NEWPAR
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.layouts import Layout, layout_of
from workbench.treebank.io.posts.reading import read_posts
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge
from workbench.treebank.knowledge.spellings import NO_SPELLINGS, Spellings
from workbench.treebank.knowledge.writing import Spaces, Writing, writing_of
from workbench.treebank.sentence import MAX_WORDS, Sentence
from workbench.wording import Tell, tell_nobody

# Splitting by rules needs no kernels, so these are imported when first needed.
if TYPE_CHECKING:
    from workbench.models.encoder.tuning.tuned import TunedEncoder
    from workbench.models.encoder.vectors import Encoder
    from workbench.models.tokenizer.segmenter import Segmenter

_POSTS_AT_ONCE = 1000
_LETTERS_AT_ONCE = 30_000
_TRY_PARAGRAPHS = "; if this is running text, read it as paragraphs"


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """Splits text into words, by the rules if it has learnt nothing. It is immutable."""

    segmenter: "Segmenter | None" = None
    spaces_only: bool = False
    #: A tuned encoder that votes on the cuts. It is no part of `state`.
    tuned: "TunedEncoder | None" = None
    #: The tokenizer follows these three, which are no part of `state` either.
    knowledge: Knowledge = NO_KNOWLEDGE
    spellings: Spellings = NO_SPELLINGS
    divider: Divider = BY_RULES

    @classmethod
    def fit(
        cls,
        trees: Sequence[Sentence],
        *,
        knowledge: Knowledge = NO_KNOWLEDGE,
        borrowed: "Tokenizer | None" = None,
        trees_are_borrowed: bool = False,
        spaces_only: bool = False,
        encoder: "Encoder | None" = None,
        seed: int = 0,
        progress: Progress = SILENT,
    ) -> "Tokenizer":
        """Learn the splits that no model made. It goes on from the `borrowed` tokenizer."""
        from workbench.models.tokenizer.training import learn

        if spaces_only:
            return cls(spaces_only=True, knowledge=knowledge)
        whole = [tree for tree in trees if is_decided(tree)]
        segmenter = learn(
            whole,
            base=borrowed.segmenter if borrowed else None,
            writing=writing_of(knowledge),
            borrowed=trees_are_borrowed,
            encoder=encoder,
            seed=seed,
            progress=progress,
        )
        partial = [tree for tree in trees if not is_decided(tree)]
        return cls(segmenter, knowledge=knowledge).corrected(partial)

    def knowing(self, knowledge: Knowledge) -> "Tokenizer":
        """A copy that follows this knowledge of the language, without training."""
        return replace(self, knowledge=knowledge, spellings=Spellings(knowledge))

    @property
    def writing(self) -> Writing:
        return writing_of(self.knowledge)

    def corrected(self, trees: Iterable[Sentence]) -> "Tokenizer":
        """A copy that remembers, without training, how the user split these. Later ones win."""
        from workbench.models.tokenizer.training import remember

        parts = [part for tree in trees for part in decided_parts(tree)]
        if self.spaces_only or not parts:
            return self
        return replace(self, segmenter=remember(parts, self.segmenter, self.writing))

    def without_encoder(self) -> "Tokenizer":
        segmenter = self.segmenter and replace(self.segmenter, probe=None)
        return replace(self, segmenter=segmenter, tuned=None)

    def split(self, texts: Sequence[str]) -> list[Sentence]:
        """A sentence for each text. It may have no words, or more than the limit."""
        writing = self.writing
        if self.spaces_only:
            posts = [rules.by_spaces(rules.tidy(text)) for text in texts]
        else:
            posts = [rules.by_rules(rules.tidy(text), writing.marks) for text in texts]
        learnt: dict[int, Sentence] = {}
        if self.segmenter:
            for places in _batches(posts):
                batch = [posts[place] for place in places]
                found = sentences_of(batch, self.segmenter.segment(batch, writing, self.tuned))
                learnt.update(zip(places, found, strict=True))
        made = [learnt.get(place) or post.sentence() for place, post in enumerate(posts)]
        if writing.spaces is Spaces.YES and not self.spaces_only:
            spaced_words = self.knowledge.dictionary.derived(SpacedWords, writing)
            for sentence in made:
                spaced_words.join(sentence)
        if self.spellings:
            for sentence in made:
                self.spellings.cut(sentence)
        return made

    def piece_odds(self, text: str) -> PieceOdds:
        """The other ways to split a text. There are none if nothing has been learnt."""
        post = rules.by_rules(rules.tidy(text), self.writing.marks)
        if self.segmenter and post.fits and post.text == text:
            return self.segmenter.piece_odds(post, self.writing)
        return {}

    def split_again(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The sentences, with each untouched one replaced by a copy with new words and no tree."""
        places = [n for n, each in enumerate(sentences) if provenance.has_open_split(each)]
        found = list(sentences)
        for place, new in zip(places, self.split([found[n].spelled for n in places]), strict=True):
            old = found[place]
            if 0 < len(new.words) <= MAX_WORDS:
                if not old.tokens[-1].space_after:
                    glue_to_next(new)
                found[place] = Sentence(
                    new.words, list(old.comments), new.multiword_tokens, line=old.line
                )
        return found

    def read(
        self,
        path: Path,
        layout: Layout | None = None,
        columns: Columns | None = None,
        encoding: str = "utf-8",
        faults: list[Fault] | None = None,
        tell: Tell = tell_nobody,
    ) -> Iterator[Sentence]:
        """The posts of a raw text file as numbered sentences.

        Faults are raised together after the last sound post, or added to `faults` if given.
        """
        found = [] if faults is None else faults
        layout, divide = layout or layout_of(path), self.divider.sentences
        columns = columns or Columns()
        posts = read_posts(path, layout, columns, encoding, found, divide=divide, tell=tell)
        count = 0
        paragraph = None
        while batch := list(islice(posts, _POSTS_AT_ONCE)):
            sentences = self.split([post.text for post in batch])
            for (line, _, comments, runs_on), sentence in zip(batch, sentences, strict=True):
                try:
                    rules.check_length(sentence)
                except WorkbenchError as error:
                    advice = _TRY_PARAGRAPHS if sentence.words and layout is Layout.LINES else ""
                    found.append(Fault(str(path), line, f"{error}{advice}"))
                    continue
                count += 1
                if runs_on:
                    glue_to_next(sentence)
                sentence.comments += comments
                sentence.comments.insert(0, f"# sent_id = {count}")
                # A paragraph's sentences all have the number of its first line.
                if layout is Layout.PARAGRAPHS and line != paragraph:
                    sentence.comments.insert(0, NEWPAR)
                sentence.line = paragraph = line
                yield sentence
        found.sort(key=lambda fault: fault.line or 0)
        if found and faults is None:
            raise FileFaults(found)

    def state(self) -> dict[str, Any]:
        segmenter = self.segmenter and self.segmenter.state()
        return {"segmenter": segmenter, "spaces_only": self.spaces_only}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Tokenizer":
        from workbench.models.tokenizer.segmenter import Segmenter

        segmenter = Segmenter.restore(state["segmenter"]) if state["segmenter"] else None
        return cls(segmenter, spaces_only=bool(state["spaces_only"]))


RULES = Tokenizer()


def glue_to_next(sentence: Sentence) -> None:
    """Say, in place, that no space follows a sentence that has just been split into words."""
    sentence.tokens[-1].misc = rules.SPACING[False]


def _batches(posts: Sequence[rules.SplitPost]) -> Iterator[list[int]]:
    """The places of the posts that are worth a model's time, in batches of bounded size."""
    places: list[int] = []
    size = 0
    for place, post in enumerate(posts):
        if post.fits:
            places.append(place)
            size += len(post.text)
        if places and (size >= _LETTERS_AT_ONCE or place == len(posts) - 1):
            yield places
            places, size = [], 0
