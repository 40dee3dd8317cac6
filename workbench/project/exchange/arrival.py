"""The standing that a sentence has when it comes from a file."""

from workbench.project.entry import Entry, Split, Status
from workbench.treebank import gold, provenance
from workbench.treebank.layers import has_persons_cell
from workbench.treebank.sentence import Sentence


def as_entry(sentence: Sentence, split: Split) -> Entry:
    """A sentence from a file, with the status and the checked arcs that it deserves."""
    if split != Split.POOL and gold.usable(sentence, gold.Use.IMPORT):
        provenance.vouch(sentence)
        return Entry(0, sentence, split, Status.ACCEPTED)
    (gold.read_marks if split == Split.POOL else gold.credit_given)(sentence)
    attached = [word for word in sentence.words if word.head is not None]
    if gold.is_marked(sentence) and has_persons_cell(sentence):
        return Entry(0, sentence, split, Status.IN_PROGRESS)
    if not attached:
        return Entry(0, sentence, split, Status.RAW)
    begun = any(word.checked for word in attached)
    return Entry(0, sentence, split, Status.IN_PROGRESS if begun else Status.AUTOMATIC)


def set_for(sentence: Sentence) -> Split:
    """The set of a sentence in a file whose name gives none."""
    return Split.TRAIN if gold.usable(sentence, gold.Use.IMPORT) else Split.POOL
