"""These functions make colleagues' trees gold, in steps that can be undone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.project import reviews
from workbench.project.db import journal, rows
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.comparing import PairReview, own_tree
from workbench.project.exchange.team.differences import Part, Pieces, between, from_gold
from workbench.project.exchange.team.offers import TreeOffer, offer
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.treebank import gold, provenance
from workbench.treebank.changes import words_changed
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.wording import counted, remarks

#: Such a function gives the set for an entry that is being accepted, as
#: `keeping_aside.set_on_accepting` does.
SetFor = Callable[[Project, Entry], Split]


def same_set(project: Project, entry: Entry) -> Split:
    return entry.split


@dataclass(frozen=True)
class Adoption:
    """An adoption is one sentence that is to become gold, with the tree that it gets."""

    entry: Entry
    pieces: Pieces
    #: These are the colleagues who are credited, each with the tree that they returned.
    credited: Mapping[str, Pieces]


def effects(offers: Sequence[TreeOffer]) -> list[str]:
    """Say what accepting these trees does, besides making them gold."""
    sentences: Counter[str] = Counter()
    for each in offers:
        found = between(each.entry, [each.entry.sentence], each.pieces[:1])
        cases = {
            "added" if difference.mine == EMPTY else "changed"
            for difference in found
            if difference.part in (Part.MISC, Part.COMMENT)
        }
        if len(each.pieces) == 1 and each.pieces[0].forms != each.entry.sentence.forms:
            cases.add("words")
        sentences.update(cases)
    return remarks(
        ("Added, by cutting sentences in pieces", sum(len(each.pieces) - 1 for each in offers)),
        ("With words respelt, split or joined", sentences["words"]),
        ("With glosses, other MISC items or comments added", sentences["added"]),
        ("With MISC items or comments changed", sentences["changed"]),
        ("With what you changed after dealing kept", sum(each.changed_since for each in offers)),
        (
            "Accepted just as the model proposed them",
            sum(marks.is_unchanged(*each.returned) for each in offers),
        ),
    )


def outlook(review: PairReview) -> list[str]:
    """Say what accepting the undisputed trees would do."""
    return [f"Would accept {counted(len(review.ready), 'tree')}.", *effects(review.ready)]


def accept_theirs(
    project: Project, name: str, ids: Sequence[int], set_for: SetFor = same_set
) -> list[str]:
    """Accept a colleague's trees of sentences that are not gold yet, and return what to say.

    Everyone who returned the same tree is credited. A tree that goes against the user's own work is
    left for her to settle.
    """
    trees = {each: returned.trees(project, each) for each in returned.annotators(project)}
    with project.transaction():
        offers = [
            offer(project, entry, trees[name][entry.id].latest)
            for entry in project.entries(Filter(ids=ids))
            if entry.status != Status.ACCEPTED
        ]
        offers = [each for each in offers if not each.questions]
        by_credit: dict[tuple[str, ...], list[Adoption]] = {}
        for each in offers:
            id = each.entry.id
            credited = {
                other: versions[id].latest
                for other, versions in trees.items()
                if id in versions
                and (other == name or not between(each.entry, versions[id].latest, each.returned))
            }
            adoption = Adoption(each.entry, each.pieces, credited)
            by_credit.setdefault(tuple(credited), []).append(adoption)
        for names, adoptions in by_credit.items():
            adopt(project, f"Accept {' and '.join(names)}'s trees", adoptions, set_for)
        for each in offers:
            if each.changed_since:
                keep_the_rest(project, each.entry.id, {name: each.returned})
    dev = set(project.ids(Filter(Split.DEV)))
    aside = sum(each.entry.split != Split.DEV and each.entry.id in dev for each in offers)
    return [
        f"Accepted {counted(len(offers), 'tree')}.",
        *effects(offers),
        *remarks(("Kept aside as dev", aside)),
    ]


def adopt(project: Project, label: str, adoptions: Sequence[Adoption], set_for: SetFor) -> None:
    """Make these trees gold in one step, each with a record of how it was checked."""
    if not adoptions:
        return
    author = ", ".join(sorted({name for each in adoptions for name in each.credited}))
    annotators = returned.annotators(project)
    added: list[int] = []
    with project.transaction() as db:
        step = journal.begin(
            db, label, is_import=False, author=author, kind=journal.StepKind.FROM_COLLEAGUE
        )
        for each in adoptions:
            id = each.entry.id
            for name in annotators:
                for comparison in returned.comparisons(project, name, id).values():
                    # Record that the user had no tree of her own. Otherwise, agreement would later
                    # be measured as if the adopted tree were hers.
                    if own_tree(project, id, comparison) is None:
                        returned.put_comparison(db, name, id, replace(comparison, own=""))
            first, *rest = map(vouched, each.pieces)
            entry = replace(each.entry, sentence=first, status=Status.ACCEPTED)
            # Each is written before the next is asked about, since whose turn it is to be kept
            # aside depends on how many have been accepted.
            entry.split = set_for(project, entry)
            journal.replace(db, step, id, rows.encode_edited(entry))
            ids = [id]
            for piece in rest:
                split = project.entry(id).split
                row = rows.encode_edited(
                    Entry(id=0, sentence=piece, split=split, status=Status.ACCEPTED)
                )
                ids.append(journal.insert(db, step, ids[-1], row))
            for place, sentence in enumerate(ids):
                if checked := _review(each, place):
                    reviews.record(db, sentence, step, checked)
            added += ids[1:]
        journal.finish(db, step)
        changed = [each.entry.id for each in adoptions]
        project.announce(Change(label, changed + added, structural=bool(added), added=added))


def keep_the_rest(project: Project, id: int, trees: Mapping[str, Pieces]) -> None:
    """Count as settled every way in which these colleagues' trees differ from the gold one."""
    entry = project.entry(id)
    for name, pieces in trees.items():
        returned.keep(project, name, id, [each.key for each in from_gold(entry, pieces)])


def vouched(tree: Sentence) -> Sentence:
    """Return a copy with no marks, in which every cell counts as checked by a person."""
    copy = marks.without_marks(tree)
    provenance.vouch(copy)
    gold.unmark(copy)
    return copy


def _review(adoption: Adoption, place: int) -> reviews.TreeReview | None:
    """Return the review of whoever changed most, or None if that is not known.

    A tree counts as unchanged only if everyone accepted it unchanged.
    """
    tree = adoption.pieces[place]
    versions = [each[place] for each in adoption.credited.values() if len(each) > place]
    known = [(found, each) for each in versions if (found := marks.review_of(each))]
    if not known:
        return None
    most, theirs = max(known, key=lambda pair: (not pair[0].is_unchanged, pair[0].changed))
    if most.is_unchanged and len(known) < len(versions):
        return None
    words = len(tree.words)
    changed = max(most.changed, words_changed(theirs, tree))
    return reviews.TreeReview(words=words, changed=min(changed, words), proposed=most.proposed)
