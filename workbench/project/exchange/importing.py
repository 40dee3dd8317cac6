"""Files into a project: CoNLL-U, CoNLL-X or raw text, into one set or split among three."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.progress import SILENT, Progress
from workbench.project import datasets, ends
from workbench.project.columns import borrowed_columns_note
from workbench.project.db.journal import StepKind
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.source import InputFile
from workbench.project.exchange.surveying import Surveyor
from workbench.project.exchange.sync.updating import Update
from workbench.project.project import Project
from workbench.treebank import borrowing, documents, gold, repeats
from workbench.treebank.io import conllu
from workbench.treebank.io.posts.layouts import Layout
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault
from workbench.wording import counted, remarks, tell_nobody

_LINES_NAMED = 5
_MAY_BE_PROSE = (
    "Each line became one sentence, but they look like running text. To have that divided into "
    "sentences, import it with --layout paragraphs instead."
)


@dataclass(frozen=True)
class Shares:
    """How to split one file: the percentages of its gold trees for dev and test.

    Train has the other gold trees, and the pool whatever is not gold.
    """

    dev: int = 10
    test: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.dev, self.test) < 0 or self.dev + self.test >= 100:
            raise WorkbenchError("The shares of dev and test must leave something for train.")


@dataclass
class Imported:
    """What an import did, and what the user should know of it."""

    change: Change | None = None
    counts: Counter[Split] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    #: The faults of the sentences that were left out.
    faults: list[Fault] = field(default_factory=list)
    #: How many sentences of an earlier import it changed.
    updated: int = 0

    @property
    def summary(self) -> str:
        if borrowed := self.counts[Split.BORROWED]:
            return f"Borrowed {counted(borrowed, 'tree')}."
        updated = f"Updated {counted(self.updated)}." if self.updated else ""
        if not self.counts:
            return updated or "Nothing was added or updated."
        parts = [f"{self.counts[split]:,} into {split}" for split in Split if self.counts[split]]
        total = self.counts.total()
        where = f": {', '.join(parts)}" if len(parts) > 1 else f" into {next(iter(self.counts))}"
        return f"Imported {counted(total)}{where}. {updated}".strip()


def import_file(
    project: Project,
    source: InputFile,
    into: Split | Shares,
    skip_faults: bool = False,
    progress: Progress = SILENT,
) -> Imported:
    """Add a file's sentences as one undoable step, or none of them.

    Those that an earlier import gave are updated instead. What is borrowed may also be a folder.
    Raises `WrongEncoding`, or `FileFaults` with every fault unless `skip_faults`.
    """
    if into == Split.BORROWED:
        return _borrow(project, source, skip_faults, progress)
    report = Imported()
    held = 0 if source.holds_trees else datasets.last_number(project)
    broken: list[int] = []
    unfinished, repeated_before = 0, datasets.repeat_ids(project)
    surveyor = Surveyor(project)
    tokenizer, kind, as_given = RULES, StepKind.ORDINARY, source
    if not source.holds_trees:
        source = source.with_layout()
        surveyor.read_text(replace(source, tell=tell_nobody))
        tokenizer = _tokenizer(project, surveyor.knowledge)
    if source.layout is Layout.PARAGRAPHS:
        tokenizer, kind = ends.for_running_text(project, tokenizer), StepKind.RUNNING_TEXT
    left_out: dict[str, None] = {}
    source = replace(source, tell=left_out.setdefault)

    def read(faults: list[Fault], progress: Progress) -> Iterator[Sentence]:
        yield from _sentences(source, tokenizer, faults, held, progress)
        if faults and not skip_faults:
            raise FileFaults(faults)

    dealt: dict[int, Split] = {}
    parted = 0
    if isinstance(into, Shares):
        dealt, parted = _deal(read([], progress.part(0, 0.3)), into, source.path)
        progress = progress.part(0.3, 1)
    rest = Split.POOL if isinstance(into, Shares) else into
    label, trees = f"Import {source.path.name}", source.holds_trees
    update = Update(project, source.path, None if isinstance(into, Shares) else into)
    if trees:
        update.find(lambda: read([], progress.part(0, 0)))

    def entries() -> Iterator[Entry]:
        nonlocal unfinished
        for place, sentence in enumerate(read(report.faults, progress)):
            if update.claims(place, sentence):
                continue
            entry = as_entry(sentence, dealt.get(sentence.line, rest))
            surveyor.notice(entry)
            report.counts[entry.split] += 1
            unfinished += entry.split != Split.POOL and entry.status != Status.ACCEPTED
            if tree_fault(sentence.heads):
                broken.append(sentence.line)
            yield entry

    def finish(db: Connection, step: int) -> list[int]:
        surveyor.record(db, step)
        return update.apply(db, step)

    report.change = project.extend(label, entries(), finish, update.source, kind)
    if update.is_due and not report.change.ids:
        report.change = update.commit(label)
    report.updated = len(update.plan.changed)
    if not (report.change.ids or update.known):
        if report.faults:
            raise FileFaults(report.faults)
        raise WorkbenchError(f"{source.path}: there are no sentences in this file.")
    lines = _first_few(broken)
    repeated = sorted(datasets.repeat_ids(project) - repeated_before)
    which = f"No. {_first_few(repeated)}"
    report.notes = remarks(
        ("Left out for faults", len(report.faults)),
        (f"With a cycle or several roots (line {lines}), so not trained on", len(broken)),
        ("Documents too large to go whole to one set", parted),
        ("Unfinished or made by a model, so not gold until accepted", unfinished),
        ("Already in the project before this import", _already_there(project, report.change)),
        (f"Repeating dev or test ({which}), so never trained on", len(repeated)),
    )
    if as_given.may_be_prose:
        report.notes.append(_MAY_BE_PROSE)
    report.notes += [*left_out, *update.notes, *surveyor.notes]
    return report


def _first_few(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_LINES_NAMED]))
    return f"{listed}, …" if len(numbers) > _LINES_NAMED else listed


def _borrow(project: Project, source: InputFile, skip_faults: bool, progress: Progress) -> Imported:
    report, files = Imported(), [replace(source, path=p) for p in borrowing.tree_files(source.path)]
    if not all(file.holds_trees for file in files):
        raise WorkbenchError(f"{source.path}: this is raw text, and only trees can be borrowed.")
    is_held_out = datasets.held_out(project)
    known = {each.text for each in project.scan(Filter(Split.BORROWED))}
    unfit = again = repeated = 0

    def entries() -> Iterator[Entry]:
        nonlocal unfit, again, repeated
        for number, file in enumerate(files):
            part = progress.part(number / len(files), (number + 1) / len(files))
            for sentence in _sentences(file, RULES, report.faults, 0, part):
                if not borrowing.is_borrowable(sentence):
                    unfit += 1
                elif known and conllu.dump(sentence) in known:
                    again += 1
                else:
                    report.counts[Split.BORROWED] += 1
                    repeated += is_held_out(sentence)
                    yield Entry(0, sentence, Split.BORROWED, Status.ACCEPTED)
        if report.faults and not skip_faults:
            raise FileFaults(report.faults)

    report.change = project.extend(f"Borrow {source.path.name}", entries())
    if not report.change.ids:
        if again:
            raise WorkbenchError(f"{source.path}: these trees are borrowed already.")
        raise borrowing.nothing_to_borrow(source.path)
    report.notes = remarks(
        ("Left out for faults", len(report.faults)),
        (borrowing.NOT_BORROWABLE, unfit),
        ("Left out, being borrowed already", again),
        ("Repeating dev or test, so never trained on", repeated),
    )
    if note := borrowed_columns_note(project):
        report.notes.append(
            f"{note} To keep a column out of your trees, untick it in Edit ▸ Language, tags and "
            "relations, or use `workbench columns`."
        )
    return report


def _tokenizer(project: Project, knowledge: Knowledge) -> Tokenizer:
    """The model's, without the slow encoder: a post is split again before it is parsed."""
    if model := project.models.load_current():
        return model.knowing(knowledge).tokenizer.without_encoder()
    return RULES.knowing(knowledge)


