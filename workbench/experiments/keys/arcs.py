"""The fewest keys that give the selected word its head and its relation."""

from workbench.annotation.advice import ArcAdvice, ranked_relations
from workbench.annotation.picking import hints
from workbench.experiments.keys.desk import Desk, WordEdit, Work
from workbench.experiments.keys.entering import pick
from workbench.treebank import edits
from workbench.treebank.edits import selected
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.sentence import ROOT, Sentence, Word


def has_wrong_arc(row: Word, wanted: Word) -> bool:
    return (row.head, row.deprel) != (wanted.head, wanted.deprel)


def fix_arc(desk: Desk) -> None:
    """Make one edit towards the gold arc."""
    row, head, relation = desk.row, desk.wanted.head, desk.wanted.deprel
    assert head is not None
    if (again := desk.repeated(Work.ARCS)) and not has_wrong_arc(again, desk.wanted):
        desk.repeat()
        return
    if head == ROOT and row.head != ROOT:
        desk.edit(["0"], _attaching(desk, ROOT, root_relation(desk.sentence)))
        return
    advice = ArcAdvice(desk.model, desk.sentence, desk.word)
    names = [name for name, _, _ in ranked_relations(advice, head, desk.habits, desk.rules)]
    if head == row.head:
        names.sort(key=lambda name: name == row.deprel)
        desk.edit(["R", *pick(names, relation)], _attaching(desk, None, relation))
    else:
        keys = [*_choosing_head(advice, head), *pick(names, relation)]
        desk.edit(keys, _attaching(desk, head, relation))


def _choosing_head(advice: ArcAdvice, head: int) -> list[str]:
    if head in advice.alternatives():
        return [str(advice.alternatives().index(head) + 1)]
    return ["H", *hints(range(1, len(advice.sentence.words) + 1))[head].upper()]


def _attaching(desk: Desk, head: int | None, relation: str) -> WordEdit:
    """With no `head`, or when it is repeated in another sentence, this gives only the relation."""
    forms, is_for_root = desk.sentence.forms, desk.row.head == ROOT and head is None

    def change(sentence: Sentence, word: int) -> Sentence:
        if head == ROOT or (head and sentence.forms == forms):
            return sentence if word == head else edits.attach(sentence, word, head, relation)
        return selected.relabel(sentence, word, relation, is_for_root=is_for_root)

    return WordEdit("Relabel" if head is None else "Attach", Work.ARCS, change)
