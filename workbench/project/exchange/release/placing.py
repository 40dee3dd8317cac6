"""These functions decide which file each tree of a release goes to, and where in it.

A published tree stays in its file even if the project uses it in another set. So the project's sets
decide only for the trees that are in no file yet.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence

from workbench.project import metadata
from workbench.project.entry import Filter, Split
from workbench.project.exchange.release.published import Outward
from workbench.project.exchange.release.sizes import SETS, SizeRules
from workbench.project.exchange.release.trees import ReleasedTree, word_counts
from workbench.project.exchange.sync.files import set_named
from workbench.project.project import Project
from workbench.treebank import documents, repeats
from workbench.treebank.documents import Opening, Seam
from workbench.treebank.sentence import Sentence
from workbench.wording import counted, remarks

#: A turn of a conversation this short, such as "yeah", recurs naturally, and so does not count as a
#: repeat.
_SHORT_TURN = 5
_NO_KEYS = repeats.Keys(text=None, opening=None, words=None)


def find_homes(trees: Sequence[ReleasedTree], filed: Mapping[int, str], rules: SizeRules) -> None:
    """Put each new tree where the synced folder has it, or else with its document or its set."""
    placed, loose = [], []
    for tree in trees:
        named = set_named(filed.get(tree.entry.id, "")) if tree.entry else None
        if not tree.published_in and named in SETS:
            tree.split = named
        if tree.published_in or named in SETS:
            placed.append(tree)
        else:
            loose.append(tree)
    # If the treebank is one test file and the project trains on some of it, then its sets say
    # nothing about files, and new trees go to test too.
    is_all_test = {tree.split for tree in placed} == {Split.TEST} and any(
        tree.entry and tree.entry.split == Split.TRAIN for tree in placed
    )
    homes = {tree.document: tree.split for tree in placed if _is_named(tree.document)}
    for tree in loose:
        tree.split = Split.TEST if is_all_test else homes.get(tree.document, tree.split)
    words = word_counts(trees)
    if any(rules.faults(words)) and rules.allows_all_as_test(words):
        new = [tree for tree in trees if not tree.published_in]
        _move(trees, dict.fromkeys(new, Split.TEST), rules)


def _is_named(document: str) -> bool:
    """Say whether a document has a name.

    A bare `newdoc` often only ends the document before it, so its sentences need not stay together.
    """
    return bool(document) and not document.startswith("#")


def _move(
    trees: Sequence[ReleasedTree], moves: Mapping[ReleasedTree, Split], rules: SizeRules
) -> None:
    """Make the moves if the sets then have UD's sizes."""
    if not any(rules.faults(words_after(trees, moves))):
        for tree, split in moves.items():
            tree.split = split


def words_after(
    trees: Sequence[ReleasedTree], moves: Mapping[ReleasedTree, Split]
) -> Counter[Split]:
    words = word_counts(tree for tree in trees if tree not in moves)
    for tree, split in moves.items():
        words[split] += len(tree.sentence.words)
    return words


def _short_turns(trees: Sequence[ReleasedTree]) -> set[ReleasedTree]:
    """Return the short sentences that have a speaker, or are part of a longer document."""
    lengths = Counter(tree.document for tree in trees)
    return {
        tree
        for tree in trees
        if sum(word.upos != "PUNCT" for word in tree.sentence.words) <= _SHORT_TURN
        and (
            (tree.document and lengths[tree.document] > 1)
            or any("speaker" in line.partition("=")[0] for line in tree.sentence.comments)
        )
    }


def repeating(trees: Sequence[ReleasedTree]) -> set[ReleasedTree]:
    """Return the new trees of train that repeat dev or test, as they will be written."""
    turns = _short_turns(trees)
    doubtful = [t for t in trees if t.split == Split.TRAIN and not (t.published_in or t in turns)]
    if not doubtful:
        return set()
    held_out = [tree for tree in trees if tree.split != Split.TRAIN and not tree.is_withdrawn]
    held = {key for tree in held_out for key in repeats.keys(tree.sentence)}
    return {tree for tree in doubtful if held and repeats.is_repeat(tree.sentence, held)}


def resplit(
    trees: Sequence[ReleasedTree], rules: SizeRules, *, with_published: bool
) -> dict[ReleasedTree, Split] | None:
    """Return moves that give the sets UD's sizes, or None if there are none.

    Repeats stay together. So do documents if possible, and otherwise paragraphs.
    """
    free = [
        tree
        for tree in trees
        if tree.entry and not tree.is_withdrawn and (with_published or not tree.published_in)
    ]
    fixed = word_counts(set(trees).difference(free))
    turns = _short_turns(trees)
    found = documents.members((tree.sentence for tree in free), lambda each: len(each.words))
    whole = [
        member._replace(
            document=tree.document or None, keys=_NO_KEYS if tree in turns else member.keys
        )
        for tree, member in zip(free, found, strict=True)
    ]
    paragraphs = [member._replace(document=None) for member in whole]
    for members in (whole, paragraphs, [each._replace(paragraph=None) for each in paragraphs]):
        groups = documents.groups(members)
        words = [sum(members[place].size for place in group) for group in groups]
        # A group whose trees are in several sets goes to the most held-out: test before dev, and
        # dev before train.
        homes = [max((free[place].split for place in group), key=SETS.index) for group in groups]
        if placed := rules.meet(words, homes, fixed):
            return {
                free[place]: split
                for group, split in zip(groups, placed, strict=True)
                for place in group
            }
    return None


