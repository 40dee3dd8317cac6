"""Noisy posts in the Editor: tagging a word by its right spelling, and finding sentence breaks."""

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING

from workbench.treebank import edits, provenance
from workbench.treebank.edits.typos import GOES_WITH, misc_marks, take_tags
from workbench.treebank.knowledge.respelling import propose_marks
from workbench.treebank.knowledge.spellings import Spellings
from workbench.treebank.sentence import MAX_WORDS, Author, Cell, Sentence, Word
from workbench.treebank.text.sentences import split_sentences
from workbench.treebank.text.tokens import token_class
from workbench.treebank.validation import Rules, allows_space

if TYPE_CHECKING:
    from workbench.models.model import Model


def retagged(model: "Model | None", sentence: Sentence, words: Iterable[int]) -> Sentence:
    """Predict these words' open tags again, now that their spelling has been corrected."""
    edited = sentence.copy()
    if model:
        (tagged,) = model.tag([sentence])
        for word in words:
            take_tags(tagged.words[word - 1], edited.words[word - 1])
    return edited


def has_outdated_marks(sentence: Sentence, spellings: Spellings) -> bool:
    """Say whether an entry has come or gone since the sentence's typos were proposed."""
    marked = provenance.given_arcs(sentence)
    propose_marks(marked, spellings)
    return any(
        (old.marked_by, set(misc_marks(old))) != (new.marked_by, set(misc_marks(new)))
        for old, new in zip(sentence.words, marked.words, strict=True)
    )


def with_known_splits(sentence: Sentence, spellings: Spellings) -> Sentence:
    """Split the run-together words that entries know, where the user has left them to the model.

    It is for a sentence that she has begun, which no tokenizer goes over again.
    """
    inside = {n for token in sentence.multiword_tokens for n in range(token.first, token.last + 1)}
    edited = sentence
    for found in reversed(list(spellings.found_in(sentence))):
        place = found.places.start
        row, forms = sentence.words[place], [each.pieces[0] for each in found.words]
        is_untouched = row.authors[Cell.SPLIT] == Author.MODEL and Author.PERSON not in row.authors
        is_one_token = len(found.places) == 1 and "".join(forms) == row.form
        has_room = len(edited.words) + len(forms) <= MAX_WORDS
        if (
            len(forms) > 1
            and is_untouched
            and is_one_token
            and has_room
            and place + 1 not in inside
        ):
            edited = edits.split_word(edited, place + 1, forms)
            for part in edited.words[place : place + len(forms)]:
                part.credit([Cell.SPLIT], Author.MODEL)
    return edited


def merged(sentence: Sentence, first: int, last: int, rules: Rules) -> Sentence:
    """Merge the words from `first` to `last`.

    If the result would hold a space that UD does not allow, they are linked by `goeswith` instead.
    """
    edited = sentence
    for _ in range(last - first):
        edited = edits.merge_words(edited, first)
    form = edited.words[first - 1].form
    has_relation = not rules.relations or GOES_WITH in rules.relations
    if " " in form and has_relation and not allows_space(rules.language, form):
        return edits.mark_space(sentence, first, last)
    return edited


def sentence_starts(sentence: Sentence) -> list[int]:
    """Return the words at which a further sentence seems to begin.

    Emoji, links, mentions and hashtags alone make no sentence.
    """
    word_at = words_by_offset(sentence)
    ends = accumulate(map(_length, split_sentences(sentence.spelled)))
    starts, previous = [], 1
    for start in (word_at[end] for end in ends if end in word_at):
        before, after = sentence.words[previous - 1 : start - 1], sentence.words[start - 1 :]
        if any(map(_is_plain, before)) and any(map(_is_plain, after)):
            starts.append(start)
            previous = start
    return starts


def words_by_offset(sentence: Sentence) -> dict[int, int]:
    """Map the number of letters before each token to the ID of its first word."""
    inside = {n for t in sentence.multiword_tokens for n in range(t.first + 1, t.last + 1)}
    ids = [n for n in range(1, len(sentence.words) + 1) if n not in inside]
    offsets = accumulate((_length(token.form) for token in sentence.tokens), initial=0)
    return dict(zip(offsets, ids, strict=False))


def _length(text: str) -> int:
    return len("".join(text.split()))


def _is_plain(word: Word) -> bool:
    return word.form[:1].isalpha() and not token_class(word.form)
