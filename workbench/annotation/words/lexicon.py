"""The forms of the accepted trees with their analyses, and which look inconsistent."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.sentence import pairs
from workbench.treebank.text.folding import fold, readings

ACCEPTED = Filter(status=Status.ACCEPTED)
#: A tag is rare for a form when another tag is at least this many times as common.
_RARE = 10


@dataclass
class Headword:
    """A form, in the language's usual letters, and how often it has each analysis."""

    form: str
    analyses: Counter[WordAnalysis] = field(default_factory=Counter)
    #: Analyses whose lemmas look the same are listed as one. This gives that one for each of them.
    listed_as: dict[WordAnalysis, WordAnalysis] = field(default_factory=dict)

    @functools.cached_property
    def _readings(self) -> tuple[str, ...]:
        return readings(self.form)

    def contains(self, typed: Sequence[str]) -> bool:
        """Return whether the form holds one of the `readings` of what was typed."""
        return any(part in form for part in typed for form in self._readings)

    @functools.cached_property
    def tags(self) -> Counter[str]:
        tags: Counter[str] = Counter()
        for analysis, times in self.analyses.items():
            tags[analysis.upos] += times
        return tags

    @functools.cached_property
    def inconsistency(self) -> str:
        """Say why the form looks inconsistently annotated, or return "" if it does not.

        Ordinary ambiguity, such as one form for two grammatical cases, does not count.
        """
        alike = [(a, b) for a, b in combinations(self.analyses, 2) if a.upos == b.upos]
        counts = self.tags.most_common()
        reasons = {
            "lemmas differ": any(fold(a.lemma) != fold(b.lemma) for a, b in alike),
            "a lemma is typed in two ways": len(self.listed_as) > len(self.analyses),
            "a feature is missing": any(_lacks_feature(a, b) for a, b in alike),
            f"rarely {counts[-1][0]}": counts[0][1] >= _RARE * counts[-1][1],
        }
        return "; ".join(reason for reason, holds in reasons.items() if holds)


def _lacks_feature(one: WordAnalysis, other: WordAnalysis) -> bool:
    first, second = pairs(one.feats).items(), pairs(other.feats).items()
    return first < second or second < first


def headwords(project: Project, progress: Progress) -> list[Headword]:
    """Return the forms of the accepted trees, with the commonest first."""
    spelt: defaultdict[str, Counter[WordAnalysis]] = defaultdict(Counter)
    for entry in project.entries(ACCEPTED):
        progress.check()
        for word in entry.sentence.words:
            spelt[word.form][WordAnalysis.of(word)] += 1
    writing = writing_of(project.knowledge.current())
    first_spellings: dict[str, str] = {}
    together: defaultdict[str, Counter[WordAnalysis]] = defaultdict(Counter)
    for form, analyses in spelt.items():
        together[first_spellings.setdefault(writing.key(form), form)].update(analyses)
    found = [_headword(form, analyses, writing) for form, analyses in together.items()]
    return sorted(found, key=lambda each: -each.analyses.total())


def _headword(form: str, analyses: Counter[WordAnalysis], writing: Writing) -> Headword:
    """Of analyses that look the same, list one in the usual letters, or else the commonest."""

    def rank(analysis: WordAnalysis) -> tuple[bool, int]:
        return writing.plain(analysis.lemma) != analysis.lemma, -analyses[analysis]

    headword = Headword(writing.plain(form))
    by_looks: dict[tuple[WordAnalysis, str], WordAnalysis] = {}
    for analysis in sorted(analyses, key=rank):
        capitals = "".join(filter(str.isupper, writing.plain(analysis.lemma)))
        looks = analysis._replace(lemma=writing.key(analysis.lemma)), capitals
        listed = by_looks.setdefault(looks, analysis)
        headword.listed_as[analysis] = listed
        headword.analyses[listed] += analyses[analysis]
    return headword
