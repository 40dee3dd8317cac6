"""Splitting a sentence in two, and merging two into one."""

from workbench.errors import WorkbenchError
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.draft import TOP, Draft, Node
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence

_ONCE_A_SENTENCE = ("sent_id", "text", conllu.DECLARATION)


def split_sentence(sentence: Sentence, word: int) -> tuple[Sentence, Sentence]:
    """Two sentences, the second starting at `word`. Each half of a tree becomes a tree."""
    if word == 1:
        raise WorkbenchError("Select the word that should begin the second sentence.")
    first, second = Draft(sentence), Draft(sentence)
    start = first.node(word)
    if start.token and start.token is first.node(word - 1).token:
        raise WorkbenchError("A sentence cannot be split inside a multiword token.")
    place = first.nodes.index(start)
    del first.nodes[place:], second.nodes[:place]
    second.comments = []
    if name := sentence.comment("sent_id"):
        second.comments.append(f"# sent_id = {name}-{word}")
    if sentence.comment("text") is not None:
        second.comments.append("# text = ")
    for half in (first, second):
        _join_orphans(half, root_relation(sentence))
    for node in (first.words[-1], second.words[0]):
        node.row.credit([Cell.SPLIT], Author.PERSON)
    return first.sentence(), second.sentence()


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


def _weight(node: Node, words: list[Node]) -> tuple[bool, int]:
    return node.row.upos != "PUNCT", sum(other.head is node for other in words)


def merge_sentences(first: Sentence, second: Sentence) -> Sentence:
    """One sentence, with the second's root hanging from the first's."""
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
    draft.nodes += tail.nodes
    draft.comments = _merged_comments(first, second)
    return draft.sentence()


def _merged_comments(first: Sentence, second: Sentence) -> list[str]:
    """Translations and transliterations run on; other comments are all kept."""
    merged = Sentence([], list(first.comments))
    for line in second.comments:
        key, _, value = (part.strip() for part in line[1:].partition("="))
        before = merged.comment(key)
        if before is not None and key.startswith(("text_", "translit")):
            merged.set_comment(key, f"{before} {value}".strip())
        elif key not in _ONCE_A_SENTENCE and line not in merged.comments:
            merged.comments.append(line)
    return merged.comments
