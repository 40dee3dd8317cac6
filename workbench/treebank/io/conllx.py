"""This module reads and writes CoNLL-X (Buchholz and Marsi 2006), the format of MaltParser.

Its first eight columns are CoNLL-U's. It has no comments, multiword tokens or empty nodes, and its
last two columns, PHEAD and PDEPREL, are not DEPS and MISC. MaltParser ignores them, so a tree that
is not gold carries its mark in PDEPREL.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.files import write_whole
from workbench.treebank import gold, provenance
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word

_SPACE = re.compile(r"\s")
#: This mark is followed by the authors of the word's cells.
_MARK = "workbench_not_gold="
_LEARNT = "|learnt"


def converted(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Convert sentences that were read as CoNLL-U.

    Columns 9 and 10 are dropped only where they really are PHEAD and PDEPREL.
    """
    for sentence in sentences:
        for word in sentence.words:
            if word.deps.isdecimal():
                word.deps = word.misc = EMPTY
            # MaltParser calls the root's relation ROOT.
            if word.head == ROOT and word.deprel == "ROOT":
                word.deprel = "root"
        yield sentence


def read_mark(sentence: Sentence) -> Sentence:
    """Turn, in place, the mark in the last column into the comments of CoNLL-U."""
    if sentence.words[0].misc.startswith(_MARK):
        marks = " ".join(word.misc.removeprefix(_MARK) for word in sentence.words)
        authors = marks.replace(_LEARNT, "")
        gold.mark_learnt(sentence, learnt=authors != marks)
        if not provenance.load_authors(sentence, authors):
            provenance.credit_arcs(sentence, ())
        for word in sentence.words:
            word.misc = EMPTY
        gold.mark(sentence)
    return sentence


def restore_spaces(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> None:
    """Put back, in place, the spaces that CoNLL-X took from either of two matching files."""
    words, others = ([w for sentence in side for w in sentence.words] for side in (ours, theirs))
    if len(words) == len(others):
        for word, other in zip(words, others, strict=True):
            if word.form != other.form or word.lemma != other.lemma:
                _take_spaces(word, other)
                _take_spaces(other, word)


def _take_spaces(word: Word, spaced: Word) -> None:
    if word.form == _SPACE.sub("_", spaced.form):
        word.form = spaced.form
    if word.lemma == _SPACE.sub("_", spaced.lemma):
        word.lemma = spaced.lemma


def _plain(word: Word) -> Word:
    # MaltParser's features read POSTAG, so it must not be empty.
    xpos = word.upos if word.xpos == EMPTY else word.xpos
    form, lemma = _SPACE.sub("_", word.form), _SPACE.sub("_", word.lemma)
    return Word(form, lemma, word.upos, xpos, word.feats, word.head, word.deprel)


def dump(sentence: Sentence) -> str:
    """Return one sentence and its closing blank line. A space inside a word becomes `_`."""
    words = [_plain(word) for word in sentence.words]
    if gold.is_marked(sentence):
        credited, learnt = sentence.copy(), gold.was_learnt(sentence)
        gold.read_marks(credited)
        for plain, word in zip(words, credited.words, strict=True):
            plain.misc = _MARK + word.authors
            if learnt:
                plain.misc += _LEARNT
    return conllu.dump(Sentence(words))


def write(path: Path, sentences: Iterable[Sentence]) -> None:
    write_whole(path, (dump(sentence).encode() for sentence in sentences))
