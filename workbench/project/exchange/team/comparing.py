"""Any two annotators side by side. Agreement is measured on the trees as each first had them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team import marks
from workbench.project.person import name_of
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.project.stored.returned import Adjudication
from workbench.scoring.agreement import Agreement, agreement
from workbench.treebank import gold
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence, Word

ARC, WORDS = "Arc", "Words"

_TAGS = ("UPOS", "XPOS", "LEMMA", "FEATS")

#: A colleague's tree of a sentence; several, if they cut it up.
Pieces = Sequence[Sentence]


@dataclass(frozen=True)
class Difference:
    """One thing that two versions disagree on: ARC, a tag's column, or WORDS (with word 0).

    `entry` holds the first version, which is the user's unless two colleagues are compared.
    """

    entry: Entry
    pieces: Pieces
    word: int
    what: str
    mine: str
    theirs: str

    @property
    def other(self) -> Sentence:
        return self.pieces[0]

    @property
    def key(self) -> str:
        return "\t".join([str(self.word), self.what, self.mine, self.theirs])

    @property
    def either_way(self) -> str:
        """The same, whichever version is first."""
        return "\t".join([str(self.word), self.what, *sorted([self.mine, self.theirs])])


@dataclass(frozen=True)
class Review:
    name: str
    #: The other colleague, or None for the user.
    against: str | None
    agreement: Agreement
    differences: list[Difference]
    #: How many sentences the two have split into other words.
    split_otherwise: int
    #: Sentences that are not gold yet, and on which all who returned them agree.
    undisputed: list[int] = field(default_factory=list)
    #: The colleagues who differ from `name` on a sentence that is not gold yet.
    disputed_by: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.against, self.name] if self.against else [self.name]


def known_name(project: Project, typed: str) -> str:
    known = returned.annotators(project)
    if (name := typed if typed in known else name_of(typed, known)) not in known:
        listed = ", ".join(known) or "none yet"
        raise WorkbenchError(f"No colleague's version is called {typed!r}. There are: {listed}.")
    return name


def review(project: Project, name: str, against: str | None = None) -> Review:
    """Agreement before anything was settled, and the differences that are still open."""
    name, against = known_name(project, name), against and known_name(project, against)
    if name == against:
        raise WorkbenchError("Choose two different annotators.")
    trees = {each: returned.trees(project, each) for each in returned.annotators(project)}
    theirs = trees[name]
    ids = [id for id in theirs if not against or id in trees[against]]
    entries = list(project.entries(Filter(ids=ids)))
    differences: list[Difference] = []
    if against:
        pairs = [(trees[against][id].first, theirs[id].first) for id in ids]
        choices = returned.choices(project, name, against)
        for entry in entries:
            found = between(entry, trees[against][entry.id].latest, theirs[entry.id].latest)
            left = [each for each in found if each.either_way not in choices.get(entry.id, {})]
            # With every choice made but no gold tree, the settling was undone.
            differences += left if left or entry.status == Status.ACCEPTED else found
    else:
        comparisons = returned.comparisons(project, name)
        own = {id: own_tree(project, id, comparisons[id]) for id in ids}
        pairs = [([tree], theirs[id].first) for id, tree in own.items() if tree]
        for entry in entries:
            if entry.status == Status.ACCEPTED:
                found = from_gold(entry, theirs[entry.id].latest)
                differences += [d for d in found if d.key not in comparisons[entry.id].kept]
    disputes = {
        entry.id: [
            other
            for other, versions in trees.items()
            if entry.id in versions
            and between(entry, versions[entry.id].latest, theirs[entry.id].latest)
        ]
        for entry in entries
        if entry.status != Status.ACCEPTED
    }
    return replace(
        _measured(name, against, pairs, differences),
        undisputed=[id for id, others in disputes.items() if not others],
        disputed_by=list(dict.fromkeys(each for others in disputes.values() for each in others)),
    )


def review_files(names: tuple[str, str], ours: Pieces, theirs: Pieces) -> Review:
    """Two files' finished trees of the same sentences, in any order."""
    left = dict(enumerate(filter(gold.is_gold, ours)))
    right = dict(enumerate(filter(gold.is_gold, theirs)))
    paired: dict[int, tuple[Sentence, Sentence]] = {}
    for by_id, by_text in ((True, True), (False, True), (True, False)):
        waiting = defaultdict(list)
        for place, tree in right.items():
            waiting[by_id and tree.comment(marks.ID), by_text and marks.letters(tree)].append(place)
        for place, tree in list(left.items()):
            id, text = tree.comment(marks.ID), marks.letters(tree)
            alike = waiting[by_id and id, by_text and text] if id or not by_id else []
            if alike and marks.is_respelling(text, marks.letters(right[alike[0]])):
                paired[place] = left.pop(place), right.pop(alike.pop(0))
    if not paired:
        raise WorkbenchError("The two files have no finished sentence in common.")
    pairs = [([a], [b]) for _, (a, b) in sorted(paired.items())]
    differences = [
        each
        for first, second in pairs
        for each in between(Entry(0, first[0], Split.POOL, Status.RAW), first, second)
    ]
    if names[0] == names[1]:
        names = f"{names[0]} (1)", f"{names[1]} (2)"
    return _measured(names[1], names[0], pairs, differences)


