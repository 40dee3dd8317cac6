"""These functions find the sentence that each tree in a colleague's file belongs to."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from workbench.project import privacy
from workbench.project.db.names import names_in
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.stand_ins import with_originals
from workbench.project.project import Project
from workbench.treebank.anonymise import has_stand_ins
from workbench.treebank.identity import Pairing, Seen, is_edit, letters_in, letters_of, seen
from workbench.treebank.sentence import Sentence

T = TypeVar("T")
Hide = Callable[[Sentence], Sentence]
#: A cut is a sentence, or the pieces into which a colleague split it.
Cut = list[Sentence]


@dataclass
class Placed:
    """This says where the sentences of a file belong in the project."""

    #: These are the matched trees, by the id of the project's sentence, with originals in place of
    #: any stand-ins.
    found: dict[int, Cut] = field(default_factory=dict)
    #: Each of these could be any of several sentences, or is one of several that claim the same
    #: sentence.
    in_doubt: list[Sentence] = field(default_factory=list)
    #: These match no sentence of the project.
    strangers: list[Sentence] = field(default_factory=list)


def version_dealt(project: Project, id: int, returned: Sentence) -> Sentence | None:
    """Return the sentence as it was dealt, if the returned one says which version that was."""
    version = marks.number(returned, marks.VERSION)
    if version is None:
        return None
    if not project.query("SELECT 1 FROM versions WHERE id = ? AND sentence = ?", (version, id)):
        return None
    return next(project.fetch([version])).entry().sentence


def place(project: Project, sentences: Sequence[Sentence]) -> Placed:
    """Match a file's sentences to the project's.

    A sentence's batch id is trusted if its words fit. Otherwise its `sent_id` and words are used.
    """
    hide = privacy.hider(project) if any(map(has_stand_ins, sentences)) else None
    present, placed = set(project.ids()), Placed()
    claims: dict[int, list[Cut]] = {}
    rest: list[Sentence] = []
    for id, pieces in _by_batch_id(project, sentences, hide):
        if id is None:
            rest += pieces
        else:
            claims.setdefault(id, []).append(pieces)
    for id, cuts in claims.items():
        if id not in present:
            placed.strangers += [piece for cut in cuts for piece in cut]
        elif all(cut == cuts[0] for cut in cuts):
            placed.found[id] = cuts[0]
        else:
            placed.in_doubt += [piece for cut in cuts for piece in cut]
    if rest:
        _by_sent_id(project, rest, hide, placed)
    return placed


def pair_files(
    ours: Sequence[Sentence], theirs: Sequence[Sentence]
) -> tuple[list[tuple[Sentence, Sentence]], list[Sentence]]:
    """Return the pairs of sentences in two files, in the first's order, and those in doubt."""
    old, new = [seen(each) for each in ours], [seen(each) for each in theirs]
    if all(any(each.comment(marks.ID) for each in file) for file in (ours, theirs)):
        for each in (*old, *new):
            if dealt_as := each.item.comment(marks.ID):
                each.name = f"{marks.ID} {dealt_as}"
    pairs, in_doubt = _paired(old, new)
    partners = {id(one): other for one, other in pairs}
    in_order = [(each.item, partners[id(each)].item) for each in old if id(each) in partners]
    return in_order, [each.item for each in in_doubt]


def _by_batch_id(
    project: Project, sentences: Sequence[Sentence], hide: Hide | None
) -> Iterator[tuple[int | None, Cut]]:
    """Give each sentence's pieces, with its batch id, or with None if the words do not fit that."""
    start = 0
    while start < len(sentences):
        first, id = sentences[start], marks.number(sentences[start], marks.ID)
        pieces = None
        originals = [] if id is None else _originals(project, id, first)
        for original in originals:
            pieces = _cut_from(letters_of(original), sentences, start)
            if hide and (sent := hide(original)) != original:
                # The colleague may have had the original or the stand-ins, since the project may
                # have become private after dealing.
                hidden = _cut_from(letters_of(sent), sentences, start)
                if hidden and any(map(has_stand_ins, hidden)):
                    pieces = with_originals(hidden, original, sent)
            if pieces:
                break
        if pieces:
            yield id, pieces
            start += len(pieces)
        else:
            yield None, [first]
            start += 1


