"""The fewest keys that give the selected word its head and its relation."""

from workbench.annotation.advice import WholeArc, ranked_relations
from workbench.annotation.fixes import with_likeliest_relation
from workbench.annotation.picking import hints
from workbench.experiments.keys.desk import Desk, WordEdit, Work
from workbench.experiments.keys.entering import pick
from workbench.treebank import edits
from workbench.treebank.edits import selected
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.sentence import ARC, ROOT, Sentence, Word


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
    card = {fix.value: digit for digit, fix in desk.card(ARC).items()}
    if digit := card.get(WholeArc(head, relation)):
        desk.edit([str(digit)], _attaching(desk, head, relation))
        return
    ranked = ranked_relations(desk.advice, head, desk.habits, desk.rules)
    names = [name for name, _, _ in ranked]
    if head == row.head:
        names.sort(key=lambda name: name == row.deprel)
        desk.edit(["R", *pick(names, relation)], _attaching(desk, None, relation))
        return
    keys = ["H", *hints(range(1, len(desk.sentence.words) + 1))[head].upper()]
    if edited := with_likeliest_relation(desk.advice, head):
        desk.press(Work.ARCS, keys)
        desk.apply("Attach", edited, passed=desk.passed_by_fixing)
        desk.last_edit = _attaching(desk, head, desk.row.deprel)
        desk.go_on_from_fix()
    else:
        desk.edit([*keys, *pick(names, relation)], _attaching(desk, head, relation))


def _attaching(desk: Desk, head: int | None, relation: str) -> WordEdit:
    """With no `head`, or when it is repeated in another sentence, this gives only the relation."""
    forms, is_for_root = desk.sentence.forms, desk.row.head == ROOT and head is None

    def change(sentence: Sentence, word: int) -> Sentence:
        if head == ROOT or (head and sentence.forms == forms):
            return sentence if word == head else edits.attach(sentence, word, head, relation)
        return selected.relabel(sentence, word, relation, is_for_root=is_for_root)

    return WordEdit("Relabel" if head is None else "Attach", Work.ARCS, change)
