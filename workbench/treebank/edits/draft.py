"""A `Draft` is a sentence whose rows point at each other directly, and not by ID.

Rows can therefore be added and removed freely. They are numbered again at the end.
"""

from dataclasses import dataclass, field

from workbench.errors import FileFaults, WorkbenchError
from workbench.files import MAX_LINE
from workbench.treebank.edits.enhanced import follow_markers, keep_connected
from workbench.treebank.edits.misc.lineage import Lineage, node_rows
from workbench.treebank.edits.misc.words import follow_spans
from workbench.treebank.edits.values import deps_of, edges
from workbench.treebank.io import conllu
from workbench.treebank.sentence import (
    ARC,
    EMPTY,
    MAX_WORDS,
    Author,
    EmptyNode,
    MultiwordToken,
    Sentence,
    Word,
)


@dataclass(eq=False, slots=True)
class Node:
    """A node is a word or an empty node."""

    row: Word
    empty: bool = False
    head: "Node | None" = None
    #: These are its enhanced edges. A head that names no row of the sentence stays the text that it
    #: was.
    edges: list[tuple["Node | str", str]] = field(default_factory=list)
    #: This is the multiword token that it is part of, if any.
    token: Word | None = None
    #: These are the places of the rows that it came from, as `Lineage.origins` has them.
    origins: list[int] = field(default_factory=list)

    @property
    def written(self) -> Word:
        """Return the row that holds its spelling and its SpaceAfter."""
        return self.token or self.row

    def hang(self, head: "Node | None", relation: str) -> None:
        """Give it a made-up arc, and move the arc's copy in DEPS to match."""
        if head:
            self.edges = [(head, relation) if e[0] is self.head else e for e in self.edges]
        self.head, self.row.deprel = head, relation if head else EMPTY
        self.row.credit(ARC, Author.EDIT if head else Author.TOOL)


#: This node stands for ID 0, above the root.
TOP = Node(Word("ROOT"))


class Draft:
    def __init__(self, sentence: Sentence) -> None:
        self.source = sentence
        copy = sentence.copy()
        self._kin = list(zip(sentence.words, copy.words, strict=True))
        named = {
            name: Node(row, empty="." in name, origins=[place])
            for place, (name, row) in enumerate(node_rows(copy))
        }
        self.nodes = list(named.values())
        self.named = named = named | {"0": TOP}
        self.comments = copy.comments
        self.columns = copy.columns
        #: These are the sentences that the nodes came from, each with the place of its first node.
        self._sources = [(sentence, 0)]
        self._elsewhere: set[int] = set()
        for node in self.nodes:
            node.head = named.get(str(node.row.head))
            node.edges = [(named.get(head, head), name) for head, name in edges(node.row.deps)]
        for token in copy.multiword_tokens:
            for word in range(token.first, token.last + 1):
                named[str(word)].token = token.row

    @property
    def words(self) -> list[Node]:
        return [node for node in self.nodes if not node.empty]

    def node(self, name: int | str) -> Node:
        node = self.named.get(str(name), TOP)
        if node is TOP:
            raise WorkbenchError(f"The sentence has no word {name}.")
        return node

    def members(self, token: Word | None) -> list[Node]:
        return [node for node in self.nodes if token and node.token is token]

    def remove(self, node: Node, heir: Node | None) -> None:
        """Take a node out. What depended on it now depends on `heir`."""
        self.nodes.remove(node)
        for other in self.nodes:
            if other.head is node:
                other.head = None if heir is other else heir
            # Only a root may hang from the top.
            new = None if heir is TOP else heir
            moved = [(new if head is node else head, name) for head, name in other.edges]
            other.edges = [(head, name) for head, name in moved if head and head is not other]

    def keep_only(self, part: slice) -> None:
        """Keep a stretch of the nodes. The others are not deleted, but go to another sentence."""
        self._elsewhere = set(range(len(self.nodes))) - set(range(len(self.nodes))[part])
        self.nodes = self.nodes[part]

    def append(self, other: "Draft") -> None:
        """Add the nodes of the sentence that follows."""
        self._sources.append((other.source, len(self.nodes)))
        self.nodes += other.nodes

    def sentence(self) -> Sentence:
        """Number the rows afresh. References to rows that are gone are dropped."""
        built = Sentence([], self.comments, columns=self.columns, line=self.source.line)
        names = self._place_rows(built)
        for node in self.nodes:
            row = node.row
            head = names.get(node.head) if node.head else None
            row.head = int(head) if head else None
            if head is None and not node.empty:
                row.credit(ARC, Author.TOOL)
            found = [
                (source if isinstance(source, str) else names[source], relation)
                for source, relation in node.edges
                if isinstance(source, str) or source in names
            ]
            if found != edges(row.deps):
                row.deps = deps_of(found)
        self._follow_misc(names)
        follow_markers(self.source, built, self._kin)
        keep_connected(self.source, built)
        return finished(self.source, built)

    def _follow_misc(self, names: dict[Node, str]) -> None:
        ends = [start for _, start in self._sources[1:]] + [len(self.nodes)]
        for (source, start), end in zip(self._sources, ends, strict=True):
            old, nodes = node_rows(source), self.nodes[start:end]
            lineage = Lineage(
                old=[row for _, row in old],
                old_ids=[name for name, _ in old],
                new=[node.row for node in nodes],
                new_ids=[names[node] for node in nodes],
                origins=[node.origins for node in nodes],
                elsewhere=self._elsewhere,
            )
            follow_spans(lineage)

    def _place_rows(self, built: Sentence) -> dict[Node, str]:
        names = {TOP: "0"}
        words, tokens, empties = built.words, built.multiword_tokens, built.empty_nodes
        for node in self.nodes:
            if node.empty:
                number = 1 + sum(other.after == len(words) for other in empties)
                empties.append(EmptyNode(len(words), number, node.row))
                names[node] = f"{len(words)}.{number}"
                continue
            words.append(node.row)
            names[node] = str(len(words))
            if tokens and tokens[-1].row is node.token:
                tokens[-1].last = len(words)
            elif node.token:
                tokens.append(MultiwordToken(len(words), len(words), node.token))
        return names


def finished(before: Sentence, after: Sentence) -> Sentence:
    """Bring `# text` up to date, and refuse a sentence that could not be read back."""
    if len(after.words) > MAX_WORDS:
        raise WorkbenchError(f"The sentence would be over the limit of {MAX_WORDS:,} words.")
    if after.spelled != before.spelled and after.comment("text") is not None:
        after.set_comment("text", after.spelled)
    text = conllu.dumps([after])
    if max(map(len, text.split("\n"))) >= MAX_LINE - 1:
        raise WorkbenchError(f"A line would be over the limit of {MAX_LINE:,} characters.")
    try:
        conllu.loads(text)
    except FileFaults as error:
        raise WorkbenchError(f"CoNLL-U cannot hold that: {error.faults[0].cause}.") from None
    return after
