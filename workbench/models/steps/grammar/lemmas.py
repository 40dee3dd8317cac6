"""Listed lemmas for auxiliaries and copulas.

When one is not in UD's list for the language, the tag is usually right and the lemma wrong, since
auxiliaries inflect irregularly. So a listed lemma is sought before the tag is given up.
"""

import functools
from difflib import SequenceMatcher, get_close_matches

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph import faults
from workbench.models.kernels.graph.faults import FLAGS, LABEL, TAG
from workbench.models.kernels.graph.repairs import Odds
from workbench.models.steps.grammar.choices import rate
from workbench.models.steps.grammar.tables import LISTED, Laws, TreeTables
from workbench.models.tagger.tagging import Tagging
from workbench.treebank.knowledge.dictionary import DictionaryIndex
from workbench.treebank.sentence import Author, Cell, Word
from workbench.treebank.text.folding import fold

#: A form may take the lemma of so many known forms, if it is at least so like them.
_NEIGHBOURS, _LEAST_LIKENESS = 4, 0.5
#: A lemma that was found by likeness is right about this often, times the likeness.
_BY_LIKENESS = 0.8

#: For some rows, this has each lemma that the word could have as an auxiliary, with its share.
LemmaOffers = dict[int, dict[str, float]]


def offer_lemmas(
    tables: TreeTables, odds: Odds, tagging: Tagging | None, places: Array, entries: DictionaryIndex
) -> LemmaOffers:
    """Count, in place, a word as listed if it could have a listed lemma. Return those lemmas.

    `places` [row] has each word's place in the `tagging`.
    """
    laws, flags = tables.laws, tables.traits[:, FLAGS]
    if not laws.lists:
        return {}
    is_tagged = tables.trees[:, TAG] == tables.tags.index("AUX")
    relations = [name.partition(":")[0] in ("aux", "cop") for name in tables.relations]
    is_used = np.array(relations)[tables.trees[:, LABEL]]
    rows = np.flatnonzero((is_tagged | is_used) & (flags & LISTED != LISTED)).tolist()
    asked = [
        row
        for row in rows
        if _lacks(tables.words[row], laws) and _has_open_lemma(tables.words[row], entries)
    ]
    offers: LemmaOffers = {}
    if tagging and asked:
        choices = tagging.lemma_choices(places[asked].tolist(), "AUX")
        for row, guesses in zip(asked, choices, strict=True):
            offers[row] = dict(_by_likeness(tables.words[row].form, laws))
            for lemma, share in guesses.items():
                offers[row][lemma] = max(share, offers[row].get(lemma, 0))
            for lemma in offers[row]:
                flags[row] |= laws.lemma_flags(lemma) & LISTED
    for row in rows:
        is_given = np.count_nonzero(odds.tags[row]) == 1
        has_her_lemma = tables.words[row].authors[Cell.LEMMA] == Author.PERSON
        if is_tagged[row] and (is_given or has_her_lemma) and not flags[row] & LISTED:
            # Someone says that it is an auxiliary, so the lists do not cover it. It may be foreign.
            # A lemma that she has typed is likewise better reported than met with a far-off tag.
            flags[row] |= LISTED
    return offers


def write_lemmas(tables: TreeTables, offers: LemmaOffers, *, rated: bool) -> None:
    """Give each auxiliary and copula whose lemma is not listed the likeliest one that is."""
    laws = tables.laws
    for row, shares in offers.items():
        word = tables.words[row]
        needed = _needed(word.upos, word.deprel, laws)
        listed = [lemma for lemma in shares if laws.lemma_flags(lemma) & needed == needed]
        if listed and needed & ~laws.lemma_flags(word.lemma):
            word.lemma = max(listed, key=shares.__getitem__)
            if rated:
                rate(word, Cell.LEMMA, shares[word.lemma] * (word.confidences[Cell.UPOS] or 1))


def _needed(upos: str, deprel: str, laws: Laws) -> int:
    """The flags for the lists in which the lemma of such a word must be."""
    needed = 0
    if upos == "AUX" and laws.rules & faults.AUXILIARY_IS_LISTED:
        needed |= faults.LISTED_AUXILIARY
    if deprel.partition(":")[0] == "cop" and laws.rules & faults.COPULA_IS_LISTED:
        needed |= faults.LISTED_COPULA
    return needed


def _lacks(word: Word, laws: Laws) -> bool:
    """Whether the word, as an auxiliary, would lack a listed lemma."""
    return bool(_needed("AUX", word.deprel, laws) & ~laws.lemma_flags(word.lemma))


def _has_open_lemma(word: Word, entries: DictionaryIndex) -> bool:
    is_demanded = any(entry.lemma for entry in entries.of_form(word.form))
    is_known = bool(entries.of_lemma(word.lemma))
    return word.authors[Cell.LEMMA] == Author.MODEL and not (is_demanded or is_known)


@functools.lru_cache(4096)
def _by_likeness(form: str, laws: Laws) -> dict[str, float]:
    """The listed lemmas of the known forms that are most like this one."""
    known, plain = _known_forms(laws), fold(form)
    shares: dict[str, float] = {}
    for alike in get_close_matches(plain, known, n=_NEIGHBOURS, cutoff=_LEAST_LIKENESS):
        shares.setdefault(known[alike], _BY_LIKENESS * SequenceMatcher(None, alike, plain).ratio())
    return shares


@functools.lru_cache(8)
def _known_forms(laws: Laws) -> dict[str, str]:
    """The lemma of each listed lemma, and of each form that the trees show for one."""
    listed = laws.lists.auxiliaries | laws.lists.copulas if laws.lists else frozenset()
    pairs = [*((lemma, lemma) for lemma in sorted(listed)), *sorted(laws.auxiliary_forms)]
    return {fold(form): lemma for form, lemma in pairs if lemma in listed}
