"""These functions write a project's sentences to files, marking every tree that is not gold."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.progress import SILENT, Progress
from workbench.project import datasets, metadata, privacy
from workbench.project.db.rows import Stored, marks_of
from workbench.project.entry import OWN_SETS, Entry, Filter, Split, Status
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.project.stored.silver import silver_trees
from workbench.treebank import documents, gold
from workbench.treebank.io import conllu, conllx, plaintext
from workbench.treebank.layers import has_persons_cell
from workbench.treebank.leftovers import PrivacyReview
from workbench.treebank.sentence import COLUMNS, Cell, Sentence
from workbench.treebank.tree import tree_fault
from workbench.treebank.unannotated import drop_guesses, without_guesses
from workbench.wording import counted, remarks

SILVER = "silver"


class Format(StrEnum):
    CONLLU = "conllu"
    CONLLX = "conllx"
    TEXT = "text"


@dataclass(frozen=True)
class ExportOptions:
    format: Format = Format.CONLLU
    #: True uses stand-ins and makes the project private. False writes the originals. None
    #: uses stand-ins if the project is private.
    anonymise: bool | None = None

    def hides(self, project: Project) -> bool:
        return privacy.uses_stand_ins(project, self.anonymise)


DEFAULT = ExportOptions()


@dataclass
class Exported:
    path: Path
    count: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"Wrote {counted(self.count)} to {self.path}."


def set_filter(split: Split) -> Filter:
    """Return the filter for exporting a set: the whole pool, or another set's accepted trees."""
    return Filter(split, None if split == Split.POOL else Status.ACCEPTED)


def narrowed_filter(
    project: Project,
    split: Split | None,
    status: list[Status] | None,
    pattern: str | None,
    progress: Progress,
) -> Filter:
    """Return the filter for a set or the whole corpus, narrowed by status and search pattern."""
    whole = set_filter(split) if split else Filter()
    wanted = Filter(whole.split, status or whole.status)
    if not pattern:
        return wanted
    # Searching needs numpy, which is imported here so that other exports do not wait for it.
    from workbench.project.searching import search_project
    from workbench.treebank.knowledge.writing import writing_of
    from workbench.treebank.search.query import compile_query

    query = compile_query(pattern, writing_of(project.knowledge.current()).readings)
    found = search_project(project, query, wanted, (), progress)
    return Filter(wanted.split, ids=found.ids)


def outgoing(project: Project, filter: Filter) -> Iterator[Sentence]:
    """Give these entries' sentences in their documents, marking each tree that is not gold."""
    return (each.entry().sentence for each in _outgoing(project, filter))


def _outgoing(project: Project, filter: Filter) -> Iterator[Stored]:
    if filter.split == Split.BORROWED:
        raise WorkbenchError("Borrowed trees are other people's work, and are never exported.")
    # When the pool alone is exported, a tree that was imported into it and not changed goes out as
    # it came, with no mark added.
    edited = _edited_ids(project) if filter.split == Split.POOL else None
    filter = replace(filter, split=filter.split or OWN_SETS)
    seams = metadata.seams(project, project.ids(filter))
    unannotated = project.knowledge.unannotated()
    for each in project.scan(filter):
        if unannotated and each.provenance and each.status != Status.ACCEPTED:
            each = _without_guesses(each, unannotated)
        if each.id in seams and seams[each.id].mend(sentence := each.entry().sentence):
            each = each._replace(text=conllu.dump(sentence))
        as_imported = (
            edited is not None
            and not each.is_rated
            and (each.id not in edited or _has_imported_tree(project, each.entry()))
        )
        yield labelled(each, doubtful=not as_imported)


def _without_guesses(stored: Stored, unannotated: Collection[Cell]) -> Stored:
    """Return a stored proposal less the columns that are no longer annotated."""
    sentence = stored.entry().sentence
    if (bare := without_guesses(sentence, unannotated)) is sentence:
        return stored
    checked, provenance = marks_of(bare)
    return stored._replace(text=conllu.dump(bare), checked=checked, provenance=provenance)


def labelled(stored: Stored, doubtful: bool) -> Stored:
    """Return the sentence with its not-gold mark put right.

    An accepted tree loses the mark. Any other tree gets it if it is `doubtful` or had it already.
    So does a sentence with checked words or tags, since the mark says whose each cell is.
    """
    is_marked = gold.MARK in stored.text
    is_accepted = stored.status == Status.ACCEPTED
    is_guessed = not is_accepted and (doubtful or is_marked) and set(stored.heads) != {None}
    is_begun = stored.status == Status.IN_PROGRESS and "0" in stored.checked
    if is_accepted and is_marked:
        relabel = gold.unmark
    elif is_guessed or (is_begun and has_persons_cell(stored.entry().sentence)):
        relabel = gold.mark
    else:
        return stored
    sentence = stored.entry().sentence
    relabel(sentence)
    return stored._replace(text=conllu.dump(sentence))


