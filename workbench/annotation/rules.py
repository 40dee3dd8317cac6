"""What the window and the commands do with the user's rules: make, save and apply them."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from workbench.annotation.words.bulk import Preview, outdated, preview_change
from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import reviews
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.project.searching import SearchResults
from workbench.treebank.io.formats import stream_trees
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.applying import RewriteRun, RuleChange
from workbench.treebank.knowledge.rules.book import REWRITE, CompiledRule, compile_rule
from workbench.treebank.knowledge.rules.describing import Description
from workbench.treebank.knowledge.rules.generalising import generalise
from workbench.treebank.knowledge.rules.text import read_rules, tidied
from workbench.treebank.sentence import Sentence
from workbench.wording import counted

MAX_NAME, MAX_NOTE = 200, 20_000
_ACCEPTED = Filter(status=Status.ACCEPTED)


def correction_of(
    project: Project, id: int, sentence: Sentence, selected: Collection[int]
) -> Description | None:
    """Describe what the user has corrected in the selected words of a sentence, if anything.

    It is compared with its proposal, or else with its earliest tree that has the same words.
    """
    start = reviews.starting_point(project, id)
    earlier = [start.proposal] if start and start.proposal else []
    earlier += [version.entry.sentence for version in project.history(id)]
    before = next((tree for tree in earlier if tree.forms == sentence.forms and tree.is_tree), None)
    return generalise(before, sentence, selected) if before and sentence.is_tree else None


def save_rule(
    project: Project,
    rule: SavedRule,
    replacing: SavedRule | None = None,
    prompted_by: int | None = None,
) -> SavedRule:
    """Store a new or an edited rule as one step, and return it as it is stored."""
    rule = tidied(rule)
    if not rule.name:
        raise WorkbenchError("Give the rule a name.")
    if len(rule.name) > MAX_NAME or len(rule.note) > MAX_NOTE:
        raise WorkbenchError(f"A name may have {MAX_NAME} characters, and a note {MAX_NOTE:,}.")
    compile_rule(rule)
    if rule == replacing:
        return rule
    is_renamed = replacing is None or replacing.name != rule.name
    if is_renamed and rule.name in _names(project, but_for=replacing):
        raise WorkbenchError(f"There is a rule called “{rule.name}” already. Choose another name.")
    project.commit(
        f"{'Change' if replacing else 'Add'} the rule “{rule.name}”",
        stated=[rule],
        withdrawn=[replacing] if replacing else [],
        prompted_by=project.knowledge.prompted_by(replacing) if replacing else prompted_by,
    )
    return rule


def fault_of(rule: SavedRule) -> str:
    """Say why a stored rule cannot be used, as one from a later version may not, or return ""."""
    try:
        compile_rule(rule)
    except WorkbenchError as error:
        return str(error)
    return ""


def _names(project: Project, but_for: SavedRule | None = None) -> set[str]:
    return {rule.name for rule in project.knowledge.current().rules if rule != but_for}


def describe_hits(results: SearchResults) -> str:
    """Say how many matches there are in how many sentences, or return "" if there is none."""
    total = len(results.hits)
    matches = "1 match" if total == 1 else f"{total:,} matches"
    return f"{matches} in {counted(len(results.ids))}" if total else ""


def unused_name(project: Project, wanted: str) -> str:
    """Return this name, with a number after it if a rule has it already."""
    taken, wanted = _names(project), wanted[: MAX_NAME - 10]
    numbered = (f"{wanted} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (wanted, *numbered) if name not in taken)


def remove_rule(project: Project, rule: SavedRule) -> None:
    project.commit(f"Remove the rule “{rule.name}”", withdrawn=[rule])


def preview_rewrite(project: Project, rule: SavedRule, progress: Progress) -> Preview:
    """Work out what a rewrite would do to the accepted trees."""
    revision = project.revision
    every_tree = [(id,) for id in project.ids(_ACCEPTED)]
    change = RuleChange(compile_rule(rule))
    return preview_change(project, revision, every_tree, change, None, progress)


def rewrites_in(path: Path) -> list[CompiledRule]:
    """Return the rewrites among the rules of a file, which must have some."""
    rewrites = [compile_rule(rule) for rule in read_rules(path) if rule.use == REWRITE]
    if not rewrites:
        raise WorkbenchError(f"{path}: the file has no rewrite, which is a rule with commands.")
    return rewrites


def rewrite_project(
    project: Project, run: RewriteRun, progress: Progress, *, dry_run: bool = False
) -> None:
    """Rewrite the accepted trees as one step. They stay accepted."""
    revision, total = project.revision, len(project.ids(_ACCEPTED))
    changed = []
    for done, entry in enumerate(project.entries(_ACCEPTED)):
        progress.step(done / total, f"{done + 1:,} of {total:,}")
        sentence = run.rewritten(entry.sentence, f"No. {entry.id}")
        if sentence is not entry.sentence:
            changed.append(replace(entry, sentence=sentence))
    if changed and not dry_run:
        with project.transaction():
            if project.revision != revision:
                raise outdated()
            project.commit(f"Rewrite {counted(len(changed), 'tree')}", changed)


def rewritten_file(path: Path, encoding: str, run: RewriteRun) -> list[Sentence]:
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder. Name a project, or one CoNLL-U file.")
    sentences = [run.rewritten(each, f"line {each.line}") for each in stream_trees(path, encoding)]
    if not sentences:
        raise WorkbenchError(f"{path}: the file has no sentences.")
    return sentences
