"""Making gold of what colleagues returned, in steps that the user takes and can undo."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team.comparing import (
    ARC,
    WORDS,
    Difference,
    Pieces,
    Review,
    between,
    from_gold,
    own_tree,
)
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.treebank import edits, gold, provenance
from workbench.treebank.sentence import ROOT, Sentence
from workbench.treebank.tree import depths, tree_fault

_STALE = "The sentence has changed meanwhile. Look at it again."


def settle(project: Project, review: Review, difference: Difference, theirs: bool) -> None:
    """Choose the version of `review.name` if `theirs`, or else the other."""
    if review.against:
        _choose(project, review.against, review.name, difference, theirs)
    else:
        (take_theirs if theirs else keep_mine)(project, review.name, difference)


def settle_all(
    project: Project, review: Review, differences: Sequence[Difference], theirs: bool
) -> None:
    """All of them or none. One that followed an earlier arc is passed over."""
    with project.transaction():
        for each in differences:
            still_open = from_gold(project.entry(each.entry.id), each.pieces)
            if review.against or each.key in (other.key for other in still_open):
                settle(project, review, each, theirs)


def keep_mine(project: Project, name: str, difference: Difference) -> None:
    id = difference.entry.id
    with project.transaction() as db:
        before = returned.comparisons(project, name, id)[id]
        returned.put_comparison(db, name, id, replace(before, kept=(*before.kept, difference.key)))


def reopen(project: Project, name: str, against: str | None = None) -> None:
    """List again the differences that were settled without changing a tree."""
    if against:
        returned.put_choices(project, name, against, {})
        return
    with project.transaction() as db:
        for id, comparison in returned.comparisons(project, name).items():
            returned.put_comparison(db, name, id, replace(comparison, kept=()))


def take_theirs(project: Project, name: str, difference: Difference) -> None:
    """Take one difference. Where their head would close a cycle, the arcs on the way follow."""
    entry, theirs, word = project.entry(difference.entry.id), difference.other, difference.word
    mine = entry.sentence
    if difference.key not in (each.key for each in between(entry, [mine], difference.pieces)):
        raise WorkbenchError(_STALE)
    added: list[tuple[int | None, Entry]] = []
    if difference.what == WORDS:
        entry, added = _with_pieces(entry, difference.pieces)
    elif difference.what == ARC:
        entry.sentence = _with_their_arc(mine, theirs, word)
    else:
        entry.sentence = edits.set_field(mine, word, difference.what, difference.theirs)
    project.commit(f"Take {name}'s version", [entry], added)


def accept_theirs(project: Project, name: str, ids: Sequence[int]) -> None:
    """Accept their trees of sentences not yet gold, crediting all who returned the same."""
    trees = {each: returned.trees(project, each) for each in returned.annotators(project)}
    by_credit: dict[tuple[str, ...], list[tuple[Entry, Pieces]]] = {}
    for entry in project.entries(Filter(ids=ids)):
        if entry.status != Status.ACCEPTED:
            pieces = trees[name][entry.id].latest
            alike = tuple(
                each
                for each, versions in trees.items()
                if entry.id in versions and not between(entry, versions[entry.id].latest, pieces)
            )
            by_credit.setdefault(alike, []).append((entry, pieces))
    with project.transaction():
        for names, accepted in by_credit.items():
            _accept(project, f"Accept {' and '.join(names)}'s trees", names, accepted)


def _accept(
    project: Project, label: str, names: Sequence[str], trees: Sequence[tuple[Entry, Pieces]]
) -> None:
    changed, added = [], []
    with project.transaction() as db:
        for name in returned.annotators(project):
            comparisons = returned.comparisons(project, name)
            for id in {entry.id for entry, _ in trees} & comparisons.keys():
                # No agreement may take a colleague's tree for the user's own.
                if own_tree(project, id, comparisons[id]) is None:
                    returned.put_comparison(db, name, id, replace(comparisons[id], own=""))
        for entry, pieces in trees:
            first, rest = _with_pieces(replace(entry, status=Status.ACCEPTED), pieces)
            changed.append(first)
            added += rest
        # The first piece leaves the pool as it is accepted, and the others go with it.
        for _, piece in added:
            piece.split = Split.TRAIN if piece.split == Split.POOL else piece.split
        project.commit(label, changed, added, author=", ".join(sorted(names)))


def _choose(project: Project, first: str, second: str, chosen: Difference, later: bool) -> None:
    """Between two colleagues. The last choice in a sentence makes it gold, and none before."""
    entry, winner = project.entry(chosen.entry.id), second if later else first
    trees = {
        name: returned.trees(project, name, entry.id)[entry.id].latest for name in (first, second)
    }
    found = between(entry, trees[first], trees[second])
    keys = {each.either_way for each in found}
    if chosen.either_way not in keys:
        raise WorkbenchError(_STALE)
    choices = returned.choices(project, first, second)
    made = choices.get(entry.id, {})
    if entry.status != Status.ACCEPTED and keys <= made.keys():
        made = {}
    made = choices[entry.id] = made | {chosen.either_way: winner}
    with project.transaction():
        if entry.status == Status.ACCEPTED:
            for each in from_gold(entry, trees[winner]):
                if (each.word, each.what) == (chosen.word, chosen.what):
                    take_theirs(project, winner, each)
        elif keys <= made.keys():
            taken = [each for each in found if made[each.either_way] == second]
            pieces = _combined(trees[first], taken)
            if fault := tree_fault(pieces[0].heads):
                raise WorkbenchError(
                    f"Together with your other choices in this sentence, that makes no tree: "
                    f"{fault}. Choose the other version, or list the differences again."
                )
            label = f"Settle between {first} and {second}"
            _accept(project, label, sorted(trees), [(entry, pieces)])
        returned.put_choices(project, first, second, choices)
        _keep_settled(project, entry.id, trees, [d for d in found if d.either_way in made])


def _keep_settled(
    project: Project, id: int, trees: Mapping[str, Pieces], settled: Sequence[Difference]
) -> None:
    """What was decided between two colleagues is not asked again between either and the user."""
    entry, places = project.entry(id), {(each.word, each.what) for each in settled}
    for name, pieces in trees.items() if entry.status == Status.ACCEPTED else ():
        for each in from_gold(entry, pieces):
            if (each.word, each.what) in places:
                keep_mine(project, name, each)


def _combined(base: Pieces, taken: Sequence[Difference]) -> Pieces:
    tree = base[0].copy()
    for each in taken:
        if each.what == WORDS:
            return each.pieces
        word, theirs = tree.words[each.word - 1], each.other.words[each.word - 1]
        for name in ("head", "deprel", "deps") if each.what == ARC else (each.what.lower(),):
            setattr(word, name, getattr(theirs, name))
    return [tree, *base[1:]]


def _with_their_arc(mine: Sentence, theirs: Sentence, word: int) -> Sentence:
    """The tree stays whole, and every arc in it stays one that a person made."""
    heads = mine.heads
    taken: set[int] = set()

    def take(start: int) -> None:
        """Their arcs, from a word upwards, until it hangs from the root again."""
        number: int | None = start
        while number and (number == start or depths(heads)[start - 1] is None):
            taken.add(number)
            heads[number - 1] = theirs.words[number - 1].head
            number = heads[number - 1]

    take(word)
    if heads.count(ROOT) > 1:
        for number, my in enumerate(mine.words, 1):
            if my.head == ROOT:
                take(number)
    settled = edits.unlock(edits.confirm(mine, range(1, len(heads) + 1)), taken)
    return edits.confirm(edits.with_arcs(settled, theirs), taken)


def _with_pieces(entry: Entry, pieces: Pieces) -> tuple[Entry, list[tuple[int | None, Entry]]]:
    """Their words and tree under the user's comments, and the entries to add after it."""
    first, *rest = copies = [each.copy() for each in pieces]
    first.comments = list(entry.sentence.comments)
    if entry.sentence.comment("text") is not None:
        first.set_comment("text", pieces[0].text)
    for each in copies:
        provenance.vouch(each)
        gold.unmark(each)
    added = [Entry(0, each, entry.split, entry.status) for each in rest]
    return replace(entry, sentence=first), [(entry.id, each) for each in added]
