"""UD's rules for a basic tree, as version 2 of its guidelines and its validator state them."""

import functools
from collections.abc import Iterable

import numpy as np

from workbench.models.kernels.graph import faults
from workbench.models.kernels.graph.faults import RuleTables
from workbench.treebank.descriptions import TAGS
from workbench.treebank.sentence import EMPTY

_ALL_TAGS = frozenset(TAGS)


def _only(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _all_but(tags: str) -> frozenset[str]:
    return _ALL_TAGS - _only(tags)


#: A word with one of these relations must have one of its tags.
_FITTING_TAGS = {
    "det": ("rel-upos-det", _only("DET PRON")),
    "nummod": ("rel-upos-nummod", _only("NUM NOUN SYM")),
    "advmod": ("rel-upos-advmod", _only("ADV ADJ CCONJ DET PART SYM")),
    "expl": ("rel-upos-expl", _only("PRON DET PART")),
    "aux": ("rel-upos-aux", _only("AUX")),
    "cop": ("rel-upos-cop", _only("AUX PRON DET SYM")),
    "case": ("rel-upos-case", _all_but("PROPN ADJ PRON DET NUM AUX")),
    "mark": ("rel-upos-mark", _all_but("NOUN PROPN ADJ PRON DET NUM AUX INTJ")),
    "cc": ("rel-upos-cc", _all_but("NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ")),
    "punct": ("rel-upos-punct", _only("PUNCT")),
    "goeswith": ("goeswith-upos", _only("X")),
}
_PUNCTUATION_IS_PUNCT = "upos-rel-punct"

_OF_FUNCTION_WORDS = "goeswith fixed reparandum conj punct"
_OF_MARKERS = _only(f"{_OF_FUNCTION_WORDS} cc advmod obl")
#: A word with one of these relations may have only these dependents.
_LEAVES = {
    "case": ("leaf-mark-case", _OF_MARKERS),
    "mark": ("leaf-mark-case", _OF_MARKERS),
    "aux": ("leaf-aux-cop", _only(f"{_OF_FUNCTION_WORDS} cc")),
    "cop": ("leaf-aux-cop", _only(f"{_OF_FUNCTION_WORDS} cc")),
    "det": ("leaf-det", _OF_MARKERS | _only("det case clf flat compound discourse parataxis")),
    "clf": ("leaf-clf", _OF_MARKERS),
    "cc": ("leaf-cc", _only(_OF_FUNCTION_WORDS)),
    "fixed": ("leaf-fixed", _only("goeswith reparandum conj punct")),
    "goeswith": ("leaf-goeswith", _only("")),
    "punct": ("leaf-punct", _only("punct")),
}
#: A word with one of these relations must follow its head.
_HEAD_FIRST = {
    relation: f"right-to-left-{relation}"
    for relation in ("conj", "fixed", "flat", "goeswith", "appos")
}

_ROLES = {
    faults.SUBJECT: _only("nsubj csubj"),
    faults.OBJECT: _only("obj"),
    faults.OBLIQUE: _only("obl"),
    faults.COPULA: _only("cop"),
    faults.ADVERBIAL: _only("advmod"),
    faults.DETERMINER: _only("det"),
    faults.PUNCTUATION: _only("punct"),
    faults.FIXED: _only("fixed"),
    faults.PIECE: _only("goeswith"),
    faults.SHOWS_CLAUSE: _only("cop nsubj csubj"),
    faults.NOMINAL_ROLE: _only("nsubj obj iobj obl vocative dislocated expl nmod"),
    faults.POSSESSORS_DEPENDENT: _only("appos acl nmod"),
}
#: A clause may have these beside its subject.
_OUTER_SUBJECTS = _only("nsubj:outer csubj:outer")
_CLASSES = {
    faults.NOMINAL: _only("NOUN PROPN PRON"),
    faults.PROPER: _only("PROPN"),
    faults.AUXILIARY: _only("AUX"),
    faults.MAY_NEGATE: _only("PART ADV"),
}

_IN_KERNEL = {
    "too-many-subjects": faults.ONE_SUBJECT,
    "too-many-objects": faults.ONE_OBJECT,
    "obl-should-be-nmod": faults.OBLIQUE_IN_CLAUSE,
    "rel-upos-fixed": faults.NO_FIXED_NAME,
    "punct-is-nonproj": faults.PUNCTUATION_HAS_NO_GAP,
    "punct-causes-nonproj": faults.PUNCTUATION_MAKES_NO_GAP,
    "aux-lemma": faults.AUXILIARY_IS_LISTED,
    "cop-lemma": faults.COPULA_IS_LISTED,
    "goeswith-gap": faults.PIECES_ADJOIN,
    "goeswith-missing-typo": faults.PIECES_ARE_MISSPELT,
    "goeswith-lemma": faults.PIECE_HAS_NO_LEMMA,
    "goeswith-feats": faults.PIECE_HAS_NO_FEATURES,
}
_IN_TABLES = dict.fromkeys(
    [
        *(rule for rule, _ in [*_FITTING_TAGS.values(), *_LEAVES.values()]),
        _PUNCTUATION_IS_PUNCT,
        *_HEAD_FIRST.values(),
    ]
)
#: This gives the bit of every rule, by the validator's name for it. Models store only the names.
RULES = _IN_KERNEL | {name: 1 << bit for bit, name in enumerate(_IN_TABLES, len(_IN_KERNEL))}


def rule_bits(names: Iterable[str]) -> int:
    return sum(RULES[name] for name in set(names))


def rule_names(bits: int) -> list[str]:
    return [name for name, bit in RULES.items() if bits & bit]


@functools.lru_cache(64)
def rule_tables(tags: tuple[str, ...], relations: tuple[str, ...], imposed: int) -> RuleTables:
    """The rules for tags and relations that are numbered in this order.

    A tag that is empty or not UD's fits any relation, and an empty relation breaks no rule.
    """
    universal = [relation.partition(":")[0] for relation in relations]
    roles = [_flags(_ROLES, relation) for relation in universal]
    for label, relation in enumerate(relations):
        if relation in _OUTER_SUBJECTS:
            roles[label] &= ~faults.SUBJECT
    misfits = [[_misfit(tag, relation) for relation in universal] for tag in tags]
    leaves = [[_under(above, relation) for relation in universal] for above in universal]
    directions = [RULES[_HEAD_FIRST[each]] if each in _HEAD_FIRST else 0 for each in universal]
    return RuleTables(
        misfits=np.array(misfits, np.int64),
        leaves=np.array(leaves, np.int64),
        directions=np.array(directions, np.int64),
        roles=np.array(roles, np.int64),
        classes=np.array([_flags(_CLASSES, tag) for tag in tags], np.int64),
        imposed=imposed,
    )


def _flags(members: dict[int, frozenset[str]], name: str) -> int:
    return sum(flag for flag, names in members.items() if name in names)


def _misfit(tag: str, relation: str) -> int:
    """The rules that a word breaks by having this tag and this relation."""
    broken = 0
    if tag == "PUNCT" and relation not in ("punct", "root", EMPTY):
        broken |= RULES[_PUNCTUATION_IS_PUNCT]
    if relation in _FITTING_TAGS and tag in _ALL_TAGS:
        rule, fitting = _FITTING_TAGS[relation]
        if tag not in fitting:
            broken |= RULES[rule]
    return broken


def _under(heads_relation: str, relation: str) -> int:
    """The rule that a word breaks by having this relation to a head with that one."""
    if heads_relation not in _LEAVES or relation == EMPTY:
        return 0
    rule, allowed = _LEAVES[heads_relation]
    return 0 if relation in allowed else RULES[rule]
