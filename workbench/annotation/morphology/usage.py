"""How the project's trees use forms, lemmas, tags and features, counted and kept up to date."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from workbench.annotation.morphology.completion import LemmaCompleter, LemmaExample
from workbench.annotation.morphology.tally import Tally
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.typos import GOES_WITH
from workbench.treebank.edits.values import items, joined
from workbench.treebank.knowledge.dictionary import features_of
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.sentence import EMPTY, OPEN, TAGS, Sentence, Word

#: At most this many of the user's trees are counted, and as many borrowed ones.
_TREES = 2000
#: Lemmas are completed after the manner of at most this many different words.
_LEMMA_EXAMPLES = 3000
#: So many words with a UPOS show which features the user gives it.
_WORDS_SHOWING_FEATURES = 20
_WORKED_ON = Filter(status=(Status.ACCEPTED, Status.IN_PROGRESS))
_BORROWED = Filter(Split.BORROWED)


class Bundle(NamedTuple):
    """An analysis without its lemma."""

    upos: str
    xpos: str
    feats: str


class Neighbour(NamedTuple):
    """A word's head or one of its dependents, with which it may agree."""

    relation: str
    row: Word


def neighbours(sentence: Sentence, word: int) -> list[Neighbour]:
    words, row = sentence.words, sentence.words[word - 1]
    found = [Neighbour(other.deprel, other) for other in words if other.head == word]
    if row.head and row.head <= len(words):
        found.append(Neighbour(row.deprel, words[row.head - 1]))
    return found


def spelt(sentence: Sentence, word: int) -> str:
    """Return the form that the word's analysis is about, which for a typo is its right spelling."""
    row = sentence.words[word - 1]
    return row.form if row.deprel == GOES_WITH else intended(sentence, word)


def is_settled(row: Word) -> bool:
    """Say whether the word has an analysis in which nothing is a model's guess."""
    return row.upos != EMPTY and not any(row.authors[cell] in OPEN for cell in TAGS)


