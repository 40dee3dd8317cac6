"""The trees of a release: gold only, in UD's shape, and if asked in sets of UD's sizes."""

import re
from collections.abc import Mapping, Sequence

from workbench.errors import WorkbenchError
from workbench.project import datasets, metadata
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.release import sizes
from workbench.project.project import Project
from workbench.treebank import documents, gold, repeats
from workbench.treebank.anonymise import Anonymiser, anonymise
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, EMPTY, Sentence
from workbench.wording import counted, remarks

#: The sets that have any trees.
Sets = dict[Split, list[Entry]]


def trees_of(sets: Sets) -> list[Sentence]:
    return [entry.sentence for entries in sets.values() for entry in entries]


def word_counts(sets: Sets) -> dict[Split, int]:
    return {split: sum(len(e.sentence.words) for e in each) for split, each in sets.items()}


def gold_sets(project: Project, hide: Anonymiser | None) -> tuple[Sets, list[str]]:
    """The accepted trees, anonymised by `hide`, and what the user should know of them."""
    barred = datasets.repeat_ids(project)
    accepted = {split: datasets.gold_entries(project, split) for split in sizes.SETS}
    sets = {split: [e for e in each if e.id not in barred] for split, each in accepted.items()}
    if hide:
        for entry in (entry for entries in sets.values() for entry in entries):
            entry.sentence = hide(entry.sentence)
        # Posts of nothing but names and links were told apart by what has now been replaced.
        held_out = sets[Split.DEV] + sets[Split.TEST]
        held = {key for entry in held_out for key in repeats.keys(entry.sentence)}
        train = sets[Split.TRAIN]
        sets[Split.TRAIN] = [e for e in train if not repeats.is_repeat(e.sentence, held)]
    repeated = len(accepted[Split.TRAIN]) - len(sets[Split.TRAIN])
    sets = {split: each for split, each in sets.items() if each}
    if not (trees := trees_of(sets)):
        raise WorkbenchError("There are no accepted trees to release yet.")
    private = 0 if hide else sum(anonymise(tree) != tree for tree in trees)
    unfinished = Filter(sizes.SETS, set(Status) - {Status.ACCEPTED})
    return sets, remarks(
        ("Not accepted, so left out", len(project.ids(unfinished))),
        ("Repeating dev or test, so left out of train", repeated),
        ("With user names, URLs or phone numbers, which were not replaced", private),
    )


def resplit(
    project: Project, sets: Sets, released: Mapping[str, Split]
) -> tuple[Sets, list[str]] | None:
    """Sets of UD's sizes, if any can be found. Documents and repeats stay together.

    `released` gives by sent_id where the last release had a tree, which is where it should stay.
    """
    by_id = {entry.id: entry for entries in sets.values() for entry in entries}
    entries = [by_id[id] for id in project.ids(Filter(ids=list(by_id)))]
    homes = [released.get(e.sentence.comment("sent_id") or "", e.split) for e in entries]
    whole = _members(project, entries)
    paragraphs = [member._replace(document=None) for member in whole]
    for members in (whole, paragraphs, [each._replace(paragraph=None) for each in paragraphs]):
        groups = documents.groups(members)
        words = [sum(members[place].size for place in group) for group in groups]
        # What was held out stays so: test comes before dev, and dev before train.
        wanted = [max((homes[place] for place in group), key=sizes.SETS.index) for group in groups]
        if placed := sizes.meet_rules(words, wanted):
            break
    else:
        return None
    new = {place: split for group, split in zip(groups, placed, strict=True) for place in group}
    found = {
        split: [entry for place, entry in enumerate(entries) if new[place] == split]
        for split in sizes.SETS
    }
    moved = [new[place] for place, entry in enumerate(entries) if new[place] != entry.split]
    notes = remarks(
        ("In another set than in the project, whose sets are unchanged", len(moved)),
    )
    if cut := documents.parted(whole, [new[place] for place in range(len(entries))]):
        notes.append(f"Too long to go whole to one set: {counted(cut, 'document')}.")
    if any(entry.split == Split.TRAIN for split in sizes.SETS[1:] for entry in found[split]):
        notes.append("The project's models learnt some of its dev or test: score none on them.")
    return {split: each for split, each in found.items() if each}, notes


def _members(project: Project, entries: Sequence[Entry]) -> list[documents.Member]:
    credits = metadata.credits(project, [entry.id for entry in entries])
    return [
        member._replace(document=credits[entry.id].document or None)
        for entry, member in zip(
            entries,
            documents.members((each.sentence for each in entries), lambda tree: len(tree.words)),
            strict=True,
        )
    ]


def keep_documents(project: Project, sets: Sets, hide: Anonymiser | None) -> None:
    """Begin, in place, each document and paragraph at the first of its sentences in each set."""
    for entries in sets.values():
        before = [list(entry.sentence.comments) for entry in entries]
        metadata.keep_documents(project, entries)
        for entry, comments in zip(entries, before, strict=True):
            if hide and entry.sentence.comments != comments:
                entry.sentence = hide(entry.sentence)


def make_fit(sets: Sets, prefix: str) -> list[str]:
    """Give the trees, in place, what UD's format asks of a released file."""
    trees = trees_of(sets)
    for tree in trees:
        gold.unmark(tree)
        tree.columns = COLUMNS
        tree.set_comment(conllu.DECLARATION, None)
        if tree.comment("text") is None:
            tree.set_comment("text", tree.spelled)
    return remarks(
        ("Given a new sent_id, having none of their own", _name_sentences(sets, prefix)),
        ("Enhanced dependencies dropped, since other trees lack them", _drop_enhanced(trees)),
    )


def _name_sentences(sets: Sets, prefix: str) -> int:
    """UD wants an id on each sentence, unique across the splits."""
    taken = {tree.comment("sent_id") for tree in trees_of(sets)}
    used, renamed = set(), 0
    for split, entries in sets.items():
        for number, tree in enumerate((entry.sentence for entry in entries), 1):
            name = tree.comment("sent_id")
            if not name or name in used or re.search(r"\s|/.*/", name):
                name = f"{prefix}-{split}-{number}"
                while name in taken:
                    name += "b"
                tree.set_comment("sent_id", name)
                renamed += 1
            used.add(name)
    return renamed


def _drop_enhanced(trees: list[Sentence]) -> int:
    """UD wants an enhanced graph on every sentence or on none."""
    enhanced = [tree for tree in trees if any(word.deps != EMPTY for word in tree.words)]
    if len(enhanced) == len(trees):
        return 0
    for tree in enhanced:
        tree.drop_enhanced()
    return len(enhanced)
