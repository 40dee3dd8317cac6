"""Sentences out of a project. Only gold leaves it looking like gold."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.progress import Progress
from workbench.project import datasets, provenance, runs
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.guard import check_output
from workbench.project.store import Project
from workbench.project.wording import counted, remarks
from workbench.treebank import conllu
from workbench.treebank.sentence import Sentence, tree_fault

SILVER = "silver"
SETS = (*Split, SILVER)


@dataclass
class Exported:
    path: Path
    count: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"Wrote {counted(self.count)} to {self.path}."


def set_filter(split: Split) -> Filter:
    """What a set's export holds: the whole pool, or the gold trees of train, dev or test."""
    return Filter(split, None if split == Split.POOL else Status.ACCEPTED)


def outgoing(project: Project, filter: Filter) -> Iterator[Sentence]:
    """These entries' sentences, each tree that is not gold marked as such.

    Asked for the pool alone, it leaves trees that came in with the pool as they came.
    """
    edited = _edited_ids(project) if filter.split == Split.POOL else None
    for entry in project.entries(filter):
        words = entry.sentence.words
        if entry.status == Status.ACCEPTED:
            provenance.unmark(entry.sentence)
        elif any(word.head is not None for word in words) and (
            edited is None
            or any(word.confidence is not None for word in words)
            or (entry.id in edited and not _has_imported_tree(project, entry))
        ):
            provenance.mark(entry.sentence)
        yield entry.sentence


def set_sentences(project: Project, name: str) -> Iterator[Sentence]:
    """The sentences of one of `SETS`, ready to leave the project."""
    if name != SILVER:
        return outgoing(project, set_filter(Split(name)))
    return map(_marked, runs.silver_trees(project))


def export_set(
    project: Project, name: str, path: Path, progress: Progress | None = None
) -> Exported:
    """Write one of `SETS` as CoNLL-U."""
    if name == SILVER:
        check_output(path)
        trees = list(set_sentences(project, name))
        conllu.write(path, trees)
        return Exported(path, len(trees))
    split = Split(name)
    report = export_entries(project, set_filter(split), path, progress)
    if split != Split.POOL:
        unfinished = Filter(split, set(Status) - {Status.ACCEPTED})
        repeated = datasets.repeat_ids(project).intersection(project.ids(set_filter(split)))
        report.notes += remarks(
            ("Not accepted, so left out", len(project.ids(unfinished))),
            ("Written, but repeating dev or test, so not to be trained on", len(repeated)),
        )
    return report


def export_entries(
    project: Project, filter: Filter, path: Path, progress: Progress | None = None
) -> Exported:
    """Write any entries as CoNLL-U: those of a status, say, or the ids that a search found."""
    check_output(path)
    progress = progress or Progress()
    report = Exported(path)
    total = len(project.ids(filter))
    broken = marked = 0

    def watched(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        nonlocal broken, marked
        for sentence in sentences:
            if report.count % 200 == 0:
                progress.step(report.count / max(total, report.count + 1), f"Writing {path.name}")
            report.count += 1
            broken += tree_fault(sentence.heads) is not None
            marked += provenance.is_marked(sentence)
            yield sentence

    conllu.write(path, watched(outgoing(project, filter)), project.columns(filter))
    report.notes = remarks(
        ("Written with a cycle or several roots still to repair", broken),
        (f"Marked as not gold with `# {provenance.MARK}`", marked),
    )
    return report


def _marked(sentence: Sentence) -> Sentence:
    provenance.mark(sentence)
    return sentence


def _edited_ids(project: Project) -> set[int]:
    ((listed,),) = project.query(
        "SELECT json_group_array(sentence) FROM steps CROSS JOIN versions ON step = steps.id"
        " WHERE NOT is_import"
    )
    return set(json.loads(listed))


def _has_imported_tree(project: Project, entry: Entry) -> bool:
    ((into_pool,),) = project.query(
        "SELECT is_import AND split = 'pool' FROM versions CROSS JOIN steps ON steps.id = step"
        " WHERE sentence = ? ORDER BY versions.id LIMIT 1",
        (entry.id,),
    )
    first, now = (
        [(word.head, word.deprel, word.checked) for word in each.sentence.words]
        for each in (project.history(entry.id)[0].entry, entry)
    )
    return bool(into_pool) and first == now
