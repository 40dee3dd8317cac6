"""Learning from a treebank whose trees are all filed as test, as UD files a small one."""

from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.wording import counted

_TEST_TREES = Filter(Split.TEST, Status.ACCEPTED)


def idle_test_trees(project: Project) -> int:
    """Return how many trees test has, or 0 if the project has other trees to learn from."""
    count = project.counts()[Split.TEST, Status.ACCEPTED]
    return 0 if not count or next(datasets.training_entries(project), None) else count


def learn_from_test(project: Project) -> str:
    """Move the accepted test trees to train in one undoable step, and say what was done."""
    moved = [replace(entry, split=Split.TRAIN) for entry in project.entries(_TEST_TREES)]
    if not moved:
        raise WorkbenchError("The test set has no accepted trees.")
    project.commit(f"Move {counted(len(moved))} to train", moved)
    return f"Moved {counted(len(moved), 'tree')} from test to train. Undo moves them back."


def nothing_to_learn(project: Project) -> WorkbenchError:
    """Return the error that refuses to train, with the step that would help."""
    if count := idle_test_trees(project):
        return WorkbenchError(
            f"There are no trees to learn from, since test trees are never learnt, and test has "
            f"{counted(count, 'tree')}. To use them, press “Learn from the test trees” in "
            "Parsers, or run `workbench learn-from-test PROJECT`."
        )
    return WorkbenchError(
        "There are no trees to learn from. Import corrected trees into the training set, "
        "or accept some in the Editor."
    )
