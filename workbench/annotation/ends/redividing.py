"""Dividing untouched running text again, as the model and the user's corrections improve."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from workbench.learning.splitting import tokenizer_knowing
from workbench.models.tokenizer.ends.chunks import stopped_word
from workbench.models.tokenizer.tokenizer import Tokenizer, glue_to_next
from workbench.progress import SILENT, Progress
from workbench.project import datasets, ends
from workbench.project.entry import Entry, Filter
from workbench.project.project import Project
from workbench.scoring.alignment import can_stand_for
from workbench.treebank.documents import Opening, set_opening
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

_LAST = "last division"
#: All the text is divided again once the model's trees have grown by this factor. Until then only
#: so many sentences ahead of the user are.
_GROWTH, _AHEAD = 1.25, 100
#: So many sentences are read at a time, and so many stretches are replaced in one write.
_AT_ONCE, _PER_WRITE = 500, 40

#: Some neighbours, and the texts into which they should be divided, each with any space after it.
_Stretch = tuple[list[Entry], list[str]]


class Redivided(NamedTuple):
    """The sentences that changed were so many before, and are so many now."""

    before: int = 0
    after: int = 0

    @property
    def account(self) -> str:
        if not self.before:
            return "No untouched sentence has changed."
        return f"Untouched text was divided again: {counted(self.before)} became {self.after:,}."


def divide_if_due(
    project: Project, model: "Model | None", open_id: Callable[[], int | None], progress: Progress
) -> str:
    """Divide again as much as a new model or a correction calls for, and say what changed.

    `open_id` gives the sentence that the user is looking at, which is left as it is.
    """
    if not ends.has_running_text(project):
        return ""
    stops, trees = ends.corrected_stops(project), model.trained_on if model else 0
    borrowed = model.borrowed.digest if model and model.borrowed else ""
    last = project.get(_LAST, {"stops": {}, "trees": 0, "borrowed": ""})
    is_alike = last["trees"] <= trees <= _GROWTH * last["trees"] and last["borrowed"] == borrowed
    if is_alike and last["stops"] == stops:
        divide_again(project, model, open_id, progress, most=_AHEAD)
        return ""
    changed = divide_again(project, model, open_id, progress)
    project.put(_LAST, {"stops": stops, "trees": trees, "borrowed": borrowed})
    if not changed.before:
        return ""
    lessons = [
        f" A stop after “{word}” {'now ends' if does_end else 'no longer ends'} a sentence; "
        "Undo takes that back."
        for word, does_end in stops.items()
        if last["stops"].get(word) != does_end and not word.isdecimal()
    ]
    return changed.account + "".join(lessons[-1:])


def divide_again(
    project: Project,
    model: "Model | None",
    open_id: Callable[[], int | None] = lambda: None,
    progress: Progress = SILENT,
    most: int | None = None,
) -> Redivided:
    """Divide all the untouched text, or `most` sentences from the open one."""
    tokenizer = tokenizer_knowing(project, model, project.knowledge.current()).without_encoder()
    tokenizer = ends.for_running_text(project, tokenizer)
    stretches = (
        stretch
        for neighbours in _neighbours(project, open_id, most, progress)
        for stretch in _differences(neighbours, tokenizer)
    )
    before = after = 0
    while some := list(itertools.islice(stretches, _PER_WRITE)):
        numbers = itertools.count(datasets.last_number(project) + 1)
        plans = [(old, _entries(old, texts, tokenizer, numbers)) for old, texts in some]
        with project.transaction():
            is_free = [open_id() not in [entry.id for entry in old] for old, _ in plans]
            sound = [each for each in itertools.compress(plans, is_free) if _is_sound(*each)]
            changed = set(ends.redivide(project, sound).ids)
        for old, new in sound:
            if old[0].id in changed:
                before, after = before + len(old), after + len(new)
    return Redivided(before, after)


def _neighbours(
    project: Project, open_id: Callable[[], int | None], most: int | None, progress: Progress
) -> Iterator[list[Entry]]:
    """Give runs of untouched sentences that lie in one paragraph."""
    shown, left = open_id(), most
    for stretch in ends.untouched_stretches(project, shown if most else None):
        for start in range(0, len(stretch), _AT_ONCE):
            progress.check()
            run: list[Entry] = []
            ids = stretch[start : start + _AT_ONCE][:left]
            for entry in project.entries(Filter(ids=ids)):
                if entry.id == shown or any(Opening.among(entry.sentence.comments)):
                    yield run
                    run = []
                if entry.id != shown:
                    run.append(entry)
            yield run
            if left is not None and (left := left - len(ids)) <= 0:
                return


def _differences(neighbours: list[Entry], tokenizer: Tokenizer) -> Iterator[_Stretch]:
    """Give the shortest stretches of these sentences that the tokenizer divides in another way."""
    written = [
        entry.sentence.spelled + " " * entry.sentence.tokens[-1].space_after for entry in neighbours
    ]
    old_ends = {end: n for n, end in enumerate(itertools.accumulate(map(_letters, written)), 1)}
    first, end, texts = 0, 0, []
    for text in tokenizer.divider.sentences(written):
        texts.append(text)
        end += _letters(text)
        if end in old_ends:
            old = neighbours[first : old_ends[end]]
            inner = [*written[first : old_ends[end] - 1], *texts[:-1]]
            # The rules can have changed only at a stop. Their other cuts are for length alone.
            has_stop = any(stopped_word(each.rstrip().rpartition(" ")[2]) for each in inner)
            if has_stop or (inner and tokenizer.divider.weights):
                yield old, texts
            first, texts = old_ends[end], []


def _letters(text: str) -> int:
    return len(text) - text.count(" ")


def _entries(
    old: list[Entry], texts: Sequence[str], tokenizer: Tokenizer, numbers: Iterator[int]
) -> list[Entry]:
    """Make the sentences that replace the `old` ones, whose names they take as far as those go."""
    sentences = tokenizer.split(texts)
    names = itertools.chain((entry.sentence.comment("sent_id") for entry in old), numbers)
    for sentence, text, name in zip(sentences, texts, names, strict=False):
        sentence.comments.insert(0, f"# sent_id = {name}")
        if sentence.words and not text.endswith(" "):
            glue_to_next(sentence)
    set_opening(sentences[0], Opening.among(old[0].sentence.comments))
    return [replace(old[0], sentence=sentence) for sentence in sentences]


def _is_sound(old: list[Entry], new: list[Entry]) -> bool:
    return can_stand_for([each.sentence for each in new], [each.sentence for each in old])
