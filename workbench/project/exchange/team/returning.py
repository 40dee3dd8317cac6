"""A batch comes back as one file. Its trees are stored beside the corpus, which stays as it is."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.entry import Filter, Status
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.comparing import PairReview, own_tree, review_files
from workbench.project.exchange.team.dealing import colleagues
from workbench.project.exchange.team.facts import fact_marks, offer_returned, own_facts
from workbench.project.exchange.team.matching import place
from workbench.project.file.identity import is_project
from workbench.project.guard import check_output
from workbench.project.person import name_of
from workbench.project.project import Project
from workbench.project.reviews import reviews
from workbench.project.stored import batches, offers, returned
from workbench.project.stored.returned import Adjudication, Returned
from workbench.treebank import gold
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.io import conllu, formats
from workbench.treebank.knowledge.facts import describe_facts
from workbench.treebank.sentence import Sentence
from workbench.wording import counted, remarks

#: This preference maps the path of each returned file to the colleague whose it was.
_SENDERS = "senders"
#: A message names at most this many sentences.
_MOST_NAMED = 10


@dataclass(frozen=True)
class Note:
    annotator: str
    id: int
    text: str
    sentence: str


def finished_work(batch: Project) -> Iterator[Sentence]:
    """Give a batch's sentences with their marks and notes. Only accepted ones have trees."""
    if not (dealt := batches.as_dealt(batch)):
        raise WorkbenchError(f"{batch.path} is a project, but not a batch that was dealt.")
    checked = reviews(batch, batch.ids())
    stated = fact_marks(batch)
    for entry in batch.entries():
        sentence, history = entry.sentence, batch.history(entry.id)
        if entry.status != Status.ACCEPTED:
            sentence = sentence.unparsed(keep_tags=False)
            drop_enhanced_graph(sentence)
        gold.unmark(sentence)
        note = " ".join(entry.note.split()) or ("Flagged." if entry.flagged else "")
        if entry.status == Status.SKIPPED:
            note = f"Skipped. {note}".strip()
        for key in (marks.ID, marks.VERSION):
            if dealt_as := history[0].entry.sentence.comment(key):
                sentence.set_comment(key, dealt_as)
        marks.set_review(sentence, checked.get(entry.id))
        sentence.set_comment(marks.ANNOTATOR, dealt.annotator)
        sentence.set_comment(marks.TIME, history[-1].time.astimezone(UTC).isoformat())
        sentence.set_comment(marks.NOTE, note or None)
        sentence.comments += stated.get(entry.id, [])
        yield sentence


def send_back(batch: Project, path: Path) -> str:
    """Write the one file that goes back to the lead; say what it holds."""
    check_output(path)
    sentences = list(finished_work(batch))
    conllu.write(path, sentences)
    trees = counted(sum(map(gold.is_gold, sentences)), "tree")
    notes = counted(sum(each.comment(marks.NOTE) is not None for each in sentences), "note")
    said = f"Wrote {trees} and {notes}, of {counted(len(sentences))}, to {path.name}."
    if stated := own_facts(batch):
        said += f" It also offers {describe_facts(stated)}."
    return said


def is_batch(path: Path) -> bool:
    if not is_project(path):
        return False
    with Project.open(path, read_only=True) as project:
        return batches.as_dealt(project) is not None


