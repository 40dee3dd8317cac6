"""These questions go through the matches of a search or a rule, with or without a change."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from workbench.annotation.passes.questions import cells
from workbench.annotation.passes.questions.asking import (
    Answer,
    Question,
    Questions,
    Subject,
    begun,
    flagged,
)
from workbench.annotation.words.bulk import Preview, WordPlace, changed_entry, preview_change
from workbench.progress import SILENT, Progress
from workbench.project.entry import EVERYTHING, Entry, Filter
from workbench.project.project import Project
from workbench.project.searching import Hit, search_project
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.applying import RuleChange
from workbench.treebank.knowledge.rules.book import REWRITE, compile_rule
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.search.replace import SEPARATOR, SPLIT, BulkChange
from workbench.treebank.sentence import ARC, FIELDS, TAGS, Author, Cell, Sentence
from workbench.treebank.text.direction import isolate

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A queue holds so many matches. Answered ones are passed over, so the list is far longer than a
#: sitting.
_MOST = 10_000


def _forms_now(project: Project, ids: Iterable[int]) -> dict[int, tuple[str, ...]]:
    return {entry.id: entry.sentence.forms for entry in project.entries(Filter(ids=set(ids)))}


def rule_questions(
    project: Project, rule: SavedRule, model: "Model | None", progress: Progress
) -> Questions:
    """Ask whether to apply a rewrite at each match, or for another rule whether each is right."""
    compiled = compile_rule(rule, writing_of(project.knowledge.current()).readings)
    found = search_project(project, compiled.query, EVERYTHING, (), progress.part(0, 0.5))
    if rule.use != REWRITE:
        return match_questions(project, f"Matches of “{rule.name}”", found.hits)
    trees, change = [(id,) for id in found.ids], RuleChange(compiled)
    preview = preview_change(project, found.revision, trees, change, model, progress.part(0.5, 1))
    return change_questions(project, preview, (), model)


def match_questions(project: Project, title: str, hits: Sequence[Hit]) -> Questions:
    """Ask of each match whether its words' UPOS, and the arcs among them, are right."""
    hits = hits[:_MOST]
    forms = _forms_now(project, (hit[0] for hit in hits))
    subjects = [
        Subject(id, partial(_ask_if_right, forms[id], sorted({w for w in words if w > 0})))
        for id, *words in hits
        if id in forms
    ]
    return Questions(project, title, subjects)


def _ask_if_right(forms: Sequence[str], words: list[int], entry: Entry) -> Question | None:
    sentence = entry.sentence
    if sentence.forms != forms or max(words, default=0) > len(forms):
        return None
    wanted = {word: [Cell.UPOS] for word in words}
    for word in words:
        if len(words) == 1 or sentence.words[word - 1].head in words:
            wanted[word] += ARC
    if not (own := cells.filled(sentence, wanted)):
        return None
    kept, said = cells.locked(sentence, own), cells.described(sentence, own)
    before, after = (cells.mark_of("right", entry.id, each, own) for each in (sentence, kept))
    note = f"Correct {' '.join(forms[word - 1] for word in words)}."
    return Question(
        text="Is this right?",
        reason=f"{said}.",
        entry=entry,
        shown=sentence,
        words=words,
        yes=Answer("Just that is locked as yours.", begun(entry, kept), after),
        no=Answer("The sentence is flagged, to be corrected later.", flagged(entry, note), before),
        mark=before,
    )


def change_questions(
    project: Project, preview: Preview, left_out: Collection[WordPlace], model: "Model | None"
) -> Questions:
    """Ask of each word in a preview whether to make the change there."""
    change, rows = preview.replacement, preview.chosen(left_out)[:_MOST]
    if SPLIT in change.columns:
        # A split renumbers the words after it, so each sentence is gone through from its end.
        order = {row.id: place for place, row in enumerate(rows)}
        rows.sort(key=lambda row: (order[row.id], -row.change.word))
    forms = _forms_now(project, (row.id for row in rows))

    def ask(word: int, entry: Entry) -> Question | None:
        then, now = forms[entry.id], entry.sentence.forms
        if (then[:word] != now[:word]) if SPLIT in change.columns else len(then) != len(now):
            return None
        matches = [words for words in preview.matches[entry.id] if not words or word in words]
        if any(each > len(now) for words in matches for each in words):
            return None
        return change_question(project, entry, change, matches, word, model)

    subjects = [Subject(row.id, partial(ask, row.change.word)) for row in rows if row.id in forms]
    return Questions(project, f"{change.title} each {change.unit}", subjects)


def change_question(
    project: Project,
    entry: Entry,
    change: BulkChange,
    matches: Sequence[tuple[int, ...]],
    word: int,
    model: "Model | None",
) -> Question | None:
    """Return the question whether to change one word, or None if there is nothing to change."""
    hits = [(entry.id, *words) for words in matches]
    preview = preview_change(project, project.revision, hits, change, model, SILENT)
    row = next((row for row in preview.chosen(()) if row.change.word == word), None)
    if row is None:
        return None
    old, changed = entry.sentence, changed_entry(entry, preview, [row])
    new, words = changed.sentence, [word, *row.change.others]
    is_split = len(new.words) != len(old.words)
    decided = {word: {Cell.SPLIT}} if is_split else _changed_cells(old, new, words)
    given, kept = cells.filled(new, decided), cells.filled(old, decided)
    before, after = (
        "\u200e" + SEPARATOR.join(map(isolate, values.split(SEPARATOR)))
        for values in (row.change.before, row.change.after)
    )
    becomes = cells.described(new, given) if given and not is_split else f"It becomes {after}"
    stays = cells.described(old, kept) if kept else "Nothing changes"
    topic, as_it_is = f"{change.title} {row.change.after}", cells.locked(old, kept)
    named = kept or {word: [Cell.SPLIT]}
    return Question(
        text=f"{cells.quoted(old, word)}: change {before} to {after}\u200e?",
        entry=entry,
        shown=old,
        other=None if is_split else new,
        words=words,
        yes=Answer(
            " ".join(f"{each}." for each in (becomes, *row.remarks)),
            begun(changed, cells.locked(new, given)),
        ),
        no=Answer(
            f"It is right as it is. {stays}.",
            begun(entry, as_it_is),
            cells.mark_of(topic, entry.id, as_it_is, named),
        ),
        mark=cells.mark_of(topic, entry.id, old, named),
    )


def _changed_cells(old: Sentence, new: Sentence, words: Iterable[int]) -> dict[int, set[Cell]]:
    """Return the cells that the change itself sets, and not those that a model then proposes."""
    found = {}
    for id in words:
        was, word = old.words[id - 1], new.words[id - 1]
        found[id] = cells.learnable(
            [
                cell
                for cell in (*TAGS, *ARC)
                if getattr(was, FIELDS[cell]) != getattr(word, FIELDS[cell])
                and word.authors[cell] == Author.PERSON
            ]
        )
    return found
