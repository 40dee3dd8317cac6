"""These edits split, merge, insert and delete words, and group them into multiword tokens."""

from collections.abc import Sequence

from workbench.errors import WorkbenchError
from workbench.treebank.edits.comments import follow_words
from workbench.treebank.edits.draft import TOP, Draft, Node
from workbench.treebank.edits.misc.glosses import LEMMA_TRANSLIT, TRANSLIT, bond, bound
from workbench.treebank.edits.misc.reminders import SUFFIX
from workbench.treebank.edits.misc.words import divide_misc, inherit_from_token, merged_misc
from workbench.treebank.edits.typos import forget_spelling
from workbench.treebank.edits.values import (
    SPACING,
    blank_row,
    cell,
    misc_value,
    move_misc,
    put_misc,
    set_space,
    take_misc,
)
from workbench.treebank.provenance import UNSPECIFIED
from workbench.treebank.sentence import ARC, EMPTY, TAGS, Author, Cell, Sentence, Word
from workbench.treebank.tree import heads_above


def split_word(sentence: Sentence, word: int, parts: Sequence[str]) -> Sentence:
    """Split a word; the first part keeps its annotation. The text stays as it was written.

    Parts that do not spell the word (French "au" as "à" and "le") become a multiword token.
    """
    forms = [cell("FORM", part) for part in parts]
    if len(forms) < 2:
        raise WorkbenchError("Put a space where the word should be split.")
    draft = Draft(sentence)
    node = draft.node(word)
    forget_spelling(node.row)
    spaces = _spaces_between(node.row.form, forms)
    if spaces is None and not node.token:
        _group(sentence, [node], node.row.form)
        put_misc(node.written, TRANSLIT, misc_value(node.row, TRANSLIT))
    whole = node.row.copy()
    pieces = [node, *(_dependent(sentence, form, node) for form in forms[1:])]
    _respell(node.row, forms[0])
    for piece in pieces:
        piece.token, piece.origins = node.token, node.origins
    others = [*sentence.words[: word - 1], *sentence.words[word:]]
    divide_misc(whole, [piece.row for piece in pieces], others)
    if spaces is not None and not node.token:
        for piece, after in zip(pieces, spaces, strict=False):
            set_space(piece.row, space=after)
    place = draft.nodes.index(node)
    draft.nodes[place : place + 1] = pieces
    return follow_words(sentence, draft.sentence())


def _respell(row: Word, form: str) -> None:
    """Give a word the form left by a split or merge. Its old lemma is then only a guess."""
    if row.lemma != EMPTY:
        row.lemma = form if row.lemma == row.form else row.lemma
        row.credit([Cell.LEMMA], Author.EDIT)
    row.form = form
    row.credit([Cell.SPLIT], Author.PERSON)


def _spaces_between(whole: str, forms: list[str]) -> list[bool] | None:
    """Say whether a space follows each part but the last, or None if they spell another word."""
    spaces, rest = [], whole
    for form in forms:
        if not rest.startswith(form):
            return None
        rest = rest.removeprefix(form)
        spaces.append(rest.startswith(" "))
        rest = rest.removeprefix(" ")
    return None if rest else spaces[:-1]


def _dependent(sentence: Sentence, form: str, head: Node) -> Node:
    """Make a new word, which hangs from its neighbour so that a whole tree stays whole."""
    node = Node(blank_row(sentence, form))
    node.row.credit([Cell.SPLIT], Author.PERSON)
    if head.row.upos != EMPTY:
        node.row.credit(TAGS, Author.EDIT)
    if head.head:
        node.hang(head, UNSPECIFIED)
    if head.edges:
        node.edges = [(head, UNSPECIFIED)]
    return node


def merge_words(sentence: Sentence, word: int) -> Sentence:
    """Merge a word with the next. The one nearer the root gives the tags and the arc.

    A clitic or affix that is written apart, as in *kaːm =iji*, joins its host with no space.
    """
    if word == len(sentence.words):
        raise WorkbenchError("This is the last word: there is none after it to merge with.")
    draft = Draft(sentence)
    first, second = draft.node(word), draft.node(word + 1)
    if first.token is not second.token:
        raise WorkbenchError("These words are not in the same multiword token. Ungroup it first.")
    if Author.MODEL in (first.row.marked_by, second.row.marked_by):
        # An entry divided these words, and the user says that it does not hold here.
        for node in (first, second):
            node.row.drop_proposed_marks()
            node.row.marked_by = Author.PERSON
    forget_spelling(first.row)
    forget_spelling(second.row)
    depths = [len(heads_above(sentence.heads, each)) for each in (word, word + 1)]
    kept, lost = (second, first) if depths[1] < depths[0] else (first, second)
    _fuse(first, second, kept)
    kept.origins = [*kept.origins, *lost.origins]
    draft.remove(lost, kept)
    if kept.token and draft.members(kept.token) == [kept]:
        kept.row.form = kept.token.form
        _ungroup([kept])
    return follow_words(sentence, draft.sentence())


