"""This module holds the trees of a release, and gives them the form that UD asks for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.project.entry import Entry, Split
from workbench.treebank import gold
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, EMPTY, Sentence
from workbench.wording import remarks


@dataclass(eq=False, slots=True)
class ReleasedTree:
    """This is a tree as it will be written, in the file of the set `split`."""

    sentence: Sentence
    split: Split
    #: This is the project's entry for the sentence, if it has one. The entry may be in a set other
    #: than `split`.
    entry: Entry | None
    #: These are the version that the folder has, and the set of the file that has it.
    published: Sentence | None = None
    published_in: Split | None = None
    #: This is the project's name for the tree's document.
    document: str = ""
    #: A withdrawn tree is not written. It is listed only so that its `newdoc` and `newpar` can pass
    #: to the next.
    is_withdrawn: bool = False

    @property
    def stays(self) -> bool:
        """Say whether it stays in the file in which it was published."""
        return self.split == self.published_in


def word_counts(trees: Iterable[ReleasedTree]) -> Counter[Split]:
    counts: Counter[Split] = Counter()
    for tree in trees:
        if not tree.is_withdrawn:
            counts[tree.split] += len(tree.sentence.words)
    return counts


def is_usable_id(name: str | None) -> bool:
    return bool(name and not re.search(r"\s|/.*/", name))


def is_made_up_id(name: str | None) -> bool:
    """Say whether a release may have made this id, in place of a missing or repeated one."""
    return bool(name and re.fullmatch(r"[a-z]+_[a-z]+-(train|dev|test)-[0-9]+b*", name))


def make_fit(trees: Sequence[ReleasedTree], prefix: str) -> list[str]:
    """Give the project's trees, in place, what UD's format asks of a released file."""
    for tree in trees:
        sentence = tree.sentence
        if sentence is tree.published:
            continue
        gold.unmark(sentence)
        sentence.columns = COLUMNS
        sentence.set_comment(conllu.DECLARATION, None)
        if sentence.comment("text") is None:
            sentence.set_comment("text", sentence.spelled)
    return remarks(
        ("Given a new sent_id, having none of their own", _name_sentences(trees, prefix)),
        ("Enhanced dependencies dropped, since other trees lack them", _drop_enhanced(trees)),
    )


def _name_sentences(trees: Sequence[ReleasedTree], prefix: str) -> int:
    """Give each sentence an id that is unique across the files, and count the new ids.

    A published sentence keeps the id that it has.
    """
    owners = {tree.published.comment("sent_id"): tree for tree in trees if tree.published}
    taken = {tree.sentence.comment("sent_id") for tree in trees} | owners.keys()
    used, renamed = set(), 0
    numbers: Counter[Split] = Counter()
    for tree in trees:
        numbers[tree.split] += 1
        name = tree.sentence.comment("sent_id")
        owner = owners.get(name, tree)
        is_anothers = owner is not tree and owner.sentence.comment("sent_id") == name
        if not is_usable_id(name) or name in used or is_anothers:
            name = tree.published.comment("sent_id") if tree.published else None
            if not is_usable_id(name) or name in used:
                name = f"{prefix}-{tree.split}-{numbers[tree.split]}"
                while name in taken:
                    name += "b"
                renamed += 1
            tree.sentence.set_comment("sent_id", name)
        used.add(name)
    return renamed


def _is_enhanced(sentence: Sentence) -> bool:
    return any(word.deps != EMPTY for word in sentence.words)


def _drop_enhanced(trees: Sequence[ReleasedTree]) -> int:
    """Drop the enhanced graphs unless every tree has one, as UD requires, and count them.

    Published graphs are never dropped: the validator then names the trees that lack one.
    """
    enhanced = [tree for tree in trees if _is_enhanced(tree.sentence)]
    if len(enhanced) == len(trees):
        return 0
    if any(tree.published and _is_enhanced(tree.published) for tree in enhanced):
        return 0
    for tree in enhanced:
        drop_enhanced_graph(tree.sentence)
    return len(enhanced)
