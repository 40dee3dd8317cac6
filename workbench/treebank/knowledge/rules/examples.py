"""A rule's examples are sentences in which only the words that matter have their arcs."""

from collections.abc import Collection
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.applying import rewriting_of
from workbench.treebank.knowledge.rules.book import REWRITE, SEARCH, compile_rule, matches_of
from workbench.treebank.sentence import EMPTY, ROOT, MultiwordToken, Sentence, Word, pairs

#: These comments say which words matter, and that the rule's pattern finds them.
_WORDS, _MATCHED = "words", "matched"
_KEPT_IN_MISC = ("SpaceAfter", "Gloss", "Translit")


class Example(NamedTuple):
    sentence: Sentence
    words: tuple[int, ...]
    #: This is true if it shows what the rule is there to prevent or to change.
    is_wrong: bool

    @property
    def caption(self) -> str:
        return "Not like this" if self.is_wrong else "Like this"

    def excerpt(self) -> "Example":
        """Return only the words that matter and their heads, with "…" for each stretch left out."""
        if not self.words:
            return self
        rows = self.sentence.words
        kept = {*self.words, *(rows[id - 1].head for id in self.words)}
        words: list[Word] = []
        new_ids: dict[int | None, int] = {ROOT: ROOT}
        for id, word in enumerate(rows, 1):
            if id in kept:
                words.append(word.copy())
                new_ids[id] = len(words)
            elif id == 1 or id - 1 in kept:
                words.append(Word("…"))
        for word in words:
            word.head = new_ids.get(word.head)
            # An empty tag is drawn as nothing, where "_" would look like part of the example.
            word.upos = "" if word.upos == EMPTY else word.upos
        return Example(Sentence(words), tuple(new_ids[id] for id in self.words), self.is_wrong)


def examples_of(rule: SavedRule) -> list[Example]:
    try:
        sentences = conllu.loads(rule.examples)
    except WorkbenchError:
        return []
    found = []
    for sentence in sentences:
        listed = (sentence.comment(_WORDS) or "").split()
        words = tuple(id for id in range(1, len(sentence.words) + 1) if str(id) in listed)
        is_wrong = rule.use != SEARCH and sentence.comment(_MATCHED) == "yes"
        found.append(Example(sentence, words, is_wrong))
    return found


def example_for(
    rule: SavedRule, sentence: Sentence, words: Collection[int], *, is_right: bool = False
) -> Sentence:
    """Return the sentence as an example of these words.

    The other words lose their arcs, which would distract, and which nobody may have checked.
    `is_right` says that the user has corrected these words, whatever is still wrong around them.
    """
    tokens = [MultiwordToken(t.first, t.last, _bare(t.row)) for t in sentence.multiword_tokens]
    example = Sentence(list(map(_bare, sentence.words)), [], tokens)
    for id, (old, new) in enumerate(zip(sentence.words, example.words, strict=True), 1):
        if id in words or not words:
            new.lemma, new.upos, new.xpos, new.feats = old.lemma, old.upos, old.xpos, old.feats
            new.head, new.deprel = old.head, old.deprel
    example.set_comment("text", example.spelled)
    example.set_comment(_WORDS, " ".join(map(str, sorted(words))) or None)
    is_matched = not is_right and _is_matched(rule, sentence, set(words))
    example.set_comment(_MATCHED, "yes" if is_matched else None)
    return example


def _bare(word: Word) -> Word:
    kept = [f"{key}={value}" for key, value in pairs(word.misc).items() if key in _KEPT_IN_MISC]
    return Word(word.form, misc="|".join(kept) or EMPTY)


def _is_matched(rule: SavedRule, sentence: Sentence, words: set[int]) -> bool:
    compiled = compile_rule(rule)
    if rule.use == REWRITE:
        result = rewriting_of(compiled, sentence)
        return result is not None and not words.isdisjoint(result.changed)
    return any(words.issuperset(match.words) for match in matches_of([compiled], sentence))