def _sentences(
    source: InputFile, tokenizer: Tokenizer, faults: list[Fault], held: int, progress: Progress
) -> Iterator[Sentence]:
    path, trees = source.path, source.holds_trees
    with path.open("rb") as file:
        lines = 1 + sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
    for place, sentence in enumerate(source.sentences(faults, tokenizer)):
        if place % 200 == 0:
            progress.step(min(sentence.line / lines, 1), f"Reading {path.name}")
        if not trees:
            # Numbered on from the project's sentences, so that two files share no sent_id.
            sentence.set_comment("sent_id", str(held + place + 1))
        yield sentence
    progress.check()


def _deal(
    sentences: Iterator[Sentence], shares: Shares, path: Path
) -> tuple[dict[int, Split], int]:
    """A set for each gold tree, by its line; and how many documents had to be parted."""
    finished = {
        sentence.line: documents.Member(document, paragraph, repeats.key_columns(sentence), 1)
        for sentence, document, paragraph in documents.placed(sentences)
        if gold.usable(sentence, gold.Use.IMPORT)
    }
    goals = {
        split: max(round(len(finished) * share / 100), share > 0)
        for split, share in ((Split.DEV, shares.dev), (Split.TEST, shares.test))
    }
    members = list(finished.values())
    if not (sets := documents.deal(members, goals, Split.TRAIN, shares.seed)):
        raise WorkbenchError(
            f"{path}: there are too few finished trees to split. Import it into one set."
        )
    return dict(zip(finished, sets, strict=True)), documents.parted(members, sets)


def _already_there(project: Project, change: Change) -> int:
    if not change.added:
        return 0
    ((count,),) = project.query(
        "SELECT count(*) FROM corpus WHERE id >= :first"
        " AND word_key IN (SELECT word_key FROM corpus WHERE id < :first AND split != 'borrowed')",
        {"first": change.ids[0]},
    )
    return int(count)
