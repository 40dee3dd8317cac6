"""The bin lets the user see whatever was removed or replaced, put it back, or erase it for good."""

from workbench.project.binning.erasing import Erased, erase, models_that_learnt
from workbench.project.binning.listing import Binned, Fate, contents, item_as_json, named
from workbench.project.binning.restoring import restore

__all__ = [
    "Binned",
    "Erased",
    "Fate",
    "contents",
    "erase",
    "item_as_json",
    "models_that_learnt",
    "named",
    "restore",
]