def _originals(project: Project, id: int, returned: Sentence) -> list[Sentence]:
    """Return the versions that may have been dealt, the likeliest first."""
    if dealt := version_dealt(project, id, returned):
        return [dealt]
    return [each.entry.sentence for each in reversed(project.history(id))]


def _cut_from(wording: str, sentences: Sequence[Sentence], start: int) -> Cut | None:
    """Return the run of sentences from `start` that makes up the wording, or None if none does."""
    id = sentences[start].comment(marks.ID)
    runs = [letters_of(sentences[start])]
    for place in range(start + 1, len(sentences)):
        if len(runs[-1]) >= len(wording) or sentences[place].comment(marks.ID) not in (None, id):
            break
        runs.append(runs[-1] + letters_of(sentences[place]))
    for count, run in sorted(enumerate(runs, 1), key=lambda each: abs(len(each[1]) - len(wording))):
        if is_edit(wording, run):
            return list(sentences[start : start + count])
    return None


def _by_sent_id(
    project: Project, sentences: Sequence[Sentence], hide: Hide | None, placed: Placed
) -> None:
    """Add to `placed` the sentences that no batch id vouches for."""
    corpus: list[Seen[int]] = []
    hidden: dict[int, tuple[Sentence, Sentence]] = {}
    wordings = {letters_of(each) for each in sentences}
    for stored in project.scan():
        name = names_in(stored.text).sent_id or None
        letters = letters_of(stored.entry().sentence) if stored.layout else letters_in(stored.text)
        if hide:
            original = stored.entry().sentence
            if (sent := hide(original)) != original:
                hidden[stored.id] = original, sent
                if letters not in wordings:
                    name, letters = sent.comment("sent_id") or None, letters_of(sent)
        corpus.append(Seen(stored.id, name, letters))
    returned = [seen(each) for each in sentences]
    pairs, in_doubt = _paired(corpus, returned)
    for own, theirs in pairs:
        if own.item in placed.found:
            in_doubt.append(theirs)
        elif own.item in hidden and has_stand_ins(theirs.item):
            placed.found[own.item] = with_originals([theirs.item], *hidden[own.item])
        else:
            placed.found[own.item] = [theirs.item]
    known = {id(theirs) for _, theirs in pairs} | set(map(id, in_doubt))
    placed.in_doubt += [each.item for each in in_doubt]
    placed.strangers += [each.item for each in returned if id(each) not in known]


def _paired(
    old: Sequence[Seen[T]], new: Sequence[Seen[Sentence]]
) -> tuple[list[tuple[Seen[T], Seen[Sentence]]], list[Seen[Sentence]]]:
    """Return the pairs, and the rest of `new` that are worded like an unpaired one of `old`.

    A colleague's file is any part of a treebank, in any order. So the order tells repeated texts
    apart only if the two have the same texts from first to last.
    """
    pairing = Pairing(old, new)
    pairing.by_id_and_words()
    pairing.by_words()
    pairing.by_id_and_edit()
    pairs = pairing.pairs
    if [each.letters for each in old] != [each.letters for each in new]:
        texts = Counter(each.letters for each in old)
        names = Counter((each.name, each.letters) for each in old)
        names.update((each.name, each.letters) for each in new)
        pairs = [
            (one, other)
            for one, other in pairs
            if texts[one.letters] == 1
            or (one.name and one.name == other.name and names[one.name, one.letters] <= 2)
        ]
    paired = {id(each) for pair in pairs for each in pair}
    free = {each.letters for each in old if id(each) not in paired}
    return pairs, [each for each in new if id(each) not in paired and each.letters in free]
