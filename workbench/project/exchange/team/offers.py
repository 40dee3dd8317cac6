"""This module works out what a colleague's tree would make of a sentence that is not gold yet.

That is a merge of three versions: the sentence as dealt (`base`), the user's now (`mine`), and the
colleague's (`theirs`). Where they clash, the *cautious* merge takes the user's side and the *bold*
one the colleague's. The differences between the two are the questions. Nothing is stored.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from workbench.project.entry import Entry
from workbench.project.exchange.team import marks
from workbench.project.exchange.team.differences import (
    Difference,
    Pieces,
    annotating_comments,
    between,
    comment_key,
    is_annotation,
    misc_items,
    under_comments_of,
)
from workbench.project.exchange.team.matching import version_dealt
from workbench.project.project import Project
from workbench.treebank import gold, provenance
from workbench.treebank.anonymise import has_stand_ins
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.edits.values import SPACING, blank_row, items, joined
from workbench.treebank.identity import letters_of
from workbench.treebank.merging import merge
from workbench.treebank.sentence import (
    ARC,
    EMPTY,
    FIELDS,
    OPEN,
    TAGS,
    Author,
    Cell,
    Sentence,
    Word,
)

#: If the shorter of two wordings has less than this share of the other's letters, the change is
#: more than a respelling.
_RESPELT = 0.7
#: A wording that goes on for more letters than this may have taken in the next sentence.
_RUN_ON = 3
_WORD = regex.compile(r"\w+")


@dataclass(frozen=True)
class TreeOffer:
    """An offer is a colleague's tree, merged with what the user has done to the sentence."""

    entry: Entry
    #: This is the colleague's tree as it came.
    returned: Pieces
    #: This is the merge that takes the user's side of every question.
    pieces: Pieces
    #: The user must settle these first. If there are none, the merge replaces nothing of hers.
    questions: list[Difference]
    #: This is true if the user has changed the sentence since dealing it.
    changed_since: bool

    @property
    def is_tree(self) -> bool:
        """Say whether the user's side of every question leaves a whole tree."""
        return all(each.is_tree for each in self.pieces)


def offer(project: Project, entry: Entry, returned: Pieces) -> TreeOffer:
    dealt = version_dealt(project, entry.id, returned[0])
    # Without a record of what was dealt, whatever the user ever did may have come after it.
    before = dealt or project.history(entry.id)[0].entry.sentence
    pieces = [marks.without_marks(each) for each in returned]
    for each in pieces:
        gold.unmark(each)
    mine = _own_work(entry.sentence, before, pieces)
    base = _bare(before)
    if not _may_reword(before, mine, pieces, is_known=dealt is not None):
        # Their wording is treated as the older one, so that the user's stands until they choose.
        base = under_comments_of(base, _words_alone(pieces[0]))
    changed_since = _given(entry.sentence) != _given(before)
    pieces[0] = completed(pieces[0], base)
    if _is_untouched(mine, base) and mine.extra_columns == pieces[0].extra_columns:
        return TreeOffer(entry, returned, pieces, questions=[], changed_since=changed_since)
    cautious: Pieces
    bold: Pieces
    if len(pieces) > 1:
        # A sentence that was cut up cannot be merged, so one version has to be chosen whole.
        cautious, bold = [mine], [completed(pieces[0], mine), *pieces[1:]]
    else:
        cautious, bold = _merged(base, mine, pieces[0])
    questions = between(entry, cautious, bold)
    return TreeOffer(entry, returned, cautious, questions=questions, changed_since=changed_since)


def completed(theirs: Sentence, base: Sentence) -> Sentence:
    """Return a copy of `theirs` with the comments and MISC items that only `base` has.

    Other editors drop some of those. The copy also has the id of `base`, and begins the same
    document and paragraph.
    """
    given = annotating_comments(theirs)
    full = under_comments_of(base, theirs)
    lines, full.comments = full.comments, []
    replaced = set(given)
    for line in lines:
        key = comment_key(line)
        if key in replaced:
            full.comments += given.pop(key, [])
        else:
            full.comments.append(line)
    full.comments += [line for each in given.values() for line in each]
    is_spaced = theirs.comment("text") == theirs.spelled
    for old, row in _same_rows(base, full):
        if old.form == row.form:
            own = misc_items(row)
            kept = [
                item
                for key, each in misc_items(old).items()
                if key not in own and not (is_spaced and key in SPACING)
                for item in each
            ]
            row.misc = joined([*items(row.misc), *kept])
    if full.spelled == base.spelled:
        full.set_comment("text", base.comment("text"))
    return full


