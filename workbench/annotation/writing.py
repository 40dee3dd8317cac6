"""Showing the user how her language is taken to be written, and following her corrections."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import WorkbenchError
from workbench.learning.splitting import tokenizer_knowing
from workbench.models.tokenizer.rules import by_rules
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Facts, WritingChoice
from workbench.treebank.knowledge.survey import SAMPLE, survey_text, survey_trees
from workbench.treebank.knowledge.writing import (
    Capitals,
    Source,
    Topic,
    Writing,
    WritingSetting,
    setting_of,
    superseded,
    writing_of,
)
from workbench.treebank.knowledge.writing_words import statement_of, subject_of
from workbench.treebank.text.direction import is_rtl, isolate
from workbench.treebank.text.marks import MarkRole, Marks, Place, is_mark, usual_mark
from workbench.treebank.text.tokens import token_class

if TYPE_CHECKING:
    from workbench.models.model import Model

_EXAMPLES = 4
_LONGEST_EXAMPLE = 24
# So many of the marks that her text has between letters are listed, though nothing is set for them.
_UNSET_MARKS = 6
_SPLIT_AT_ONCE = 500


class Evidence(NamedTuple):
    """Where a setting matters in the user's text."""

    uses: int
    #: These are the commonest cases, as the setting makes them.
    examples: list[str]


class TextSample:
    """The stretches between spaces in a project's first sentences, and its words with spaces."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        #: These are the sentences as they are written.
        self.texts: list[str] = []
        self._spaced: Counter[str] = Counter()
        for entry in entries:
            self.texts.append(entry.sentence.spelled)
            self._spaced.update(form for form in entry.sentence.forms if " " in form)
        chunks = Counter(chunk for text in self.texts for chunk in text.split())
        self._chunks = Counter(
            {
                chunk: count
                for chunk, count in chunks.most_common()
                if len(chunk) <= _LONGEST_EXAMPLE and not token_class(chunk)
            }
        )

    def marks_between_letters(self) -> list[str]:
        """Return them with the commonest first."""
        marks = Marks(dict.fromkeys(filter(is_mark, set("".join(self._chunks))), MarkRole.USUAL))
        uses: Counter[str] = Counter()
        for chunk, count in self._chunks.items():
            for at, place in marks.places(chunk):
                if place is Place.INSIDE:
                    uses[usual_mark(chunk[at])] += count
        return [mark for mark, _ in uses.most_common()]

    def evidence(self, setting: WritingSetting, writing: Writing) -> Evidence:
        """Show what becomes of her words if this setting is added to `writing`."""
        writing = Writing([*writing.settings.values(), setting._replace(source=Source.USER)])
        cases = self._cases(setting)
        shown = [_shown(case, setting.topic, writing) for case in cases[:_EXAMPLES]]
        counts = self._spaced if setting.topic is Topic.SPACES else self._chunks
        return Evidence(sum(counts[case] for case in cases), shown)

    def _cases(self, setting: WritingSetting) -> list[str]:
        """Return the stretches to which a setting applies, with the most telling first."""
        if setting.topic is Topic.SPACES:
            return [form for form, _ in self._spaced.most_common()]
        if setting.topic is Topic.CASE:
            cased = [chunk for chunk in self._chunks if chunk.isalpha() and chunk != chunk.lower()]
            if setting.value == Capitals.DOTLESS:
                cased.sort(key=lambda chunk: "I" not in chunk and "İ" not in chunk)
            return cased
        if setting.topic is Topic.LETTER:
            return [chunk for chunk in self._chunks if setting.subject in chunk]
        mark = Marks({setting.subject: setting.value})
        places = {
            chunk: [place for _, place in mark.places(chunk)]
            for chunk in self._chunks
            if mark.occur_in(chunk)
        }
        touching = [chunk for chunk in places if places[chunk]]
        return sorted(touching, key=lambda chunk: Place.INSIDE not in places[chunk])


def _shown(case: str, topic: Topic, writing: Writing) -> str:
    if topic is Topic.MARK:
        return isolate(" ".join(by_rules(case, writing.marks).forms))
    if topic is Topic.SPACES:
        return isolate(case)
    result = writing.lower(case) if topic is Topic.CASE else writing.plain(case)
    arrow = "←" if is_rtl(case) else "→"
    return isolate(case if result == case else f"{case} {arrow} {result}")


@dataclass(frozen=True, kw_only=True)
class WritingOverview:
    writing: Writing
    sample: TextSample
    #: These are the settings in force, and the marks of her text for which nothing is set.
    rows: list[tuple[WritingSetting, Evidence]]
    #: Her text and trees show these settings, which are not in force yet.
    suggested: list[WritingSetting]


def writing_overview(project: Project, progress: Progress) -> WritingOverview:
    writing = writing_of(project.knowledge.current())
    sample = TextSample(islice(project.entries(), SAMPLE))
    progress.check()
    unset = [
        WritingSetting(Topic.MARK, mark, MarkRole.USUAL, Source.DEFAULT)
        for mark in sample.marks_between_letters()
        if (Topic.MARK, mark) not in writing.settings
    ]
    settings = sorted(writing.settings.values(), key=lambda each: list(Topic).index(each.topic))
    settings += unset[:_UNSET_MARKS]
    rows = [(setting, sample.evidence(setting, writing)) for setting in settings]
    progress.check()
    trees = [
        entry.sentence
        for entry in islice(datasets.training_entries(project), SAMPLE)
        if entry.status == Status.ACCEPTED
    ]
    found = survey_text(sample.texts, writing)
    found += survey_trees(trees, writing)
    # Where the text and the trees both show something, the trees decide.
    suggested = {(setting.topic, setting.subject): setting for setting in found}
    return WritingOverview(
        writing=writing, sample=sample, rows=rows, suggested=list(suggested.values())
    )


def state_settings(
    project: Project, model: "Model | None", settings: Sequence[WritingSetting], progress: Progress
) -> Change:
    """Put settings in force, and split the untouched pool again, as one step."""
    label = statement_of(settings[0]) if len(settings) == 1 else "Follow the text and trees"
    stated = [setting.as_fact() for setting in settings]
    withdrawn = superseded(project.knowledge.current(), settings)
    return _commit(project, model, f"Writing: {label}", stated, withdrawn, progress)


def take_back(
    project: Project, model: "Model | None", setting: WritingSetting, progress: Progress
) -> Change:
    """Withdraw a choice of the user's. Any other setting is overruled by the usual one."""
    if setting.source is not Source.USER:
        return state_settings(project, model, [_opposed(setting)], progress)
    withdrawn = [
        fact for fact in project.knowledge.current().writing if _is_choice_about(fact, setting)
    ]
    label = f"Writing: remove the choice for {subject_of(setting)}"
    return _commit(project, model, label, [], withdrawn, progress)


