import time

import pytest

from workbench.errors import WorkbenchError
from workbench.experiments import best_parser, crossval
from workbench.experiments.classifier_study import grid, running
from workbench.learning.parallel import run_all
from workbench.models import training as models
from workbench.models.recipe import Recipe
from workbench.progress import Cancelled, Progress

QUICK = Recipe("arc-eager", {"features": "basic"})


def test_no_fold_learns_from_its_own_sentences_or_their_repeats(trees, monkeypatch):
    trees, taught, real = trees + trees[:20], [], models.train

    def train(recipe, given, **options):
        taught.append({tree.forms for tree in given.trees})
        return real(recipe, given, **options)

    monkeypatch.setattr(models, "train", train)
    (result,) = crossval.validate_each([QUICK], trees, 3, None, Progress())
    assert sorted(place for fold in result.folds for place in fold) == list(range(len(trees)))
    assert [parse.forms for parse in result.parses] == [tree.forms for tree in trees]
    everything = {tree.forms for tree in trees}
    for fold in result.folds:
        assert everything - {trees[place].forms for place in fold} in taught
    told = result.as_json()
    assert told["LAS"] == pytest.approx(sum(fold["LAS"] for fold in told["folds"]) / 3)


def test_too_many_folds_are_refused(trees):
    with pytest.raises(
        WorkbenchError, match="5 folds need at least 5 different trees; there are 2"
    ):
        crossval.split_folds(trees[:2] * 9 + [trees[3].unparsed()], 5, 0)


def test_the_search_ranks_and_tests_the_lead(trees):
    blind = Recipe("arc-eager", {"feature_list": "b3.form"})
    ranking = best_parser.find_best([blind, QUICK], trees, 2, None, Progress())
    assert ranking.validations[0].recipe == QUICK and "is significant" in ranking.verdict
    tie = best_parser.find_best([QUICK, QUICK], trees, 2, None, Progress())
    assert "not significant" in tie.verdict and not tie.as_json()["significant"]
    assert best_parser.candidates(QUICK)[-1] == QUICK
    assert len(best_parser.candidates(Recipe())) == len(best_parser.candidates(QUICK)) - 1


@pytest.mark.parametrize("ending", [WorkbenchError, Cancelled])
def test_a_failure_or_cancellation_leaves_no_task_running(ending):
    job, begun, ended = Progress(), [], []

    def task(number, progress):
        begun.append(number)
        try:
            if number == 0 and ending is WorkbenchError:
                raise WorkbenchError("broken")
            if number == 0:
                job.cancel()
            while True:
                progress.check()
                time.sleep(0.005)
        finally:
            ended.append(number)

    with pytest.raises(ending):
        run_all(task, [(number,) for number in range(50)], None, job)
    assert sorted(begun) == sorted(ended) and len(begun) < 20


def test_a_cluster_gives_the_same_results(trees):
    distributed = pytest.importorskip("distributed")
    material = running.material_of(trees[:30], trees[30:], 0)

    def results(scheduler):
        cells = {}
        chosen = grid.grid(["random-tree"], ["pos"], ["3x2"])
        running.run_cells(material, chosen, 600, cells.__setitem__, scheduler, Progress())
        (validation,) = crossval.validate_each([QUICK], trees, 2, scheduler, Progress())
        return validation.parses, [(each.accuracy, each.las) for each in cells.values()]

    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        assert results(cluster.scheduler_address) == results(None)
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        with pytest.raises(WorkbenchError, match="no workers"):
            crossval.validate_each([QUICK], trees, 2, cluster.scheduler_address, Progress())
