"""These functions deal sentences out to colleagues, and say who has which."""

import json
import os
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.in_use import remove
from workbench.project import privacy
from workbench.project.db import journal
from workbench.project.entry import OWN_SETS, UNFINISHED, Entry, Filter, Split, Status
from workbench.project.exchange.facts import take_in
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.facts import LEAD, facts_for_batch
from workbench.project.file.identity import SUFFIX
from workbench.project.guard import check_output
from workbench.project.knowledge import UNANNOTATED
from workbench.project.lineage import every_wording
from workbench.project.metadata import in_documents
from workbench.project.person import name_of
from workbench.project.project import DEALT, Project
from workbench.project.stored import batches, returned
from workbench.treebank import gold
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Fact
from workbench.treebank.sentence import Sentence
from workbench.wording import counted, remarks

if TYPE_CHECKING:
    from workbench.models.model import Model

#: Such a function is given the entries being dealt. It returns the model to send with them, and
#: what to tell the user about it.
ModelFor = Callable[[Sequence[Entry]], tuple["Model | None", str]]

POOL = Filter(Split.POOL, UNFINISHED)
_STAND_INS_SENT = "The project is private, so stand-ins went out in place of names and numbers."
#: These preferences are copied, so that a colleague's Editor offers and checks what the lead's
#: does.
_SHARED = ("language", "tags", "relations", "scheme", UNANNOTATED, "right to left")


def usual_overlap(size: int) -> int:
    """Return how many of a batch's sentences go to everyone by default."""
    return size // 5


def source_of(split: Split, statuses: Sequence[Status] | None) -> Filter:
    """Return the filter for dealing from a set. By default the pool gives its unfinished ones."""
    if statuses:
        return Filter(split, statuses)
    return POOL if split == Split.POOL else Filter(split)


@dataclass(frozen=True)
class Deal:
    names: Sequence[str]
    source: Filter = POOL
    #: Each colleague gets `size` sentences, of which `overlap` are the same for all of them.
    size: int = 50
    overlap: int = usual_overlap(size)
    with_trees: bool = False
    #: Write CoNLL-U files, which hold no model, in place of projects.
    plain: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.names:
            raise WorkbenchError("Name at least one colleague.")
        if len({name_of(name).casefold() for name in self.names}) < len(self.names):
            raise WorkbenchError("Each colleague needs a name of their own.")
        if self.overlap > self.size:
            raise WorkbenchError("The overlap cannot be larger than a batch.")


@dataclass(frozen=True)
class Standing:
    """This says how far a batch has come, not counting sentences that have since been deleted."""

    batch: batches.DealtBatch
    sentences: list[int]
    shared: int
    returned: int
    #: This counts the returned trees that the colleague accepted just as they were proposed.
    unchanged: int
    gold: int


def colleagues(project: Project) -> list[str]:
    """Return the names of all who were dealt a batch or have returned anything."""
    dealt = [batch.annotator for batch in batches.listed(project) if batch.annotator]
    return list(dict.fromkeys([*dealt, *returned.annotators(project)]))


def undealt(project: Project, source: Filter) -> list[int]:
    times = _times_dealt(project)
    return [id for id in project.ids(source) if not times[id]]


def standings(project: Project) -> list[Standing]:
    present, times = set(project.ids()), _times_dealt(project)
    accepted = set(project.ids(Filter(OWN_SETS, Status.ACCEPTED)))
    unchanged = {name: _unchanged(project, name) for name in returned.annotators(project)}
    found = []
    for batch in batches.listed(project):
        ids = present.intersection(batch.sentences)
        back = ids & returned.finished(project, batch.annotator or None)
        names = [batch.annotator] if batch.annotator else list(unchanged)
        unchecked = {id for name in names for id in back & unchanged.get(name, set())}
        shared = sum(times[id] > 1 for id in ids)
        found.append(
            Standing(
                batch,
                sentences=sorted(ids),
                shared=shared,
                returned=len(back),
                unchanged=len(unchecked),
                gold=len(ids & accepted),
            )
        )
    return found


