"""These functions settle the differences between two annotators, in steps that can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.project.db.journal import StepKind
from workbench.project.entry import Entry, Filter, Status
from workbench.project.exchange.team import comparing
from workbench.project.exchange.team.accepting import (
    Adoption,
    SetFor,
    adopt,
    keep_the_rest,
    same_set,
    vouched,
)
from workbench.project.exchange.team.comparing import ME, PairReview
from workbench.project.exchange.team.differences import (
    Difference,
    Part,
    Pieces,
    between,
    combined,
    from_gold,
    taken,
    under_comments_of,
)
from workbench.project.exchange.team.offers import completed, offer
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.treebank import edits
from workbench.treebank.sentence import ROOT, Sentence
from workbench.treebank.tree import depths, tree_fault
from workbench.wording import counted, remarks

_STALE = "The sentence has changed meanwhile. Look at it again."

#: For one sentence, this maps each difference's key to the annotator whose version was chosen.
Choices = dict[str, str]


def settle(
    project: Project,
    review: PairReview,
    difference: Difference,
    theirs: bool,
    set_for: SetFor = same_set,
) -> None:
    """Choose the version of `review.name` if `theirs`, or else the other."""
    is_gold = difference.entry.status == Status.ACCEPTED
    if is_gold and theirs and not review.against:
        take_theirs(project, review.name, difference)
    else:
        settle_all(project, review, [difference], theirs=theirs, set_for=set_for)


def settle_all(
    project: Project,
    review: PairReview,
    differences: Sequence[Difference],
    theirs: bool,
    set_for: SetFor = same_set,
) -> None:
    """Settle all these differences for one side, or none of them if any fails.

    A sentence that is not gold yet becomes gold with the last choice in it.
    """
    name, other = review.name, review.against or ME
    winner = name if theirs else other
    by_sentence: dict[int, list[Difference]] = {}
    for each in differences:
        by_sentence.setdefault(each.entry.id, []).append(each)
    with project.transaction():
        choices = returned.choices(project, name, other)
        for id, chosen in by_sentence.items():
            entry, made = project.entry(id), choices.get(id, {})
            if review.against:
                trees = {
                    each: returned.trees(project, each, id)[id].latest for each in review.names
                }
                choices[id] = _between_colleagues(
                    project, entry, trees, chosen, winner, made, set_for
                )
            elif entry.status != chosen[0].entry.status:
                raise WorkbenchError(_STALE)
            elif entry.status != Status.ACCEPTED:
                choices[id] = _with_own_work(project, entry, name, chosen, winner, made, set_for)
            elif theirs:
                _take_those_open(project, name, id, chosen[0].pieces, chosen)
            else:
                returned.keep(project, name, id, [each.key for each in chosen])
        if choices:
            returned.put_choices(project, name, other, choices)


def settle_rows(
    project: Project, review: PairReview, rows: Sequence[int], *, theirs: bool, set_for: SetFor
) -> list[str]:
    """Settle these rows of the differences, counted from 1, or else all. Returns what to say."""
    listed = review.differences
    if rows and max(rows) > len(listed):
        raise WorkbenchError(f"The list has only {counted(len(listed), 'row')}.")
    chosen = [listed[row - 1] for row in sorted(set(rows))] if rows else listed
    unfinished = {each.entry.id for each in chosen if each.entry.status != Status.ACCEPTED}
    settle_all(project, review, chosen, theirs=theirs, set_for=set_for)
    left = comparing.review(project, review.name, review.against).differences
    made_gold = set(project.ids(Filter(status=Status.ACCEPTED, ids=unfinished)))
    no_tree = unfinished - made_gold - {each.entry.id for each in left}
    # Taking one arc can take others with it, so more may be settled than were chosen.
    settled = max(len(listed) - len(left), len(chosen))
    return [
        f"Settled {counted(settled, 'difference')}; {len(left):,} left.",
        *remarks(
            ("Made gold", len(made_gold)),
            ("Left for you to finish, since the choices make no whole tree", len(no_tree)),
        ),
    ]


def reopen(project: Project, name: str, against: str | None = None) -> None:
    """List again the differences that were settled without changing a tree."""
    with project.transaction() as db:
        returned.put_choices(project, name, against or ME, {})
        if not against:
            for id, comparison in returned.comparisons(project, name).items():
                returned.put_comparison(db, name, id, replace(comparison, kept=()))


def take_theirs(project: Project, name: str, difference: Difference) -> None:
    """Take one difference. Where their head would close a cycle, the arcs on the way follow."""
    entry, theirs = project.entry(difference.entry.id), difference.other
    mine = entry.sentence
    if difference.key not in (each.key for each in between(entry, [mine], difference.pieces)):
        raise WorkbenchError(_STALE)
    added = []
    if difference.part == Part.WORDS:
        entry.sentence = vouched(under_comments_of(mine, completed(theirs, mine)))
        rest = map(vouched, difference.pieces[1:])
        added = [
            (entry.id, Entry(id=0, sentence=each, split=entry.split, status=entry.status))
            for each in rest
        ]
    elif difference.part == Part.ARC:
        entry.sentence = _with_their_arc(mine, theirs, difference.word)
    else:
        entry.sentence = taken(mine, difference)
    project.commit(f"Take {name}'s version", [entry], added, kind=StepKind.FROM_COLLEAGUE)


def _take_those_open(
    project: Project, name: str, id: int, pieces: Pieces, chosen: Sequence[Difference]
) -> None:
    """Take these differences into a gold tree, skipping any that an earlier arc has settled."""
    for wanted in chosen:
        for each in from_gold(project.entry(id), pieces):
            if (each.word, each.what) == (wanted.word, wanted.what):
                take_theirs(project, name, each)


def _with_choices(
    entry: Entry,
    found: Sequence[Difference],
    chosen: Sequence[Difference],
    winner: str,
    made: Choices,
) -> Choices:
    """Return the choices already `made`, together with `winner` for each of the `chosen`."""
    keys = {each.either_way for each in found}
    if any(each.either_way not in keys for each in chosen):
        raise WorkbenchError(_STALE)
    if entry.status != Status.ACCEPTED and keys <= made.keys():
        made = {}  # The settling was undone, and begins again.
    return made | {each.either_way: winner for each in chosen}


def _with_own_work(
    project: Project,
    entry: Entry,
    name: str,
    chosen: Sequence[Difference],
    winner: str,
    made: Choices,
    set_for: SetFor,
) -> Choices:
    """Settle between a colleague's tree and the user's work on a sentence that is not gold yet.

    If the choices leave no whole tree, the sentence stays as it is, for the user to finish.
    """
    trees = {name: returned.trees(project, name, entry.id)[entry.id].latest}
    offered = offer(project, entry, trees[name])
    made = _with_choices(entry, offered.questions, chosen, winner, made)
    if all(each.either_way in made for each in offered.questions):
        theirs = [each for each in offered.questions if made[each.either_way] == name]
        pieces = combined(offered.pieces, theirs)
        if all(each.is_tree for each in pieces):
            adopt(project, f"Settle with {name}", [Adoption(entry, pieces, trees)], set_for)
            keep_the_rest(project, entry.id, trees)
    return made


def _between_colleagues(
    project: Project,
    entry: Entry,
    trees: Mapping[str, Pieces],
    chosen: Sequence[Difference],
    winner: str,
    made: Choices,
    set_for: SetFor,
) -> Choices:
    """Settle between two colleagues' trees, and return the choices made so far.

    Whatever goes against the user's own work is left to be settled between her and them.
    """
    first, second = trees
    found = between(entry, trees[first], trees[second])
    made = _with_choices(entry, found, chosen, winner, made)
    settled = {(each.word, each.what) for each in found if each.either_way in made}
    if entry.status == Status.ACCEPTED:
        _take_those_open(project, winner, entry.id, trees[winner], chosen)
    elif all(each.either_way in made for each in found):
        pieces = combined(trees[first], [each for each in found if made[each.either_way] == second])
        if fault := tree_fault(pieces[0].heads):
            raise WorkbenchError(
                f"Together with your other choices in this sentence, that makes no tree: "
                f"{fault}. Choose the other version, or list the differences again."
            )
        offered = offer(project, entry, pieces)
        if not offered.is_tree:
            raise WorkbenchError(
                f"You have changed “{entry.sentence.text}” so that their tree does not fit it. "
                f"Settle it between yourself and {winner}."
            )
        adoption = Adoption(entry, offered.pieces, trees)
        adopt(project, f"Settle between {first} and {second}", [adoption], set_for)
        settled -= {(each.word, each.what) for each in offered.questions}
    _keep_settled(project, entry.id, trees, settled)
    return made


def _keep_settled(
    project: Project, id: int, trees: Mapping[str, Pieces], places: set[tuple[int, str]]
) -> None:
    """Make sure that what was settled between two colleagues is not asked again of either."""
    entry = project.entry(id)
    if entry.status == Status.ACCEPTED:
        for name, pieces in trees.items():
            keys = [
                each.key for each in from_gold(entry, pieces) if (each.word, each.what) in places
            ]
            returned.keep(project, name, id, keys)


def _with_their_arc(mine: Sentence, theirs: Sentence, word: int) -> Sentence:
    """Return the user's tree with their arc for a word, and any more that a whole tree needs.

    Every arc in the result is one that a person made.
    """
    heads = mine.heads
    followed: set[int] = set()

    def take(start: int) -> None:
        """Take their arcs from a word upwards, until it hangs from the root again."""
        number: int | None = start
        while number and (number == start or depths(heads)[start - 1] is None):
            followed.add(number)
            heads[number - 1] = theirs.words[number - 1].head
            number = heads[number - 1]

    take(word)
    if heads.count(ROOT) > 1:
        for number, my in enumerate(mine.words, 1):
            if my.head == ROOT:
                take(number)
    settled = edits.unlock(edits.confirm(mine, range(1, len(heads) + 1)), followed)
    return edits.confirm(edits.with_arcs(settled, theirs), followed)
