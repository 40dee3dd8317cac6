"""A run's pool, which may be far larger than all else that the run holds."""

import sys
from collections.abc import Iterable, Iterator, Mapping

from workbench.project.stored.runs import Trees
from workbench.treebank.io import conllu
from workbench.treebank.provenance import has_open_split, split_by_model
from workbench.treebank.sentence import Sentence, Word


def heads_given(sentence: Sentence) -> int:
    return sum(word.head is not None for word in sentence.words)


class Pool(Mapping[int, Sentence]):
    """Sentences by id, held as CoNLL-U text and read when asked for, to save memory."""

    def __init__(self, sentences: Iterable[tuple[int, Sentence]]) -> None:
        self.texts: dict[int, bytes] = {}
        self.forms: dict[int, tuple[str, ...]] = {}
        #: These are the sentences that have some heads already.
        self.begun: Trees = {}
        self._untouched: set[int] = set()
        for entry, sentence in sentences:
            if has_open_split(sentence):
                self._untouched.add(entry)
            self.texts[entry] = conllu.dumps([sentence]).encode()
            self.forms[entry] = tuple(map(sys.intern, sentence.forms))
            if heads_given(sentence):
                self.begun[entry] = self[entry]

    def __getitem__(self, entry: int) -> Sentence:
        (sentence,) = conllu.loads(self.texts[entry].decode())
        return split_by_model(sentence) if entry in self._untouched else sentence

    def __contains__(self, entry: object) -> bool:
        return entry in self.texts

    def __iter__(self) -> Iterator[int]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)

    def words_only(self, entries: Iterable[int]) -> Iterator[Sentence]:
        """Yield these sentences with only their forms, which is quicker than reading them."""
        return (Sentence([Word(form) for form in self.forms[entry]]) for entry in entries)
