"""A project's validation rules, and the problems of its trees."""

from collections.abc import Iterator
from dataclasses import asdict

from workbench.progress import Progress
from workbench.project.entry import Entry, Filter
from workbench.project.store import Project
from workbench.treebank.validation import Problem, Rules, validate


def project_rules(project: Project) -> Rules:
    return Rules(
        project.get("language", ""),
        tuple(project.get("tags", ())),
        tuple(project.get("relations", ())),
    )


def set_project_rules(project: Project, rules: Rules) -> None:
    with project.transaction():
        for key, value in asdict(rules).items():
            project.put(key, value)


def find_problems(
    project: Project, wanted: Filter, progress: Progress
) -> Iterator[tuple[Entry, Problem]]:
    """Each problem of the wanted sentences, in corpus order."""
    rules = project_rules(project)
    total = len(project.ids(wanted))
    for done, entry in enumerate(project.entries(wanted)):
        progress.step(done / max(total, 1), f"Checking tree {done + 1:,} of {total:,}")
        yield from ((entry, problem) for problem in validate(entry.sentence, rules))
