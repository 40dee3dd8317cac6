"""These functions prepare a release folder, check it as UD does, and write it."""

import re
import tempfile
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.progress import Progress
from workbench.project import privacy
from workbench.project.entry import Split
from workbench.project.exchange.release import contents, metadata, registering, repository, sizes
from workbench.project.exchange.release.contents import Contents, ContentsWanted
from workbench.project.exchange.release.description import describe
from workbench.project.exchange.release.metadata import Metadata
from workbench.project.exchange.release.naming import repository_name
from workbench.project.exchange.release.published import HeldSentence
from workbench.project.exchange.release.stats import stats_xml
from workbench.project.exchange.release.trees import ReleasedTree, word_counts
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.exchange.sync.links import is_behind
from workbench.project.project import Project
from workbench.treebank import gold, language_data, standing, statistics
from workbench.treebank.anonymise import anonymise, has_stand_ins, with_stand_ins_of
from workbench.treebank.io import conllu
from workbench.treebank.leftovers import PrivacyReview
from workbench.treebank.sentence import Sentence
from workbench.treebank.validation import Problem, Rules, is_listed, validate_file
from workbench.wording import counted, remarks

#: A project keeps what the user last entered in this preference.
REMEMBERED = "release"
REPORT = f"{repository.UNRELEASED}/validation.txt"
RESPLITTING = "Splitting by document"
WITHDRAWING = "Withdrawing them"
_SHOWN = 8


class InvalidRelease(WorkbenchError):
    """UD's validator found errors. Nothing was written, but a draft can be."""


class FolderNotSaved(WorkbenchError):
    """The synced folder is to be released, and lacks some of the project's changes."""


@dataclass(frozen=True)
class Release:
    """A release is what the user asks for.

    `language` is a code such as ur, and `name` is the treebank's, such as Tweets.
    """

    language: str
    name: str
    #: With None, it is anonymised if the project is private or the folder is anonymised already.
    anonymise: bool | None = None
    #: Write it even if it is not valid, with the errors listed in it.
    draft: bool = False
    #: These values replace those in the folder's README, and those remembered from last time.
    metadata: Metadata = field(default_factory=dict)
    #: Split the trees anew if the project's sets do not have UD's sizes.
    resplit: bool = False
    #: Write into a folder that has files already.
    update: bool = False
    #: Remove the published sentences that the project has skipped, deleted or never had.
    withdraw: bool = False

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
        return repository_name(self.language, self.name)

    def file(self, split: Split) -> str:
        return f"{self.prefix}-ud-{split}.conllu"


@dataclass(frozen=True)
class Finding:
    """A finding is a problem that UD's validator has with a tree. `id` is the project's, if any."""

    id: int | None
    tree: Sentence
    problem: Problem

    def __str__(self) -> str:
        word = f", word {self.problem.word_id}" if self.problem.word_id else ""
        return f"{self.tree.comment('sent_id')}{word}: {self.problem.message}"


@dataclass
class Prepared:
    """This is a release that has been checked, and is yet to be written."""

    release: Release
    folder: Path
    #: This is UD's name for the treebank, such as UD_Urdu-Tweets.
    repository: str
    #: This maps each path in the folder to its new contents, or to None if the file is to be
    #: deleted.
    files: dict[str, bytes | None] = field(default_factory=dict)
    #: This has the numbers of sentences and of words in each set.
    sizes: dict[Split, tuple[int, int]] = field(default_factory=dict)
    errors: list[Finding] = field(default_factory=list)
    #: These are what UD would refuse apart from the trees: sizes, metadata and files.
    gaps: list[str] = field(default_factory=list)
    registrations: list[str] = field(default_factory=list)
    #: If the sets miss UD's sizes and a new split would meet them, this says how many words each
    #: would have.
    offer: str = ""
    #: These lines say what an update does to the trees that the folder has.
    changes: list[str] = field(default_factory=list)
    #: These are the published sentences of which the project has no accepted tree.
    held: list[HeldSentence] = field(default_factory=list)
    #: These are the errors for which UD has given this treebank a dispensation.
    excused: list[Finding] = field(default_factory=list)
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
        passes = f"It passes UD's validator at level {level}"
        if self.excused:
            passes += f" but for {counted(len(self.excused), 'error')} that UD excuses"
        if self.gaps:
            return f"{passes}, but UD would not release it yet."
        if self.folder.resolve().name != self.repository:
            return f"{passes}. For UD's checks of the files, call the folder {self.repository}."
        return f"{passes}, and UD's release checks."

    @property
    def can_withdraw(self) -> bool:
        return not self.release.withdraw and any(each.can_be_withdrawn for each in self.held)

    def summary(self, most: int | None = _SHOWN) -> list[str]:
        """Return the report, the changes, what happens to each held sentence, and the notes."""
        held = [
            f"{'Withdrawn' if each.tree.is_withdrawn else 'Kept'}: {each.name}, {each.reason}."
            for each in self.held
        ]
        if self.can_withdraw:
            held.append(f"{WITHDRAWING} removes those that are skipped or not in the project.")
        return [*self.report(most), *self.changes, *held, *self.notes]

    def report(self, most: int | None = _SHOWN) -> list[str]:
        """Return the verdict and its reasons, with `most` of the errors, or all if that is None."""
        return [self.verdict, *map(str, self.errors[:most]), *self.registrations, *self.gaps]


