"""These functions keep DEPS in step with the basic tree, and with the words that it names."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.treebank.edits.values import deps_of, edges
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word
from workbench.treebank.tree import depths

_MARKERS = ("case", "mark", "cc")


def mirrors(word: Word, source: str, relation: str) -> bool:
    """Say whether an enhanced edge is the copy of the word's basic arc."""
    return source == str(word.head) and f"{relation}:".startswith(f"{word.deprel}:")


def move_arc(word: Word, head: int | None, relation: str, enhanced: bool) -> None:
    """Set the basic arc. In an `enhanced` sentence its copy in DEPS comes, goes or follows."""
    if enhanced and (word.head, word.deprel) != (head, relation):
        found = edges(word.deps)
        kept = [edge for edge in found if not mirrors(word, *edge)]
        if head is not None and relation != EMPTY:
            names = [name for source, name in found if mirrors(word, source, name)]
            had_arc = word.head is not None and word.deprel != EMPTY
            # An arc that had no copy in DEPS gets none. A copy keeps its own longer name, such
            # as `obl:in`, unless the relation has changed.
            if (names and relation != word.deprel) or (not had_arc and not names):
                names = [relation]
            kept += [(str(head), name) for name in names]
        word.deps = deps_of(kept)
    word.head, word.deprel = head, relation


def is_enhanced(sentence: Sentence) -> bool:
    return any(word.deps != EMPTY for word in sentence.words)


def _unreached(sentence: Sentence) -> dict[str, Word]:
    """Return the words and empty nodes to which no enhanced path leads from the root."""
    rows = {name: row for name, row in conllu.rows_of(sentence) if "-" not in name}
    below = defaultdict(list)
    for name, row in rows.items():
        for head, _ in edges(row.deps):
            below[head].append(name)
    waiting = ["0"]
    while waiting:
        waiting += [name for name in below[waiting.pop()] if rows.pop(name, None)]
    return rows


def reconnect(sentence: Sentence) -> None:
    """Give each word that the enhanced graph does not reach a copy of its basic arc, in place.

    This goes from the top down. An empty node has no basic arc, and is hung from the top word.
    """
    lost, heads = _unreached(sentence), sentence.heads
    levels = {str(n): depth for n, depth in enumerate(depths(heads), 1) if depth is not None}
    for name in [*sorted(levels, key=levels.__getitem__), *(n for n in lost if "." in n)]:
        if levels and (row := lost.get(name)) and (row.deprel != EMPTY or "." in name):
            edge = (
                (str(heads.index(ROOT) + 1), "dep") if "." in name else (str(row.head), row.deprel)
            )
            row.deps = deps_of([*edges(row.deps), edge])
            lost = _unreached(sentence)


def keep_connected(before: Sentence, after: Sentence) -> None:
    """If the enhanced graph was connected before an edit, make it so again, in place."""
    if is_enhanced(before) and not _unreached(before):
        reconnect(after)


def fits_tree(sentence: Sentence, before: Iterable[tuple[int | None, str]]) -> bool:
    """Say whether DEPS has a copy of each arc that is not as it was `before`."""
    return all(
        (word.head, word.deprel) == arc or any(mirrors(word, *edge) for edge in edges(word.deps))
        for word, arc in zip(sentence.words, before, strict=True)
    )


def follow_markers(before: Sentence, after: Sentence, kin: Iterable[tuple[Word, Word]]) -> None:
    """Rename, in place, relations such as `obl:in` whose preposition was changed or has gone.

    `kin` pairs the words of `before` with what they became.
    """
    if not is_enhanced(after):
        return
    old_markers, new_markers = _markers(before), _markers(after)
    for old, new in kin:
        was, now = old_markers.get(id(old), []), new_markers.get(id(new), [])
        if was == now:
            continue
        # A form that was retyped counts, as the lemma may not have been put right yet.
        fresh = [(form, lemma) for form, lemma in now if (form, lemma) not in was]
        known = {lemma for _, lemma in was}
        names = [form if lemma in known else lemma for form, lemma in fresh[:1]]
        gone = {name for marker in was if marker not in now for name in marker}
        renamed = [(head, _renamed(name, gone, names)) for head, name in edges(new.deps)]
        if renamed != edges(new.deps):
            new.deps = deps_of(renamed)


def _renamed(relation: str, gone: set[str], names: list[str]) -> str:
    first, *rest = relation.split(":")
    usable = [name for name in names if name.replace("_", "").isalpha()]
    return ":".join(
        [first, *(new for part in rest for new in (usable if part in gone else [part]))]
    )


def _markers(sentence: Sentence) -> dict[int, list[tuple[str, str]]]:
    """Map each head's `id()` to the form and lemma of its prepositions and conjunctions."""
    found: dict[int, list[tuple[str, str]]] = {}
    for number, word in enumerate(sentence.words, 1):
        if word.head and word.deprel.partition(":")[0] in _MARKERS:
            parts = [word, *(w for w in sentence.words if (w.head, w.deprel) == (number, "fixed"))]
            form = "_".join(part.form for part in parts).lower()
            lemma = "_".join(p.form if p.lemma == EMPTY else p.lemma for p in parts).lower()
            found.setdefault(id(sentence.words[word.head - 1]), []).append((form, lemma))
    return found
