"""These functions make a fact of what was typed or read, or say what is wrong with it."""

import re
from collections.abc import Collection

from workbench.errors import WorkbenchError
from workbench.treebank.edits.values import MAX_CELL, one_line, sorted_features
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling
from workbench.treebank.knowledge.spellings import fault_of
from workbench.treebank.sentence import EMPTY

_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
UNIVERSAL_TAGS = tuple(_TAGS.split())

_VALUE = r"[A-Z0-9][A-Za-z0-9]*"
_FEATURE = re.compile(rf"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?={_VALUE}(,{_VALUE})*")
_SPACES_AT_SIGNS = re.compile(r" ?([|=,]) ?")


def checked_entry(
    form: str = "",
    lemma: str = "",
    upos: str = "",
    feats: str = "",
    *,
    own_tags: Collection[str] = (),
) -> DictionaryEntry:
    """Make an entry. `own_tags` are allowed beside UD's.

    As in CoNLL-U, "_" is an empty cell, except that as `feats` it says that there are none.
    """
    form, lemma = _text("form", form), _text("lemma", lemma)
    if form == EMPTY and lemma not in ("", EMPTY):
        form = ""
    if lemma == EMPTY:
        lemma = ""
    if not (form or lemma):
        raise WorkbenchError("an entry needs a form or a lemma")
    return DictionaryEntry(form, lemma, _tag(upos, own_tags), _features(feats))


def misspelling_in_row(form: str = "", correct: str = "") -> Misspelling | None:
    """Make a misspelling, or return None if the row gives no spelling for the form."""
    form, correct = _text("form", form), _text("correct form", correct)
    if not form:
        raise WorkbenchError(f"there is no form for which {correct!r} is the correct one")
    if not correct or (correct == EMPTY and form != EMPTY):
        return None
    if fault := fault_of(Misspelling(form, correct)):
        raise WorkbenchError(fault.removesuffix("."))
    return Misspelling(form, correct)


def _text(name: str, typed: str) -> str:
    if len(typed) > MAX_CELL:
        raise WorkbenchError(f"the {name} is longer than the limit of {MAX_CELL:,} characters")
    return " ".join(one_line(typed).split())


def _tag(typed: str, own_tags: Collection[str]) -> str:
    tag = _text("tag", typed)
    if tag in ("", EMPTY):
        return ""
    if tag in own_tags:
        return tag
    if tag.upper() in UNIVERSAL_TAGS:
        return tag.upper()
    raise WorkbenchError(f"{tag!r} is not a UPOS tag; those are {', '.join(UNIVERSAL_TAGS)}")


def _features(typed: str) -> str:
    feats = _SPACES_AT_SIGNS.sub(r"\1", _text("features' cell", typed))
    if feats in ("", EMPTY):
        return feats
    features = [feature for feature in feats.split("|") if feature]
    for feature in features:
        if not _FEATURE.fullmatch(feature):
            raise WorkbenchError(
                f"{feature!r} is not a feature; write them as in Gender=Fem|Number=Sing"
            )
    return sorted_features("|".join(features)) if features else ""
