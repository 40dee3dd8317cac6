"""Keeping each sentence of a file in its document, when sentences come to the file or leave it."""

from collections.abc import Iterator, Mapping

from workbench.project.exchange.sync.files import Block
from workbench.treebank.documents import NEWDOC, Opening, set_opening
from workbench.treebank.sentence import Sentence


def reopened(
    before: list[Block], after: list[Block], documents: Mapping[int, str]
) -> Iterator[tuple[int, Sentence]]:
    """Yield the place and new text of each sentence of `after` that must gain or lose a `newdoc`.

    `documents` has each sentence's in the project. Only those with a new neighbour are judged,
    and those that had a `newdoc` and were rewritten.
    """
    if not any(documents.values()):
        return
    old = {block.sentence: (previous, block) for previous, block in _preceded(before)}
    for place, (previous, block) in enumerate(_preceded(after)):
        was_after, was = old.get(block.sentence, (None, None))
        in_place = was is not None and was_after == previous
        if was and in_place and (was is block or b"newdoc" not in was.data):
            continue
        if block.fault or not block.sentence:
            continue
        name, sentence = documents.get(block.sentence or 0, ""), block.read()
        own, begins = Opening.among(sentence.comments), name != documents.get(previous or 0, "")
        if begins and not own.newdoc:
            # The project calls a document that has no id by a number, such as "#12".
            line = f"{NEWDOC} id = {name}" if name and not name.startswith("#") else NEWDOC
            set_opening(sentence, own._replace(newdoc=line))
            yield place, sentence
        elif own.newdoc and not (begins or in_place) and previous and own.name in ("", name):
            set_opening(sentence, own._replace(newdoc=""))
            yield place, sentence


def _preceded(blocks: list[Block]) -> Iterator[tuple[int | None, Block]]:
    """Pair each block with the id of the sentence before it."""
    ids = [None, *(block.sentence for block in blocks)]
    return zip(ids, blocks, strict=False)