def _is_choice_about(fact: WritingChoice, setting: WritingSetting) -> bool:
    stated = setting_of(fact)
    return stated is not None and stated._replace(value=setting.value) == setting


def _opposed(setting: WritingSetting) -> WritingSetting:
    if setting.topic is Topic.LETTER:
        value = setting.subject
    elif setting.topic is Topic.MARK:
        value = MarkRole.USUAL
    else:
        value = Writing().settings[setting.topic, ""].value
    return setting._replace(value=value, source=Source.USER)


def _commit(
    project: Project,
    model: "Model | None",
    label: str,
    stated: Sequence[WritingChoice],
    withdrawn: Sequence[WritingChoice],
    progress: Progress,
) -> Change:
    before = project.knowledge.current()
    kept = [fact for fact in before.writing if fact not in withdrawn]
    after = replace(before, writing=Facts([*kept, *stated]))
    tokenizer = tokenizer_knowing(project, model, after).without_encoder()
    subjects = [each.subject for each in map(setting_of, [*stated, *withdrawn]) if each]
    sought = Marks(dict.fromkeys(filter(None, subjects), MarkRole.USUAL))
    # A setting that has no subject may matter in any sentence.
    affected = [
        stored
        for stored in project.scan(Filter(Split.POOL, Status.RAW))
        if not all(subjects) or sought.occur_in(stored.text)
    ]
    changed: dict[int, Entry] = {}
    for start in range(0, len(affected), _SPLIT_AT_ONCE):
        progress.step(start / len(affected), "Splitting the pool again")
        entries = [stored.entry() for stored in affected[start : start + _SPLIT_AT_ONCE]]
        split = tokenizer.split_again([entry.sentence for entry in entries])
        for entry, sentence in zip(entries, split, strict=True):
            if not sentence.is_split_like(entry.sentence):
                changed[entry.id] = replace(entry, sentence=sentence)
    with project.transaction():
        if project.knowledge.current().writing is not before.writing:
            raise WorkbenchError("The writing was changed meanwhile. Please try again.")
        # A sentence that she has edited meanwhile keeps her edit.
        untouched = set(affected).intersection(project.scan(Filter(ids=changed)))
        edits = [changed[stored.id] for stored in sorted(untouched)]
        return project.commit(label, edits, stated=stated, withdrawn=withdrawn)
