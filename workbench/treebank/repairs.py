"""These functions make the one obvious repair of a validation problem, where there is one."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from workbench.treebank import descriptions
from workbench.treebank.edits.arcs import attach, relabel
from workbench.treebank.edits.enhanced import reconnect
from workbench.treebank.edits.fields import set_field
from workbench.treebank.edits.misc.reminders import dismiss, set_sentence_reminders
from workbench.treebank.edits.noisy import is_punctuation
from workbench.treebank.edits.typos import GOES_WITH, blank_piece, set_typo
from workbench.treebank.edits.values import (
    deps_of,
    edges,
    items,
    joined,
    set_space,
    sorted_features,
)
from workbench.treebank.io import conllu
from workbench.treebank.misc_checks import TO_REDO
from workbench.treebank.sentence import Author, Cell, Sentence, Word
from workbench.treebank.tree import heads_above
from workbench.treebank.validation import Problem, word_to_show

#: A word with one of these relations may not have punctuation attached to it.
_LEAVES = {"aux", "case", "cc", "clf", "cop", "det", "fixed", GOES_WITH, "mark", "punct"}


class Repair(NamedTuple):
    #: This says what the repair does, as a command for a menu.
    title: str
    sentence: Sentence


def may_be_repaired(problem: Problem) -> bool:
    """Say whether problems of this kind can be repaired in bulk. A reminder is there to be read."""
    return problem.code in _REPAIRS


def repair_of(sentence: Sentence, problem: Problem) -> Repair | None:
    if problem.code == TO_REDO:
        return _without_reminder(sentence, problem.word_id)
    make, word = _REPAIRS.get(problem.code), problem.word_id or 1
    repair = make(sentence, word) if make and word <= len(sentence.words) else None
    changes = repair and conllu.dump(repair.sentence) != conllu.dump(sentence)
    return repair if changes else None


def _without_reminder(sentence: Sentence, word: int | None) -> Repair | None:
    """Remove the reminders that are shown at a word, or with None those of the whole sentence."""
    edited = sentence.copy()
    if word is None:
        set_sentence_reminders(edited, [])
    for name, row in conllu.rows_of(edited):
        if word_to_show(name) == word:
            dismiss(row)
    return Repair("Remove the reminder", edited) if edited != sentence else None


def _tidy(title: str, column: str, tidied: Callable[[str], str]) -> "_Maker":
    """Make a repair that tidies a column in every row.

    A problem does not say which multiword token or empty node has it, so all are tidied.
    """

    def make(sentence: Sentence, word: int) -> Repair:
        edited = sentence.copy()
        for _, row in conllu.rows_of(edited):
            setattr(row, column, tidied(getattr(row, column)))
        return Repair(title, edited)

    return make


def _in_word(title: str, change: Callable[[Word], object], *cells: Cell) -> "_Maker":
    def make(sentence: Sentence, word: int) -> Repair:
        edited = sentence.copy()
        change(edited.words[word - 1])
        edited.words[word - 1].credit(cells, Author.PERSON)
        return Repair(title, edited)

    return make


def _relabel(sentence: Sentence, word: int, relation: str) -> Repair:
    return Repair(f"Change the relation to {relation}", relabel(sentence, word, relation))


def _retag(sentence: Sentence, word: int, tag: str) -> Repair:
    return Repair(f"Change the tag to {tag}", set_field(sentence, word, "UPOS", tag))


def _only_near(label: str, known: Iterable[str]) -> str | None:
    names = list(known)
    near = [label] if label in names else get_close_matches(label, names, n=2, cutoff=0.8)
    return near[0] if len(near) == 1 else None


def _mistyped_relation(sentence: Sentence, word: int) -> Repair | None:
    relation = sentence.words[word - 1].deprel
    main, colon, subtype = relation.lower().partition(":")
    near = _only_near(main, (name for name in descriptions.RELATIONS if ":" not in name))
    if not near or descriptions.is_only_sud(relation):
        return None
    return _relabel(sentence, word, near + colon + subtype)


def _mistyped_tag(sentence: Sentence, word: int) -> Repair | None:
    near = _only_near(sentence.words[word - 1].upos.upper(), descriptions.TAGS)
    return _retag(sentence, word, near) if near else None


def _punctuation(sentence: Sentence, word: int) -> Repair | None:
    """Settle by the spelling a tag and relation that disagree. An emoticon may be a SYM."""
    row = sentence.words[word - 1]
    if not is_punctuation(row.form) or row.upos == "SYM" or not row.head:
        return None
    if row.upos == "PUNCT":
        return _relabel(sentence, word, "punct")
    return _retag(sentence, word, "PUNCT")


def _crossing_punctuation(sentence: Sentence, word: int) -> Repair | None:
    """Attach it to the highest word that it can reach without crossing an arc."""
    heads = sentence.heads
    arcs = [sorted((n, head or 0)) for n, head in enumerate(heads, 1) if n != word]
    free = [
        head
        for head, row in enumerate(sentence.words, 1)
        if row.deprel.partition(":")[0] not in _LEAVES
        and not any((a < word < b) != (a < head < b) for a, b in arcs if head not in (a, b))
    ]
    if word in heads or not free:
        return None
    head = min(free, key=lambda head: (len(heads_above(heads, head)), abs(head - word)))
    return Repair(f"Attach it to word {head}", attach(sentence, word, head))


def _below_piece(sentence: Sentence, word: int) -> Repair | None:
    piece = sentence.words[(sentence.heads[word - 1] or word) - 1]
    if piece.deprel != GOES_WITH or piece.head in (None, 0, word):
        return None
    return Repair("Attach it to the first piece", attach(sentence, word, piece.head or 0))


def _unconnected(sentence: Sentence, word: int) -> Repair:
    edited = sentence.copy()
    reconnect(edited)
    return Repair("Copy the missing arcs from the tree", edited)


_Maker = Callable[[Sentence, int], Repair | None]
_KINDS: dict[str, _Maker] = {
    "unsorted-features unsorted-feature-values repeated-feature repeated-feature-value": _tidy(
        "Put the features in order", "feats", sorted_features
    ),
    "unsorted-deps unsorted-deps-2 repeated-deps": _tidy(
        "Put DEPS in order", "deps", lambda deps: deps_of(edges(deps))
    ),
    "empty-misc repeated-misc": _tidy(
        "Remove empty and repeated items from MISC",
        "misc",
        lambda misc: joined(dict.fromkeys(filter(None, items(misc)))),
    ),
    "missing-spaceafter": _in_word("Add SpaceAfter=No", lambda row: set_space(row, space=False)),
    "goeswith-missing-typo": _in_word(
        "Add Typo=Yes", lambda row: set_typo(row, typo=True), Cell.SPLIT
    ),
    "goeswith-lemma goeswith-upos goeswith-feats": _in_word(
        "Tag it X, with no lemma or features",
        lambda row: blank_piece(row, (Cell.LEMMA, Cell.UPOS, Cell.FEATS)),
        Cell.LEMMA,
        Cell.UPOS,
        Cell.FEATS,
    ),
    "leaf-goeswith": _below_piece,
    "0-is-not-root": lambda sentence, word: _relabel(sentence, word, "root"),
    "obl-should-be-nmod": lambda sentence, word: _relabel(sentence, word, "nmod"),
    "unknown-udeprel invalid-deprel": _mistyped_relation,
    "unknown-upos": _mistyped_tag,
    "upos-rel-punct rel-upos-punct": _punctuation,
    "punct-is-nonproj punct-causes-nonproj": _crossing_punctuation,
    "unconnected-egraph": _unconnected,
}
_REPAIRS = {code: make for codes, make in _KINDS.items() for code in codes.split()}
