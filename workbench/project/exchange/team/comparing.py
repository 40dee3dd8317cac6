"""These functions compare any two annotators, measuring agreement on the first trees of each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.differences import (
    Difference,
    Pieces,
    between,
    combined,
    disputes,
    from_gold,
)
from workbench.project.exchange.team.matching import pair_files
from workbench.project.exchange.team.offers import TreeOffer, offer
from workbench.project.person import name_of
from workbench.project.project import Project
from workbench.project.reviews import reviews
from workbench.project.stored import returned
from workbench.project.stored.returned import Adjudication
from workbench.scoring.agreement import Agreement, agreement
from workbench.treebank import gold
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Cell, Sentence

#: This stands for the user in the record of choices. No colleague can have an empty name.
ME = ""


@dataclass(frozen=True)
class PairReview:
    """This says how two annotators compare, and what is still to be settled between them."""

    name: str
    #: This is the other colleague, or None if `name` is compared with the user.
    against: str | None
    agreement: Agreement
    differences: list[Difference]
    #: This counts the sentences that the two have split into different words.
    split_otherwise: int
    #: These trees can be made gold with nothing to settle, because all who returned the sentence
    #: agree, and the tree replaces nothing that the user did.
    ready: list[TreeOffer] = field(default_factory=list)
    #: These trees wait because they go against what the user did to the sentence.
    waiting: list[TreeOffer] = field(default_factory=list)
    #: These colleagues differ from `name` on a sentence that is not gold yet.
    disputed_by: list[str] = field(default_factory=list)
    #: When two files are compared, these sentences of the second could be any of several in the
    #: first.
    in_doubt: list[Sentence] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.against, self.name] if self.against else [self.name]

    @property
    def undisputed(self) -> list[int]:
        return [each.entry.id for each in self.ready]


def known_name(project: Project, typed: str) -> str:
    known = returned.annotators(project)
    if (name := typed if typed in known else name_of(typed, known)) not in known:
        listed = ", ".join(known) or "none yet"
        raise WorkbenchError(f"No colleague's version is called {typed!r}. There are: {listed}.")
    return name


def review(project: Project, name: str, against: str | None = None) -> PairReview:
    """Return the agreement before anything was settled, and the differences that are still open."""
    name = known_name(project, name)
    if against:
        against = known_name(project, against)
    if name == against:
        raise WorkbenchError("Choose two different annotators.")
    trees = {each: returned.trees(project, each) for each in returned.annotators(project)}
    theirs = trees.pop(name)
    ids = [id for id in theirs if not against or id in trees[against]]
    entries = list(project.entries(Filter(ids=ids)))
    choices = returned.choices(project, name, against or ME)
    comparisons = returned.comparisons(project, name)
    differences: list[Difference] = []
    ready, waiting, disputed_by = [], [], []
    for entry in entries:
        latest, made = theirs[entry.id].latest, choices.get(entry.id, {})
        if against:
            found = between(entry, trees[against][entry.id].latest, latest)
            left = [each for each in found if each.either_way not in made]
            if left or entry.status == Status.ACCEPTED:
                differences += left
            else:
                # Every choice was made and yet the tree is not gold, so the settling was undone.
                differences += found
        elif entry.status == Status.ACCEPTED:
            kept = comparisons[entry.id].kept
            differences += [each for each in from_gold(entry, latest) if each.key not in kept]
        if entry.status == Status.ACCEPTED:
            continue
        others = [
            other
            for other, versions in trees.items()
            if entry.id in versions and disputes(entry, versions[entry.id].latest, latest)
        ]
        disputed_by += others
        offered = offer(project, entry, latest)
        if others and offered.is_tree:
            continue
        if not offered.questions:
            ready.append(offered)
        elif questions := open_questions(offered, name, made):
            waiting.append(offered)
            if not against:
                differences += questions
    if against:
        pairs = [(trees[against][id].first, theirs[id].first) for id in ids]
    else:
        own = _own_trees(project, {id: comparisons[id] for id in ids})
        pairs = [([tree], theirs[id].first) for id, tree in own.items()]
    return replace(
        _measured(name, against, pairs, differences, project.knowledge.unannotated()),
        ready=ready,
        waiting=waiting,
        disputed_by=list(dict.fromkeys(disputed_by)),
    )


def open_questions(offered: TreeOffer, name: str, made: Mapping[str, str]) -> list[Difference]:
    """Return the questions with no choice `made`, or all of them if the settling was undone."""
    if left := [each for each in offered.questions if each.either_way not in made]:
        return left
    taken = [each for each in offered.questions if made[each.either_way] == name]
    was_gold = all(each.is_tree for each in combined(offered.pieces, taken))
    return offered.questions if was_gold else []


def review_files(names: tuple[str, str], ours: Pieces, theirs: Pieces) -> PairReview:
    """Compare the finished trees of two files, which may have their sentences in any order."""
    paired, in_doubt = pair_files(ours, theirs)
    pairs = [([a], [b]) for a, b in paired if gold.is_gold(a) and gold.is_gold(b)]
    in_doubt = [each for each in in_doubt if gold.is_gold(each)]
    if not pairs:
        cause = " that their ids tell apart from its repeats" if in_doubt else ""
        raise WorkbenchError(f"The two files have no finished sentence in common{cause}.")
    differences = [
        each
        for first, second in pairs
        for each in between(
            Entry(id=0, sentence=first[0], split=Split.POOL, status=Status.RAW), first, second
        )
    ]
    if names[0] == names[1]:
        names = f"{names[0]} (1)", f"{names[1]} (2)"
    return replace(_measured(names[1], names[0], pairs, differences), in_doubt=in_doubt)


def own_tree(project: Project, id: int, comparison: Adjudication) -> Sentence | None:
    """Return the user's tree as it was before anything could be settled, if she had one."""
    if comparison.own is not None:
        return next(iter(conllu.loads(comparison.own)), None)
    versions = (each.entry for each in project.history(id))
    return next((each.sentence for each in versions if each.status == Status.ACCEPTED), None)


def _own_trees(project: Project, comparisons: Mapping[int, Adjudication]) -> dict[int, Sentence]:
    """Return the user's own trees, each with its review in a comment as a colleague's tree has."""
    checked = reviews(project, comparisons)
    trees = {}
    for id, comparison in comparisons.items():
        if tree := own_tree(project, id, comparison):
            marks.set_review(tree, checked.get(id))
            trees[id] = tree
    return trees


def _measured(
    name: str,
    against: str | None,
    pairs: Sequence[tuple[Pieces, Pieces]],
    differences: list[Difference],
    unannotated: Collection[Cell] = (),
) -> PairReview:
    alike = [(a, b) for a, b in pairs if [each.forms for each in a] == [each.forms for each in b]]
    ours, theirs = ([tree for pair in alike for tree in pair[side]] for side in (0, 1))
    measured = agreement(ours, theirs, is_unchanged=marks.is_unchanged, unannotated=unannotated)
    return PairReview(name, against, measured, differences, split_otherwise=len(pairs) - len(alike))
