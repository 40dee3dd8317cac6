"""The bin: whatever was removed or replaced, to look at, to put back, or to erase for good."""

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
