"""These functions say whether a project's sentences are shown from right to left."""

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
    """Show every sentence in one direction, or with None go back to the language's own."""
    project.put(_FORCED, rtl)
