"""The bin: whatever was removed or replaced, to look at, to put back, or to erase for good."""

from workbench.project.binning.erasing import Erased, erase, models_that_learnt
from workbench.project.binning.listing import Binned, Fate, contents
from workbench.project.binning.restoring import restore

__all__ = ["Binned", "Erased", "Fate", "contents", "erase", "models_that_learnt", "restore"]
