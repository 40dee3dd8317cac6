"""Parsing a file with a model, outside any project.

A second process cuts the file into pieces and notes which sentences the model has learnt. That
needs no kernels, so it starts while numba is still being imported. Plain pieces come from it with
blanks for their arcs, which threads fill in. Any other piece is read as sentences.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import Fault, FileFaults
from workbench.files import cannot_be, write_whole
from workbench.models import archive
from workbench.models.cores import in_order
from workbench.models.learnt import Learnt
from workbench.models.processes import ahead
from workbench.project.exchange.source import InputFile
from workbench.project.guard import check_input
from workbench.treebank import gold, provenance
from workbench.treebank.io import blanks, conllu, conllx, formats
from workbench.treebank.sentence import ARC, COLUMNS, EMPTY, Author, Sentence, Word
from workbench.treebank.tree import tree_fault

if TYPE_CHECKING:
    from workbench.models.model import Model

_FILLED = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
#: Gives the model, with its tagger or without.
_Load = Callable[[bool], "Model"]


class _Part(NamedTuple):
    piece: conllu.Piece
    #: For each of its sound sentences, whether the model has learnt it.
    learnt: list[bool]


class _PlainPart(NamedTuple):
    blanks: blanks.Blanks
    #: The comments that each sentence gains.
    marks: list[bytes]


def parse_file(
    model_file: Path,
    source: InputFile,
    output: Path,
    keep_heads: bool,
    retag: bool,
    compiling: Callable[[], None],
) -> None:
    """Write the model's trees, marked as a model's, and as learnt where it has learnt them.

    `compiling` is called if a kernel is not in the cache.
    """
    with cannot_be("read", model_file):
        data = model_file.read_bytes()
    # The mark is a comment in CoNLL-U, and MaltParser's tools read no comments.
    as_conllx = formats.is_conllx(source.path) and formats.is_conllx(output)

    def loader() -> Callable[[bool, bool], "Model"]:
        from workbench.models.jit import on_compile
        from workbench.models.storage import model_from_bytes

        on_compile(compiling)
        return cache(partial(model_from_bytes, data, str(model_file)))

    def parts() -> Iterator[_Part | _PlainPart]:
        contents = archive.unpack(data, str(model_file))
        with archive.refusing_damage(str(model_file)):
            learnt = Learnt.stored_in(contents)
        only_arcs = not (keep_heads or retag or formats.is_conllx(source.path))
        for piece in conllu.pieces(source.path, source.encoding):
            # After a declaration, the input or the output may be in other columns.
            only_arcs &= conllu.DECLARATION not in piece.text
            if only_arcs and (plain := blanks.read(piece.text)):
                marks = [_marks(len(each.forms), each in learnt) for each in plain[1]]
                yield _PlainPart(plain[0], marks)
            else:
                yield _Part(piece, [sentence in learnt for sentence in piece.sentences([])])

    job = _Job(source.path, keep_heads, retag, as_conllx)
    # A pipe can be read only once, so it is taken for trees unless it is given a layout.
    if source.layout or source.column or (source.path.is_file() and not source.holds_trees):
        model = loader()(True, True)
        posts = source.posts(model.tokenizer)
        prepared = (job.prepare(post, model.has_learnt(post)) for post in posts)
        conllu.write(output, job.parsed(model, prepared))
    else:
        check_input(source.path)
        with ahead(parts()) as ready:
            write_whole(output, job.texts(partial(loader(), False), ready))


@cache
def _marks(length: int, learnt: bool) -> bytes:
    """The comments that a plain sentence gains by being parsed."""
    word = Word(EMPTY)
    word.credit(ARC, Author.MODEL)
    sentence = Sentence([word] * length)
    gold.mark_learnt(sentence, learnt)
    return "".join(line + "\n" for line in gold.mark_parsed(sentence).comments).encode()


@dataclass(frozen=True)
class _Job:
    source: Path
    keep_heads: bool
    retag: bool
    as_conllx: bool

    def parsed(self, model: "Model", sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        parsed = model.parse_in_place(sentences, self.keep_heads, self.retag, rated=False)
        return map(gold.mark_parsed, parsed)

    def texts(self, load: _Load, parts: Iterator[_Part | _PlainPart]) -> Iterator[bytes]:
        """The output for each piece. The faults of all pieces are raised together at the end."""
        first = next(parts, None)
        if first is None:
            load(False)  # A damaged one is refused even so.
            return
        columns: tuple[str, ...] = COLUMNS
        faults: list[Fault] = []
        if isinstance(first, _PlainPart):
            yield load(False).fill_blanks(*first)
        else:
            trees, faults = self._trees(load, first)
            columns = conllu.own_columns(trees[0]) if trees else COLUMNS
            yield self._dump(trees, columns, begun=False)

        def text_of(part: _Part | _PlainPart) -> tuple[bytes, list[Fault]]:
            if isinstance(part, _PlainPart):
                return load(False).fill_blanks(*part), []
            trees, faults = self._trees(load, part)
            return self._dump(trees, columns, begun=True), faults

        for text, more in in_order(text_of, parts):
            yield text
            faults += more
            if len(faults) >= conllu.MAX_FAULTS:
                break
        if faults:
            raise FileFaults(faults[: conllu.MAX_FAULTS])

    def _trees(self, load: _Load, part: _Part) -> tuple[list[Sentence], list[Fault]]:
        faults: list[Fault] = []
        read = formats.as_named(self.source, part.piece.sentences(faults))
        sentences = list(starmap(self.prepare, zip(read, part.learnt, strict=True)))
        model = load(self.retag or any(map(provenance.needs_tags, sentences)))
        return list(self.parsed(model, sentences)), faults

    def _dump(self, trees: list[Sentence], columns: tuple[str, ...], begun: bool) -> bytes:
        if self.as_conllx:
            return "".join(map(conllx.dump, trees)).encode()
        return "".join(conllu.dump_all(trees, columns, begun)).encode()

    def prepare(self, sentence: Sentence, learnt: bool) -> Sentence:
        if sentence.columns != COLUMNS:
            # A stream is written in its first sentence's columns, which must hold them all.
            sentence.columns = tuple(dict.fromkeys(sentence.columns + _FILLED))
        (gold.credit_given if self.keep_heads else gold.read_marks)(sentence)
        if self.keep_heads and (fault := tree_fault(sentence.heads)):
            cause = f"this sentence's heads cannot be kept, since {fault}"
            raise FileFaults([Fault(str(self.source), sentence.line, cause)])
        # Kept arcs may be those of an earlier model, which had learnt the sentence.
        gold.mark_learnt(sentence, learnt or (self.keep_heads and gold.was_learnt(sentence)))
        return sentence
