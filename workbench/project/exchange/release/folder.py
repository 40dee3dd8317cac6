"""A treebank as a Universal Dependencies release folder, checked as UD checks one."""

import re
import tempfile
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, read_lines
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.exchange.exporting import anonymiser
from workbench.project.exchange.release import metadata, registering, repository, sizes, trees
from workbench.project.exchange.release.metadata import LICENCE, Metadata
from workbench.project.exchange.release.stats import stats_xml
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.project import Project
from workbench.treebank import language_data, statistics
from workbench.treebank.io import conllu
from workbench.treebank.languages import languages
from workbench.treebank.sentence import Sentence
from workbench.treebank.validation import Problem, Rules, is_listed, validate_file
from workbench.wording import counted, remarks

#: The preference in which a project keeps what the user last entered.
REMEMBERED = "release"
REPORT = f"{repository.UNRELEASED}/validation.txt"
RESPLITTING = "Splitting by document"
_SHOWN = 8
#: Where UD's name for a language is not the start of ISO's.
_UD_NAMES = {"el": "Greek", "sme": "North Sami", "ug": "Uyghur", "ky": "Kyrgyz", "kmr": "Kurmanji"}


class InvalidRelease(WorkbenchError):
    """UD's validator found errors. Nothing was written, but a draft can be."""


@dataclass(frozen=True)
class Release:
    """`language` is a code such as ur, and `name` the treebank's, such as Tweets."""

    language: str
    name: str
    anonymise: bool = False
    #: Write it even if it is not valid, with the errors listed in it.
    draft: bool = False
    #: Values that take the place of those in the folder's README, and of those remembered.
    metadata: Metadata = field(default_factory=dict)
    #: Split the trees anew if the project's sets do not have UD's sizes.
    resplit: bool = False
    #: Write into a folder that has files already.
    update: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z]{2,3}", self.language):
            raise WorkbenchError("Give the language's code, two or three letters such as ur.")
        if not re.fullmatch("[A-Za-z]{1,40}", self.name):
            raise WorkbenchError("UD allows only the letters A to Z in a treebank's name.")
        known = (metadata.SUMMARY, *metadata.FIELDS)
        for key in self.metadata.keys() - known:
            raise WorkbenchError(f"UD's README has no “{key}”. It has: {', '.join(known)}.")

    @property
    def prefix(self) -> str:
        return f"{self.language}_{self.name.lower()}"

    @property
    def folder_name(self) -> str:
        title = _UD_NAMES.get(self.language) or languages().get(self.language, self.language)
        plain = unicodedata.normalize("NFKD", title.partition(" (")[0].replace("-", " "))
        language = re.sub("[^A-Za-z ]", "", plain).replace(" ", "_")
        return f"UD_{language}-{self.name[0].upper()}{self.name[1:]}"

    def file(self, split: Split) -> str:
        return f"{self.prefix}-ud-{split}.conllu"


@dataclass(frozen=True)
class Finding:
    """A problem that UD's validator has with the project's sentence `id`."""

    id: int
    tree: Sentence
    problem: Problem

    def __str__(self) -> str:
        word = f", word {self.problem.word_id}" if self.problem.word_id else ""
        return f"{self.tree.comment('sent_id')}{word}: {self.problem.message}"


@dataclass
class Prepared:
    """A release that has been checked, and is yet to be written."""

    release: Release
    folder: Path
    #: By path in the folder. None is a file that must go.
    files: dict[str, bytes | None] = field(default_factory=dict)
    #: The sentences and the words of each set.
    sizes: dict[Split, tuple[int, int]] = field(default_factory=dict)
    errors: list[Finding] = field(default_factory=list)
    #: What UD would refuse apart from the trees: sizes, metadata and files.
    gaps: list[str] = field(default_factory=list)
    registrations: list[str] = field(default_factory=list)
    #: Of a split that would meet UD's rules where the project's does not, the words in each set.
    offer: str = ""
    #: What an update does to the trees that the folder has.
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def passes(self) -> bool:
        return not (self.errors or self.gaps)

    @property
    def verdict(self) -> str:
        listed = is_listed(self.release.language)
        level = "5" if listed else "3, the highest for a language UD does not list"
        if self.errors:
            return f"It fails UD's validator at level {level}. Errors: {len(self.errors):,}."
        rest = "but UD would not release it yet" if self.gaps else "and UD's release checks"
        return f"It passes UD's validator at level {level}, {rest}."

    def report(self, most: int | None = _SHOWN) -> list[str]:
        """The verdict and its reasons, with the first of the errors."""
        return [self.verdict, *map(str, self.errors[:most]), *self.registrations, *self.gaps]