def file_text(stored: Iterable[Stored], columns: tuple[str, ...]) -> Iterator[str]:
    """Give the text of one file with these columns, a sentence at a time."""
    if columns == COLUMNS:
        return (each.text for each in stored)
    return conllu.dump_all((each.entry().sentence for each in stored), columns)


def set_sentences(project: Project, name: str) -> Iterator[Sentence]:
    """Give the sentences of a set or of `SILVER`, ready to leave the project."""
    if name != SILVER:
        return outgoing(project, set_filter(Split(name)))
    # Dev and test may have grown since the silver treebank was made.
    held_out = datasets.held_out(project)
    trees = documents.selected((tree, not held_out(tree)) for tree in silver_trees(project))
    unannotated = project.knowledge.unannotated()
    return (_marked(tree, unannotated) for tree in trees)


def export_set(
    project: Project,
    name: str,
    path: Path,
    progress: Progress = SILENT,
    style: ExportOptions = DEFAULT,
) -> Exported:
    """Write a set, or `SILVER`."""
    if name == SILVER:
        check_output(path)
        trees = list(set_sentences(project, name))
        if style.hides(project):
            # Silver trees may come from a file, and so name people whom the project does not.
            privacy.hider(project).learn(trees)
        notes = _write(project, path, trees, columns=None, style=style)
        return Exported(path, len(trees), notes + _not_gold(len(trees), style))
    split = Split(name)
    report = export_entries(project, set_filter(split), path, progress, style)
    if split != Split.POOL:
        unfinished = Filter(split, set(Status) - {Status.ACCEPTED})
        repeated = datasets.repeat_ids(project).intersection(project.ids(set_filter(split)))
        report.notes += remarks(
            ("Not accepted, so left out", len(project.ids(unfinished))),
            ("Written, but repeating dev or test, so not to be trained on", len(repeated)),
        )
    if split == Split.TRAIN:
        counts = project.counts()
        report.notes += remarks(
            ("Accepted, but in dev, so left out", counts[Split.DEV, Status.ACCEPTED]),
            ("Accepted, but in test, so left out", counts[Split.TEST, Status.ACCEPTED]),
        )
    return report


def export_entries(
    project: Project,
    filter: Filter,
    path: Path,
    progress: Progress = SILENT,
    style: ExportOptions = DEFAULT,
) -> Exported:
    """Write any entries: those of a status, say, or the ids that a search found."""
    check_output(path)
    report = Exported(path)
    total, columns = len(project.ids(filter)), project.columns(filter)
    broken = marked = 0

    def watched() -> Iterator[Stored]:
        nonlocal broken, marked
        for each in _outgoing(project, filter):
            if report.count % 200 == 0:
                progress.step(report.count / max(total, report.count + 1), f"Writing {path.name}")
            report.count += 1
            if each.status == Status.ACCEPTED and tree_fault(each.heads) is not None:
                broken += 1
            if f"# {gold.MARK} =" in each.text:
                marked += 1
            yield each

    if style.format == Format.CONLLU and not style.hides(project):
        write_whole(path, (text.encode() for text in file_text(watched(), columns)))
    else:
        sentences = (each.entry().sentence for each in watched())
        report.notes = _write(project, path, sentences, columns, style)
    report.notes += remarks(("Written with a cycle or several roots still to repair", broken))
    report.notes += _not_gold(marked, style)
    return report


def _write(
    project: Project,
    path: Path,
    sentences: Iterable[Sentence],
    columns: tuple[str, ...] | None,
    style: ExportOptions,
) -> list[str]:
    """Write the file, and say what the stand-ins changed and left, if they were used."""
    review = PrivacyReview(privacy.hider(project)) if style.hides(project) else None
    if review:
        sentences = map(review.hide, sentences)
    if style.format == Format.CONLLU:
        conllu.write(path, sentences, columns)
    elif style.format == Format.CONLLX:
        conllx.write(path, sentences)
    else:
        plaintext.write(path, sentences)
    if review is None:
        return []
    if privacy.is_private(project):
        return review.notes
    privacy.make_private(project)
    return [*review.notes, "The project is now private: later exports get the same stand-ins."]


def _not_gold(count: int, style: ExportOptions) -> list[str]:
    if style.format == Format.TEXT:
        return []
    where = "in the last column" if style.format == Format.CONLLX else f"with `# {gold.MARK}`"
    return remarks((f"Marked as not gold {where}", count))


def _marked(sentence: Sentence, unannotated: Collection[Cell]) -> Sentence:
    gold.read_marks(sentence)
    drop_guesses(sentence, unannotated)
    gold.mark(sentence)
    return sentence


def _edited_ids(project: Project) -> set[int]:
    listed = project.query_list(
        "SELECT json_group_array(sentence) FROM steps CROSS JOIN versions ON step = steps.id"
        " WHERE NOT is_import"
    )
    return set(listed)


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
