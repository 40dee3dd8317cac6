"""Which of UD's rules a model imposes: those that the user's own trees keep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.models.arrays import State, require, stored_rows
from workbench.models.steps.grammar.auxiliaries import joined_lists, lists_by_language
from workbench.models.steps.grammar.rules import RULES, rule_bits
from workbench.models.steps.grammar.tables import Laws, TreeTables
from workbench.treebank.descriptions import RELATIONS, SUD_RELATIONS, main_relation
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import EMPTY, Sentence

#: A rule that no more than one tree in so many breaks is still imposed, since that is a slip.
_TREES_PER_SLIP = 1000
#: Where the language is not given, so many different auxiliaries show whose lists the trees follow.
_TELLING_AUXILIARIES = 3


@dataclass(frozen=True)
class ImposedRules:
    #: These are the validator's names for the rules.
    names: tuple[str, ...] = tuple(RULES)
    #: The trees were checked against these languages' lists of auxiliaries. It is None if there
    #: were no trees to check.
    languages: tuple[str, ...] | None = None
    #: These are the forms of the trees' auxiliaries, each with its lemma.
    auxiliary_forms: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def learn(
        cls, trees: Sequence[Sentence], language: str, borrowed: "ImposedRules | None" = None
    ) -> Self:
        """The `borrowed` trees decide the scheme only if the relations of these do not show it."""
        borrowed = borrowed or cls()
        if not _are_ud(trees, otherwise=bool(borrowed.names)):
            return cls(names=(), languages=())
        words = (word for tree in trees for word in tree.words if word.upos == "AUX")
        forms = {(word.form, word.lemma) for word in words if word.lemma != EMPTY}
        languages = (language,) if language else _languages_with({lemma for _, lemma in forms})
        laws = Laws(rule_bits(RULES), joined_lists(languages))
        broken = TreeTables.broken_rules(trees, laws)
        slips = len(trees) // _TREES_PER_SLIP
        kept = [name for name, bit in RULES.items() if np.count_nonzero(broken & bit) <= slips]
        return cls(tuple(kept), languages, borrowed.auxiliary_forms | forms)

    def as_borrowed(self) -> Self:
        """These rules for a user who has no trees, and so has broken none."""
        return replace(self, names=tuple(RULES), languages=None) if self.names else self

    def laws(self, knowledge: Knowledge) -> Laws:
        """The rules as they hold in a project with this language and scheme."""
        if knowledge.scheme != "ud":
            return Laws(rules=0)
        languages = self.languages or ()
        if knowledge.language:
            is_checked = self.languages is None or knowledge.language in languages
            languages = (knowledge.language,) if is_checked else ()
        return Laws(rule_bits(self.names), joined_lists(languages), self.auxiliary_forms)

    def state(self) -> State:
        languages = None if self.languages is None else list(self.languages)
        forms = [list(each) for each in sorted(self.auxiliary_forms)]
        return {"rules": list(self.names), "languages": languages, "auxiliary_forms": forms}

    @classmethod
    def restore(cls, state: State) -> Self:
        names, languages = state["rules"], state["languages"]
        require(isinstance(names, list) and set(names) <= set(RULES))
        rows = stored_rows(state, "auxiliary_forms", str, str)
        return cls(
            names=tuple(names),
            languages=None if languages is None else tuple(map(str, languages)),
            auxiliary_forms=frozenset((form, lemma) for form, lemma in rows),
        )


def _are_ud(trees: Sequence[Sentence], otherwise: bool) -> bool:
    """Whether more of the arcs have relations that only UD has than ones that it lacks."""
    lead = 0
    for deprel, count in Counter(word.deprel for tree in trees for word in tree.words).items():
        relation = main_relation(deprel)
        if relation not in RELATIONS and deprel != EMPTY:
            lead -= count
        elif relation in RELATIONS and relation not in SUD_RELATIONS:
            lead += count
    return lead > 0 if lead else otherwise


def _languages_with(used: set[str]) -> tuple[str, ...]:
    """The languages whose lists have all these auxiliaries."""
    if len(used) < _TELLING_AUXILIARIES:
        return ()
    return tuple(code for code, lists in lists_by_language().items() if used <= lists.auxiliaries)
