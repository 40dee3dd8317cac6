"""This module finds what UD's lists for a language lack, and says how to have it added."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.treebank.descriptions import RELATIONS, main_relation
from workbench.treebank.language_data import WHERE
from workbench.treebank.sentence import Word
from workbench.treebank.validation import Problem, feature_meant

_FORMS = "https://quest.ms.mff.cuni.cz/udvalidator/cgi-bin/unidep/langspec/specify_"
_DOCS = "in github.com/UniversalDependencies/docs"
#: For each of UD's web forms, this says what it registers, and what must be done first.
_KINDS = {
    "deprel": ("Relation subtypes", f"Give each a page under _{{language}}/dep/ {_DOCS}, then"),
    "feature": ("Features", f"If not universal, document it in _{{language}}/feat/ {_DOCS}. Then"),
    "edeprel": ("Enhanced relations", "For each case marker,"),
    "auxiliary": ("Auxiliaries and copulas", "With an example of each,"),
    "token_with_space": ("Words with spaces", "With a pattern for each,"),
}


def unregistered(problem: Problem, word: Word) -> tuple[str, str] | None:
    """Return the kind and name of what to register with UD to end this problem, if anything."""
    code = problem.code
    if code == "unknown-deprel" and main_relation(word.deprel) in RELATIONS:
        return "deprel", word.deprel
    if code.startswith("feature-") and (feature := feature_meant(problem.detail, word)):
        return "feature", f"{feature} with {word.upos}"
    if code in ("aux-lemma", "cop-lemma"):
        return "auxiliary", word.lemma
    if code == "unknown-edeprel":
        return "edeprel", problem.detail.split("'")[1]
    return ("token_with_space", word.form) if code == "invalid-word-with-space" else None


def advice(wanted: Iterable[tuple[str, str]], language: str) -> list[str]:
    names: defaultdict[str, set[str]] = defaultdict(set)
    for kind, name in wanted:
        names[kind].add(name)
    found = [
        f"{title} to register with UD, if they are no slips: {', '.join(sorted(names[kind]))}. "
        f"{first.format(language=language)} permit it at {_FORMS}{kind}.pl?lcode={language}"
        for kind, (title, first) in _KINDS.items()
        if kind in names
    ]
    if any(name.startswith("Typo=Yes") for name in names.get("feature", ())):
        found.append(
            "UD demands Typo=Yes on a word with a goeswith piece, yet its list for this language "
            "lacks it. Keep the feature and register it: being universal, it needs no page."
        )
    if found:
        found.append(f"Once they are registered, download {WHERE} and load it as UD language data.")
    return found
