"""The one rule for when a new model takes over from the project's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.learning.evaluation import GoldSet, score_model
from workbench.progress import SILENT, Progress
from workbench.project import datasets, lineage
from workbench.project.datasets import gold_entries
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.repeats import unseen
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A loss of this much LAS makes a model much weaker, whether or not it is significant.
MUCH_WEAKER = 5.0
#: Fewer trees than this cannot show that a model is much weaker.
FEWEST_JUDGES = 10
_MOST_HELD_BACK = 30
#: A model of the same recipe is taken not to be much weaker if it has learnt at least this share of
#: the old model's trees.
_NEARLY_AS_MANY = 0.8


@dataclass(frozen=True)
class Decision:
    takes_over: bool
    #: The reason gives the evidence, as one or two sentences for the user.
    reason: str


def decide(
    project: Project, new: "Model", progress: Progress = SILENT, chosen: bool = False
) -> Decision:
    """Decide whether `new` should replace the project's model. Nothing is changed.

    A model is favoured if it has learnt more of the user's trees or other borrowed ones, if it is
    free of trees that have moved to dev or test, or if the user has `chosen` to train it. A
    favoured model takes over unless it is significantly worse or much weaker. Any other must be
    better.
    """
    if (current := project.models.current_id) is None:
        return Decision(takes_over=True, reason="")
    try:
        old = project.models.load(current)
    except WorkbenchError:
        return Decision(takes_over=True, reason="The model that was in use cannot be read.")
    progress.step(0, "Comparing with the model in use")
    entries = list(datasets.training_entries(project))
    # `has_learnt` also counts sentences that were learnt from automatic trees, so the count is
    # capped at `trained_on`, which does not.
    known, was_known = (
        min(sum(m.has_learnt(e.sentence) for e in entries), m.trained_on) for m in (new, old)
    )
    borrowed, old_borrowed = (m.borrowed.digest if m.borrowed else "" for m in (new, old))
    moved = (entry.sentence for entry in project.entries(Filter(ids=lineage.moved_aside(project))))
    withdrawn = sum(old.has_learnt(tree) and not new.has_learnt(tree) for tree in moved)
    favoured = chosen or known > was_known or borrowed != old_borrowed or withdrawn > 0
    accepted = [entry for entry in entries if entry.status == Status.ACCEPTED]
    dev = gold_entries(project, Split.DEV)
    gold = GoldSet.of_entries(project, [*dev, *accepted])
    judges = gold.unlearnt(new, old)
    known_facts = project.knowledge.without_held_out()
    if len(judges.trees) >= FEWEST_JUDGES:
        return _compare(
            new,
            old,
            judges,
            known_facts.without_those_from(set(judges.ids or ())),
            favoured=favoured,
            what="trees that neither has learnt",
            progress=progress,
        )
    if not favoured:
        return Decision(
            takes_over=False,
            reason="It has learnt no more of your trees, and too few are left to test.",
        )
    enough = known >= _NEARLY_AS_MANY * (old.trained_on - withdrawn)
    aside = f", {withdrawn:,} of which are now in dev or test" if withdrawn else ""
    sizes = f"It has learnt {counted(known, 'tree')}, against {old.trained_on:,}{aside}."
    untested = Decision(takes_over=enough, reason=sizes if known or old.trained_on else "")
    # Best as it comes is known to be the strongest, and a twin would double the wait for it.
    is_step_up = chosen and new.tuned is not None and not (old.tuned or new.recipe.settings)
    if enough and (new.recipe == old.recipe or is_step_up) and (borrowed or not old_borrowed):
        return untested
    held = _newest(project, gold.unlearnt(old), accepted)
    if len(held) < (1 if enough else FEWEST_JUDGES):
        return untested
    # The new model has learnt the newest trees and cannot be scored on them. A twin of it, trained
    # without them, is scored in its place.
    known_facts = known_facts.without_those_from({entry.id for entry in held})
    twin = _train_without(new.knowing(known_facts), entries, held, progress.part(0, 0.9))
    if twin is None:
        return untested
    judges = GoldSet.of_entries(project, held, gold.start).unlearnt(twin)
    if not judges.trees:
        return untested
    what = "of your newest trees, held back for the test"
    return _compare(
        twin, old, judges, known_facts, favoured=favoured, what=what, progress=progress.part(0.9, 1)
    )


def _compare(
    new: "Model",
    old: "Model",
    judges: GoldSet,
    known: Knowledge,
    favoured: bool,
    what: str,
    progress: Progress,
) -> Decision:
    from workbench.scoring.significance import contrast

    after = score_model(new.knowing(known), judges, progress=progress.part(0, 0.5))
    before = score_model(old.knowing(known), judges, progress=progress.part(0.5, 1))
    change = contrast(after.evaluation, before.evaluation)
    worse = change.gain <= -MUCH_WEAKER or (change.gain < 0 and change.significant)
    takes_over = not worse if favoured else change.gain > 0
    reason = (
        f"LAS from {judges.start} is {after.scores.las:.2f}, against {before.scores.las:.2f}, "
        f"on {len(judges.trees):,} {what}"
        + (", which may be chance." if takes_over and change.gain < 0 else ".")
    )
    return Decision(takes_over=takes_over, reason=f"{reason} {after.gold.checking}".strip())


def _newest(project: Project, unlearnt: GoldSet, accepted: list[Entry]) -> list[Entry]:
    """Return the latest accepted trees that the old model has not learnt, up to half of all."""
    order = {each.id: place for place, each in enumerate(project.acceptances())}
    free = set(unlearnt.ids or ())
    newest = sorted((e for e in accepted if e.id in free), key=lambda e: -order.get(e.id, -1))
    wanted = min(max(FEWEST_JUDGES, len(accepted) // 5), _MOST_HELD_BACK)
    return newest[: min(wanted, len(accepted) // 2)]


def _train_without(
    model: "Model", entries: list[Entry], held: list[Entry], progress: Progress
) -> "Model | None":
    from workbench.models.training import TrainingData, train

    rest = unseen((entry.sentence for entry in entries), (entry.sentence for entry in held))
    progress = progress.named("Testing the model")
    if not rest:
        return None
    data = TrainingData(rest, knowledge=model.knowledge)
    return train(model.recipe, data, borrowed=model.borrowed, previous=model, progress=progress)