def deal(
    project: Project, plan: Deal, folder: Path, model_for: ModelFor | None = None
) -> tuple[list[Path], list[str]]:
    """Write a file for each colleague, of sentences that nobody has been dealt before.

    Returns the files, and what to say. If one cannot be written, none is dealt.
    """
    known = colleagues(project)
    names = [name_of(name, known) for name in plan.names]
    shares = dict(zip(names, _shares(project, plan), strict=True))
    with cannot_be("made", folder):
        folder.mkdir(parents=True, exist_ok=True)
    suffix = ".conllu" if plan.plain else SUFFIX
    check_output(_free_path(project, folder, names[0], suffix))
    entries = list(project.entries(Filter(ids=set().union(*shares.values()))))
    model, said = model_for(entries) if model_for and not plan.plain else (None, "")
    if model:
        from workbench.models.storage import model_from_bytes, public_bytes

        # The model's vocabulary would name the users in every post that it learnt, so those words
        # are hidden.
        model = model_from_bytes(public_bytes(model, every_wording(project)), "The model")
    facts, of_facts = facts_for_batch(project, entries, blind=not plan.with_trees, plain=plan.plain)
    paths: list[Path] = []
    try:
        for name, ids in shares.items():
            sentences = _outgoing(project, [*ids], name, with_trees=plan.with_trees)
            paths.append(path := _free_path(project, folder, name, suffix))
            if plan.plain:
                conllu.write(path, sentences)
            else:
                with Project.create(path) as batch:
                    _fill(batch, project, name, sentences, model, facts)
        with project.transaction():
            for name, ids in shares.items():
                batches.record(project, name, sorted(ids))
    except BaseException:
        for path in paths:
            remove(path)
        raise
    notes = [
        f"{name} gets {counted(len(ids))}, in {path.name}."
        for (name, ids), path in zip(shares.items(), paths, strict=True)
    ]
    if len(names) > 1:
        notes += remarks(("Dealt to all of them", len(set.intersection(*shares.values()))))
    notes += of_facts + _privacy_notes(project)
    if said:
        notes.append(said)
    return paths, notes


def export_batch(
    project: Project,
    source: Filter,
    path: Path,
    size: int | None,
    with_trees: bool,
    seed: int | None = None,
    name: str = "",
) -> list[int]:
    """Write `size` of these sentences, or all, as plain CoNLL-U, and return their ids.

    The sentences that were dealt least often are drawn first. With a `seed`, earlier batches are
    ignored, so that the same seed gives the same draw. The batch is not recorded.
    """
    check_output(path)
    ids = _ids_to_deal(project, source)
    times = _times_dealt(project) if seed is None else Counter()
    chosen = _draw(ids, size or len(ids), times, seed or 0)
    conllu.write(path, _outgoing(project, chosen, name, with_trees=with_trees))
    return chosen


def deal_one_file(
    project: Project,
    source: Filter,
    path: Path,
    *,
    size: int,
    with_trees: bool,
    seed: int | None,
    annotator: str | None,
) -> list[str]:
    """Export a batch and record it, if the project can be written. Returns what to say."""
    name = name_of(annotator, colleagues(project)) if annotator else ""
    ids = export_batch(
        project, source, path, size=size, with_trees=with_trees, seed=seed, name=name
    )
    notes = [f"Wrote {counted(len(ids))} to {path}.", *_privacy_notes(project)]
    if project.database.read_only:
        notes.append("The project is in use or read-only, so it has no record of this batch.")
    else:
        batches.record(project, name, ids)
    return notes


def _privacy_notes(project: Project) -> list[str]:
    return [_STAND_INS_SENT] if privacy.is_private(project) else []


def _ids_to_deal(project: Project, source: Filter) -> list[int]:
    if not (ids := project.ids(source)):
        raise WorkbenchError("No sentence is in that set with that status.")
    return ids