def remember(project: Project, release: Release, folder: Path) -> None:
    project.put(REMEMBERED, asdict(release) | {"folder": str(folder)})


def likely_repository(project: Project) -> Path | None:
    """Return the folder of the last release, or else the synced folder if it is one of UD's."""
    if (last := project.get(REMEMBERED, {}).get("folder")) and Path(last).is_dir():
        return Path(last)
    synced = folder_of(project)
    has_uds_files = synced and any(synced.glob("*-ud-*.conllu"))
    return synced if synced and has_uds_files and repository.readme_path(synced).exists() else None


def write_release(
    project: Project, release: Release, folder: Path, progress: Progress
) -> list[str]:
    """Check and write it, and return what the user should know."""
    prepared = prepare(project, release, folder, progress)
    if prepared.errors and not release.draft:
        raise InvalidRelease("The release was not written. " + "\n".join(prepared.report()))
    return [*write(project, prepared), *prepared.summary(most=0)]


def write(project: Project, prepared: Prepared) -> list[str]:
    folder, kept = prepared.folder, None
    if prepared.release.anonymise:
        privacy.make_private(project)
    with cannot_be("written", folder):
        if _is_update(prepared.release, folder):
            kept = repository.update(folder, prepared.files)
        else:
            repository.create(folder, prepared.files)
    count = sum(sentences for sentences, _ in prepared.sizes.values())
    said = [f"Wrote {counted(count)} to {folder}."]
    if kept:
        said.append(f"The files that were replaced are kept in {kept}.")
    return said


def _is_update(release: Release, folder: Path) -> bool:
    """Say whether the folder has files already, and refuse one that must not be written to."""
    names = repository.names_in(folder)
    if names - repository.litter(folder) and not release.update:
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
    _is_update(release, folder)
    if release.anonymise is None and privacy.is_private(project):
        release = replace(release, anonymise=True)
    # A folder's own name has the treebank's capitals, as in UD_Turkish-PUD.
    name = folder.resolve().name
    is_named = name.startswith("UD_") and name.lower() == release.folder_name.lower()
    language = release.folder_name.partition("-")[0]
    title = f"{language}-{name.partition('-')[2]}" if is_named else release.folder_name
    prepared = Prepared(release, folder, title)
    planned = _plan(project, prepared)
    if release.anonymise is None and any(map(_would_reveal, planned.trees)):
        return prepare(project, replace(release, anonymise=True), folder, progress)
    _add_trees(prepared, planned, progress)
    warnings = _validate(prepared, planned, progress)
    _add_description(project, prepared, [tree.sentence for tree in planned.trees])
    lines = [*prepared.report(most=None), *(f"Excused: {each}" for each in prepared.excused)]
    lines += [f"Warning: {each}" for each in warnings]
    lines.append(f"Checked against {language_data.origin()}.\n")
    prepared.files[REPORT] = "\n".join(lines).encode()
    return prepared


def _would_reveal(tree: ReleasedTree) -> bool:
    """Say whether the folder has stand-ins where this version of the sentence has originals."""
    if not (tree.published and has_stand_ins(tree.published)):
        return False
    return with_stand_ins_of(tree.sentence, tree.published) is not None


def _plan(project: Project, prepared: Prepared) -> Contents:
    release, folder = prepared.release, prepared.folder
    in_folder = {
        split: conllu.read(path)
        for split in sizes.SETS
        if (path := folder / release.file(split)).is_file()
    }
    synced = folder_of(project)
    is_synced = bool(synced and folder.resolve().is_relative_to(synced.resolve()))
    wanted = ContentsWanted(
        prefix=release.prefix,
        rules=sizes.SizeRules.of(prepared.repository),
        outward=privacy.hider(project) if release.anonymise else Sentence.copy,
        resplit=release.resplit,
        withdraw=release.withdraw,
        is_synced=is_synced,
    )
    if is_synced:
        _check_in_step(project, prepared, in_folder, wanted)
    planned = contents.plan(project, in_folder, wanted)
    prepared.held, prepared.offer = planned.held, planned.offer
    prepared.changes, prepared.notes = planned.changes, planned.notes
    words = word_counts(planned.trees)
    prepared.sizes = {split: (len(trees), words[split]) for split, trees in planned.sets.items()}
    prepared.gaps += sizes.too_small(len(planned.trees), words.total())
    prepared.gaps += wanted.rules.faults(words)
    if planned.offer:
        prepared.gaps.append(f"{RESPLITTING} would give {planned.offer}.")
    sentences = [tree.sentence for tree in planned.trees]
    marked = sum(map(gold.is_marked, sentences))
    prepared.gaps += remarks(("In the folder, and marked as not gold. Accept or remove", marked))
    if release.anonymise:
        review = PrivacyReview(privacy.hider(project))
        for tree in planned.trees:
            review.hide(tree.entry.sentence if tree.entry else tree.sentence)
        prepared.notes += review.notes
    else:
        private = sum(anonymise(tree) != tree for tree in sentences)
        case = "With user names, URLs or phone numbers, which were not replaced"
        prepared.notes += remarks((case, private))
    if in_folder:
        prepared.notes.append(
            "Add to the README's changelog, and commit. UD takes changes on the dev branch."
        )
    return planned


