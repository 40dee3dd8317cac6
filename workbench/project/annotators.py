"""A second annotator, offline: a batch goes out as a file and comes back as a second version.

A colleague's version is kept beside the corpus. It changes a sentence only where the linguist
takes it, in a step that she can undo.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Status
from workbench.project.guard import check_output
from workbench.project.store import Project
from workbench.project.wording import counted, remarks
from workbench.scoring.agreement import Agreement, agreement
from workbench.treebank import conllu, edits, gold, provenance
from workbench.treebank.folding import fold
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word
from workbench.treebank.statistics import depths

ARC, WORDS = "Arc", "Words"

_KEY = "colleagues"
_TAGS = ("UPOS", "XPOS", "LEMMA", "FEATS")
#: In a batch, the id of the sentence, which tells apart sentences with the same text.
_ID = "workbench_batch_id"


@dataclass
class _Copy:
    """What is stored of one sentence of a colleague's."""

    theirs: str
    #: Her own tree before she took anything of theirs, from which agreement is counted;
    #: "" if she had none.
    mine: str | None = None
    #: The differences that she settled for her own version.
    kept: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Difference:
    """One thing that two versions disagree on: ARC, a tag's column, or WORDS (with word 0)."""

    entry: Entry
    other: Sentence
    word: int
    what: str
    mine: str
    theirs: str

    @property
    def key(self) -> str:
        return "\t".join([str(self.word), self.what, self.mine, self.theirs])


@dataclass(frozen=True)
class Review:
    name: str
    agreement: Agreement
    differences: list[Difference]
    #: Sentences that only the colleague has finished, and ones split into other words.
    only_theirs: list[int]
    split_otherwise: int


def export_batch(
    project: Project, filter: Filter, path: Path, size: int | None, with_trees: bool, seed: int = 0
) -> int:
    """Write `size` of these sentences, drawn at random, or all; return how many.

    They are bare, so that the colleague works independently. `with_trees` gives the accepted
    trees too, but never a model's, which would come back looking like a person's.
    """
    check_output(path)
    ids = project.ids(filter)
    if not ids:
        raise WorkbenchError("No sentence is in that set with that status.")
    chosen = random.Random(seed).sample(ids, min(size or len(ids), len(ids)))
    batch = []
    for entry in project.entries(Filter(ids=chosen)):
        sentence = entry.sentence
        if not (with_trees and entry.status == Status.ACCEPTED):
            sentence = sentence.unparsed(keep_tags=False)
            sentence.drop_enhanced()
        gold.unmark(sentence)
        sentence.set_comment(_ID, str(entry.id))
        batch.append(sentence)
    conllu.write(path, batch)
    return len(batch)


def _load(project: Project, name: str) -> dict[int, _Copy]:
    stored = project.get(_KEY, {})
    if name not in stored:
        known = ", ".join(stored) or "none yet"
        raise WorkbenchError(f"No colleague's version is called {name!r}. There are: {known}.")
    return {int(id): _Copy(**copy) for id, copy in stored[name].items()}


def _save(project: Project, name: str, copies: dict[int, _Copy]) -> None:
    stored = {id: asdict(copy) for id, copy in copies.items()}
    project.put(_KEY, project.get(_KEY, {}) | {name: stored})


def colleagues(project: Project) -> list[str]:
    return list(project.get(_KEY, {}))


def forget(project: Project, name: str) -> None:
    project.put(_KEY, {key: each for key, each in project.get(_KEY, {}).items() if key != name})


def import_version(project: Project, name: str, sentences: Sequence[Sentence]) -> list[str]:
    """Keep a colleague's trees beside the sentences with the same text; return what to say.

    Under a name already in use, they are added to that colleague's earlier trees.
    """
    finished = list(filter(gold.is_gold, sentences))
    matched = _match(project, finished)
    if not matched:
        cause = "is of a sentence in this project" if finished else "is finished"
        raise WorkbenchError(f"None of the colleague's trees {cause}.")
    copies = _load(project, name) if name in colleagues(project) else {}
    for id, sentence in matched.items():
        theirs = sentence.copy()
        theirs.set_comment(_ID, None)
        copies[id] = replace(copies.get(id, _Copy("")), theirs=conllu.dumps([theirs]))
    _save(project, name, copies)
    return [
        f"Kept {name}'s version of {counted(len(matched))}. Your own trees are unchanged.",
        *remarks(
            ("Unfinished or automatic, so left out", len(sentences) - len(finished)),
            ("Not in this project, so left out", len(finished) - len(matched)),
        ),
    ]


def _letters(sentence: Sentence) -> str:
    return "".join(fold(sentence.spelled).split())


def _match(project: Project, sentences: Sequence[Sentence]) -> dict[int, Sentence]:
    wanted = set(map(_letters, sentences))
    free: defaultdict[str, dict[str, int]] = defaultdict(dict)
    # Of two sentences with the same text, the one that she annotated comes first.
    for statuses in ({Status.ACCEPTED}, set(Status) - {Status.ACCEPTED}):
        for entry in project.entries(Filter(status=statuses)):
            if (letters := _letters(entry.sentence)) in wanted:
                free[letters][str(entry.id)] = entry.id
    matched = {}
    for sentence in sentences:
        if ids := free[_letters(sentence)]:
            named = sentence.comment(_ID) or ""
            matched[ids.pop(named if named in ids else next(iter(ids)))] = sentence
    return matched


