"""This module chooses the trees for a release's files, and what to tell the user about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.project.entry import Split
from workbench.project.exchange.release import placing, published, sizes
from workbench.project.exchange.release.published import HeldSentence, Outward
from workbench.project.exchange.release.sizes import SizeRules
from workbench.project.exchange.release.trees import ReleasedTree, make_fit, word_counts
from workbench.project.exchange.sync.links import filed
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence
from workbench.wording import remarks


@dataclass(frozen=True)
class ContentsWanted:
    #: Each file's name starts with this, such as ur_tweets.
    prefix: str
    rules: SizeRules
    outward: Outward
    resplit: bool
    withdraw: bool
    #: This is true if the project is synced with the folder. Only saving may then change the
    #: folder's trees.
    is_synced: bool


@dataclass
class Contents:
    #: This has only the sets that have trees.
    sets: dict[Split, list[ReleasedTree]] = field(default_factory=dict)
    held: list[HeldSentence] = field(default_factory=list)
    #: If the sets miss UD's sizes and a new split would meet them, this says how many words each
    #: would have.
    offer: str = ""
    #: These lines say what happens to the trees that the folder has.
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def trees(self) -> list[ReleasedTree]:
        return [tree for trees in self.sets.values() for tree in trees]


def plan(
    project: Project, in_folder: Mapping[Split, Sequence[Sentence]], wanted: ContentsWanted
) -> Contents:
    before = {id(tree): conllu.dump(tree) for trees in in_folder.values() for tree in trees}
    found = published.gather(project, in_folder, wanted.outward)
    contents = Contents(held=found.held)
    contents.notes += remarks(("Not accepted, so left out", found.unfinished))
    if wanted.is_synced:
        trees = _as_saved(found.trees, contents)
    else:
        trees = _with_new_trees(project, found.trees, contents, wanted)
    if not word_counts(trees):
        raise WorkbenchError("There are no accepted trees to release yet.")
    _meet_sizes(trees, contents, wanted)
    contents.notes += placing.remarks_on_sets(trees)
    for split in sizes.SETS:
        in_file = [tree for tree in trees if tree.split == split]
        if ordered := placing.in_file_order(project, in_file, wanted.outward):
            contents.sets[split] = ordered
    if not wanted.is_synced:
        contents.notes += make_fit(contents.trees, wanted.prefix)
    if in_folder:
        contents.changes = _changes(contents, before)
    return contents


def _as_saved(trees: Sequence[ReleasedTree], contents: Contents) -> list[ReleasedTree]:
    """Return the folder's own trees, which may have a colleague's work that the project lacks."""
    saved = []
    for tree in trees:
        if tree.published:
            tree.sentence, tree.is_withdrawn = tree.published, False
            saved.append(tree)
    absent = len(trees) - len(saved)
    contents.notes += remarks(("Accepted, but not in the folder's three files", absent))
    contents.held = [each for each in contents.held if not each.can_be_withdrawn]
    return saved


def _with_new_trees(
    project: Project, trees: Sequence[ReleasedTree], contents: Contents, wanted: ContentsWanted
) -> list[ReleasedTree]:
    for each in contents.held:
        each.tree.is_withdrawn = wanted.withdraw and each.can_be_withdrawn
    files = filed(project)
    placing.find_homes(trees, files, wanted.rules)
    # What lies in the treebank's own train file is published, even if this folder is new.
    own_file = f"{wanted.prefix}-ud-{Split.TRAIN}.conllu"
    repeated = {
        tree
        for tree in placing.repeating(trees)
        if not (tree.entry and files.get(tree.entry.id) == own_file)
    }
    contents.notes += remarks(("Repeating dev or test, so left out of train", len(repeated)))
    return [tree for tree in trees if tree not in repeated]


def _meet_sizes(trees: Sequence[ReleasedTree], contents: Contents, wanted: ContentsWanted) -> None:
    """Move trees between sets until they have UD's sizes, or offer to.

    Trees move unasked only if they are new to an existing release, or if all can go to test.
    """
    words = word_counts(trees)
    if not any(wanted.rules.faults(words)):
        return
    is_update = any(tree.published for tree in trees)
    moves = placing.resplit(trees, wanted.rules, with_published=False)
    needs_asking = not (is_update or wanted.rules.allows_all_as_test(words))
    if not moves and is_update:
        moves = placing.resplit(trees, wanted.rules, with_published=True)
        needs_asking = True
    if not moves:
        return
    if needs_asking and not wanted.resplit:
        after = placing.words_after(trees, moves)
        counts = (f"{after[split]:,} words in {split}" for split in sizes.SETS if after[split])
        contents.offer = ", ".join(counts)
        return
    homes = [tree.split for tree in trees]
    for tree, split in moves.items():
        tree.split = split
    contents.notes += placing.remarks_on_moves(trees, homes)
    if wanted.is_synced:
        contents.notes.append("The next sync will find the moved trees in their new files.")


def _changes(contents: Contents, before: Mapping[int, str]) -> list[str]:
    """Say what changes in the folder. `before` maps each published tree's `id()` to its text."""
    trees = contents.trees
    changed = sum(
        conllu.dump(tree.sentence) != before[id(tree.published)] for tree in trees if tree.published
    )
    withdrawn = sum(each.tree.is_withdrawn for each in contents.held)
    moved = sum(not tree.stays for tree in trees if tree.published)
    return remarks(
        ("Changed", changed),
        ("Added", sum(not tree.published for tree in trees)),
        ("Kept as published, having no accepted tree here", len(contents.held) - withdrawn),
        ("Withdrawn, as you asked", withdrawn),
        ("In another set than before, which UD asks you to avoid", moved),
    )
