"""Finding where a tree breaks UD's rules, as UD's own validator would.

A tree is an int32 table [word, column], with a first row for the root. A set of rules is an integer
with one bit for each rule. `steps/grammar/rules.py` names the rules and fills the tables.
"""

from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel

#: These are the columns of a tree. A head that is not given is negative.
HEAD, LABEL, TAG = range(3)
#: These are the columns of the words' traits. While a word has its `OWN_TAG`, the rules take it for
#: its `EXTERNAL_TAG`, which differs if it has the feature ExtPos.
FLAGS, OWN_TAG, EXTERNAL_TAG = range(3)

#: These flags say what a word's features and lemma are, and which parts of its arc may change.
NEGATIVE, POSSESSIVE, MISSPELT, HAS_FEATURES, HAS_LEMMA = (1 << bit for bit in range(5))
LISTED_AUXILIARY, LISTED_COPULA, OPEN_HEAD, OPEN_LABEL = (1 << bit for bit in range(5, 9))

#: These flags say what part a relation plays in the rules.
SUBJECT, OBJECT, OBLIQUE, COPULA, ADVERBIAL, DETERMINER = (1 << bit for bit in range(6))
PUNCTUATION, FIXED, PIECE, SHOWS_CLAUSE, NOMINAL_ROLE, POSSESSORS_DEPENDENT = (
    1 << bit for bit in range(6, 12)
)

#: These flags say what part a tag plays in the rules.
NOMINAL, PROPER, AUXILIARY, MAY_NEGATE = (1 << bit for bit in range(4))

#: These are the rules that no table of `RuleTables` can express.
ONE_SUBJECT, ONE_OBJECT, OBLIQUE_IN_CLAUSE, NO_FIXED_NAME = (1 << bit for bit in range(4))
PUNCTUATION_HAS_NO_GAP, PUNCTUATION_MAKES_NO_GAP = (1 << bit for bit in range(4, 6))
AUXILIARY_IS_LISTED, COPULA_IS_LISTED = (1 << bit for bit in range(6, 8))
PIECES_ADJOIN, PIECES_ARE_MISSPELT, PIECE_HAS_NO_LEMMA, PIECE_HAS_NO_FEATURES = (
    1 << bit for bit in range(8, 12)
)
CROSSINGS = PUNCTUATION_HAS_NO_GAP | PUNCTUATION_MAKES_NO_GAP
_LISTS = AUXILIARY_IS_LISTED | COPULA_IS_LISTED

#: A word's faults weigh so much. Crossing punctuation is light, so that a repair may cause some on
#: its way. A lemma that is not listed is lighter than a tag that does not fit its relation.
CROSSING_WEIGHT, LIST_WEIGHT, FULL_WEIGHT = 1, 3, 4


class RuleTables(NamedTuple):
    """The rules, for one numbering of tags and relations. All the arrays are int64."""

    #: [tag, label] These are the rules that a word breaks by having both.
    misfits: Array
    #: [head's label, label] These are the rules that a word breaks by depending on a function word.
    leaves: Array
    #: [label] These are the rules that a word breaks by coming before its head.
    directions: Array
    #: [label] and [tag] These are the flags of each relation and each tag.
    roles: Array
    classes: Array
    #: Only these rules count.
    imposed: int


@helper
def span(word: int, head: int) -> tuple[int, int]:
    """The first and the last word of an arc."""
    return min(word, head), max(word, head)


@kernel
def is_under(tree: Array, word: int, ancestor: int) -> bool:
    """Whether the word is `ancestor` or descends from it."""
    while word > 0 and word != ancestor:
        word = tree[word, HEAD]
    return word == ancestor


@kernel
def _has_gap(tree: Array, word: int) -> bool:
    """Whether something between the word and its head does not descend from that head."""
    head = np.int64(tree[word, HEAD])
    first, last = span(word, tree[word, HEAD])
    for between in range(first + 1, last):
        if not first <= tree[between, HEAD] <= last and not is_under(tree, between, head):
            return True
    return False


@kernel
def _makes_gap(tree: Array, word: int) -> bool:
    """Whether an arc passes over the word but not its head, from a word that is not above it."""
    head = tree[word, HEAD]
    for other in range(1, len(tree)):
        above = np.int64(tree[other, HEAD])
        first, last = span(other, tree[other, HEAD])
        if first < word < last and not first <= head <= last and not is_under(tree, word, above):
            return True
    return False


@helper
def own_faults(tag: int, label: int, word: int, traits: Array, rules: RuleTables) -> int:
    """The rules that a word breaks with this tag and relation, wherever it is attached."""
    flags = traits[word, FLAGS]
    external = traits[word, EXTERNAL_TAG] if tag == traits[word, OWN_TAG] else tag
    broken: int = rules.misfits[external, label]
    if rules.classes[tag] & AUXILIARY and not flags & LISTED_AUXILIARY:
        broken |= AUXILIARY_IS_LISTED
    if rules.roles[label] & COPULA and not flags & LISTED_COPULA:
        broken |= COPULA_IS_LISTED
    return broken & rules.imposed


