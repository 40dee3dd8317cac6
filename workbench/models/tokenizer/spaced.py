"""Joining the words of the user's dictionary that hold spaces, such as Vietnamese sinh viên."""

from collections.abc import Iterable

from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.sentence import Sentence, Word


class SpacedWords:
    def __init__(self, entries: Iterable[DictionaryEntry], writing: Writing) -> None:
        self._key = writing.key
        forms = (entry.form or entry.lemma for entry in entries)
        self._words = {tuple(map(self._key, form.split())) for form in forms if " " in form}
        self._openings = {word[:end] for word in self._words for end in range(1, len(word) + 1)}

    def join(self, sentence: Sentence) -> None:
        """Join them in place, from the left and the longest first, in a sentence with no tree."""
        if not self._words:
            return
        words, tokens = sentence.words, sentence.multiword_tokens
        first = 0
        while first < len(words):
            end = self._end(words, first)
            if end > first + 1 and not any(t.first <= end and t.last > first for t in tokens):
                words[first].form = " ".join(word.form for word in words[first:end])
                words[first].misc = words[end - 1].misc
                del words[first + 1 : end]
                for token in tokens:
                    if token.first > end:
                        token.first -= end - first - 1
                        token.last -= end - first - 1
            first += 1

    def _end(self, words: list[Word], first: int) -> int:
        """Where the longest spaced word that begins at `first` ends, or else `first` itself."""
        keys: tuple[str, ...] = ()
        end = first
        for place in range(first, len(words)):
            keys += tuple(map(self._key, words[place].form.split()))
            if keys in self._words:
                end = place + 1
            if keys not in self._openings or not words[place].space_after:
                break
        return end
