"""Splitting a project's text as its model does, and as the user has corrected it since."""

from typing import TYPE_CHECKING

from workbench.learning.training import project_recipe
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.project import datasets
from workbench.project.project import Project

if TYPE_CHECKING:
    from workbench.models.model import Model

#: The tokenizer follows the splits in this many of the last edited sentences, without retraining.
_RECENT = 100


def present_tokenizer(project: Project, model: "Model") -> Tokenizer:
    if project_recipe(project).options.spaces_only:
        return Tokenizer(spaces_only=True)
    return model.tokenizer.corrected(datasets.last_edited(project, _RECENT))
