"""These questions go through the splits that the model proposes where the text has no space."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from workbench.annotation.passes.questions.asking import Answer, Question, Questions, Subject, begun
from workbench.annotation.passes.questions.cells import offset_of
from workbench.learning.splitting import present_tokenizer
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Entry, Filter
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.layers import Layer, confirmed, without_proposal
from workbench.treebank.provenance import has_open_split
from workbench.treebank.sentence import Author, Cell, Sentence, Word
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A queue covers so many sentences that have a split to ask about. The next one covers more.
_MOST_SENTENCES = 2000
_AT_ONCE = 200
#: A longer run of words without a space, as in Japanese, is asked about two words at a time.
_LONGEST = 4


def split_questions(project: Project, model: "Model", progress: Progress) -> Questions:
    """Queue the pool's proposed splits. Those of words come first, and the least sure of them."""
    tokenizer, ids = present_tokenizer(project, model), datasets.pool_ids(project)
    entries = project.entries(Filter(ids=ids))
    ranked: list[tuple[bool, float, int, int]] = []
    sentences = 0
    while sentences < _MOST_SENTENCES and (some := list(islice(entries, _AT_ONCE))):
        progress.step(sentences / min(len(ids), _MOST_SENTENCES))
        for entry, tree in zip(
            some, tokenizer.split_again([e.sentence for e in some]), strict=True
        ):
            splits = list(proposed_splits(tree))
            sentences += bool(splits)
            for words in splits:
                rows = _rows(tree, words)
                only_signs = sum(not _is_sign(row) for row in rows) < 2
                sure = min(row.confidences[Cell.SPLIT] or 0.0 for row in rows)
                ranked.append((only_signs, sure, entry.id, offset_of(tree, words[0])))
    ranked.sort(key=lambda each: each[:2])
    subjects = [Subject(id, partial(_ask, project, model, offset)) for *_, id, offset in ranked]
    return Questions(project, "Proposed splits", subjects)


def proposed_splits(sentence: Sentence) -> Iterator[range]:
    """Yield the words of each stretch between spaces that a model, and nobody else, has divided."""
    token_at = {token.first: token for token in sentence.multiword_tokens}
    tokens: list[range] = []
    first = 1
    for place, row in enumerate(rows := sentence.tokens, 1):
        end = token_at[first].last + 1 if first in token_at else first + 1
        tokens.append(range(first, end))
        first = end
        if row.space_after or place == len(rows):
            size = _LONGEST if len(tokens) <= _LONGEST else 2
            for start in range(0, len(tokens), size):
                some = tokens[start : start + size]
                words = range(some[0].start, some[-1].stop)
                authors = {word.authors[Cell.SPLIT] for word in _rows(sentence, words)}
                if len(words) > 1 and authors == {Author.MODEL}:
                    yield words
            tokens = []


def _rows(sentence: Sentence, words: range) -> list[Word]:
    return sentence.words[words.start - 1 : words.stop - 1]


def _is_sign(word: Word) -> bool:
    return not any(map(str.isalnum, word.form))


def _ask(project: Project, model: "Model", offset: int, entry: Entry) -> Question | None:
    sentence = entry.sentence
    if has_open_split(sentence):
        (again,) = present_tokenizer(project, model).split_again([sentence])
        sentence = sentence if again.is_split_like(sentence) else again
    words = next(
        (w for w in proposed_splits(sentence) if offset_of(sentence, w[0]) == offset), None
    )
    if not words:
        return None
    kept = confirmed(sentence, Layer.WORDS, words, spelling=False)
    joined = _joined(sentence, words)
    fewer = words[: len(words) - len(sentence.words) + len(joined.words)]
    joined = confirmed(joined, Layer.WORDS, fewer, spelling=False)
    return Question(
        text=f"Split it as {_listed(sentence, words)}?",
        entry=entry,
        shown=sentence,
        words=words,
        yes=Answer(_effect(kept, words), begun(entry, without_proposal(kept))),
        no=Answer(_effect(joined, fewer), begun(entry, without_proposal(joined))),
        layer=Layer.WORDS,
    )


def _joined(sentence: Sentence, words: range) -> Sentence:
    """Make one word of these. Punctuation around two or more real words stays apart."""
    real = [word for word in words if not _is_sign(sentence.words[word - 1])]
    first, last = (real[0], real[-1]) if len(real) > 1 else (words[0], words[-1])
    for token in reversed(list(sentence.multiword_tokens)):
        if token.first <= last and first <= token.last:
            for _ in range(token.last - token.first):
                sentence = edits.merge_words(sentence, token.first)
            first, last = min(first, token.first), max(last, token.last) - token.last + token.first
    for _ in range(last - first):
        sentence = edits.merge_words(sentence, first)
    return sentence


def _effect(sentence: Sentence, words: range) -> str:
    return f"It is {counted(len(words), 'word')}: {_listed(sentence, words)}"


def _listed(sentence: Sentence, words: Sequence[int]) -> str:
    """The words are isolated together, so that they run in their own direction."""
    return f"“{isolate('  |  '.join(sentence.words[word - 1].form for word in words))}”\u200e"
