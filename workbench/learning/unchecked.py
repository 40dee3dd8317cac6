"""The one rule for which accepted trees show enough checking to be scored against.

A model agrees with its own proposals, so trees that were accepted unread make it look perfect.
But a short sentence is often right as proposed, and leaving all those out would lower the score.
So unchanged trees stay while there are no more of them than the corrections make likely.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.project.datasets import gold_entries
from workbench.project.entry import OWN_SETS, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.reviews import TreeReview, reviews
from workbench.scoring.attachment import Evaluation
from workbench.treebank.gold import is_marked
from workbench.treebank.sentence import Sentence
from workbench.wording import counted

#: Errors come in clusters, so a tree is wholly right about as often as if its words were wrong
#: independently at this share of the true rate.
_CLUSTERING = 0.5
#: By chance, unchanged trees may hold more words than is expected. They are allowed this share of
#: all words more, and on top of that about one sentence.
_LEEWAY = 0.1
_LEEWAY_WORDS = 20
#: If many trees were accepted unread, the changed ones are kept only if there are this many.
_FEWEST_CHANGED = 10
#: No parser is so good that a check finds less than this share of its arcs wrong.
_FEWEST_WRONG_ARCS = 0.02
#: In fewer words than this, a parser may be perfect by luck.
_FEWEST_TELLING_WORDS = 200

ADVICE = (
    "Correct them in the Editor, or move them to train and annotate others without the proposal."
)


def checked_places(found: Sequence[TreeReview | None]) -> list[int]:
    """Return the places of the trees that may be scored against. An imported tree has no review."""
    proposed = {place: each for place, each in enumerate(found) if each and each.proposed}
    kept = proposed
    if too_many_unchanged([*proposed.values()]):
        kept = {place: each for place, each in proposed.items() if _arcs_changed(each)}
        if len(kept) < _FEWEST_CHANGED:
            kept = {}
    arcs = sum(map(_arcs_changed, kept.values()))
    if arcs < _FEWEST_WRONG_ARCS * sum(each.words for each in kept.values()):
        kept = {}
    return [place for place in range(len(found)) if place in kept or place not in proposed]


def _arcs_changed(review: TreeReview) -> int:
    """Count a tree's changed arcs.

    Only these show a check, since a bulk change of tags or lemmas reaches unread trees too.
    """
    return review.changed if review.arcs is None else review.arcs


def too_many_unchanged(proposed: list[TreeReview]) -> bool:
    """Say whether more trees are unchanged than the corrections of the others make likely."""
    changed = [each for each in proposed if _arcs_changed(each)]
    if not changed:
        return True
    changed_words = sum(each.words for each in changed)
    unchanged_words = sum(each.words for each in proposed) - changed_words
    # A few corrected trees cannot vouch for more words than they have.
    if len(changed) < _FEWEST_CHANGED and unchanged_words > changed_words + _LEEWAY_WORDS:
        return True
    right = 1 - _CLUSTERING * sum(map(_arcs_changed, changed)) / changed_words
    expected = sum(each.words * (right**each.words + _LEEWAY) for each in proposed)
    return unchanged_words > expected + _LEEWAY_WORDS


@dataclass(frozen=True)
class Checking:
    """How the trees behind a score were made. The fields are keys of a score's JSON."""

    #: This many scored trees began as a proposal, and this many of those were never changed.
    from_proposal: int = 0
    unchanged: int = 0
    #: This many scored trees were annotated with no proposal.
    unaided: int = 0
    #: This many trees were left out, because too little shows that they were checked.
    unchecked: int = 0

    @classmethod
    def of(cls, scored: Sequence[TreeReview | None], unchecked: int = 0) -> Self:
        known = [each for each in scored if each]
        proposed = sum(each.proposed for each in known)
        unchanged = sum(each.is_unchanged for each in known)
        return cls(proposed, unchanged, len(known) - proposed, unchecked)

    @classmethod
    def from_json(cls, basis: Mapping[str, Any]) -> Self:
        return cls(**{name: basis[name] for name in asdict(cls())})

    def __str__(self) -> str:
        notes = []
        if self.unchecked:
            notes.append(
                f"Left out: {counted(self.unchecked, 'tree')} accepted from a proposal with no "
                "change, or too little to show a check."
            )
        if self.from_proposal:
            unchanged = f", {self.unchanged:,} of them unchanged" if self.unchanged else ""
            notes.append(
                "Accepted from a proposal, which can flatter a model: "
                f"{counted(self.from_proposal, 'tree')}{unchanged}."
            )
        if self.unaided:
            notes.append(f"Annotated without a proposal: {counted(self.unaided, 'tree')}.")
        return " ".join(notes)


def checked_entries(project: Project, entries: Sequence[Entry]) -> tuple[list[Entry], Checking]:
    """Return those of the entries that may be scored against, and what to say beside the score."""
    found = reviews(project, [entry.id for entry in entries])
    kept = [entries[place] for place in checked_places([found.get(e.id) for e in entries])]
    return kept, Checking.of([found.get(entry.id) for entry in kept], len(entries) - len(kept))


def checked_dev(project: Project) -> tuple[list[Sentence], Checking]:
    """Return the dev trees that may be scored against. Refuse if the rule leaves none."""
    kept, checking = checked_entries(project, gold_entries(project, Split.DEV))
    if checking.unchecked and not kept:
        raise nothing_to_score("the dev set", checking.unchecked)
    return [entry.sentence for entry in kept], checking


def checking_by_set(project: Project) -> list[str]:
    """Return a line for each set that has trees which were accepted in the project."""
    lines = []
    for split in OWN_SETS:
        found = list(reviews(project, project.ids(Filter(split, Status.ACCEPTED))).values())
        checking = Checking.of(found)
        if found:
            lines.append(
                f"Accepted here in {split}: {checking.from_proposal - checking.unchanged:,} "
                f"corrected, {checking.unchanged:,} unchanged from the proposal, "
                f"{checking.unaided:,} without a proposal."
            )
    return lines


def too_good_note(evaluation: Evaluation) -> str:
    """Return a warning if a model matches the gold trees of a file suspiciously well.

    A file does not say how its trees were made, so they may be that model's own proposals.
    """
    scores = evaluation.scores
    if scores.words < _FEWEST_TELLING_WORDS or scores.las < 100 * (1 - _FEWEST_WRONG_ARCS):
        return ""
    if not any(map(is_marked, evaluation.system.sentences)):
        return ""
    return (
        "No parser is this good. If the gold trees are its own proposals, accepted unchanged, the "
        "score means nothing. `workbench analyse PROJECT` leaves such trees out."
    )


def nothing_to_score(name: str, unchecked: int, advice: str = ADVICE) -> WorkbenchError:
    """Return the error that refuses to score, for when the rule has left no tree."""
    return WorkbenchError(
        f"No score would mean anything on {name}: {counted(unchecked, 'tree')} came from a "
        f"proposal and had no change, or too little to show a check. {advice}"
    )
