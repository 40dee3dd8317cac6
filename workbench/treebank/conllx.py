"""CoNLL-X (Buchholz and Marsi 2006), the format of MaltParser and MaltEval.

Its first eight columns are CoNLL-U's. It has no comments, multiword tokens or empty nodes, and
its last two columns, PHEAD and PDEPREL, are not DEPS and MISC.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.errors import Fault
from workbench.files import atomic_write
from workbench.treebank import conllu
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word

_SPACE = re.compile(r"\s")


def stream(
    path: Path, encoding: str = "utf-8", faults: list[Fault] | None = None
) -> Iterator[Sentence]:
    """As `conllu.stream`. Columns 9 and 10 are dropped only where they are CoNLL-X's."""
    for sentence in conllu.stream(path, encoding, faults):
        for word in sentence.words:
            if word.deps.isdecimal():
                word.deps = word.misc = EMPTY
            # MaltParser's name for the relation of the root.
            if word.head == ROOT and word.deprel == "ROOT":
                word.deprel = "root"
        yield sentence


def _plain(word: Word) -> Word:
    # MaltParser's features read POSTAG, so it must not be empty.
    xpos = word.upos if word.xpos == EMPTY else word.xpos
    form, lemma = _SPACE.sub("_", word.form), _SPACE.sub("_", word.lemma)
    return Word(form, lemma, word.upos, xpos, word.feats, word.head, word.deprel)


def dump(sentence: Sentence) -> str:
    """One sentence and its closing blank line. A space inside a word becomes `_`."""
    return conllu.dump(Sentence([_plain(word) for word in sentence.words]))


def write(path: Path, sentences: Iterable[Sentence]) -> None:
    with atomic_write(path) as file:
        file.writelines(dump(sentence).encode() for sentence in sentences)