def own_tree(project: Project, id: int, comparison: Adjudication) -> Sentence | None:
    """The user's tree as it was before anything could be settled, if there was one."""
    if comparison.own is not None:
        return next(iter(conllu.loads(comparison.own)), None)
    versions = (each.entry for each in project.history(id))
    return next((each.sentence for each in versions if each.status == Status.ACCEPTED), None)


def describe_arc(sentence: Sentence, word: Word) -> str:
    if not word.head:
        return word.deprel
    return f"{word.deprel} of word {word.head}, {sentence.words[word.head - 1].form}"


def from_gold(entry: Entry, theirs: Pieces) -> list[Difference]:
    """Where a colleague says otherwise than the corpus. A tag that they left empty says nothing."""
    if entry.sentence.forms == theirs[0].forms:
        theirs = theirs[:1]  # The corpus has the same cut, so the other pieces are elsewhere.
    found = between(entry, [entry.sentence], theirs)
    return [each for each in found if each.theirs != EMPTY]


def between(entry: Entry, ours: Pieces, theirs: Pieces) -> list[Difference]:
    """Sentences that were split or cut otherwise make one difference, and so do any in pieces."""
    entry = replace(entry, sentence=ours[0])
    words = [" ‖ ".join(" ".join(piece.forms) for piece in each) for each in (ours, theirs)]
    whole = [Difference(entry, theirs, 0, WORDS, *words)]
    if not _same_words(ours, theirs):
        return whole
    cells = [cell for pair in zip(ours, theirs, strict=True) for cell in _cells(*pair)]
    if len(ours) > 1:
        return whole * bool(cells)
    return [Difference(entry, theirs, *cell) for cell in cells]


def _cells(mine: Sentence, theirs: Sentence) -> Iterator[tuple[int, str, str, str]]:
    for number, (my, their) in enumerate(zip(mine.words, theirs.words, strict=True), 1):
        values = {ARC: (describe_arc(mine, my), describe_arc(theirs, their))}
        values |= {tag: (getattr(my, tag.lower()), getattr(their, tag.lower())) for tag in _TAGS}
        for what, (ours, other) in values.items():
            if other != ours:
                yield number, what, ours, other


def _same_words(ours: Pieces, theirs: Pieces) -> bool:
    return [each.forms for each in ours] == [each.forms for each in theirs]


def _measured(
    name: str,
    against: str | None,
    pairs: Sequence[tuple[Pieces, Pieces]],
    differences: list[Difference],
) -> Review:
    alike = [pair for pair in pairs if _same_words(*pair)]
    ours, theirs = ([tree for pair in alike for tree in pair[side]] for side in (0, 1))
    return Review(name, against, agreement(ours, theirs), differences, len(pairs) - len(alike))
