"""This module turns a correction into a rewrite, which would have made it for her.

It compares the tree that was proposed with the present one, around the selected words, and knows
three kinds of correction: a group of any length that now hangs from its first or last word, two
words that have changed places, and words that have other heads, relations or tags.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from workbench.treebank.descriptions import main_relation
from workbench.treebank.knowledge.rules.describing import (
    IN_ORDER,
    MAX_SELECTED,
    SIDE_BY_SIDE,
    Aspect,
    Description,
    RewritePart,
    Trait,
    described,
    either,
    feature_field,
    heads_of,
    quoted,
    written,
)
from workbench.treebank.sentence import ARC, EMPTY, OPEN, TAGS, Cell, Sentence
from workbench.treebank.text.direction import is_rtl, isolate

#: The words of such a group have no true head, so they all hang from one of them.
_HEADLESS = ("flat", "fixed")


def generalise(before: Sentence, after: Sentence, selected: Collection[int]) -> Description | None:
    """Describe the correction of the selected words, or return None if they are as they were.

    Both are whole trees of the same words. The description's pattern matches `before`.
    """
    correction = _Comparison(before, after, sorted(selected))
    return correction.group() or correction.swap() or correction.single_changes()


class _Comparison:
    def __init__(self, before: Sentence, after: Sentence, selected: list[int]) -> None:
        self._before, self._after, self._selected = before, after, selected
        self._old = dict(enumerate(before.words, 1))
        self._new = dict(enumerate(after.words, 1))
        self._moved = {
            id
            for id, old in self._old.items()
            if (old.head, old.deprel) != (self._new[id].head, self._new[id].deprel)
        }
        #: She gave these words their arcs. The others that moved were moved by a re-parse.
        self._by_hand = {id for id in self._moved if self._is_hers(id, ARC)}

    def _is_hers(self, id: int, cells: Sequence[Cell]) -> bool:
        return any(self._new[id].authors[cell] not in OPEN for cell in cells)

    def _corrected_arcs(self) -> list[int]:
        """Return the words whose corrected arc begins or ends at a selected word."""
        own = [id for id in self._selected if id in self._by_hand]
        below = [id for id in sorted(self._by_hand) if self._new[id].head in self._selected]
        return [id for id in (*own, *below) if self._new[id].head]

    def group(self) -> Description | None:
        for id in self._corrected_arcs():
            head, relation = self._new[id].head or 0, self._new[id].deprel
            others = [n for n, w in self._new.items() if (w.head, w.deprel) == (head, relation)]
            members = sorted([head, *others])
            is_run = len(members) > 2 and members[-1] - members[0] == len(members) - 1
            is_turned = self._old[head].head in members
            is_group = main_relation(relation) in _HEADLESS or (
                is_run and is_turned and len({self._new[n].upos for n in members}) == 1
            )
            if is_group and head in (members[0], members[-1]):
                if main_relation(relation) == "fixed" and len(members) <= MAX_SELECTED:
                    return self._fixed_expression(members, head, relation)
                return self._with_right_groups(self._regrouping(members, head, relation), relation)
        return None

    def _with_right_groups(self, mistake: Description, relation: str) -> Description:
        """Let the pattern also find groups that have the relation already, in either direction.

        Their dependents may still hang from the wrong word, as when the user has set one arc. This
        is safe only if the mistaken relation has no direction that tells two constructions apart.
        """
        ticked = next((t for t in mistake.suggested if t.aspect is Aspect.RELATION), None)
        proposed = ticked.values if ticked else ()
        is_safe = all(main_relation(each) in ("compound", *_HEADLESS) for each in proposed)
        if not (ticked and is_safe and main_relation(relation) in _HEADLESS):
            return mistake
        trait = either(Aspect.RELATION, ticked.word, [*proposed, relation])
        suggested = mistake.suggested - {ticked, IN_ORDER} | {trait}
        wider = replace(mistake, suggested=suggested, mistake=mistake)
        _widen(wider, trait)
        return wider

    def _regrouping(self, members: list[int], head: int, relation: str) -> Description:
        """Describe one link of the group, so that the pattern fits groups of any length."""
        inside = [id for id in members if id in self._moved and self._old[id].head in members]
        if inside:
            arcs = [(self._old[id].head or 0, id) for id in inside]
            pair = sorted(min(arcs, key=lambda arc: abs(arc[0] - arc[1])))
        else:
            pair = next(list(two) for two in pairwise(members) if not self._moved.isdisjoint(two))
        description = described(self._before, pair, ())
        for id in pair:
            tags = [self._old[each].upos for each in (members if len(members) > 2 else [id])]
            _widen(description, either(Aspect.TAG, id, tags))
            description.suggest(id, Aspect.TAG)
            if id in inside and self._old[id].head in pair:
                _widen(description, either(Aspect.RELATION, id, self._relations(inside)))
                description.suggest(id, Aspect.RELATION, Aspect.HEAD)
        if len({(self._old[id].head or 0) < id for id in inside}) < 2:
            description.suggested.add(IN_ORDER)
        if not inside and SIDE_BY_SIDE in description.traits:
            description.suggested.add(SIDE_BY_SIDE)
        end = "first" if head == members[0] else "last"
        description.parts = [
            RewritePart(
                f"However many such words there are, they hang from the {end} as {relation}, "
                "and it takes the old head's relation and other dependents",
                f"head_{end}(A, B, {written(relation)})",
            )
        ]
        tags_now = {self._new[id].upos for id in members}
        if len(tags_now) == 1 and any(self._old[id].upos not in tags_now for id in members):
            (tag,) = tags_now
            commands = f"A.upos = {written(tag)}\nB.upos = {written(tag)}"
            description.parts.append(RewritePart(f"They all get the tag {tag}", commands))
        description.shown = {*members, *self._handed_to(head, members)}
        return description

    def _relations(self, ids: Collection[int]) -> list[str]:
        return [self._old[id].deprel for id in ids]

    def _fixed_expression(self, members: list[int], head: int, relation: str) -> Description:
        """Describe all the words, since a fixed expression is these very ones."""
        description = described(self._before, members, ())
        description.suggested |= {IN_ORDER, SIDE_BY_SIDE} & set(description.traits)
        for id in members:
            description.suggest(id, Aspect.FORM)
        end = "first" if head == members[0] else "last"
        names = ", ".join(map(description.name, members))
        title = f"The words hang from the {end} as {relation}"
        description.parts = [RewritePart(title, f"head_{end}({names}, {written(relation)})")]
        return description

    def _handed_to(self, head: int, members: Collection[int]) -> list[int]:
        return [
            id
            for id in sorted(self._moved)
            if id not in members and self._old[id].head in members and self._new[id].head == head
        ]

    def swap(self) -> Description | None:
        for old_head in self._corrected_arcs():
            new_head = self._new[old_head].head or 0
            if self._old[new_head].head == old_head:
                return self._swapping(old_head, new_head)
        return None

    def _swapping(self, old_head: int, new_head: int) -> Description:
        pair = [old_head, new_head]
        description = described(self._before, pair, ())
        description.suggest(old_head, Aspect.TAG)
        description.suggest(new_head, Aspect.TAG, Aspect.RELATION, Aspect.HEAD)
        description.suggested.add(IN_ORDER)
        old, new = map(description.name, pair)
        relation = self._new[old_head].deprel
        handed = self._handed_to(new_head, pair)
        stayed = [n for n in self._old if self._old[n].head == old_head == self._new[n].head]
        kept = sorted(set(self._relations(stayed)) - set(self._relations(handed)))
        arrow = f"=[^{'|'.join(map(written, kept))}]=>" if kept else "==>"
        description.parts = [
            RewritePart(
                f"{new} takes the head and relation of {old}, which hangs from it as {relation}",
                f"shift_in {old} ==> {new}\nadd_edge {new} -[{written(relation)}]-> {old}",
            ),
            RewritePart(
                f"{new} takes the other dependents of {old}"
                + (f", except {', '.join(kept)}" if kept else ""),
                f"shift_out {old} {arrow} {new}",
            ),
        ]
        self._add_tag_changes(description, pair)
        description.shown = {*pair, *handed}
        return description

    def single_changes(self) -> Description | None:
        attached = [id for id in self._selected if id in self._by_hand and self._new[id].head]
        tagged = [id for id in self._selected if any(self._tag_changes("A", id))]
        if not (attached or tagged):
            return None
        # The arcs from each word to its new head tie the nodes together.
        links = {n for id in attached for n in self._path(id, self._new[id].head or 0)}
        required = {*self._selected, *links, *heads_of(self._before, links)}
        if len(required) > 2 * MAX_SELECTED:
            return None
        description = described(self._before, required, heads_of(self._before, self._selected))
        for id in required:
            description.suggest(id, Aspect.TAG)
        for id in links:
            description.suggest(id, Aspect.HEAD, Aspect.RELATION)
        if len(required) > 1:
            description.suggested.add(IN_ORDER)
        if len(self._selected) > 1:
            description.suggested.add(SIDE_BY_SIDE)
        for id in attached:
            name, word = description.name(id), self._new[id]
            head, relation = description.name(word.head or 0), written(word.deprel)
            if word.head == self._old[id].head:
                title = f"{name} gets the relation {word.deprel}"
                description.parts.append(RewritePart(title, f"{name}.deprel = {relation}"))
            else:
                title = f"{name} hangs from {head} as {word.deprel}"
                commands = f"add_edge {head} -[{relation}]-> {name}"
                description.parts.append(RewritePart(title, commands))
        self._add_tag_changes(description, tagged)
        return description

    def _path(self, one: int, other: int) -> set[int]:
        """Return the words whose proposed arcs lead from one word to another."""
        return self._with_ancestors(one) ^ self._with_ancestors(other)

    def _with_ancestors(self, id: int) -> set[int]:
        found = {id}
        while id := self._old[id].head or 0:
            found.add(id)
        return found

    def _add_tag_changes(self, description: Description, ids: Collection[int]) -> None:
        for id in ids:
            if parts := list(self._tag_changes(description.name(id), id)):
                description.parts += parts
                # What is true of one word is seldom true of all that share its tag.
                description.suggest(id, Aspect.FORM)
            for name in self._new[id].features.keys() - self._old[id].features.keys():
                if (spelt := feature_field(name)) and parts:
                    description.traits.append(Trait(Aspect.FEATURE, id, f"no {name}", f"!{spelt}"))

    def _tag_changes(self, name: str, id: int) -> Iterator[RewritePart]:
        old, new = self._old[id], self._new[id]
        hers = [cell for cell in TAGS if self._is_hers(id, [cell])]
        if Cell.LEMMA in hers and old.lemma != new.lemma:
            lemma = isolate(new.lemma) if is_rtl(new.lemma) else new.lemma
            yield RewritePart(
                f"{name} gets the lemma {lemma}", f"{name}.lemma = {quoted(new.lemma)}"
            )
        is_retagged = Cell.UPOS in hers and new.upos not in (old.upos, EMPTY)
        if is_retagged:
            yield RewritePart(
                f"{name} gets the tag {new.upos}", f"{name}.upos = {written(new.upos)}"
            )
        # A rewrite comes after the tagger, so it must bring what goes with a new tag itself.
        if (Cell.XPOS in hers or is_retagged) and old.xpos != new.xpos:
            yield RewritePart(
                f"{name} gets the XPOS {new.xpos}", f"{name}.xpos = {quoted(new.xpos)}"
            )
        if Cell.FEATS in hers or is_retagged:
            yield from _feature_changes(name, old.features, new.features)


def _feature_changes(name: str, old: dict[str, str], new: dict[str, str]) -> Iterator[RewritePart]:
    given = {
        key: value for key, value in new.items() if old.get(key) != value and feature_field(key)
    }
    lost = [key for key in old if key not in new and feature_field(key)]
    if given:
        listed = ", ".join(f"{key}={value}" for key, value in given.items())
        commands = [
            f"{name}.{feature_field(key)} = {written(value)}" for key, value in given.items()
        ]
        yield RewritePart(f"{name} gets {listed}", "\n".join(commands))
    if lost:
        commands = [f"del_feat {name}.{feature_field(key)}" for key in lost]
        yield RewritePart(f"{name} loses {', '.join(lost)}", "\n".join(commands))


def _widen(description: Description, wider: Trait) -> None:
    """Put a trait in the place of the word's own of that aspect."""
    description.traits = [
        wider if (trait.word, trait.aspect) == (wider.word, wider.aspect) else trait
        for trait in description.traits
    ]