def _fuse(first: Node, second: Node, kept: Node) -> None:
    """Give the kept one of two words the form, the lemma and the MISC of both together."""
    left, right, row = first.row.copy(), second.row.copy(), kept.row
    was = left if kept is first else right
    sign = bond(left, right)
    gap = " " if left.space_after and not first.token and not sign else ""
    form = cell(
        "FORM", bound(left.form, sign, right.form) if sign else left.form + gap + right.form
    )
    row.misc = merged_misc(left, right, first_is_kept=kept is first, gap=gap)
    is_host = sign and sign not in (was.form[0], was.form[-1])
    if is_host:
        # A word with one more clitic or affix is still a form of the same lemma.
        row.form = form
        row.credit([Cell.SPLIT], Author.PERSON)
        if translit := misc_value(was, LEMMA_TRANSLIT):
            put_misc(row, LEMMA_TRANSLIT, translit)
            put_misc(row, LEMMA_TRANSLIT + SUFFIX, None)
    else:
        _respell(row, form)


def insert_word(sentence: Sentence, after: int, form: str) -> Sentence:
    """Insert a word behind word `after`, or at the start for 0."""
    draft = Draft(sentence)
    neighbour = draft.node(after or 1)
    node = _dependent(sentence, cell("FORM", form), neighbour)
    if after and neighbour in draft.members(neighbour.token)[:-1]:
        node.token = neighbour.token
    elif after:
        move_misc(neighbour.written, node.row, SPACING)
    place = draft.nodes.index(neighbour)
    draft.nodes.insert(place + 1 if after else place, node)
    return follow_words(sentence, draft.sentence())


def delete_word(sentence: Sentence, word: int) -> Sentence:
    """Delete a word. Its dependents pass to its head; a root's first dependent takes its place."""
    if len(sentence.words) == 1:
        raise WorkbenchError("A sentence needs at least one word.")
    draft = Draft(sentence)
    node = draft.node(word)
    dependents = [other for other in draft.words if other.head is node and other is not node]
    heir = None if node.head is node else node.head
    if heir is TOP and dependents:
        heir = min(dependents, key=lambda other: other.row.upos == "PUNCT")
        dependents.remove(heir)
        heir.hang(TOP, node.row.deprel)
    for other in dependents:
        other.row.credit(ARC, Author.EDIT)
    if word > 1 and not node.token and node.row.space_after:
        set_space(draft.node(word - 1).written, space=True)
    draft.remove(node, heir)
    if len(rest := draft.members(node.token)) == 1:
        _ungroup(rest)
    return follow_words(sentence, draft.sentence(), deleted=word)


def group_words(sentence: Sentence, first: int, last: int, form: str = "") -> Sentence:
    """Make words `first` to `last` one multiword token, spelled `form` or as they run together."""
    if last <= first:
        raise WorkbenchError("A multiword token needs two words or more.")
    draft = Draft(sentence)
    members = [draft.node(word) for word in range(first, last + 1)]
    if any(other not in members for node in members for other in draft.members(node.token)):
        raise WorkbenchError("That would cut through another multiword token. Ungroup it first.")
    _group(sentence, members, cell("FORM", form or "".join(node.row.form for node in members)))
    return draft.sentence()


def _group(sentence: Sentence, members: list[Node], form: str) -> None:
    token = blank_row(sentence, form)
    move_misc(members[-1].written, token, SPACING)
    for node in members:
        node.token = token
        take_misc(node.row, SPACING)
        node.row.credit([Cell.SPLIT], Author.PERSON)


def ungroup_words(sentence: Sentence, word: int) -> Sentence:
    """Remove the multiword token that this word is in. Its words stay."""
    draft = Draft(sentence)
    members = draft.members(draft.node(word).token)
    if not members:
        raise WorkbenchError("This word is not part of a multiword token.")
    _ungroup(members)
    return draft.sentence()


def _ungroup(members: list[Node]) -> None:
    token = members[0].written
    apart = token.form not in (EMPTY, "".join(node.row.form for node in members))
    for node in members:
        node.token = None
        node.row.credit([Cell.SPLIT], Author.PERSON)
        set_space(node.row, space=apart)
    take_misc(members[-1].row, SPACING)
    inherit_from_token(token, [node.row for node in members])