def remember(project: Project, release: Release, folder: Path) -> None:
    project.put(REMEMBERED, asdict(release) | {"folder": str(folder)})


def write_release(
    project: Project, release: Release, folder: Path, progress: Progress
) -> list[str]:
    """Check and write it, and return what the user should know."""
    prepared = prepare(project, release, folder, progress)
    if prepared.errors and not release.draft:
        raise InvalidRelease("The release was not written. " + "\n".join(prepared.report()))
    return [*write(prepared), *prepared.report(0), *prepared.changes, *prepared.notes]


def write(prepared: Prepared) -> list[str]:
    folder, kept = prepared.folder, None
    with cannot_be("written", folder):
        if _is_update(prepared.release, folder):
            kept = repository.update(folder, prepared.files)
        else:
            repository.create(folder, prepared.files)
    count = sum(sentences for sentences, _ in prepared.sizes.values())
    wrote = f"Wrote {counted(count)} to {folder}."
    return [wrote, f"The files that were replaced are kept in {kept}."] if kept else [wrote]


def _is_update(release: Release, folder: Path) -> bool:
    names = repository.names_in(folder)
    if names and not release.update:
        raise WorkbenchError(f"{folder}: this exists already. Name a new folder, or --update it.")
    data = {name for name in names if re.fullmatch(r".+-ud-(train|dev|test).*\.conllu", name)}
    if other := sorted(data - set(map(release.file, sizes.SETS))):
        raise WorkbenchError(
            f"{folder}: {other[0]} is no file of the treebank {release.prefix}. "
            "Check the language and the name, or choose another folder."
        )
    return bool(names)


def prepare(project: Project, release: Release, folder: Path, progress: Progress) -> Prepared:
    """Make and check the files, changing nothing."""
    prepared = Prepared(release, folder)
    is_update = _is_update(release, folder)
    released = {
        name: split
        for split in sizes.SETS
        if (path := folder / release.file(split)).is_file()
        for tree in conllu.stream(path)
        if (name := tree.comment("sent_id"))
    }
    sets = _sets(project, prepared, released)
    if is_update:
        prepared.changes = _changes(sets, released)
        prepared.notes.append("Add to the README's changelog, and commit on the dev branch.")
    _add_trees(prepared, sets, progress)
    _spare_synced_trees(project, prepared)
    warnings = _validate(prepared, sets, progress)
    _add_description(prepared, sets, project.get(REMEMBERED, {}).get("metadata", {}))
    lines = [*prepared.report(None), *(f"Warning: {each}" for each in warnings)]
    lines.append(f"Checked against {language_data.origin()}.\n")
    prepared.files[REPORT] = "\n".join(lines).encode()
    return prepared


def _sets(project: Project, prepared: Prepared, released: dict[str, Split]) -> trees.Sets:
    release = prepared.release
    hide = anonymiser(project) if release.anonymise else None
    sets, prepared.notes = trees.gold_sets(project, hide)
    prepared.notes += trees.make_fit(sets, release.prefix)
    words = trees.word_counts(sets)
    prepared.gaps += sizes.too_small(sum(map(len, sets.values())), sum(words.values()))
    faults = list(sizes.faults(words))
    # A split that was released holds even once the project's own has grown to UD's sizes.
    if (faults or (release.resplit and released)) and (
        better := trees.resplit(project, sets, released)
    ):
        if release.resplit:
            sets, faults = better[0], []
            prepared.notes += better[1]
        else:
            counts = trees.word_counts(better[0]).items()
            prepared.offer = ", ".join(f"{count:,} words in {split}" for split, count in counts)
            faults.append(f"{RESPLITTING} would give {prepared.offer}.")
    prepared.gaps += faults
    trees.keep_documents(project, sets, hide)
    words = trees.word_counts(sets)
    prepared.sizes = {split: (len(entries), words[split]) for split, entries in sets.items()}
    return sets


def _changes(sets: trees.Sets, released: dict[str, Split]) -> list[str]:
    now = {e.sentence.comment("sent_id"): split for split, each in sets.items() for e in each}
    moved = sum(now.get(name, split) != split for name, split in released.items())
    return remarks(
        ("In the folder but not in this release, so removed", len(released.keys() - now)),
        ("In another set than before, which UD asks you to avoid", moved),
    )