def remarks_on_moves(trees: Sequence[ReleasedTree], homes: Sequence[Split]) -> list[str]:
    """Say whether a new split divided any documents. `homes` are the trees' earlier sets."""
    files: defaultdict[str, set[Split]] = defaultdict(set)
    for tree in trees:
        files[tree.document].add(tree.split)
    moved = [tree for tree, home in zip(trees, homes, strict=True) if tree.split != home]
    if cut := {tree.document for tree in moved if tree.document and len(files[tree.document]) > 1}:
        return [f"Too long to go whole to one set: {counted(len(cut), 'document')}."]
    return []


def remarks_on_sets(trees: Sequence[ReleasedTree]) -> list[str]:
    """Say how many newly placed trees are in a file other than that of their set."""
    uses = [tree.entry.split for tree in trees if tree.entry and _is_elsewhere(tree)]
    notes = remarks(("In another set than in the project, whose sets are unchanged", len(uses)))
    if Split.TRAIN in uses:
        notes.append("The project's models learnt some of its dev or test: score none on them.")
    return notes


def _is_elsewhere(tree: ReleasedTree) -> bool:
    return bool(tree.entry and not tree.stays and tree.entry.split != tree.split)


def in_file_order(
    project: Project, trees: Sequence[ReleasedTree], outward: Outward
) -> list[ReleasedTree]:
    """Return the trees of one file in order, with their `newdoc` and `newpar` lines mended.

    Published trees keep their order. A new one joins its document, or else comes at the end.
    """
    staying = [tree for tree in trees if tree.stays]
    ranks = {id: rank for rank, id in enumerate(project.ids(Filter(SETS)))}
    arriving = sorted((t for t in trees if not t.stays), key=lambda tree: _rank(tree, ranks))
    present = {tree.document for tree in staying if _is_named(tree.document)}
    joining: defaultdict[str, deque[ReleasedTree]] = defaultdict(deque)
    for tree in arriving:
        if tree.document in present:
            joining[tree.document].append(tree)
    last = {tree.document: tree for tree in staying}
    body = []
    for tree in staying:
        waiting = joining[tree.document]
        while waiting and _rank(waiting[0], ranks) < _rank(tree, ranks):
            body.append(waiting.popleft())
        body.append(tree)
        if tree is last[tree.document]:
            body += waiting
    end = [tree for tree in arriving if tree.document not in present]
    for part in (body, end):
        _mend(project, part, outward)
    # This hands on, in place, what began at the trees that are withdrawn.
    list(documents.selected((tree.sentence, not tree.is_withdrawn) for tree in body))
    body = [tree for tree in body if not tree.is_withdrawn]
    _open_once(body)
    if body and end:
        _begin_afresh(body, end[0].sentence)
    return body + end


def _rank(tree: ReleasedTree, ranks: Mapping[int, int]) -> int:
    return ranks.get(tree.entry.id, -1) if tree.entry else -1


def _mend(project: Project, trees: Sequence[ReleasedTree], outward: Outward) -> None:
    """Begin, in place, each document and paragraph at the first of its sentences among these."""
    seams = metadata.seams(project, [tree.entry.id for tree in trees if tree.entry])
    follows_missing = False
    for tree in trees:
        if tree.entry and not (tree.stays and tree.sentence is tree.published):
            if follows_missing and tree.published:
                # Deleting the sentence before it gave it lines that the file has there still.
                tree.sentence = documents.placed_like(tree.sentence, tree.published)
            elif (seam := seams.get(tree.entry.id)) and seam.opening:
                # The lines come from the project, and may hold a user's name.
                own = tree.entry.sentence.copy()
                seam.mend(own)
                seam._replace(opening=Opening.among(outward(own).comments)).mend(tree.sentence)
            elif seam:
                seam.mend(tree.sentence)
        follows_missing = tree.entry is None


def _open_once(trees: Sequence[ReleasedTree]) -> None:
    """Where a new tree has joined a document, take away a `newdoc` that only repeats it."""
    joined = {tree.document for tree in trees if not tree.stays}
    in_force = ""
    for tree in trees:
        opening = Opening.among(tree.sentence.comments)
        if in_force and opening.name == in_force and tree.document in joined:
            documents.set_opening(tree.sentence, opening._replace(newdoc=""))
        elif opening.newdoc:
            in_force = opening.name


def _begin_afresh(body: Sequence[ReleasedTree], first: Sentence) -> None:
    """Keep the trees that are added to a file out of its last document."""
    opening = Opening.among(first.comments)
    if not opening.newdoc and any(Opening.among(t.sentence.comments).newdoc for t in body):
        opening = opening._replace(newdoc=documents.NEWDOC)
        documents.set_opening(first, opening)
    Seam(closes=bool(opening.newdoc or opening.newpar)).mend(body[-1].sentence)
