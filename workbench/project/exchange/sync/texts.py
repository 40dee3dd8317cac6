"""One sentence as text, which is how sync and import remember what a file held."""

import re

from workbench.treebank import identity
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, Sentence, comment_in

_COMMENT = re.compile(r"^#.*", re.MULTILINE)


def as_text(sentence: Sentence) -> str:
    """CoNLL-U that declares its columns if they are not the usual ones."""
    return conllu.dumps([sentence])


def as_sentence(text: str, columns: tuple[str, ...] = COLUMNS) -> Sentence:
    """Undo `as_text`."""
    (sentence,) = conllu.loads(text, columns)
    sentence.set_comment(conllu.DECLARATION, None)
    return sentence


def name_in(text: str) -> str | None:
    return comment_in(_COMMENT.findall(text), "sent_id") or None


def letters(text: str) -> str:
    """Return the words of a stored CoNLL-U text, joined as `identity.letters_of` joins them."""
    if conllu.DECLARATION in text:
        return identity.letters_of(as_sentence(text))
    return identity.letters_in(text)