def _add_trees(prepared: Prepared, sets: trees.Sets, progress: Progress) -> None:
    prepared.files |= dict.fromkeys(map(prepared.release.file, sizes.SETS))
    counts = {}
    for split, entries in sets.items():
        progress.check()
        sentences = [entry.sentence for entry in entries]
        prepared.files[prepared.release.file(split)] = "".join(map(conllu.dump, sentences)).encode()
        counts[str(split)] = statistics.count(sentences)
    # UD's own is fuller, and has comments. UD renews it at each release.
    stats = prepared.folder / "stats.xml"
    with cannot_be("read", stats):
        if not (stats.is_file() and b"<!--" in stats.read_bytes()):
            prepared.files[stats.name] = stats_xml(counts).encode()


def _spare_synced_trees(project: Project, prepared: Prepared) -> None:
    """The next sync would take whatever a release changed there for the user's own edits."""
    synced = folder_of(project)
    if not (synced and prepared.folder.resolve().is_relative_to(synced.resolve())):
        return
    for name in map(prepared.release.file, sizes.SETS):
        path = prepared.folder / name
        lines = list(read_lines(path)) if path.is_file() else []
        if lines != (prepared.files[name] or b"").decode().split("\n")[:-1]:
            raise WorkbenchError(
                f"{prepared.folder}: the project is synced with this folder, and the release "
                f"would change {name}. Sync first. If the release anonymises, splits anew or "
                "leaves trees out, write it to another folder."
            )


def _validate(prepared: Prepared, sets: trees.Sets, progress: Progress) -> list[Finding]:
    """Note the errors; return the warnings."""
    found = list(_findings(prepared, sets, progress))
    prepared.errors = [each for each in found if each.problem.is_error]
    wanted = (
        registering.unregistered(each.problem, each.tree.words[each.problem.word_id - 1])
        for each in prepared.errors
        if each.problem.word_id
    )
    language = prepared.release.language
    prepared.registrations = registering.advice(filter(None, wanted), language)
    if not is_listed(language):
        prepared.gaps.append(
            "UD does not list this language. Ask its release team to add it, and write its "
            "page of documentation: see universaldependencies.org/contributing/."
        )
    return [each for each in found if not each.problem.is_error]


def _findings(prepared: Prepared, sets: trees.Sets, progress: Progress) -> Iterator[Finding]:
    rules = Rules(prepared.release.language)
    for place, (split, entries) in enumerate(sets.items()):
        part = progress.part(place / len(sets), (place + 1) / len(sets))
        name = prepared.release.file(split)
        with cannot_be("written", Path(name)), tempfile.TemporaryDirectory() as around:
            path = Path(around, name)
            path.write_bytes(prepared.files[name] or b"")
            starts = [tree.line for tree in conllu.stream(path)]
            problems = validate_file(path, rules, "utf-8", part)
        for problem in problems:
            entry = entries[max(bisect(starts, problem.line) - 1, 0)]
            yield Finding(entry.id, entry.sentence, problem)


def _add_description(prepared: Prepared, sets: trees.Sets, remembered: Metadata) -> None:
    release, folder, today = prepared.release, prepared.folder, date.today()
    names, old = repository.names_in(folder), repository.readme_text(folder)
    stated = metadata.read(old)
    told = metadata.tidied(remembered) | stated | metadata.tidied(release.metadata)
    values = metadata.defaults(trees.trees_of(sets), today) | told
    if assumed := [f"{key}: {values[key]}" for key in metadata.LAYERS if key not in told]:
        prepared.notes.append(f"Assumed, and wrong if they were converted: {'; '.join(assumed)}.")
    readme = repository.readme_path(folder)
    if (text := metadata.readme(old, release.name, values, today)) != old:
        if old and b"\r\n" in readme.read_bytes():
            text = text.replace("\n", "\r\n")
        prepared.files[readme.name] = text.encode()
    if "CONTRIBUTING.md" not in names:
        prepared.files["CONTRIBUTING.md"] = metadata.CONTRIBUTING.encode()
    prepared.gaps += metadata.faults(values)
    licence = values.get(LICENCE)
    if licence and (repository.LICENCE_FILE not in names or licence != stated.get(LICENCE)):
        if licence in metadata.LICENCES:
            prepared.files[repository.LICENCE_FILE] = metadata.licence_notice(licence).encode()
        else:
            prepared.gaps.append(f"Put the terms of {licence} in {repository.LICENCE_FILE}.")
    prepared.gaps += repository.faults(folder, set(map(release.file, sizes.SETS)))
    if not re.fullmatch(rf"UD_[A-Za-z_]+-(?i:{release.name})", folder.resolve().name):
        prepared.notes.append(f"At UD, the folder will be called {release.folder_name}.")
