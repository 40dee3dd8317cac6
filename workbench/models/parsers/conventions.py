"""How punctuation, emoji, links, mentions and hashtags attach, while a parser cannot know yet.

A parser needs dozens of examples of such a class. Until it has them, the class follows the
examples that there are, and before the first it follows UD's conventions for social media.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from workbench.models.arrays import Array, State, stored_rows
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.parser import Parse
from workbench.models.spelling import Spelling
from workbench.treebank.sentence import EMPTY, OPEN, ROOT, Cell, Sentence
from workbench.treebank.text.tokens import CLASSES

#: With so many examples, a class's relation and head are left to the parser.
_ENOUGH = 25
#: These may be part of a clause, and follow their convention only before or after it.
_WORDLIKE = ("mention", "hashtag")
#: These may have any relation, and dependents.
_FREE = ("number", "symbol")
#: A token to which the user has given another tag is used as a word, and parsed as one.
_OUTSIDE_TAGS = {EMPTY, "INTJ", *(each.upos for each in CLASSES.values())}
#: Trees that have none of these are not UD's, so its relations would be out of place.
_UD_RELATIONS = {"nsubj", "obl", "case", "advmod", "amod", "nmod", "discourse", "vocative"}

_NAMES = list(CLASSES)
#: A row's kind is the place of its class in `_NAMES`, or one of these two. `_WORD` is an ordinary
#: word, and `_NEITHER` is a root or the RT of a retweet.
_WORD, _NEITHER = len(_NAMES), len(_NAMES) + 1
_KINDS = {name: kind for kind, name in enumerate(_NAMES)} | {"": _WORD}


class Attachment(NamedTuple):
    """What the examples of a class have shown."""

    examples: int
    #: These are its relations, the commonest first. If there are none, any relation will do.
    relations: list[str]
    may_be_root: bool
    may_be_head: bool
    #: Whether it usually depends on the sentence's root.
    under_root: bool


class _SeenArc(NamedTuple):
    """How one token of a class is attached in the training trees."""

    relation: str
    is_head: bool
    under_root: bool


class ScoresArcs(Protocol):
    """A model or a parser, whose probabilities decide where a word goes instead."""

    def head_probabilities(self, batch: Batch) -> Array: ...

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array: ...


@dataclass(frozen=True)
class Attachments:
    """The convention of each class of token, by the name of the class."""

    classes: dict[str, Attachment]

    @classmethod
    def fit(
        cls, trees: Sequence[Sentence], spelling: Spelling, borrowed: "Attachments | None" = None
    ) -> Self:
        """A class of which these trees have no example follows `borrowed`, if that had any."""
        seen: defaultdict[str, list[_SeenArc]] = defaultdict(list)
        roots = set()
        starts = np.cumsum([0, *(len(tree.words) + 1 for tree in trees)])
        kinds, outside = _by_row(kinds_of(trees, spelling), starts)
        for tree, first in zip(trees, starts.tolist(), strict=False):
            heads = tree.heads
            for id in np.flatnonzero(kinds[first : first + len(heads) + 1] < _WORD).tolist():
                word, name = tree.words[id - 1], _NAMES[kinds[first + id]]
                if word.head == ROOT:
                    roots.add(name)
                elif word.head and word.deprel != EMPTY and outside[first + id]:
                    seen[name].append(
                        _SeenArc(
                            word.deprel,
                            is_head=id in heads,
                            under_root=heads[word.head - 1] == ROOT,
                        )
                    )
        used = {w.deprel.partition(":")[0] for tree in trees for w in tree.words if w.head}
        is_ud = not used or bool(used & _UD_RELATIONS)
        classes = {}
        for name, default in CLASSES.items():
            own = seen[name]
            relations = [each for each, _ in Counter(each.relation for each in own).most_common()]
            strict = name not in _FREE and len(own) < _ENOUGH
            if not strict:
                relations = []
            elif not relations and is_ud:
                relations = [default.relation]
            under_root = sum(each.under_root for each in own)
            classes[name] = Attachment(
                examples=len(own),
                relations=relations,
                may_be_root=name in roots,
                may_be_head=not strict or name in _WORDLIKE or any(each.is_head for each in own),
                under_root=name != "punctuation" and 2 * under_root >= len(own),
            )
            theirs = borrowed.classes.get(name) if borrowed else None
            if not own and theirs and theirs.examples:
                classes[name] = theirs
        return cls(classes)

    def impose(self, batch: Batch, kinds: Array, parse: Parse, scorer: ScoresArcs) -> list[str]:
        """Change, in place, the predicted arcs that go against a convention.

        `kinds` [word] is the result of `kinds_of`. It returns the relations that the labels now
        stand for, which are the batch's and perhaps more.
        """
        relations = list(batch.relations)
        kinds, outside = _by_row(kinds, batch.starts)
        members = [
            (rows, self.classes[name])
            for kind, name in enumerate(_NAMES)
            if name in self.classes and len(rows := np.flatnonzero(kinds == kind))
        ]
        if not members:
            return relations
        self._reattach(batch, parse, scorer, members)
        is_root = (parse.heads == ROOT) & (batch.positions > 0)
        roots = np.repeat(batch.positions[is_root], batch.sizes)
        is_head = np.zeros(len(roots), bool)
        every = np.concatenate([rows for rows, _ in members])
        is_head[np.delete(batch.firsts + parse.heads, every)] = True
        # A mention with a case marker, say, has a part in the clause after all.
        free = outside & ~is_root & ~is_head & (batch.labels == UNKNOWN)
        for rows, own in members:
            examples, usual = own.examples, own.relations
            if not usual:
                continue
            if usual[0] not in relations:
                relations.append(usual[0])
            label = relations.index(usual[0])
            # A predicted relation stands if an example of the class has had it.
            stands = np.array([bool(examples) and name in usual for name in relations])
            rows = rows[free[rows]]
            rows = rows[~stands[parse.labels[rows]]]
            moves = own.under_root & (batch.heads[rows] == UNKNOWN)
            heads = np.where(moves, roots[rows], parse.heads[rows])
            changed = (heads != parse.heads[rows]) | (parse.labels[rows] != label)
            parse.heads[rows], parse.labels[rows] = heads, label
            parse.confidence[rows[changed]] = min((examples + 1) / (examples + 2), 0.8)
        return relations

    @staticmethod
    def _reattach(
        batch: Batch, parse: Parse, scorer: ScoresArcs, members: list[tuple[Array, Attachment]]
    ) -> None:
        """Where a word is a root or a head but may not be, find the best other tree."""
        no_root, no_head = np.zeros((2, len(parse.heads)), bool)
        for rows, own in members:
            no_root[rows] = not own.may_be_root
            no_head[rows] = not (own.may_be_head or own.may_be_root)
        predicted = (batch.heads == UNKNOWN) & (batch.positions > 0)
        wrong = np.where(parse.heads == ROOT, no_root, no_head[batch.firsts + parse.heads])
        which = np.flatnonzero(np.logical_or.reduceat(wrong & predicted, batch.starts[:-1]))
        if not len(which):
            return
        part, rows = batch.pick(which), batch.rows_of(which)
        tables = scorer.head_probabilities(part)
        dependents = np.repeat(np.arange(len(rows)), np.diff(part.table_rows))
        heads = np.arange(len(tables)) - part.table_rows[dependents]
        unwanted = np.where(
            heads == ROOT, no_root[rows][dependents], no_head[rows][part.firsts[dependents] + heads]
        )
        # The decoder maximises a sum, so every other arc is raised by more than any can gain.
        raised = (tables + part.sizes.max() * ~unwanted).astype(np.float32)
        chosen, cells = best_trees(raised, part.starts, part.heads)
        moved = chosen != parse.heads[rows]
        probabilities = scorer.relation_probabilities(part, chosen)[moved]
        parse.labels[rows[moved]] = probabilities.argmax(axis=1)
        parse.confidence[rows[moved]] = tables[cells[moved]] * probabilities.max(axis=1)
        parse.heads[rows] = chosen

    def barred(self, batch: Batch, spelling: Spelling) -> tuple[Array, Array]:
        """Whether each word's class keeps it from being the root, and a head, as Boolean [row]."""
        no_root, no_head = np.zeros((2, _NEITHER + 1), bool)
        for kind, name in enumerate(_NAMES):
            if own := self.classes.get(name):
                no_root[kind] = not own.may_be_root
                no_head[kind] = not (own.may_be_head or own.may_be_root)
        kinds, _ = _by_row(kinds_of(batch.sentences, spelling), batch.starts)
        return no_root[kinds], no_head[kinds]

    def state(self) -> State:
        return {"classes": [[name, *each] for name, each in self.classes.items()]}

    @classmethod
    def restore(cls, state: State) -> Self:
        rows = stored_rows(state, "classes", str, int, list, bool, bool, bool)
        return cls({name: Attachment(n, [*map(str, each)], *rest) for name, n, each, *rest in rows})


