"""A batch on its way to the linguist, through the corpus, and back."""

from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from workbench.annotation.correcting import reparse
from workbench.experiments.bootstrap.loop.labelling import copy_tags
from workbench.experiments.bootstrap.loop.pool import noting_authors
from workbench.experiments.bootstrap.loop.selection import same_arc
from workbench.learning.splitting import present_tokenizer
from workbench.project import datasets
from workbench.project.entry import UNFINISHED, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.stored.runs import Asked, Trees
from workbench.treebank.provenance import is_tools_arc, open_tags, vouch
from workbench.treebank.sentence import ARC, EMPTY, Author, Cell
from workbench.treebank.tree import tree_fault

if TYPE_CHECKING:
    from workbench.models.model import Model


def hand_over(project: Project, asked: Asked, model: "Model", label: str) -> None:
    """Put the model's trees on the batch, but never over a person's work or an imported tree.

    Undo passes over this step: it comes unasked, and Ctrl+Z is for the user's own last edit.
    """
    model = model.knowing(project.knowledge.current())
    entries = [
        entry
        for entry in project.entries(Filter(Split.POOL, UNFINISHED, ids=list(asked)))
        if entry.status != Status.IN_PROGRESS
        and not any(word.checked or is_tools_arc(word) for word in entry.sentence.words)
    ]
    # The stored batch follows its words to their new numbers.
    split = present_tokenizer(project, model).split_again([entry.sentence for entry in entries])
    trees = reparse(model, split)
    with project.transaction():
        # The user may have edited some of them while they were being parsed.
        now = {e.id: e for e in project.entries(Filter(ids=[entry.id for entry in entries]))}
        changed = [
            replace(entry, sentence=tree, status=Status.AUTOMATIC)
            for entry, tree in zip(entries, trees, strict=True)
            if now.get(entry.id) == entry
        ]
        project.commit(label, changed, aside=True)


def enter_answers(project: Project, checked: Trees, model: "Model", label: str) -> None:
    """Enter a gold file's answers as a linguist would. The model completes the partial trees."""
    model = model.knowing(project.knowledge.current())
    whole, partial = [], []
    for entry in project.entries(Filter(Split.POOL, UNFINISHED, ids=list(checked))):
        answer, old = checked[entry.id], entry.sentence
        if old.forms != answer.forms:
            continue
        sentence = old.unparsed(keep_checked=True)
        for word, said in zip(sentence.words, answer.words, strict=True):
            if said.head is not None and not word.checked:
                word.head, word.deprel = said.head, said.deprel
                word.credit(ARC, Author.PERSON)
                if said.upos != EMPTY:
                    copy_tags(said, word)
            elif said.head is None and said.authors[Cell.UPOS] == Author.PERSON and open_tags(word):
                copy_tags(said, word)
        if tree_fault(sentence.heads):
            # The user has checked other arcs since the run began, and those stand.
            continue
        if not answer.is_tree:
            partial.append(replace(entry, sentence=sentence, status=Status.IN_PROGRESS))
            continue
        if all(map(same_arc, sentence.words, old.words)):
            # The tree was confirmed just as it was imported, so its enhanced graph still holds.
            for word, was in zip(sentence.words, old.words, strict=True):
                word.deps = was.deps
        vouch(sentence)
        whole.append(replace(entry, sentence=sentence, status=Status.ACCEPTED))
    for entry, tree in zip(partial, reparse(model, [e.sentence for e in partial]), strict=True):
        entry.sentence = tree
    project.commit(label, whole + partial)


def remaining(project: Project, asked: Asked) -> list[int]:
    """Return the sentences of a batch that still wait for the linguist."""

    def is_answered(entry: Entry) -> bool:
        words = entry.sentence.words
        wanted = [words[number - 1] for number in asked[entry.id] if number <= len(words)]
        return bool(asked[entry.id]) and all(word.checked for word in wanted)

    entries = project.entries(Filter(Split.POOL, ids=list(asked)))
    return [entry.id for entry in entries if entry.status in UNFINISHED and not is_answered(entry)]


def collect(project: Project, ids: set[int]) -> Trees:
    """Return what may be learnt from these sentences as they now stand."""
    return {
        entry.id: noting_authors(entry.sentence)
        for entry in chain(
            datasets.training_entries(project), datasets.entries_without_arcs(project)
        )
        if entry.id in ids and tree_fault(entry.sentence.heads) is None
    }
