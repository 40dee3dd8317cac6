import pytest

from workbench.annotation.suspects import queue
from workbench.annotation.suspects.finding import PARSER, find_suspects
from workbench.errors import WorkbenchError
from workbench.models import training as models
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.exchange.samples import create_sample
from workbench.treebank import edits

RECIPE = Recipe(PARSER)


@pytest.fixture
def project(tmp_path):
    with create_sample(tmp_path / "p.treebank", "english") as made:
        yield made


def test_a_slip_ranks_high_and_leaves_the_queue_when_dismissed_or_corrected(project):
    entry = next(e for e in project.entries() if "det" in [w.deprel for w in e.sentence.words])
    word = [w.deprel for w in entry.sentence.words].index("det") + 1
    entry.sentence = edits.relabel(entry.sentence, word, "amod")
    project.commit("Slip", changed=[entry])

    def places(listed):
        return [(suspect.number, suspect.word) for suspect, _ in listed]

    assert queue.waiting(project, Split.TRAIN) is None
    found = queue.search(project, Split.TRAIN, RECIPE, Progress())
    queue.keep(project, Split.TRAIN, found)
    assert queue.waiting(project, Split.TRAIN) == found
    slip = found[places(found)[:10].index((entry.id, word))]
    assert slip[0].arc[1] == "det"
    queue.dismiss(project, *slip)
    again = queue.search(project, Split.TRAIN, RECIPE, Progress())
    assert again == queue.waiting(project, Split.TRAIN) == [s for s in found if s != slip]
    queue.restore_last(project)
    assert slip in queue.waiting(project, Split.TRAIN)
    project.undo()
    assert (entry.id, word) not in places(queue.waiting(project, Split.TRAIN))


def test_held_out_trees_are_checked_but_never_learnt_from(project, trees, monkeypatch):
    learnt, train = [], models.train

    def watched(recipe, given, **options):
        learnt.extend(tree.forms for tree in given.trees)
        return train(recipe, given, **options)

    monkeypatch.setattr(models, "train", watched)
    found = queue.search(project, Split.DEV, RECIPE, Progress())
    assert {project.entry(suspect.number).split for suspect, _ in found} == {Split.DEV}
    assert set(learnt) == {tree.forms for tree in trees}


def test_broken_partial_and_unlabelled_trees_are_searched_too(trees):
    for word in (word for tree in trees for word in tree.words):
        word.deprel = "dep"
    trees[0].words[0].head, trees[0].words[1].head = 2, 1
    trees[1] = trees[1].unparsed()
    trees[2].words[0].head = None
    first = find_suspects(trees, RECIPE, Progress())[0]
    assert first.number == 0 and "cycle" in " ".join(first.reasons)


def test_too_few_trees_are_refused(trees):
    with pytest.raises(WorkbenchError, match="at least 10"):
        find_suspects(trees[:3], RECIPE, Progress())
