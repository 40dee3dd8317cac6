"""These edits split a sentence in two, and merge two into one."""

from workbench.errors import WorkbenchError
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.comments import divide_comments, merged_comments
from workbench.treebank.edits.draft import TOP, Draft, Node
from workbench.treebank.edits.enhanced import keep_connected
from workbench.treebank.edits.values import set_misc, take_misc
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence


def split_sentence(sentence: Sentence, word: int) -> tuple[Sentence, Sentence]:
    """Return two sentences, the second starting at `word`. Each half of a tree is a tree."""
    if word == 1:
        raise WorkbenchError("Select the word that should begin the second sentence.")
    first, second = Draft(sentence), Draft(sentence)
    start = first.node(word)
    if start.token and start.token is first.node(word - 1).token:
        raise WorkbenchError("A sentence cannot be split inside a multiword token.")
    place = first.nodes.index(start)
    first.keep_only(slice(place))
    second.keep_only(slice(place, None))
    for half in (first, second):
        _join_orphans(half, root_relation(sentence))
    for node in (first.words[-1], second.words[0]):
        node.row.credit([Cell.SPLIT], Author.PERSON)
    new_paragraph = take_misc(second.words[0].written, ["NewPar"])
    halves = first.sentence(), second.sentence()
    divide_comments(sentence, *halves)
    if new_paragraph:
        halves[1].comments.insert(0, "# newpar")
    return halves


def _join_orphans(half: Draft, relation: str) -> None:
    words = half.words
    inside = {TOP, *words}
    orphans = [node for node in words if node.head and node.head not in inside]
    root = next((node for node in words if node.head is TOP), None)
    if orphans and not root:
        root = max(orphans, key=lambda node: _weight(node, words))
        orphans.remove(root)
        root.hang(TOP, relation)
    for node in orphans:
        node.hang(root, node.row.deprel)
    # An elided predicate that lost its head is the enhanced root of its half.
    for node in half.nodes:
        if node.empty and node.edges and all(head not in half.nodes for head, _ in node.edges):
            node.edges = [(TOP, relation)]


def _weight(node: Node, words: list[Node]) -> tuple[bool, int]:
    return node.row.upos != "PUNCT", sum(other.head is node for other in words)


def merge_sentences(first: Sentence, second: Sentence) -> Sentence:
    """Return one sentence, in which the second's root hangs from the first's."""
    draft, tail = Draft(first), Draft(second)
    draft.columns = conllu.common_columns([first.columns, second.columns])
    extra = Sentence([], columns=draft.columns).extra_columns
    for part in (draft, tail):
        rows = {id(row): row for node in part.nodes for row in (node.row, node.written)}
        for row in rows.values():
            values = dict(zip(part.source.extra_columns, row.extra, strict=True))
            row.extra = tuple(values.get(name, EMPTY) for name in extra)
    root = next((node for node in draft.words if node.head is TOP), None)
    for node in tail.words:
        if root and node.head is TOP:
            node.hang(root, "parataxis")
    draft.append(tail)
    draft.comments = merged_comments(first, second)
    if any(line[1:].split()[:1] == ["newpar"] for line in second.comments):
        set_misc(tail.words[0].written, "NewPar", "Yes")
    merged = draft.sentence()
    keep_connected(second, merged)
    return merged
