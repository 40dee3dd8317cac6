"""A batch on its way to the linguist, through the corpus, and back."""

from dataclasses import replace

from workbench.experiments.bootstrap.labelling import copy_tags
from workbench.experiments.bootstrap.selection import same_arc
from workbench.project import datasets
from workbench.project.entry import UNFINISHED, Entry, Filter, Split, Status
from workbench.project.runs import Asked, Trees
from workbench.project.store import Project
from workbench.treebank import provenance
from workbench.treebank.sentence import ARC, Author, Cell, Sentence, tree_fault


def hand_over(project: Project, proposed: Trees, label: str) -> None:
    """Put the parser's trees on the batch, but never over a person's work or an imported tree."""
    changed = [
        replace(entry, sentence=_laid_over(entry, proposed[entry.id]), status=Status.AUTOMATIC)
        for entry in _unfinished(project, proposed)
        if entry.status != Status.IN_PROGRESS
        and not any(map(provenance.is_tools_arc, entry.sentence.words))
        and not any(word.checked for word in entry.sentence.words)
    ]
    project.commit(label, changed)


def enter_answers(project: Project, checked: Trees, completed: list[Sentence], label: str) -> None:
    """Enter a gold file's answers as a linguist would. `completed` fills in the partial trees."""
    changed, whole_trees = [], dict(zip(checked, completed, strict=True))
    for entry in _unfinished(project, checked):
        answer = checked[entry.id]
        sentence = _laid_over(entry, whole_trees[entry.id])
        if not sentence.is_tree:
            # She has checked arcs of her own since the run began, and hers stand.
            continue
        for word, said in zip(sentence.words, answer.words, strict=True):
            if said.head is not None and not word.checked:
                word.checked = True
                copy_tags(said, word)
        if answer.is_tree and all(map(same_arc, sentence.words, entry.sentence.words)):
            # Confirmed as it was imported, so its enhanced graph still holds.
            for word, old in zip(sentence.words, entry.sentence.words, strict=True):
                word.deps = old.deps
        if answer.is_tree:
            provenance.vouch(sentence)
        status = Status.ACCEPTED if answer.is_tree else Status.IN_PROGRESS
        changed.append(replace(entry, sentence=sentence, status=status))
    project.commit(label, changed)


def remaining(project: Project, asked: Asked) -> list[int]:
    """The sentences of a batch that still wait for the linguist."""

    def is_answered(entry: Entry) -> bool:
        words = entry.sentence.words
        wanted = [words[number - 1] for number in asked[entry.id] if number <= len(words)]
        return bool(asked[entry.id]) and all(word.checked for word in wanted)

    entries = project.entries(Filter(Split.POOL, ids=list(asked)))
    return [entry.id for entry in entries if entry.status in UNFINISHED and not is_answered(entry)]


def collect(project: Project, asked: Asked) -> Trees:
    """What may be learnt from the batch as it now stands."""
    return {
        entry.id: entry.sentence
        for entry in datasets.training_entries(project)
        if entry.id in asked and tree_fault(entry.sentence.heads) is None
    }


def _unfinished(project: Project, trees: Trees) -> list[Entry]:
    """The entries of these trees that are still in the pool, with the same words."""
    entries = project.entries(Filter(Split.POOL, UNFINISHED, ids=list(trees)))
    return [entry for entry in entries if entry.sentence.forms == trees[entry.id].forms]


def _laid_over(entry: Entry, tree: Sentence) -> Sentence:
    sentence = entry.sentence.unparsed(keep_checked=True)
    for word, new in zip(sentence.words, tree.words, strict=True):
        cells = provenance.open_tags(word) + ([] if word.checked else [*ARC])
        provenance.copy_cells(new, word, cells)
        word.authors = "".join(Author.MODEL if c in cells else word.authors[c] for c in Cell)
    return sentence
