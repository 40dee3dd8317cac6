"""A project's list of suspect words and of dismissed ones, both kept between sessions."""

from dataclasses import asdict, replace

from workbench.annotation.suspects.finding import Suspect, find_suspects
from workbench.learning.knowing import FactsByFold
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence

_QUEUE, _DISMISSED = "suspects", "dismissed suspects"
#: Only this many suspects are stored. By the time that they are reviewed, a new search is due.
_LONGEST = 500

Listed = list[tuple[Suspect, Sentence]]


def _annotation(id: int, sentence: Sentence, word: int) -> str:
    """Name a word and its annotation without IDs, which shift when other words are edited."""
    own = sentence.words[word - 1]
    head = sentence.words[own.head - 1].form if own.head else ""
    occurrence = sentence.forms[:word].count(own.form)
    return "\t".join([str(id), own.form, str(occurrence), own.upos, own.deprel, head])


def search(project: Project, split: Split, recipe: Recipe, progress: Progress) -> Listed:
    """Find the suspects of a set that were not dismissed. Dev and test trees are never learnt."""
    if split in (Split.DEV, Split.TEST):
        entries = datasets.gold_entries(project, split)
        training = datasets.training_trees(project)
    else:
        entries = [e for e in datasets.training_entries(project) if e.status == Status.ACCEPTED]
        training = None
    facts = FactsByFold(project.knowledge.without_held_out(), [entry.id for entry in entries])
    found = find_suspects([entry.sentence for entry in entries], recipe, progress, training, facts)
    dismissed = set(project.get(_DISMISSED, []))
    listed = [(replace(s, number=entries[s.number].id), entries[s.number].sentence) for s in found]
    return [(s, tree) for s, tree in listed if _annotation(s.number, tree, s.word) not in dismissed]


def keep(project: Project, split: Split, listed: Listed) -> None:
    stored = [[_annotation(s.number, tree, s.word), asdict(s)] for s, tree in listed[:_LONGEST]]
    project.put(f"{_QUEUE}/{split}", stored)


def waiting(project: Project, split: Split) -> Listed | None:
    """Return the suspects that are neither dismissed nor corrected, or None before any search."""
    stored = project.get(f"{_QUEUE}/{split}")
    if stored is None:
        return None
    dismissed = set(project.get(_DISMISSED, []))
    wanted = Filter(status=Status.ACCEPTED, ids=list({each["number"] for _, each in stored}))
    trees = {entry.id: entry.sentence for entry in project.entries(wanted)}
    listed = []
    for annotation, each in stored:
        pairs = {name: tuple(each[name]) for name in ("arc", "usual") if each.get(name)}
        suspect = Suspect(**each | pairs)
        tree = trees.get(suspect.number)
        if (
            tree
            and max(suspect.word, suspect.arc[0] if suspect.arc else 0) <= len(tree.words)
            and annotation == _annotation(suspect.number, tree, suspect.word)
            and annotation not in dismissed
        ):
            listed.append((suspect, tree))
    return listed


def dismissal(suspect: Suspect, sentence: Sentence) -> tuple[str, str]:
    """Return the name of the project's list of dismissals, and what this one would add to it."""
    return _DISMISSED, _annotation(suspect.number, sentence, suspect.word)


def dismiss(project: Project, suspect: Suspect, sentence: Sentence) -> None:
    """Keep this word out of later searches, for as long as it is annotated as it is now."""
    annotation = _annotation(suspect.number, sentence, suspect.word)
    project.put(_DISMISSED, [*project.get(_DISMISSED, []), annotation])


def restore_last(project: Project) -> bool:
    """Take back the latest dismissal, if there is one."""
    dismissed = project.get(_DISMISSED, [])
    project.put(_DISMISSED, dismissed[:-1])
    return bool(dismissed)
