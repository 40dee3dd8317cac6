"""Which way a project's sentences are shown."""

from dataclasses import replace

from workbench.project.checking import project_rules
from workbench.project.project import Project
from workbench.treebank.text.direction import Direction

_FORCED = "right to left"
_SAMPLE = "SELECT folded FROM corpus WHERE +split != 'borrowed' LIMIT 100"


def project_direction(project: Project) -> Direction:
    texts = (text for (text,) in project.query(_SAMPLE))
    usual = Direction.of(texts, project_rules(project).language)
    return replace(usual, forced=project.get(_FORCED))


def force_direction(project: Project, rtl: bool | None) -> None:
    """None goes back to the language's direction."""
    project.put(_FORCED, rtl)
