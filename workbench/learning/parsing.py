"""Parsing a file with a model, outside any project.

The file is read, parsed and written as one stream, so it may be of any length.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.errors import Fault, FileFaults
from workbench.models.jit import on_compile
from workbench.models.model import Model
from workbench.models.storage import load_model
from workbench.project.exchange.source import InputFile
from workbench.project.guard import check_input
from workbench.treebank import gold
from workbench.treebank.io import conllu, conllx, formats
from workbench.treebank.sentence import COLUMNS, Sentence
from workbench.treebank.tree import tree_fault

#: The columns that a model may fill.
_FILLED = ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")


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
    on_compile(compiling)
    model = load_model(model_file)
    given = (
        _prepared(sentence, model, source.path, keep_heads=keep_heads)
        for sentence in _read(source, model)
    )
    parsed = model.parse_in_place(given, keep_heads=keep_heads, retag=retag, rated=False)
    marked = map(gold.mark_parsed, parsed)
    # The tools that write CoNLL-X cannot read comments, so they get their own format back.
    if formats.is_conllx(source.path) and formats.is_conllx(output):
        conllx.write(output, marked)
    else:
        conllu.write(output, marked)


def _read(source: InputFile, model: Model) -> Iterator[Sentence]:
    """The file's sentences. Raw text is split into words by the model's tokenizer."""
    # A pipe can be read only once, so it is taken for trees unless it is given a layout.
    if source.layout or source.column or (source.path.is_file() and not source.holds_trees):
        return source.posts(model.tokenizer)
    check_input(source.path)
    return formats.stream_trees(source.path, source.encoding)


def _prepared(sentence: Sentence, model: Model, path: Path, *, keep_heads: bool) -> Sentence:
    """Note, in place, who gave the sentence's cells and whether the model has learnt it."""
    if sentence.columns != COLUMNS:
        # A stream is written in its first sentence's columns, which must hold them all.
        sentence.columns = tuple(dict.fromkeys(sentence.columns + _FILLED))
    learnt = model.has_learnt(sentence)
    if keep_heads:
        gold.credit_given(sentence)
        if fault := tree_fault(sentence.heads):
            cause = f"this sentence's heads cannot be kept, since {fault}"
            raise FileFaults([Fault(str(path), sentence.line, cause)])
        # Kept arcs may be those of an earlier model, which had learnt the sentence.
        learnt = learnt or gold.was_learnt(sentence)
    else:
        gold.read_marks(sentence)
    gold.mark_learnt(sentence, learnt)
    return sentence