def read_version(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Read a colleague's file of trees, or the batch itself if that is what they sent."""
    if is_project(path):
        with Project.open(path, read_only=True) as batch:
            return list(finished_work(batch))
    if not (sentences := list(formats.stream_trees(path, encoding))):
        raise WorkbenchError(f"{path}: the file has no sentences.")
    return sentences


def signature(sentences: Sequence[Sentence]) -> str | None:
    """Return the annotator whom the file names, if it names one."""
    names = list(dict.fromkeys(filter(None, (each.comment(marks.ANNOTATOR) for each in sentences))))
    if len(names) > 1:
        raise WorkbenchError(
            f"This file holds the work of {' and '.join(names)}. Take each one's file by itself."
        )
    return names[0] if names else None


def compare_files(first: Path, second: Path, encoding: str = "utf-8") -> PairReview:
    ours, theirs = read_version(first, encoding), read_version(second, encoding)
    names = signature(ours) or first.stem[:90], signature(theirs) or second.stem[:90]
    return review_files((name_of(names[0]), name_of(names[1])), ours, theirs)


def likely_sender(project: Project, path: Path, sentences: Sequence[Sentence]) -> str:
    """Return whose the file probably is: its signature, or else its own name.

    The name gets a number if a different file of that name was collected before.
    """
    if name := signature(sentences) or project.get(_SENDERS, {}).get(str(path.resolve())):
        return name
    known, trees = returned.annotators(project), [*filter(gold.is_gold, sentences)]
    texts = {_returned([tree]).text for tree in trees}
    for number in count(1):
        stem = path.stem[:90]
        name = name_of(stem if number == 1 else f"{stem} ({number})", known)
        earlier = returned.versions(project, name).values()
        if not earlier or texts <= {each.text for versions in earlier for each in versions}:
            break
    return name


def collect(
    project: Project, path: Path, sentences: Sequence[Sentence], name: str | None = None
) -> tuple[str, list[str]]:
    """Keep what was read from a colleague's file; return whose it is, and what to say."""
    name = name_of(name or likely_sender(project, path, sentences), colleagues(project))
    with project.transaction():
        said = import_version(project, name, sentences)
        project.put(_SENDERS, project.get(_SENDERS, {}) | {str(path.resolve()): name})
    return name, said


def collect_files(
    project: Project, paths: Sequence[Path], name: str | None, encoding: str
) -> tuple[list[str], list[str]]:
    """Keep all of these files or none. Returns whose each of them is, and what to say."""
    versions = {path: read_version(path, encoding) for path in paths}
    senders, said = [], []
    with project.transaction():
        for path, sentences in versions.items():
            try:
                sender, notes = collect(project, path, sentences, name)
            except WorkbenchError as error:
                raise WorkbenchError(f"{path}: {error}") from None
            senders.append(sender)
            said += notes
    return senders, said


def import_version(project: Project, name: str, sentences: Sequence[Sentence]) -> list[str]:
    """Add trees and notes to what this colleague has returned before; return what to say."""
    placed = place(project, sentences)
    matched = placed.found
    in_doubt, strangers = (
        [each for each in left if gold.is_gold(each) or each.comment(marks.NOTE)]
        for left in (placed.in_doubt, placed.strangers)
    )
    left_out = [*doubts(in_doubt), *_named("Not in this project, so left out", strangers)]
    came = {id: _returned(pieces) for id, pieces in matched.items()}
    trees = [id for id, each in came.items() if each.text]
    noted = sum(bool(each.note) for each in came.values())
    finished = sum(map(gold.is_gold, sentences))
    has_facts = any(map(marks.stated_facts, sentences))
    if not (trees or noted or has_facts):
        if in_doubt:
            raise WorkbenchError(" ".join(["No tree could be placed.", *left_out]))
        cause = "is of a sentence in this project" if finished else "is finished"
        raise WorkbenchError(f"None of the colleague's trees {cause}.")
    new = changed = 0
    with project.transaction() as db:
        earlier = returned.versions(project, name)
        compared = {
            each: returned.comparisons(project, each) for each in returned.annotators(project)
        }
        for entry in project.entries(Filter(ids=list(came))):
            version, before = came[entry.id], earlier.get(entry.id, [])
            if not _is_new(version, before):
                continue
            known = [each.text for each in before if each.text]
            if version.text and not known:
                others = [each[entry.id] for each in compared.values() if entry.id in each]
                own = _own_side(project, entry.id, others)
                if own is None and entry.status == Status.ACCEPTED:
                    own = conllu.dumps([entry.sentence])
                returned.put_comparison(db, name, entry.id, Adjudication(own))
            new += 1
            if version.text and known and version.text not in known:
                changed += 1
            returned.add(db, name, entry.id, version._replace(time=version.time or time.time()))
        of_facts = offer_returned(project, name, sentences, matched)
    if of_facts and not new:
        return [*of_facts, *left_out]
    if not new:
        return [f"{name} has returned all of this before. Nothing has changed.", *left_out]
    notes = f" and {counted(noted, 'note')}" if noted else ""
    found = sum(gold.is_gold(piece) for pieces in matched.values() for piece in pieces)
    kept = sum(len(matched[id]) for id in trees)
    unchanged = sum(marks.is_unchanged(*matched[id]) for id in trees)
    return [
        f"Kept {name}'s version of {counted(len(trees))}{notes}. Your own trees are unchanged.",
        *of_facts,
        *left_out,
        *remarks(
            ("Accepted just as the model proposed them", unchanged),
            ("Unfinished or automatic, so left out", len(sentences) - finished + found - kept),
            (f"Changed since {name} first returned them; agreement counts the first", changed),
        ),
    ]


def doubts(sentences: Sequence[Sentence]) -> list[str]:
    """Return what to say of the sentences that could not be told from their repeats."""
    return _named("Left out, since the text repeats and no id says which is meant", sentences)


def _named(case: str, sentences: Sequence[Sentence]) -> list[str]:
    if not sentences:
        return []
    names = [each.comment("sent_id") or f"“{each.text[:40]}”" for each in sentences[:_MOST_NAMED]]
    if len(sentences) > _MOST_NAMED:
        names.append("…")
    return [f"{case}: {counted(len(sentences))} ({', '.join(names)})."]


def notes(project: Project) -> list[Note]:
    """Return each colleague's latest note on each sentence."""
    found = []
    for name in returned.annotators(project):
        latest = {
            id: returned.latest(each) for id, each in returned.versions(project, name).items()
        }
        for entry in project.entries(Filter(ids=[id for id in latest if latest[id].note])):
            found.append(Note(name, entry.id, latest[entry.id].note, entry.sentence.text))
    return found


def forget(project: Project, name: str) -> None:
    with project.transaction() as db:
        returned.forget(db, name)
        offers.drop(db, (each for each in offers.listed(project) if each.source == name))


def _own_side(project: Project, id: int, others: Sequence[Adjudication]) -> str | None:
    """Return the user's tree from before any other colleague's version could be taken into it."""
    for comparison in others:
        if comparison.own is not None:
            return comparison.own
        if tree := own_tree(project, id, comparison):
            return conllu.dumps([tree])
    return None


def _returned(pieces: Sequence[Sentence]) -> Returned:
    text = ""
    if all(map(gold.is_gold, pieces)):
        kept = (marks.VERSION, marks.REVIEW)
        text = conllu.dumps([marks.without_marks(each, keep=kept) for each in pieces])
    note = " ".join(dict.fromkeys(filter(None, (each.comment(marks.NOTE) for each in pieces))))
    try:
        times = [datetime.fromisoformat(each.comment(marks.TIME) or "") for each in pieces]
        return Returned(max(each.timestamp() for each in times), note, text)
    except (ValueError, OverflowError, OSError):
        return Returned(None, note, text)


def _is_new(version: Returned, before: Sequence[Returned]) -> bool:
    """Say whether this return should be stored.

    Collecting an old file again adds nothing, but a colleague's going back to an earlier tree does.
    """
    if not before:
        return bool(version.text or version.note)
    latest = returned.latest(before)
    if not any((each.note, each.text) == (version.note, version.text) for each in before):
        return True
    is_later = (version.time or 0) > (latest.time or 0)
    return is_later and (latest.note, latest.text) != (version.note, version.text)