def _draw(ids: Sequence[int], wanted: int, times_dealt: Counter[int], seed: int) -> list[int]:
    """Draw at random, from the sentences that were dealt least often before any others."""
    chance = random.Random(seed)
    chosen: list[int] = []
    for times in sorted({times_dealt[id] for id in ids}):
        alike = [id for id in ids if times_dealt[id] == times]
        chosen += chance.sample(alike, min(wanted - len(chosen), len(alike)))
    return chosen


def _unchanged(project: Project, name: str) -> set[int]:
    trees = returned.trees(project, name)
    return {id for id, each in trees.items() if marks.is_unchanged(*each.latest)}


def _times_dealt(project: Project) -> Counter[int]:
    return Counter(id for batch in batches.listed(project) for id in batch.sentences)


def _shares(project: Project, plan: Deal) -> list[set[int]]:
    """Return the ids that each colleague gets.

    If there are too few sentences, the overlap is kept and the rest is divided evenly.
    """
    times, people = _times_dealt(project), len(plan.names)
    free = [id for id in _ids_to_deal(project, plan.source) if not times[id]]
    if not free:
        raise WorkbenchError(
            "All of those sentences are dealt. Take a batch back to deal it again."
        )
    if not plan.overlap and len(free) < people:
        raise WorkbenchError(f"Only {counted(len(free))} can be dealt, to {people} colleagues.")
    wanted = plan.overlap + people * (plan.size - plan.overlap)
    drawn = _draw(free, wanted, times, plan.seed)
    return [{*drawn[: plan.overlap], *drawn[plan.overlap + n :: people]} for n in range(people)]


def _outgoing(
    project: Project, ids: Sequence[int], name: str, *, with_trees: bool
) -> Iterator[Sentence]:
    """Give the sentences as they are sent: with marks, and with no trees unless `with_trees`.

    Even then only accepted trees go, since a model's tree would come back as a person's.
    """
    hide = privacy.hider(project) if privacy.is_private(project) else None
    versions = dict(
        project.query_list(
            "SELECT json_group_array(json_array(id, version)) FROM corpus"
            " WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps([*ids]),),
        )
    )
    # The spacing is left as it is, since any change would come back looking like the colleague's.
    for entry in in_documents(project, ids, closing=False):
        sentence = hide(entry.sentence) if hide else entry.sentence
        if not (with_trees and entry.status == Status.ACCEPTED):
            sentence = sentence.unparsed(keep_tags=False)
            drop_enhanced_graph(sentence)
        gold.unmark(sentence)
        sentence = marks.without_marks(sentence)
        sentence.set_comment(marks.ID, str(entry.id))
        sentence.set_comment(marks.VERSION, str(versions[entry.id]))
        sentence.set_comment(marks.ANNOTATOR, name or None)
        yield sentence


def _free_path(project: Project, folder: Path, name: str, suffix: str) -> Path:
    earlier = sum(batch.annotator == name for batch in batches.listed(project))
    safe = regex.sub(r"[^\w \-]", "_", name)[:50]
    paths = (folder / f"{safe} batch {number}{suffix}" for number in count(earlier + 1))
    return next(path for path in paths if not os.path.lexists(path))


def _fill(
    batch: Project,
    lead: Project,
    name: str,
    sentences: Iterator[Sentence],
    model: "Model | None",
    facts: Sequence[Fact],
) -> None:
    entries = []
    for sentence in sentences:
        # A tree that is sent to be checked is the colleague's only once they accept it.
        gold.credit_given(sentence)
        status = Status.RAW if set(sentence.heads) == {None} else Status.IN_PROGRESS
        entries.append(Entry(id=0, sentence=sentence, split=Split.POOL, status=status))
    batch.author = lead.author
    with batch.transaction() as db:
        batch.extend("Deal", entries)
        journal.settle(db)
        if facts:
            take_in(batch, db, "Deal", LEAD, [(fact, None) for fact in facts], undoable=False)
        for key in _SHARED:
            if (value := lead.get(key)) is not None:
                batch.put(key, value)
        batch.put(DEALT, asdict(batches.Dealt(annotator=name, has_model=model is not None)))
        if model:
            batch.models.add(model, "Sent with the batch", {})
