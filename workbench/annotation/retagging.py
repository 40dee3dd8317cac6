"""After a changed UPOS or form: finding the settled cells that no longer agree with it.

A model's own cells are predicted again anyway. Those of an accepted or imported word were right
for the old UPOS or form, and must not stay on as gold if they do not fit the new one.
"""

import functools
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.typos import take_tags
from workbench.treebank.knowledge.dictionary import features_of, without_typo_marks
from workbench.treebank.provenance import open_tags, origins
from workbench.treebank.sentence import EMPTY, FIELDS, TAGS, Author, Cell, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A place is a word's index in its sentence, and one of its cells.
Place = tuple[int, Cell]

#: At most this many accepted sentences are read to see which XPOS and FEATS go with a UPOS.
_SENTENCES = 2000


class TagConsistency:
    """What goes with a UPOS, according to the accepted trees and the model."""

    def __init__(self, project: Project, model: "Model | None") -> None:
        self._project, self._parts = project, model.tagger.parts if model else None
        self._seen = functools.cache(self._seen_with)

    def reopened(
        self, before: Sentence, after: Sentence, typed: Collection[Place] = ()
    ) -> Sentence:
        """Return `after`, with the cells that no longer fit marked as made up by an edit.

        Such cells are open to the model again. The `typed` cells have just been given by the user,
        and stay as they are. So do those of a column that the project does not annotate.
        """
        if len(before.words) != len(after.words):
            return after
        reopened, unannotated = after.copy(), self._project.knowledge.unannotated()
        for place, (old, new) in enumerate(zip(before.words, reopened.words, strict=True)):
            if (old.upos, old.form) != (new.upos, new.form) and EMPTY not in (old.upos, new.upos):
                cells = [
                    cell
                    for cell in _inherited(old, new)
                    if (place, cell) not in typed and cell not in unannotated
                ]
                new.credit([cell for cell in cells if self._is_stale(old, new, cell)], Author.EDIT)
        return reopened

    def with_tags_kept(self, before: Sentence, after: Sentence) -> Sentence:
        """Return `after`, with the model's UPOS confirmed where the user has changed only FEATS.

        She chose the features for the tag that she saw, so a re-parse must not trade that tag for
        one with which they are commoner. It stays open if a new feature belongs to other tags only.
        """
        if len(before.words) != len(after.words):
            return after
        kept = after.copy()
        for old, new in zip(before.words, kept.words, strict=True):
            was, now = features_of(old.feats), features_of(new.feats)
            is_hers = was != now and new.authors[Cell.FEATS] == Author.PERSON
            is_open = new.authors[Cell.UPOS] == Author.MODEL and new.upos == old.upos
            added = now.keys() - was.keys()
            if is_hers and is_open and all(self._fits(name, new.upos) for name in added):
                new.credit([Cell.UPOS], Author.PERSON)
        return kept

    def _fits(self, feature: str, upos: str) -> bool:
        """Say whether the model has seen the named feature with this UPOS, or else with none."""
        analyses = self._parts.inventory.analyses if self._parts else []
        tags = {tag for tag, _, feats in analyses if feature in features_of(feats)}
        return upos in tags or not tags

    def _is_stale(self, old: Word, new: Word, cell: Cell) -> bool:
        if cell == Cell.LEMMA:
            return new.lemma != EMPTY and self._lemma_is_stale(old, new)
        if old.upos == new.upos:
            return False
        # If no tree has the new UPOS yet, there is no evidence that the other cells are wrong.
        seen = self._seen(new.upos)
        if not seen:
            return False
        if cell == Cell.XPOS:
            return new.xpos not in {xpos for xpos, _ in seen}
        return without_typo_marks(new.feats) not in {without_typo_marks(feats) for _, feats in seen}

    def _lemma_is_stale(self, old: Word, new: Word) -> bool:
        lemma_was_the_form = new.lemma.casefold() == old.form.casefold()
        if lemma_was_the_form and old.form.casefold() != new.form.casefold():
            return True
        parts = self._parts
        if not parts or parts.lemmatiser.is_empty or new.upos not in parts.inventory.tags:
            return False
        queries = [(old.form, old.upos, EMPTY), (new.form, new.upos, EMPTY)]
        was, now = (next(iter(lemmas)) for lemmas in parts.lemmas(queries))
        return now not in (was, new.lemma)

    def _seen_with(self, upos: str) -> set[tuple[str, str]]:
        """Return the pairs of XPOS and FEATS that have been seen with this UPOS."""
        analyses = self._parts.inventory.analyses if self._parts else []
        seen = {(xpos, feats) for tag, xpos, feats in analyses if tag == upos}
        row = re.compile(rf"^\d+\t[^\t]*\t[^\t]*\t{re.escape(upos)}\t([^\t]*)\t([^\t]*)\t", re.M)
        sentences = 0
        for stored in self._project.scan(Filter(status=Status.ACCEPTED)):
            if f"\t{upos}\t" in stored.text:
                seen.update(row.findall(stored.text))
                sentences += 1
                if sentences == _SENTENCES:
                    break
        return seen


def _inherited(old: Word, new: Word) -> list[Cell]:
    """Return the unchanged cells that came with a file or an accepted tree, and were not typed."""
    vouched = all(old.authors[cell] == Author.PERSON for cell in TAGS)
    values = zip((old.lemma, old.xpos, old.feats), (new.lemma, new.xpos, new.feats), strict=True)
    return [
        cell
        for cell, (was, now) in zip((Cell.LEMMA, Cell.XPOS, Cell.FEATS), values, strict=True)
        if was == now and (vouched or (old.authors[cell] == Author.TOOL and now != EMPTY))
    ]


def typed_cells(before: Sentence, after: Sentence) -> set[Place]:
    """Return the lemmas, tags and features to which an edit gave another value."""
    return {
        (place, cell)
        for place, (old, new) in enumerate(zip(before.words, after.words, strict=False))
        for cell in TAGS
        if getattr(old, FIELDS[cell]) != getattr(new, FIELDS[cell])
    }


def retag_changed(model: "Model", before: Sentence, sentence: Sentence) -> None:
    """Predict, in place, the open cells of the words that are new, or whose form or tags differ."""
    olds = origins(before, sentence)
    changed = [
        place
        for place, (old, new) in enumerate(zip(olds, sentence.words, strict=True))
        if (old is None or _cells(before.words[old]) != _cells(new)) and open_tags(new)
    ]
    if changed:
        (tagged,) = model.tag([sentence])
        for place in changed:
            take_tags(tagged.words[place], sentence.words[place])


def _cells(word: Word) -> tuple[str, ...]:
    return word.form, word.lemma, word.upos, word.xpos, word.feats