def kinds_of(sentences: Sequence[Sentence], spelling: Spelling) -> Array:
    """The kind of each word of the sentences, as [word]. Roots have no entry."""
    words = [word for sentence in sentences for word in sentence.words]
    forms = [word.form for word in words]
    kinds = np.array([_KINDS[name] for name in map(spelling.token_class, forms)], int)
    for place in np.flatnonzero(kinds < _WORD).tolist():
        word = words[place]
        if word.upos not in _OUTSIDE_TAGS and word.authors[Cell.UPOS] not in OPEN:
            kinds[place] = _WORD
    kinds[[place for place, form in enumerate(forms) if form == "RT"]] = _NEITHER
    return kinds


def _by_row(kinds: Array, starts: Array) -> tuple[Array, Array]:
    """Each row's kind, and whether the row stands outside any clause, both as [row].

    `kinds` is [word]. A mention or a hashtag is inside a clause if ordinary words lie on both
    sides.
    """
    kinds = np.insert(kinds, starts[:-1] - np.arange(len(starts) - 1), _NEITHER)
    words, sizes = np.cumsum(kinds == _WORD), np.diff(starts)
    first, last = np.repeat(words[starts[:-1]], sizes), np.repeat(words[starts[1:] - 1], sizes)
    wordlike = np.array([name in _WORDLIKE for name in _NAMES] + [False, False])[kinds]
    return kinds, ~(wordlike & (first < words) & (words < last))
