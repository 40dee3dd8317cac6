"""What a parser may learn from other parsers' trees, or from a gold file's answers."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from workbench.annotation.passes.doubts import doubtful_in
from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.loop.pool import noting_authors, with_noted_authors
from workbench.experiments.bootstrap.loop.selection import same_arc
from workbench.experiments.bootstrap.plan import Method
from workbench.learning.evaluation import confidence
from workbench.learning.files import read_trees
from workbench.project.stored.runs import Asked, Trees
from workbench.treebank.gold import is_gold
from workbench.treebank.layers import Layer
from workbench.treebank.sentence import EMPTY, TAGS, Author, Sentence, Word
from workbench.treebank.tree import tree_fault

Answers = dict[tuple[str, ...], Sentence]


def only_arcs(tree: Sentence, kept: Iterable[bool]) -> Sentence:
    """Return a copy of the tree with only the arcs of the words that are `kept`."""
    partial = tree.copy()
    for word, keep in zip(partial.words, kept, strict=True):
        if not keep:
            word.head, word.deprel, word.deps, word.confidence = None, EMPTY, EMPTY, None
    return partial


def automatic_tree(
    method: Method, teachers: Sequence[Sentence], voters: Sequence[Sentence], own: Sentence
) -> Sentence | None:
    """Return what a learner, whose parse is `own`, takes from its teachers' parses of a sentence.

    With agreement, it takes only what all the `voters` agree on (Zhou and Li 2005). With
    disagreement, it takes a tree only if its own parse differs (Søgaard and Rishøj 2010).
    """
    tree = max(teachers, key=confidence)
    kept = [(word.confidence or 0.0) >= method.sure for word in tree.words]
    if method.agreement != "none":
        agreed = [
            all(same_arc(word, other.words[place]) for other in voters)
            for place, word in enumerate(tree.words)
        ]
        if method.agreement == "trees" and not all(agreed):
            return None
        kept = [sure and same for sure, same in zip(kept, agreed, strict=True)]
    known = map(same_arc, tree.words, own.words)
    if method.disagreement and all(same for same, keep in zip(known, kept, strict=True) if keep):
        return None
    return only_arcs(tree, kept) if any(kept) else None


def read_answers(path: Path) -> Answers:
    """Read the gold trees of a file. A model's trees are left out, or they would become gold."""
    answers = {tree.forms: tree for tree in read_trees(path) if is_gold(tree)}
    if not answers:
        raise WorkbenchError(
            f"{path}: there is no gold tree in it to answer from; "
            "each is unfinished, broken or marked as a model's."
        )
    return answers


def reveal(answers: Answers, asked: Asked, pool: Mapping[int, Sentence], proposed: Trees) -> Trees:
    """Answer a batch from a gold file, and reveal no more than the Editor would ask for.

    That is the asked words, and the tags that are doubtful in their `proposed` trees.
    """
    checked = {}
    for entry, words in asked.items():
        if gold := answers.get(pool[entry].forms):
            tree = with_noted_authors(pool[entry])
            for number in doubtful_in(proposed[entry], Layer.TAGS):
                if gold.words[number - 1].upos != EMPTY:
                    copy_tags(gold.words[number - 1], tree.words[number - 1])
            for number in words or range(1, len(tree.words) + 1):
                word, right = tree.words[number - 1], gold.words[number - 1]
                word.head, word.deprel = right.head, right.deprel
                if right.upos != EMPTY:
                    copy_tags(right, word)
            # The file may be at odds with arcs that a person checked earlier.
            if tree_fault(tree.heads) is None:
                checked[entry] = noting_authors(tree)
    return checked


def copy_tags(source: Word, target: Word) -> None:
    target.lemma, target.upos = source.lemma, source.upos
    target.xpos, target.feats = source.xpos, source.feats
    target.credit(TAGS, Author.PERSON)


def changed_arcs(earlier: Trees, proposed: Trees, checked: Trees) -> int:
    """Count the arcs that a gold file has newly given and that differ from the proposal."""
    return sum(
        word.head is not None and not same_arc(word, proposed[entry].words[place])
        for entry, tree in checked.items()
        for place, word in enumerate(tree.words)
        if entry not in earlier or earlier[entry].words[place].head is None
    )
