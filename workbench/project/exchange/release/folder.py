"""A treebank as a Universal Dependencies release folder: gold trees only, and validated."""

import re
import tempfile
from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, write_whole
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.release import metadata
from workbench.project.project import Project
from workbench.treebank import gold, statistics
from workbench.treebank.anonymise import anonymise
from workbench.treebank.io import conllu
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import COLUMNS, EMPTY, Sentence
from workbench.treebank.validation import Rules, is_listed, validate_file
from workbench.wording import counted, remarks

_SPLITS = (Split.TRAIN, Split.DEV, Split.TEST)
_SHOWN = 8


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

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z]{2,3}", self.language):
            raise WorkbenchError("Give the language's code, two or three letters such as ur.")
        if not re.fullmatch("[A-Za-z]{1,40}", self.name):
            raise WorkbenchError("UD allows only the letters A to Z in a treebank's name.")

    @property
    def prefix(self) -> str:
        return f"{self.language}_{self.name.lower()}"


def write_release(
    project: Project, release: Release, folder: Path, progress: Progress
) -> list[str]:
    """Write a new folder, whole or not at all, and return what the user should know."""
    with cannot_be("written", folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise WorkbenchError(f"{folder}: this exists already. A release needs a new folder.")
        sets, notes = _gold_sets(project, release)
        # Beside the target, so that one rename completes it.
        with tempfile.TemporaryDirectory(
            prefix=".release-", dir=folder.absolute().parent
        ) as around:
            draft = Path(around, "release")
            draft.mkdir()
            verdict = _fill(draft, release, sets, progress)
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
    return [f"Wrote {counted(sum(map(len, sets.values())))} to {folder}.", verdict, *notes]


def _gold_sets(project: Project, release: Release) -> tuple[dict[str, list[Sentence]], list[str]]:
    """The accepted trees of each split that has any, made fit for a release."""
    barred = datasets.repeat_ids(project)
    accepted = {split: datasets.gold_entries(project, split) for split in _SPLITS}
    sets = {
        str(split): [entry.sentence for entry in entries if entry.id not in barred]
        for split, entries in accepted.items()
    }
    if release.anonymise:
        sets = {name: list(map(anonymise, each)) for name, each in sets.items()}
        # Posts of nothing but names and links were told apart by what has now been replaced.
        sets[Split.TRAIN] = unseen(sets[Split.TRAIN], sets[Split.DEV] + sets[Split.TEST])
    repeated = len(accepted[Split.TRAIN]) - len(sets[Split.TRAIN])
    sets = {name: each for name, each in sets.items() if each}
    trees = [tree for each in sets.values() for tree in each]
    if not trees:
        raise WorkbenchError("There are no accepted trees to release yet.")
    private = 0 if release.anonymise else sum(anonymise(tree) != tree for tree in trees)
    for tree in trees:
        gold.unmark(tree)
        tree.columns = COLUMNS
        tree.set_comment(conllu.DECLARATION, None)
        if tree.comment("text") is None:
            tree.set_comment("text", tree.spelled)
    unfinished = Filter(_SPLITS, set(Status) - {Status.ACCEPTED})
    return sets, remarks(
        ("Not accepted, so left out", len(project.ids(unfinished))),
        ("Repeating dev or test, so left out of train", repeated),
        ("Given a new sent_id, having none of their own", _name_sentences(sets, release.prefix)),
        ("Enhanced dependencies dropped, since other trees lack them", _drop_enhanced(trees)),
        ("With user names or URLs, which were not replaced", private),
    )


def _name_sentences(sets: Mapping[str, list[Sentence]], prefix: str) -> int:
    """UD wants an id on each sentence, unique across the splits."""
    taken = {tree.comment("sent_id") for trees in sets.values() for tree in trees}
    used, renamed = set(), 0
    for split, trees in sets.items():
        for number, tree in enumerate(trees, 1):
            name = tree.comment("sent_id")
            if not name or name in used or re.search(r"\s|/.*/", name):
                name = f"{prefix}-{split}-{number}"
                while name in taken:
                    name += "b"
                tree.set_comment("sent_id", name)
                renamed += 1
            used.add(name)
    return renamed


def _drop_enhanced(trees: list[Sentence]) -> int:
    """UD wants an enhanced graph on every sentence or on none."""
    enhanced = [tree for tree in trees if any(word.deps != EMPTY for word in tree.words)]
    if len(enhanced) == len(trees):
        return 0
    for tree in enhanced:
        tree.drop_enhanced()
    return len(enhanced)


def _fill(
    folder: Path, release: Release, sets: Mapping[str, list[Sentence]], progress: Progress
) -> str:
    """Write the files; return the validator's verdict."""
    errors: list[str] = []
    warnings: list[str] = []
    for place, (split, trees) in enumerate(sets.items()):
        path = folder / f"{release.prefix}-ud-{split}.conllu"
        conllu.write(path, trees)
        part = progress.part(place / len(sets), (place + 1) / len(sets))
        names = [(tree.line, tree.comment("sent_id")) for tree in conllu.stream(path)]
        for problem in validate_file(path, Rules(release.language), "utf-8", part):
            name = names[max(bisect(names, problem.line, key=lambda each: each[0]) - 1, 0)][1]
            line = f"{path.name}, line {problem.line} ({name}): {problem.message}"
            (errors if problem.is_error else warnings).append(line)
    level = "5" if is_listed(release.language) else "3, the highest for a language UD does not list"
    verdict = f"It passes UD's validator at level {level}."
    if errors:
        verdict = f"It fails UD's validator at level {level}. Errors: {len(errors):,}."
        if not release.draft:
            raise InvalidRelease(
                "\n".join([f"The release was not written. {verdict}", *errors[:_SHOWN]])
            )
    counts = {split: statistics.count(trees) for split, trees in sets.items()}
    texts = {
        "README.md": metadata.readme(release.name, counts),
        "stats.xml": metadata.stats_xml(counts),
        "validation.txt": "\n".join([verdict, *errors, *(f"Warning: {w}" for w in warnings), ""]),
    }
    for file, text in texts.items():
        write_whole(folder / file, [text.encode()])
    return verdict
