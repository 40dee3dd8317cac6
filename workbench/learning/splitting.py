"""Splitting a project's text as its model does, and as the user has corrected it since."""

from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.learning.training import project_recipe
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.project import datasets
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Knowledge

if TYPE_CHECKING:
    from workbench.models.model import Model

#: The tokenizer follows the splits in this many of the last edited sentences, without retraining.
_RECENT = 100


def present_tokenizer(project: Project, model: "Model") -> Tokenizer:
    if project_recipe(project).options.spaces_only:
        return replace(model.tokenizer, segmenter=None, spaces_only=True)
    return model.tokenizer.corrected(datasets.last_edited(project, _RECENT))


def tokenizer_knowing(project: Project, model: "Model | None", knowledge: Knowledge) -> Tokenizer:
    """Return the present tokenizer as other knowledge would bind it. There need be no model."""
    from workbench.models.starter import starter_model

    return present_tokenizer(project, (model or starter_model()).knowing(knowledge))