@helper
def _leaf_faults(tree: Array, word: int, traits: Array, rules: RuleTables) -> int:
    head = np.int64(tree[word, HEAD])
    broken: int = rules.leaves[tree[head, LABEL], tree[word, LABEL]]
    if not broken:
        return 0
    role, heads_role = rules.roles[tree[word, LABEL]], rules.roles[tree[head, LABEL]]
    negates = traits[word, FLAGS] & NEGATIVE and rules.classes[tree[word, TAG]] & MAY_NEGATE
    if role & ADVERBIAL and negates and not heads_role & PUNCTUATION:
        return 0
    if role & PUNCTUATION and _has_gap(tree, head):
        return 0
    if role & POSSESSORS_DEPENDENT and heads_role & DETERMINER and traits[head, FLAGS] & POSSESSIVE:
        return 0
    return broken


@helper
def _piece_faults(tree: Array, word: int, traits: Array, rules: RuleTables) -> int:
    """The faults of a later piece of a word that was written with a space in it."""
    head, before, broken = tree[word, HEAD], word - 1, 0
    follows_piece = tree[before, HEAD] == head and rules.roles[tree[before, LABEL]] & PIECE
    if before != head and not follows_piece:
        broken |= PIECES_ADJOIN
    if not traits[head, FLAGS] & MISSPELT:
        broken |= PIECES_ARE_MISSPELT
    if traits[word, FLAGS] & HAS_LEMMA:
        broken |= PIECE_HAS_NO_LEMMA
    if traits[word, FLAGS] & HAS_FEATURES:
        broken |= PIECE_HAS_NO_FEATURES
    return broken


@kernel
def mark_faults(tree: Array, traits: Array, rules: RuleTables, marks: Array) -> int:
    """Fill `marks` [word] with the rules that each word breaks, and return the faults' weight.

    Of a head's subjects or objects, all but the first are marked.
    """
    size, is_whole = len(tree), True
    # For each word, these are the roles of all its dependents, and of those passed so far.
    below, passed = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for word in range(1, size):
        if tree[word, HEAD] < 0:
            is_whole = False
        else:
            below[tree[word, HEAD]] |= rules.roles[tree[word, LABEL]]
    weight = marks[0] = 0
    for word in range(1, size):
        head, label, tag = tree[word, HEAD], tree[word, LABEL], tree[word, TAG]
        role = rules.roles[label]
        broken = own_faults(tag, label, word, traits, rules)
        if role & ADVERBIAL and below[word] & PIECE:
            broken &= _LISTS
        external = traits[word, EXTERNAL_TAG] if tag == traits[word, OWN_TAG] else tag
        if rules.classes[external] & PROPER and (role | below[word]) & FIXED:
            broken |= NO_FIXED_NAME
        if head > 0:
            broken |= _leaf_faults(tree, word, traits, rules)
            if word < head:
                broken |= rules.directions[label]
            if role & passed[head] & SUBJECT:
                broken |= ONE_SUBJECT
            if role & passed[head] & OBJECT:
                broken |= ONE_OBJECT
            passed[head] |= role
            if role & PIECE:
                broken |= _piece_faults(tree, word, traits, rules)
        if head > 0 and is_whole:
            if role & PUNCTUATION and _has_gap(tree, word):
                broken |= PUNCTUATION_HAS_NO_GAP
            if role & PUNCTUATION and _makes_gap(tree, word):
                broken |= PUNCTUATION_MAKES_NO_GAP
            if (
                role & OBLIQUE
                and rules.classes[tree[head, TAG]] & NOMINAL
                and rules.roles[tree[head, LABEL]] & NOMINAL_ROLE
                and not below[head] & SHOWS_CLAUSE
            ):
                broken |= OBLIQUE_IN_CLAUSE
        broken &= rules.imposed
        marks[word] = broken
        if broken & CROSSINGS:
            weight += CROSSING_WEIGHT
        if broken & _LISTS:
            weight += LIST_WEIGHT
        if broken & ~(CROSSINGS | _LISTS):
            weight += FULL_WEIGHT
    return weight


@kernel
def find_broken_rules(trees: Array, traits: Array, starts: Array, rules: RuleTables) -> Array:
    """The rules that each sentence breaks, as [sentence]. The tables have the rows of a `Batch`."""
    broken, marks = np.zeros(len(starts) - 1, np.int64), np.zeros(len(trees), np.int64)
    for sentence in range(len(broken)):
        first, end = starts[sentence], starts[sentence + 1]
        mark_faults(trees[first:end], traits[first:end], rules, marks[first:end])
        for row in range(first, end):
            broken[sentence] |= marks[row]
    return broken
