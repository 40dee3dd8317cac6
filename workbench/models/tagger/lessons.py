"""The user's dictionary as examples, from which a tagger learns about the words that it lacks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from workbench.models.tagger.entries import EntryFitter
from workbench.models.tagger.inventory import Analysis, Inventory
from workbench.treebank.knowledge.dictionary import (
    Alternatives,
    DictionaryIndex,
    agrees,
    features_of,
    with_features,
)
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.sentence import EMPTY, Word

#: The entries of one form together count as much as this share of a word in a tree.
_WEIGHT = 0.7
#: At most so many entries are learnt from, spread evenly. All of them still bind.
_MOST_LESSONS = 20_000


class Lesson(NamedTuple):
    """An entry as a word with no context."""

    word: Word
    #: This is None if the entry leaves some of the features open.
    analysis: Analysis | None
    weight: float


def lessons_from(
    entries: Sequence[DictionaryEntry], words: Sequence[Word], found: Sequence[Analysis | None]
) -> list[Lesson]:
    """Return what the entries teach beside the trees' `words`, whose analyses are in `found`.

    The lessons of one form are next to each other. A column that the trees leave empty is not
    taught, and an XPOS is taken from the nearest analysis of the trees.
    """
    counts = Counter(analysis for analysis in found if analysis and analysis[0] != EMPTY)
    entries = [entry for entry in entries if entry.upos]
    if not (counts and entries):
        return []
    fitter = EntryFitter(Inventory(counts))
    has_feats = any(feats != EMPTY for _, _, feats in counts)
    has_lemmas = any(word.lemma != EMPTY for word in words)
    xpos_for = _XposGuesser(words, found)

    by_form: defaultdict[str, list[DictionaryEntry]] = defaultdict(list)
    for entry in entries:
        by_form[entry.form or entry.lemma].append(entry)
    step = 1 + len(entries) // _MOST_LESSONS
    lessons = []
    for form in sorted(by_form)[::step]:
        for entry in by_form[form]:
            demand, analysis = fitter.demand(entry), None
            feats = with_features(EMPTY, demand.feats) if has_feats else EMPTY
            if demand.is_whole or not has_feats:
                analysis = entry.upos, xpos_for(form, entry.upos, feats), feats
            # A lemma alone does not show how lemmas are made from forms. Between rival lemmas the
            # lemmatiser is to choose by what it has learnt from other words.
            rivals = {each.lemma for each in by_form[form] if each.upos == entry.upos}
            teaches_lemma = has_lemmas and entry.form and entry.lemma and len(rivals) == 1
            lemma = entry.lemma if teaches_lemma else EMPTY
            word = Word(form, lemma=lemma, upos=entry.upos, feats=feats)
            lessons.append(Lesson(word, analysis, _WEIGHT / len(by_form[form])))
    return lessons


def lead_of_first_entries(entries: Sequence[DictionaryEntry], words: Sequence[Word]) -> float:
    """Return how far to favour the first of a form's entries, as a log of odds.

    Many dictionaries give the commonest reading first, and others are in alphabetical order. The
    trees' `words` show which kind this one is, and a lead that may be chance counts for nothing.
    """
    if not entries:
        return 0.0
    dictionary = DictionaryIndex(entries, Writing())
    outcomes: defaultdict[Alternatives, list[bool]] = defaultdict(list)
    for word in words:
        alternatives = dictionary.of_form(word.form)
        right = [agrees(word, entry) for entry in alternatives]
        if any(right) and not all(right):
            outcomes[alternatives].append(right[0])
    # Each form counts once, and the counts start at 1. This is Mantel and Haenszel's odds ratio.
    won, lost = 1.0, 1.0
    for alternatives, firsts in outcomes.items():
        won += mean(firsts) * (1 - 1 / len(alternatives))
        lost += (1 - mean(firsts)) / len(alternatives)
    error = math.sqrt(1 / won + 1 / lost)
    return max(0.0, math.log(won / lost) - error)


class _XposGuesser:
    """Gives an entry the XPOS that its form had in the trees, or else that of its likes."""

    def __init__(self, words: Sequence[Word], found: Sequence[Analysis | None]) -> None:
        self._of_forms: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._of_tags: defaultdict[str, Counter[Analysis]] = defaultdict(Counter)
        for word, analysis in zip(words, found, strict=True):
            if analysis:
                self._of_forms[word.form, analysis[0]][analysis[1]] += 1
                self._of_tags[analysis[0]][analysis] += 1
        self._nearest: dict[tuple[str, str], str] = {}

    def __call__(self, form: str, upos: str, feats: str) -> str:
        if (form, upos) in self._of_forms:
            return self._of_forms[form, upos].most_common(1)[0][0]
        if (upos, feats) not in self._nearest:
            wanted = features_of(feats).items()
            commonest_first = [analysis for analysis, _ in self._of_tags[upos].most_common()]
            _, xpos, _ = min(
                commonest_first,
                key=lambda each: len(wanted ^ features_of(each[2]).items()),
                default=(upos, EMPTY, EMPTY),
            )
            self._nearest[upos, feats] = xpos
        return self._nearest[upos, feats]