def _merged(base: Sentence, mine: Sentence, theirs: Sentence) -> tuple[Pieces, Pieces]:
    """Return the cautious merge and the bold one."""
    merged = merge(base, mine, theirs)
    cautious = merged.sentence
    bold = merge(base, mine, theirs, merged.clashes).sentence if merged.clashes else cautious.copy()
    is_reworded = mine.forms not in (base.forms, theirs.forms)
    if is_reworded or not bold.is_tree:
        bold = under_comments_of(bold, theirs)
    # The user may have taken a word out because it was private, so it must not come back unasked.
    withdrawn = _vocabulary(base) - _vocabulary(mine)
    if letters_of(mine) == letters_of(base):
        # A word that was only split or joined is still there to be read.
        withdrawn -= _words_in(" ".join(base.forms))
    if withdrawn and any(_words_in(form) & withdrawn for form in cautious.forms):
        cautious = mine.copy()
    _keep_tags_given(cautious, mine)
    if is_reworded and letters_of(mine) != letters_of(theirs):
        _keep_out_of_new_words(cautious, mine, base)
    if withdrawn:
        _keep_withdrawn_out(cautious, mine, withdrawn)
    if mine.comment("text") is None or cautious.spelled == mine.spelled:
        cautious.set_comment("text", mine.comment("text"))
    elif cautious.spelled != theirs.spelled or withdrawn:
        cautious.set_comment("text", cautious.spelled)
    return [cautious], [bold]


def _is_untouched(mine: Sentence, base: Sentence) -> bool:
    """Say whether the user's sentence holds nothing that the colleague was not given."""
    if any(word.authors[cell] == Author.PERSON for word in mine.words for cell in TAGS):
        return False
    return mine.comments == base.comments and _given(mine) == _given(base)


def _may_reword(before: Sentence, mine: Sentence, theirs: Pieces, *, is_known: bool) -> bool:
    """Say whether the colleague's wording may replace the one that was dealt, without asking."""
    old, new = letters_of(before), letters_of(*theirs)
    if new in (old, letters_of(mine)):
        return True
    if any(map(has_stand_ins, theirs)) and not has_stand_ins(before):
        return False  # They edited a stand-in, so that its original could not be put back.
    runs_on = new.startswith(old) and len(new) > len(old) + _RUN_ON
    shorter, longer = sorted((len(old), len(new)))
    return is_known and not runs_on and shorter >= _RESPELT * longer


def _own_work(sentence: Sentence, before: Sentence, theirs: Pieces) -> Sentence:
    """Return the user's sentence without the cells that a colleague's may replace unasked.

    Those are a model's, and another tool's that are as they were dealt. A tool's column stays where
    the colleague has left it empty throughout.
    """
    is_split_again = provenance.has_open_split(sentence) and not sentence.is_split_like(before)
    if is_split_again and letters_of(sentence) == letters_of(before):
        sentence = under_comments_of(sentence, before)
    mine = sentence.copy()
    gold.unmark(mine)
    rows = [word for piece in theirs for word in piece.words]
    filled = [cell for cell in TAGS if any(getattr(w, FIELDS[cell]) != EMPTY for w in rows)]
    for word, place in zip(mine.words, provenance.origins(before, mine), strict=True):
        gone = [cell for cell in (*TAGS, *ARC) if word.authors[cell] in OPEN]
        if place is not None:
            gone += [
                cell
                for cell in (*filled, *ARC)
                if word.authors[cell] == Author.TOOL
                and getattr(word, FIELDS[cell]) == getattr(before.words[place], FIELDS[cell])
            ]
        word.clear(gone)
        # The user's spelling is never a guess that gives way in a merge.
        word.credit([Cell.SPLIT], Author.PERSON)
    if set(mine.heads) == {None}:
        drop_enhanced_graph(mine)
    return mine


