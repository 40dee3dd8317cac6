"""These edits add and remove empty nodes and enhanced dependencies."""

from workbench.errors import WorkbenchError
from workbench.treebank.edits.draft import Draft, Node, finished
from workbench.treebank.edits.enhanced import is_enhanced
from workbench.treebank.edits.misc.lineage import Lineage, node_rows
from workbench.treebank.edits.misc.reminders import dismiss, remind, reminders_of
from workbench.treebank.edits.misc.words import follow_spans
from workbench.treebank.edits.values import blank_row, cell, deps_of, edges, row_named
from workbench.treebank.sentence import EMPTY, Sentence


def add_empty_node(sentence: Sentence, after: int, form: str = EMPTY) -> Sentence:
    """Add an empty node behind word `after` (0 for the start) and any that are there already."""
    draft = Draft(sentence)
    last = after == len(sentence.words)
    place = len(draft.nodes) if last else draft.nodes.index(draft.node(after + 1))
    row = blank_row(sentence, cell("FORM", form.strip() or EMPTY))
    draft.nodes.insert(place, Node(row, empty=True))
    return draft.sentence()


def delete_empty_node(sentence: Sentence, name: str) -> Sentence:
    draft = Draft(sentence)
    node = draft.node(name)
    if not node.empty:
        raise WorkbenchError(f"Row {name} is not an empty node.")
    draft.remove(node, next((head for head, _ in node.edges if isinstance(head, Node)), None))
    return draft.sentence()


def drop_enhanced_graph(sentence: Sentence) -> None:
    """Remove, in place, DEPS and the empty nodes, with any mention that is only of those nodes."""
    if sentence.empty_nodes:
        rows = node_rows(sentence.copy())
        words = [place for place, (name, _) in enumerate(rows) if "." not in name]
        lineage = Lineage(
            old=[row for _, row in rows],
            old_ids=[name for name, _ in rows],
            new=sentence.words,
            new_ids=[rows[place][0] for place in words],
            origins=[[place] for place in words],
        )
        follow_spans(lineage)
        for place, word in zip(words, sentence.words, strict=True):
            dismiss(word)
            for key, value in reminders_of(rows[place][1]).items():
                remind(word, key, value)
    sentence.drop_enhanced()


def check_edge(sentence: Sentence, row: str, head: str, relation: str) -> None:
    if not relation or "|" in relation or "-" in head + row:
        raise WorkbenchError("Write enhanced dependencies as head:relation, with | between them.")
    if head == row:
        raise WorkbenchError("A word cannot be its own head.")
    if head != "0":
        row_named(sentence, head)


def add_edge(sentence: Sentence, row: int | str, head: int | str, relation: str) -> Sentence:
    """Add an enhanced dependency. The first one starts the graph as a copy of the basic tree."""
    relation = cell("DEPS", relation)
    check_edge(sentence, str(row), str(head), relation)
    edited = sentence.copy()
    if not is_enhanced(edited):
        for word in edited.words:
            if word.head is not None:
                word.deps = f"{word.head}:{word.deprel}"
    target = row_named(edited, row)
    target.deps = deps_of([*edges(target.deps), (str(head), relation)])
    return finished(sentence, edited)


def remove_edge(sentence: Sentence, row: int | str, head: int | str) -> Sentence:
    edited = sentence.copy()
    target = row_named(edited, row)
    target.deps = deps_of(edge for edge in edges(target.deps) if edge[0] != str(head))
    return edited
