"""A run's pool, which may be far larger than all else that the run holds."""

import sys
from collections.abc import Iterable, Iterator, Mapping

from workbench.project.stored.runs import Trees
from workbench.treebank.io import conllu
from workbench.treebank.layers import checked_layers, has_persons_cell
from workbench.treebank.provenance import dump_authors, has_open_split, load_authors, split_by_model
from workbench.treebank.sentence import Author, Cell, Sentence, Word

#: A run stores its trees as CoNLL-U, which has no authors. An unfinished tree needs them, since
#: only they show which words and tags are checked, so it carries them in this comment.
_AUTHORS = "workbench_run_cells"


def noting_authors(sentence: Sentence) -> Sentence:
    if sentence.is_complete:
        return sentence
    noted = sentence.copy()
    noted.set_comment(_AUTHORS, dump_authors(sentence))
    return noted


def with_noted_authors(sentence: Sentence) -> Sentence:
    """Return a copy with the authors that `noting_authors` noted, if it did."""
    restored = sentence.copy()
    load_authors(restored, sentence.comment(_AUTHORS) or "")
    return restored


def as_learnt(tree: Sentence) -> Sentence:
    """Of an unfinished tree, only the splits that a person checked may be learnt."""
    if tree.is_complete:
        return tree
    tree = with_noted_authors(tree)
    for word in tree.words:
        if word.authors[Cell.SPLIT] != Author.PERSON:
            word.credit([Cell.SPLIT], Author.MODEL)
    return tree


def words_checked(tree: Sentence) -> int:
    """Count the words whose arc or tags the linguist has checked."""
    words = with_noted_authors(tree).words
    return sum(word.head is not None or word.authors[Cell.UPOS] == Author.PERSON for word in words)


def heads_given(sentence: Sentence) -> int:
    return sum(word.head is not None for word in sentence.words)


class Pool(Mapping[int, Sentence]):
    """Sentences by id, held as CoNLL-U text and read when asked for, to save memory."""

    def __init__(self, sentences: Iterable[tuple[int, Sentence]]) -> None:
        self.texts: dict[int, bytes] = {}
        self.forms: dict[int, tuple[str, ...]] = {}
        #: These are the sentences that have some heads already, or a checked layer.
        self.begun: Trees = {}
        self._untouched: set[int] = set()
        for entry, given in sentences:
            if has_open_split(given):
                self._untouched.add(entry)
            has_layer = has_persons_cell(given) and bool(checked_layers(given))
            sentence = noting_authors(given) if has_layer else given
            self.texts[entry] = conllu.dumps([sentence]).encode()
            self.forms[entry] = tuple(map(sys.intern, sentence.forms))
            if has_layer or heads_given(sentence):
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