class Usage:
    """The counts of one group of trees. Forms are filed under their `Writing.key`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.writing, self.unannotated = writing_of(knowledge), knowledge.unannotated
        #: These are the whole analyses of each form.
        self.analyses = Tally()
        #: These are the bundles of each UPOS.
        self.bundles = Tally()
        #: These are the bundles of each lemma.
        self.paradigms = Tally()
        #: These are the bundles of the forms with each last letter, and each last two letters.
        self.endings = Tally()
        #: These are the UPOS of each relation.
        self.tags = Tally()
        #: These are the lemmas of each UPOS, and under "" those of any. A word that has no lemma
        #: counts as its own.
        self.lemmas = Tally()
        #: For each UPOS, this counts how the lemmas are related to the forms.
        self.habits = Tally()
        #: These are the pairs of a feature and its value for each UPOS, and under "" for any.
        self.features = Tally()
        #: For a relation and a feature that both its words have, this counts whether they agree.
        self.agreement = Tally()
        self._examples = Tally()
        self._completer = LemmaCompleter()
        self._trees: dict[int, Sentence] = {}

    def is_for(self, knowledge: Knowledge) -> bool:
        return self.writing is writing_of(knowledge) and self.unannotated == knowledge.unannotated

    def follow(self, project: Project, versions: list[int]) -> None:
        """Count just these versions of sentences, reading only those that are not counted yet."""
        for version in self._trees.keys() - set(versions):
            self.count(self._trees.pop(version), times=-1)
        new = [version for version in versions if version not in self._trees]
        for version, stored in zip(new, project.fetch(new), strict=True):
            self._trees[version] = stored.entry().sentence
            self.count(self._trees[version])

    def completer(self) -> LemmaCompleter:
        """Return a completer of lemmas, which learns from the trees only when it is asked for."""
        self._completer.follow(list(self._examples[""])[:_LEMMA_EXAMPLES])
        return self._completer

    @property
    def numbers_lemmas(self) -> bool:
        """This is true if homonyms are told apart by a number after their letters, as in bank1."""
        return any(
            each.lemma[-1].isdigit() and each.lemma[0].isalpha() and each.form.isalpha()
            for each in self._examples[""]
        )

    def in_own_terms(self, borrowed: WordAnalysis) -> WordAnalysis:
        """Return an analysis without an XPOS or features that these trees do not use."""
        bundles = self.bundles[borrowed.upos]
        xpos, feats = borrowed.xpos, borrowed.feats
        if all(bundle.xpos != xpos for bundle in bundles):
            xpos = max(bundles, key=bundles.__getitem__).xpos if bundles else EMPTY
        if sum(bundles.values()) >= _WORDS_SHOWING_FEATURES:
            names = {name for name, _ in self.features[borrowed.upos]}
            feats = joined(each for each in items(feats) if each.partition("=")[0] in names)
        return borrowed._replace(xpos=xpos, feats=feats)

    def habit(self, form: str, lemma: str) -> tuple[bool, bool]:
        """Say whether a lemma is its form but for capitals, and whether it has any capitals."""
        lower = self.writing.lower
        return lower(lemma) == lower(form), lower(lemma) != lemma

    def count(self, sentence: Sentence, times: int = 1) -> None:
        for word, row in enumerate(sentence.words, 1):
            if not is_settled(row):
                continue
            analysis = WordAnalysis.of(row).without(self.unannotated)
            written = spelt(sentence, word)
            form = self.writing.key(written)
            bundle, features = Bundle(*analysis[1:]), features_of(analysis.feats)
            self.analyses.add(form, analysis, times)
            self.bundles.add(row.upos, bundle, times)
            if analysis.lemma != EMPTY:
                self.paradigms.add(analysis.lemma, bundle, times)
                example = LemmaExample(self.writing.plain(written), row.upos, analysis.lemma)
                self._examples.add("", example, times)
            self.habits.add(row.upos, self.habit(written, row.lemma), times)
            for ending in {form[-1:], form[-2:]}:
                self.endings.add(ending, bundle, times)
            for upos in (row.upos, ""):
                self.lemmas.add(upos, form if analysis.lemma == EMPTY else analysis.lemma, times)
                for feature in features.items():
                    self.features.add(upos, feature, times)
            if not row.head or row.head > len(sentence.words):
                continue
            self.tags.add(row.deprel, row.upos, times)
            head = sentence.words[row.head - 1]
            if is_settled(head):
                for name, value in features_of(head.feats).items():
                    if name in features:
                        self.agreement.add((row.deprel, name), features[name] == value, times)


class ProjectUsage(NamedTuple):
    own: Usage
    borrowed: Usage


class _KeptUsage:
    """A project's counts, and the state of the project for which they hold."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.usage: ProjectUsage | None = None
        self.state: object = None


_KEPT: "weakref.WeakKeyDictionary[Project, _KeptUsage]" = weakref.WeakKeyDictionary()


@contextmanager
def usage_of(project: Project, knowledge: Knowledge, own_id: int) -> Iterator[ProjectUsage]:
    """Lend the counts of every tree but the open one. No other thread changes them meanwhile."""
    kept = _KEPT.setdefault(project, _KeptUsage())
    with kept.lock:
        if kept.usage is None or not kept.usage.own.is_for(knowledge):
            kept.usage, kept.state = ProjectUsage(Usage(knowledge), Usage(knowledge)), None
        state = project.sentences_revision, own_id
        if state != kept.state:
            open_tree = project.versions(Filter(ids=[own_id]))
            others = [each for each in project.versions(_WORKED_ON) if each not in open_tree]
            kept.usage.own.follow(project, others[-_TREES:])
            kept.usage.borrowed.follow(project, project.versions(_BORROWED)[:_TREES])
            kept.state = state
        yield kept.usage