def review(project: Project, name: str) -> Review:
    """Agreement before anything was settled, and the differences that are still open."""
    copies = _load(project, name)
    pairs, differences, only_theirs = [], [], []
    for entry in project.entries(Filter(ids=list(copies))):
        copy = copies[entry.id]
        (theirs,) = conllu.loads(copy.theirs)
        if entry.status != Status.ACCEPTED:
            only_theirs.append(entry.id)
            continue
        if copy.mine != "":
            pairs.append((conllu.loads(copy.mine)[0] if copy.mine else entry.sentence, theirs))
        differences += [d for d in _differences(entry, theirs) if d.key not in copy.kept]
    alike = [(mine, theirs) for mine, theirs in pairs if mine.forms == theirs.forms]
    found = agreement([mine for mine, _ in alike], [theirs for _, theirs in alike])
    return Review(name, found, differences, only_theirs, len(pairs) - len(alike))


def describe_arc(sentence: Sentence, word: Word) -> str:
    if not word.head:
        return word.deprel
    return f"{word.deprel} of word {word.head}, {sentence.words[word.head - 1].form}"


def _differences(entry: Entry, theirs: Sentence) -> Iterable[Difference]:
    mine = entry.sentence
    if mine.forms != theirs.forms:
        yield Difference(entry, theirs, 0, WORDS, " ".join(mine.forms), " ".join(theirs.forms))
        return
    for number, (my, their) in enumerate(zip(mine.words, theirs.words, strict=True), 1):
        values = {ARC: (describe_arc(mine, my), describe_arc(theirs, their))}
        values |= {tag: (getattr(my, tag.lower()), getattr(their, tag.lower())) for tag in _TAGS}
        for what, (ours, other) in values.items():
            if other not in (ours, EMPTY):
                yield Difference(entry, theirs, number, what, ours, other)


def keep_mine(project: Project, name: str, difference: Difference) -> None:
    copies = _load(project, name)
    copies[difference.entry.id].kept.append(difference.key)
    _save(project, name, copies)


def reopen(project: Project, name: str) -> None:
    """List again the differences that she settled for her own version."""
    _save(project, name, {id: replace(c, kept=[]) for id, c in _load(project, name).items()})


def take_theirs(project: Project, name: str, difference: Difference) -> None:
    """Take one difference. Where their head would close a cycle, the arcs on the way follow."""
    entry, theirs, word = project.entry(difference.entry.id), difference.other, difference.word
    mine = entry.sentence
    if difference.key not in (each.key for each in _differences(entry, theirs)):
        raise WorkbenchError("The sentence has changed meanwhile. Look at it again.")
    if difference.what == WORDS:
        entry.sentence = _whole(mine, theirs)
    elif difference.what == ARC:
        entry.sentence = _with_their_arc(mine, theirs, word)
    else:
        entry.sentence = edits.set_field(mine, word, difference.what, difference.theirs)
    copies = _load(project, name)
    if copies[entry.id].mine is None:
        copies[entry.id].mine = conllu.dumps([mine])
    with project.transaction():
        _save(project, name, copies)
        project.commit(f"Take {name}'s version", changed=[entry])


def _with_their_arc(mine: Sentence, theirs: Sentence, word: int) -> Sentence:
    """The tree stays whole, and every arc in it stays one that a person made."""
    heads = mine.heads
    taken: set[int] = set()

    def take(start: int) -> None:
        """Their arcs, from a word upwards, until it hangs from the root again."""
        number: int | None = start
        while number and (number == start or depths(heads)[start - 1] is None):
            taken.add(number)
            heads[number - 1] = theirs.words[number - 1].head
            number = heads[number - 1]

    take(word)
    if heads.count(ROOT) > 1:
        for number, my in enumerate(mine.words, 1):
            if my.head == ROOT:
                take(number)
    settled = edits.unlock(edits.confirm(mine, range(1, len(heads) + 1)), taken)
    return edits.confirm(edits.with_arcs(settled, theirs), taken)


def _whole(mine: Sentence, theirs: Sentence) -> Sentence:
    """Their words and tree under her comments."""
    taken = theirs.copy()
    provenance.vouch(taken)
    taken.comments = list(mine.comments)
    if mine.comment("text") is not None:
        taken.set_comment("text", theirs.text)
    gold.unmark(taken)
    return taken


def accept_theirs(project: Project, name: str, ids: Sequence[int]) -> None:
    """Accept their trees of sentences that she has not accepted herself."""
    copies = _load(project, name)
    entries = [e for e in project.entries(Filter(ids=ids)) if e.status != Status.ACCEPTED]
    for entry in entries:
        entry.sentence = _whole(entry.sentence, conllu.loads(copies[entry.id].theirs)[0])
        entry.status = Status.ACCEPTED
        copies[entry.id].mine = ""
    with project.transaction():
        _save(project, name, copies)
        project.commit(f"Accept {name}'s trees", changed=entries)
