"""Comments that keep a model's tree from passing as gold once it is in a file."""

from workbench.treebank import provenance
from workbench.treebank.sentence import Sentence

MARK = "workbench_status"
CHECKED = "workbench_checked"
_LEARNT = "workbench_learnt"
_BY_MODEL = "automatic, by the model "


def mark(sentence: Sentence) -> None:
    """Say, in place, that the tree is a model's, and which of its arcs a person checked."""
    checked = " ".join(str(id) for id, word in enumerate(sentence.words, 1) if word.checked)
    sentence.set_comment(MARK, "in-progress" if checked else "automatic")
    sentence.set_comment(CHECKED, checked or None)
    sentence.set_comment(provenance.CELLS, provenance.dump_authors(sentence))


def mark_silver(sentence: Sentence, model: str, confidence: float) -> None:
    mark(sentence)
    sentence.set_comment("origin", _BY_MODEL + model)
    sentence.set_comment("confidence", f"{confidence:.3f}")


def mark_learnt(sentence: Sentence, learnt: bool) -> None:
    """Say, in place, whether the model that parses a sentence had learnt it."""
    sentence.set_comment(_LEARNT, "yes" if learnt else None)


def was_learnt(sentence: Sentence) -> bool:
    return sentence.comment(_LEARNT) is not None


def unmark(sentence: Sentence) -> None:
    if (sentence.comment("origin") or "").startswith(_BY_MODEL):
        sentence.set_comment("origin", None)
        sentence.set_comment("confidence", None)
    sentence.set_comment(MARK, None)
    sentence.set_comment(_LEARNT, None)
    sentence.set_comment(CHECKED, None)
    sentence.set_comment(provenance.CELLS, None)


def is_marked(sentence: Sentence) -> bool:
    return sentence.comment(MARK) is not None


def is_gold(sentence: Sentence) -> bool:
    """Whether a sentence from a file is a whole tree that is not marked as a model's."""
    return sentence.is_tree and not is_marked(sentence)


def read_marks(sentence: Sentence) -> None:
    """Give, in place, the cells of a marked tree from a file back to their authors."""
    if is_marked(sentence):
        provenance.load_authors(sentence, sentence.comment(provenance.CELLS) or "")
        provenance.credit_arcs(sentence, (sentence.comment(CHECKED) or "").split())
