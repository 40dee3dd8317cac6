"""These functions count how much of a proposed tree was changed before it was accepted."""

from collections.abc import Collection, Iterable
from operator import attrgetter

from workbench.treebank.provenance import origins
from workbench.treebank.sentence import ARC, EMPTY, FIELDS, ROOT, TAGS, Author, Cell, Sentence, Word

#: This maps the attributes of a `Word` that the user changed to the values that were proposed.
Replaced = dict[str, object]


def words_changed(
    proposal: Sentence, accepted: Sentence, unannotated: Collection[Cell] = ()
) -> int:
    """Count the words that differ in any annotated column, or in how they are split.

    A word that was only renumbered is unchanged, and one that was deleted counts as one. The result
    is never more than the number of accepted words.
    """
    places = origins(proposal, accepted)
    tokens_before, tokens_after = _tokens(proposal), _tokens(accepted)
    same_ids = len(proposal.words) == len(accepted.words)
    own_columns = attrgetter(
        "form", "misc", "extra", *(FIELDS[cell] for cell in TAGS if cell not in unannotated)
    )
    changed = 0
    for new, old in enumerate(places):
        if old is None:
            changed += 1
            continue
        before, after = proposal.words[old], accepted.words[new]
        changed += (
            not _same_arc(before, after, places)
            or own_columns(before) != own_columns(after)
            or tokens_before.get(old) != tokens_after.get(new)
            # DEPS holds IDs, which cannot be compared once words came or went.
            or (same_ids and before.deps != after.deps)
        )
    deleted = len(proposal.words) - (len(places) - places.count(None))
    # Two words that were joined leave one that is already counted.
    return min(max(changed, deleted), len(accepted.words))


def arcs_changed(proposal: Sentence, accepted: Sentence) -> int:
    """Count the accepted words that have a head or a relation that was not proposed."""
    places = origins(proposal, accepted)
    return sum(
        old is None or not _same_arc(proposal.words[old], word, places)
        for word, old in zip(accepted.words, places, strict=True)
    )


def proposal_in(sentence: Sentence) -> Sentence | None:
    """Return what a model or another tool gave of a tree, or None if nothing was proposed.

    The cells that a person gave are empty in it, so that they count as changed.
    """
    if not any(map(_is_proposed, sentence.words)):
        return None
    # A gold tree that was parsed again keeps its tags, which nobody has changed.
    was_gold = all(word.authors[cell] == Author.PERSON for word in sentence.words for cell in TAGS)
    cells = ARC if was_gold else (*TAGS, *ARC)
    proposal = sentence.copy()
    for word in proposal.words:
        word.clear([cell for cell in cells if word.authors[cell] == Author.PERSON])
    return proposal


def replaced_values(proposal: Sentence, tree: Sentence) -> list[Replaced]:
    """Return, for each word of `tree`, what was proposed where a person has put something else.

    A replaced arc is given as no arc, since its head may be about to go to another sentence.
    """
    places = origins(proposal, tree)
    found = []
    for word, place in zip(tree.words, places, strict=True):
        # A new word had nothing proposed, so it is compared with an empty one.
        old = Word(word.form) if place is None else proposal.words[place]
        given = [cell for cell in TAGS if place is None or word.authors[cell] == Author.PERSON]
        names = ["form", "misc", *(FIELDS[cell] for cell in given)]
        values = {n: getattr(old, n) for n in names if getattr(old, n) != getattr(word, n)}
        if Author.PERSON in word.authors[Cell.HEAD :] and not _same_arc(old, word, places):
            values |= {"head": None, "deprel": EMPTY}
        found.append(values)
    return found


def before_changes(tree: Sentence, replaced: Iterable[Replaced]) -> Sentence:
    """Return a proposal that differs from the tree just where values were `replaced`."""
    proposal = tree.copy()
    for word, values in zip(proposal.words, replaced, strict=True):
        for name, value in values.items():
            setattr(word, name, value)
    return proposal


def _is_proposed(word: Word) -> bool:
    has_arc = word.head is not None and word.authors[Cell.HEAD] in (Author.MODEL, Author.TOOL)
    return has_arc or word.authors[Cell.UPOS] == Author.MODEL


def _same_arc(before: Word, after: Word, places: list[int | None]) -> bool:
    if before.deprel != after.deprel:
        return False
    if after.head is None or after.head == ROOT:
        return before.head == after.head
    place = places[after.head - 1]
    return place is not None and before.head == place + 1


def _tokens(sentence: Sentence) -> dict[int, tuple[str, str]]:
    """Map the place of each word in a multiword token to that token's form and MISC."""
    return {
        place: (token.row.form, token.row.misc)
        for token in sentence.multiword_tokens
        for place in range(token.first - 1, token.last)
    }
