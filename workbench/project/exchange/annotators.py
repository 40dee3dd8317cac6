"""A second annotator, offline: a batch goes out as a file and comes back as a second version.

A colleague's version is kept beside the corpus. It changes a sentence only where the linguist
takes it, in a step that can be undone. Agreement is measured on the trees as each first had them.
"""

import random
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.entry import Entry, Filter, Status
from workbench.project.guard import check_output
from workbench.project.project import Project
from workbench.project.stored import returned
from workbench.project.stored.returned import Adjudication
from workbench.scoring.agreement import Agreement, agreement
from workbench.treebank import edits, gold, provenance
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word
from workbench.treebank.text.folding import fold
from workbench.treebank.tree import depths
from workbench.wording import counted, remarks

ARC, WORDS = "Arc", "Words"

_TAGS = ("UPOS", "XPOS", "LEMMA", "FEATS")
#: In a batch, the id of the sentence, which tells apart sentences with the same text.
_ID = "workbench_batch_id"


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


def name_of(typed: str) -> str:
    """A name that can be stored, even from a file whose own name is not valid Unicode."""
    return typed.encode(errors="replace").decode()


def colleagues(project: Project) -> list[str]:
    return returned.annotators(project)


def forget(project: Project, name: str) -> None:
    with project.transaction() as db:
        returned.forget(db, name)


def import_version(project: Project, name: str, sentences: Sequence[Sentence]) -> list[str]:
    """Keep a colleague's trees beside the sentences with the same text; return what to say.

    Under a name already in use, they are added to that colleague's earlier trees.
    """
    finished = list(filter(gold.is_gold, sentences))
    matched = _match(project, finished)
    if not matched:
        cause = "is of a sentence in this project" if finished else "is finished"
        raise WorkbenchError(f"None of the colleague's trees {cause}.")
    changed = 0
    with project.transaction() as db:
        earlier = returned.trees(project, name)
        for entry in project.entries(Filter(ids=list(matched))):
            theirs = matched[entry.id].copy()
            theirs.set_comment(_ID, None)
            text = conllu.dumps([theirs])
            if entry.id not in earlier:
                own = conllu.dumps([entry.sentence]) if entry.status == Status.ACCEPTED else None
                returned.put_comparison(db, name, entry.id, Adjudication(own))
            elif text == conllu.dumps(earlier[entry.id][-1:]):
                continue
            changed += entry.id in earlier
            returned.add_tree(db, name, entry.id, text, time.time())
    return [
        f"Kept {name}'s version of {counted(len(matched))}. Your own trees are unchanged.",
        *remarks(
            ("Unfinished or automatic, so left out", len(sentences) - len(finished)),
            ("Not in this project, so left out", len(finished) - len(matched)),
            (f"Changed since {name} first returned them; agreement counts the first", changed),
        ),
    ]


def _letters(sentence: Sentence) -> str:
    return "".join(fold(sentence.spelled).split())


def _match(project: Project, sentences: Sequence[Sentence]) -> dict[int, Sentence]:
    """By the batch's id, if that sentence has ever had this text; or else by the text alone."""
    present = {str(id): id for id in project.ids()}
    matched: dict[int, Sentence] = {}
    waiting: defaultdict[str, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        id, letters = present.get(sentence.comment(_ID) or ""), _letters(sentence)
        history = project.history(id) if id and id not in matched else []
        if id and any(_letters(each.entry.sentence) == letters for each in history):
            matched[id] = sentence
        else:
            waiting[letters].append(sentence)
    # Of two sentences with the same text, the one that the user annotated comes first.
    for statuses in ({Status.ACCEPTED}, set(Status) - {Status.ACCEPTED}) if waiting else ():
        for entry in project.entries(Filter(status=statuses)):
            if entry.id not in matched and (alike := waiting.get(_letters(entry.sentence))):
                matched[entry.id] = alike.pop(0)
    return matched


def _own_tree(project: Project, id: int, comparison: Adjudication) -> Sentence | None:
    """The user's tree as it was before anything could be settled, if there was one."""
    if comparison.own is not None:
        return next(iter(conllu.loads(comparison.own)), None)
    versions = (each.entry for each in project.history(id))
    return next((each.sentence for each in versions if each.status == Status.ACCEPTED), None)


def review(project: Project, name: str) -> Review:
    """Agreement before anything was settled, and the differences that are still open."""
    if name not in (known := colleagues(project)):
        listed = ", ".join(known) or "none yet"
        raise WorkbenchError(f"No colleague's version is called {name!r}. There are: {listed}.")
    trees, comparisons = returned.trees(project, name), returned.comparisons(project, name)
    pairs = [
        (own, theirs[0])
        for id, theirs in trees.items()
        if (own := _own_tree(project, id, comparisons[id]))
    ]
    differences, only_theirs = [], []
    for entry in project.entries(Filter(ids=list(trees))):
        if entry.status == Status.ACCEPTED:
            found = _differences(entry, trees[entry.id][-1])
            differences += [each for each in found if each.key not in comparisons[entry.id].kept]
        else:
            only_theirs.append(entry.id)
    alike = [(mine, theirs) for mine, theirs in pairs if mine.forms == theirs.forms]
    measured = agreement([mine for mine, _ in alike], [theirs for _, theirs in alike])
    return Review(name, measured, differences, only_theirs, len(pairs) - len(alike))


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
    id = difference.entry.id
    with project.transaction() as db:
        before = returned.comparisons(project, name)[id]
        returned.put_comparison(db, name, id, replace(before, kept=(*before.kept, difference.key)))


def reopen(project: Project, name: str) -> None:
    """List again the differences that were settled for the user's version."""
    with project.transaction() as db:
        for id, comparison in returned.comparisons(project, name).items():
            returned.put_comparison(db, name, id, replace(comparison, kept=()))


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
    """Their words and tree under the user's comments."""
    taken = theirs.copy()
    provenance.vouch(taken)
    taken.comments = list(mine.comments)
    if mine.comment("text") is not None:
        taken.set_comment("text", theirs.text)
    gold.unmark(taken)
    return taken


def accept_theirs(project: Project, name: str, ids: Sequence[int]) -> None:
    """Accept their trees of sentences that the user has not accepted."""
    trees, comparisons = returned.trees(project, name), returned.comparisons(project, name)
    entries = [e for e in project.entries(Filter(ids=ids)) if e.status != Status.ACCEPTED]
    with project.transaction() as db:
        for entry in entries:
            entry.sentence = _whole(entry.sentence, trees[entry.id][-1])
            entry.status = Status.ACCEPTED
            if _own_tree(project, entry.id, comparisons[entry.id]) is None:
                returned.put_comparison(db, name, entry.id, replace(comparisons[entry.id], own=""))
        project.commit(f"Accept {name}'s trees", changed=entries)
