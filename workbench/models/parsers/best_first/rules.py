"""A classifier as state-action rules that a person can read."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from workbench.models.classifiers import CLASSIFIERS, TREES, Classifier
from workbench.models.classifiers.trees import Forest
from workbench.models.kernels.classifiers import LEAF
from workbench.models.parsers.best_first.pairs import Pairs
from workbench.models.parsers.transition.systems import MOVE_NAMES
from workbench.progress import Progress


def rules(classifier: Classifier, pairs: Pairs, progress: Progress) -> Iterator[str]:
    """The lines of a tree's own rules, or of those of a tree that imitates the classifier."""
    if classifier.name not in TREES:
        title = CLASSIFIERS[classifier.name].title
        said = classifier.scores(pairs.features).argmax(axis=1)
        classifier = Classifier.fit("decision-tree", pairs.features, said, None, 0, progress)
        agreement = np.mean(classifier.scores(pairs.features).argmax(axis=1) == said)
        yield f"# {title} has no rules of its own. These are of a tree that imitates it,"
        yield f"# and agrees with it in {agreement:.1%} of the training states."
    yield "# At each depth, follow the first line that fits. In brackets: training states."
    tree, values = cast(Forest, classifier.estimator), classifier.coding.values
    actions = classifier.classes[np.asarray(tree.table.argmax(axis=1)).ravel()]

    def ending(node: int) -> str:
        return f": {MOVE_NAMES[actions[node]]} ({tree.sizes[node]:.0f})"

    # A chain of questions answered "no" is one list; only "yes" goes deeper.
    waiting = [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        column, code, yes, no = tree.nodes[node].tolist()
        if column == LEAF:
            yield "|   " * depth + "otherwise" + ending(node)
            continue
        line = "|   " * depth + f"{pairs.headers[column]} = {pairs.text(column, int(values[code]))}"
        waiting.append((no, depth))
        if tree.nodes[yes, 0] == LEAF:
            yield line + ending(yes)
        else:
            yield line
            waiting.append((yes, depth + 1))
