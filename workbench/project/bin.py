"""The bin lets the user see whatever was removed or replaced, put it back, or erase it for good."""

from workbench.project.binning.erasing import Erased, erase, models_that_learnt
from workbench.project.binning.facts import BinnedFacts, binned_facts
from workbench.project.binning.listing import Binned, Fate, contents, item_as_json, named
from workbench.project.binning.restoring import restore
from workbench.project.project import Project

__all__ = [
    "Binned",
    "BinnedFacts",
    "Erased",
    "Fate",
    "binned_facts",
    "contents",
    "erase",
    "item_as_json",
    "models_that_learnt",
    "named",
    "restore",
    "select",
]


def select(project: Project, names: list[str]) -> tuple[list[Binned], list[BinnedFacts]]:
    """Return the sentences and the facts with these names, or all if no name is given."""
    facts = {item.name: item for item in binned_facts(project)}
    if not names:
        return contents(project), list(facts.values())
    others = [name for name in names if name not in facts]
    chosen = [item for name, item in facts.items() if name in names]
    return named(contents(project), others) if others else [], chosen