def _bare(sentence: Sentence) -> Sentence:
    bare = sentence.unparsed(keep_tags=False)
    drop_enhanced_graph(bare)
    gold.unmark(bare)
    for word in bare.words:
        word.credit([Cell.SPLIT], Author.PERSON)
    return bare


def _words_alone(sentence: Sentence) -> Sentence:
    bare = _bare(sentence)
    for row in (*bare.words, *bare.tokens):
        row.misc = joined(item for item in items(row.misc) if item.startswith(SPACING))
    return bare


def _given(sentence: Sentence) -> list[object]:
    """Return all that a sentence holds, except what a model guessed and where it is filed."""
    found: list[object] = [annotating_comments(sentence), sentence.text]
    if not provenance.has_open_split(sentence):
        found += [(row.form, row.misc, row.extra) for row in (*sentence.words, *sentence.tokens)]
    for number, word in enumerate(sentence.words):
        for cell in (*TAGS, *ARC):
            value = getattr(word, FIELDS[cell])
            if word.authors[cell] not in OPEN and value not in (EMPTY, None):
                found.append((number, cell, value))
    return found


def _same_rows(old: Sentence, new: Sentence) -> Iterator[tuple[Word, Word]]:
    """Give the old and new row of each word or multiword token that both sentences have."""
    places = provenance.origins(old, new)
    for word, place in zip(new.words, places, strict=True):
        if place is not None:
            yield old.words[place], word
    tokens = {token.first - 1: token.row for token in old.multiword_tokens}
    for token in new.multiword_tokens:
        if (place := places[token.first - 1]) is not None and place in tokens:
            yield tokens[place], token.row


def _keep_tags_given(merged: Sentence, mine: Sentence) -> None:
    """Keep, in place, the tags that the user gave. A merge cannot see one that they emptied."""
    for own, word in _same_rows(mine, merged):
        if own.form == word.form:
            cells = [cell for cell in TAGS if own.authors[cell] == Author.PERSON]
            provenance.copy_cells(own, word, cells)


def _keep_out_of_new_words(merged: Sentence, mine: Sentence, base: Sentence) -> None:
    """Put back, in place, the user's side of the words that they reworded, and their comments.

    A lemma, a gloss or a translation can spell a redacted name in any script, so all that the
    colleague said of such a word, and of its sentence, is in question.
    """
    dealt = {row.form for row in (*base.words, *base.tokens)}
    for own, row in _same_rows(mine, merged):
        if own.form not in dealt:
            row.misc, row.extra = own.misc, own.extra
            if row.lemma != row.form:
                row.lemma = own.lemma
    merged.comments = list(mine.comments)


def _keep_withdrawn_out(merged: Sentence, mine: Sentence, withdrawn: set[str]) -> None:
    """Put back, in place, the user's value wherever the colleague's has a word they took out."""
    own_rows = {id(row): own for own, row in _same_rows(mine, merged)}
    for row in (*merged.words, *merged.tokens):
        own = own_rows.get(id(row), blank_row(merged, row.form))
        if _words_in(row.lemma) & withdrawn:
            row.lemma = own.lemma
        if _words_in(" ".join([row.misc, *row.extra])) & withdrawn:
            row.misc, row.extra = own.misc, own.extra
    given = annotating_comments(mine)
    lines, merged.comments = merged.comments, []
    for line in lines:
        if is_annotation(line) and _words_in(line) & withdrawn:
            merged.comments += given.pop(comment_key(line), [])
        else:
            merged.comments.append(line)


def _vocabulary(sentence: Sentence) -> set[str]:
    """Return the words of its text, its comments and its MISC, in lower case."""
    rows = [*sentence.words, *sentence.tokens]
    said = [*filter(is_annotation, sentence.comments)]
    said += [item for row in rows for item in items(row.misc) if not item.startswith(SPACING)]
    values = [each.partition("=")[2] or each for each in said]
    return _words_in(" ".join([sentence.text, *(row.form for row in rows), *values]))


def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - {EMPTY}