def _check_in_step(
    project: Project,
    prepared: Prepared,
    in_folder: Mapping[Split, Sequence[Sentence]],
    wanted: ContentsWanted,
) -> None:
    """Refuse to release into the synced folder unless its trees would stay as they are.

    The next sync would take anything that the release changed for the user's own edits.
    """
    opening = f"{prepared.folder}: the project is synced with this folder"
    if not in_folder:
        raise WorkbenchError(
            f"{opening}, in which a release's files would double its trees. "
            "Write the release to another folder."
        )
    if is_behind(project):
        raise FolderNotSaved(
            f"{opening}, which lacks some of your changes. Save or sync first, and settle any "
            "conflicts."
        )
    trees = (tree for each in in_folder.values() for tree in each)
    if prepared.release.anonymise and any(wanted.outward(tree) != tree for tree in trees):
        raise WorkbenchError(
            f"{opening}, so anonymising it would replace your originals. "
            "Write the release to another folder, or release the originals."
        )


def _add_trees(prepared: Prepared, planned: Contents, progress: Progress) -> None:
    prepared.files |= dict.fromkeys(map(prepared.release.file, sizes.SETS))
    counts = {}
    for split, trees in planned.sets.items():
        progress.check()
        sentences = [tree.sentence for tree in trees]
        prepared.files[prepared.release.file(split)] = "".join(map(conllu.dump, sentences)).encode()
        counts[str(split)] = statistics.count(sentences)
    # A stats.xml with comments is UD's own, which is fuller and which UD renews, so it is left
    # alone.
    stats = prepared.folder / "stats.xml"
    with cannot_be("read", stats):
        if not (stats.is_file() and b"<!--" in stats.read_bytes()):
            prepared.files[stats.name] = stats_xml(counts).encode()


def _validate(prepared: Prepared, planned: Contents, progress: Progress) -> list[Finding]:
    """Record the errors in `prepared`, and return the warnings."""
    found = list(_findings(prepared, planned, progress))
    excused = standing.excused_checks(prepared.repository, date.today())
    errors = [each for each in found if each.problem.is_error]
    prepared.errors = [each for each in errors if each.problem.code not in excused]
    prepared.excused = [each for each in errors if each.problem.code in excused]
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


def _findings(prepared: Prepared, planned: Contents, progress: Progress) -> Iterator[Finding]:
    rules, count = Rules(prepared.release.language), len(planned.sets)
    names: set[str] = set()
    for place, (split, trees) in enumerate(planned.sets.items()):
        part = progress.part(place / count, (place + 1) / count)
        name = prepared.release.file(split)
        with cannot_be("written", Path(name)), tempfile.TemporaryDirectory() as around:
            path = Path(around, name)
            path.write_bytes(prepared.files[name] or b"")
            starts = [tree.line for tree in conllu.stream(path)]
            # UD does not check coreference before a release, so that must not stop one.
            problems = validate_file(path, rules, "utf-8", part, names, coreference=False)
        for problem in problems:
            tree = trees[max(bisect(starts, problem.line) - 1, 0)]
            yield Finding(tree.entry.id if tree.entry else None, tree.sentence, problem)


def _add_description(project: Project, prepared: Prepared, trees: Sequence[Sentence]) -> None:
    release, folder = prepared.release, prepared.folder
    earlier = project.get(REMEMBERED, {}).get("metadata", {})
    # A new folder of a treebank that exists keeps its credits, its licence and its changelog.
    template, synced = folder, folder_of(project)
    is_same = synced and any((synced / release.file(split)).is_file() for split in sizes.SETS)
    if synced and is_same and not repository.readme_path(folder).is_file():
        template = synced
    described = describe(template, release.name, trees, earlier, release.metadata)
    prepared.files |= described.files
    prepared.files |= dict.fromkeys(repository.litter(folder))
    prepared.notes += described.notes
    prepared.gaps += described.gaps
    since = described.values.get(metadata.SINCE, "")
    prepared.gaps += standing.first_release_faults(prepared.repository, since)
    prepared.gaps += repository.faults(folder, set(map(release.file, sizes.SETS)))
    if prepared.errors and repository.stated(template) and not standing.is_loaded():
        prepared.registrations.append(standing.ADVICE)
