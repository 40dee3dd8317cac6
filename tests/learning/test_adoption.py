"""Each part of the rule for taking over, with models whose mistakes are chosen."""

from dataclasses import dataclass, field, fields, replace

import pytest

from workbench.annotation.retraining import retrain, what_is_due
from workbench.assets import asset
from workbench.learning.adoption import decide
from workbench.learning.training import current_scores, train_for_use
from workbench.models.learnt import Learnt
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.progress import SILENT
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project
from workbench.treebank.io import conllu

DEV = conllu.read(asset("sample_data/urdu/train.conllu"))


@dataclass(frozen=True, eq=False)
class Scripted(Model):
    #: Its parse of each text.
    answers: dict = field(default_factory=dict)

    def parse(self, sentences, *_, **__):
        return [self.answers[sentence.text].copy() for sentence in sentences]


@pytest.fixture
def judge(tmp_path, model, monkeypatch):
    """Sets a model that the user chose, with so many wrong words a tree, against a perfect one."""

    def scripted(dev, mistakes):
        answers = {tree.text: tree.copy() for tree in dev}
        for tree, wrong in zip(answers.values(), mistakes, strict=False):
            for word in tree.words[:wrong]:
                word.deprel = "wrong"
        return Scripted(**{f.name: getattr(model, f.name) for f in fields(Model)}, answers=answers)

    def judge(dev, mistakes, learnt=()):
        with Project.create(tmp_path / "mine.treebank") as project:
            project.extend("Import", [Entry(0, tree, Split.DEV, Status.ACCEPTED) for tree in dev])
            project.models.adopt(project.models.add(model, "Old", {}))
            monkeypatch.setattr(type(project.models), "load", lambda *_: scripted(dev, []))
            new = replace(scripted(dev, mistakes), learnt=Learnt.of(learnt))
            return decide(project, new, chosen=True)

    return judge


def test_a_small_loss_that_may_be_chance_is_accepted(judge):
    assert judge(DEV, [1]).takes_over


def test_a_small_loss_that_is_significant_is_not(judge):
    assert 15 / sum(len(tree.words) for tree in DEV) < 0.05
    assert not judge(DEV, [1] * 15).takes_over


def test_a_large_loss_is_not_even_if_it_may_be_chance(judge):
    assert not judge(DEV[:10], [100]).takes_over


def test_trees_that_the_new_model_has_learnt_do_not_judge_it(judge):
    assert "on 50 trees" in judge(DEV, [], learnt=DEV[:20]).reason


def test_a_dev_set_made_after_training_gets_a_model_that_it_can_score(tmp_path):
    with Project.create(tmp_path / "mine.treebank") as project:
        project.extend("Import", [Entry(0, t, Split.TRAIN, Status.ACCEPTED) for t in DEV[:30]])
        train_for_use(project, Recipe("arc-eager"), SILENT)
        assert not what_is_due(project)
        project.commit("Move", [replace(project.entry(id), split=Split.DEV) for id in range(1, 13)])
        assert what_is_due(project)
        assert retrain(project, SILENT).adopted
        assert current_scores(project)[project.models.current_id]["trees"] == 12
        assert not what_is_due(project)
