"""The comments that travel with a batch, and how a returned sentence is known again."""

from difflib import SequenceMatcher

from workbench.treebank.sentence import Sentence
from workbench.treebank.text.folding import fold

#: The sentence's id in the lead's project, which tells apart sentences with the same text.
ID = "workbench_batch_id"
ANNOTATOR = "workbench_annotator"
NOTE = "workbench_note"
#: When the annotator last changed the sentence, in ISO 8601.
TIME = "workbench_time"

#: Above the two thirds that a sentence shares with itself joined to another as long.
_ALIKE = 0.7


def without_marks(sentence: Sentence) -> Sentence:
    plain = sentence.copy()
    for key in (ID, ANNOTATOR, NOTE, TIME):
        plain.set_comment(key, None)
    return plain


def letters(*sentences: Sentence) -> str:
    """The text, whatever its spaces and however it is cut into sentences."""
    return "".join(piece for each in sentences for piece in fold(each.spelled).split())


def is_respelling(one: str, other: str) -> bool:
    return one == other or SequenceMatcher(None, one, other, len(one) > 2000).ratio() >= _ALIKE
