"""A project's validation rules, and the problems of its trees."""

from collections.abc import Iterator

from workbench.progress import Progress
from workbench.project.entry import Entry, Filter
from workbench.project.store import Project
from workbench.treebank.validation import UNIVERSAL, Problem, Rules, validate

_KEY = "rules"


def project_rules(project: Project) -> Rules:
    return Rules.from_json(project.get(_KEY, UNIVERSAL.to_json()))


def set_project_rules(project: Project, rules: Rules) -> None:
    project.put(_KEY, rules.to_json())


def find_problems(
    project: Project, wanted: Filter, progress: Progress
) -> Iterator[tuple[Entry, Problem]]:
    """Each problem of the wanted sentences, in corpus order."""
    rules = project_rules(project)
    total = len(project.ids(wanted))
    for done, entry in enumerate(project.entries(wanted)):
        progress.step(done / max(total, 1), f"Checking tree {done + 1:,} of {total:,}")
        yield from ((entry, problem) for problem in validate(entry.sentence, rules))
