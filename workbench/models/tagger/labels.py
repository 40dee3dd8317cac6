"""Which analyses a tagger learns: the user's, those of classes of token, and borrowed ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from workbench.models.tagger.classes import CLASSES, token_class
from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.stages import Stages
from workbench.treebank.sentence import EMPTY, Sentence, Word, pairs

#: A borrowed feature is dropped once the user has gone without it on so many words.
_REFUSALS = 3
_UD_TAGS = {
    "ADJ",
    "ADP",
    "ADV",
    "AUX",
    "CCONJ",
    "DET",
    "INTJ",
    "NOUN",
    "NUM",
    "PART",
    "PRON",
    "PROPN",
    "PUNCT",
    "SCONJ",
    "SYM",
    "VERB",
    "X",
}


def by_class(
    words: list[Word],
    tags: list[str],
    found: list[Analysis | None],
    analyses: set[Analysis],
    borrowed: Stages | None,
    standing: list[Analysis | None],
) -> dict[str, tuple[set[Analysis], int]]:
    """The analyses open to each class of token, and its number of examples.

    The user's examples decide. Without any, borrowed ones do, and failing those UD's convention.
    """
    by_tag = defaultdict(set)
    for seen_whole in analyses:
        by_tag[seen_whole[0]].add(seen_whole)
    classes: dict[str, tuple[set[Analysis], int]] = {}
    if 2 * sum(tag in _UD_TAGS for tag in by_tag) > len(by_tag):
        for name, each in CLASSES.items():
            classes[name] = by_tag.get(each.upos) or {(each.upos, EMPTY, EMPTY)}, 0
    for name, convention in borrowed.conventions.items() if borrowed else ():
        own = set(filter(None, (standing[n] for n in convention.analyses)))
        if own and convention.examples:
            classes[name] = own, convention.examples
    seen: defaultdict[str, list[set[Analysis]]] = defaultdict(list)
    for word, tag, analysis in zip(words, tags, found, strict=True):
        if (name := token_class(word.form)) and (analysis or tag != EMPTY):
            seen[name].append({analysis} if analysis else by_tag[tag])
    return classes | {name: (set().union(*own), len(own)) for name, own in seen.items()}


def in_own_terms(
    borrowed: Stages, trees: Sequence[Sentence], found: list[Analysis | None]
) -> list[Analysis | None]:
    """Each borrowed analysis as the user would write it; None if the two tag sets differ."""
    text = borrowed.read([tree.forms for tree in trees])
    best = borrowed.tag(text, borrowed.constraints(text, {})).choice.analyses
    both = [
        (own, borrowed.inventory.analyses[n]) for own, n in zip(found, best, strict=True) if own
    ]
    used = {name for own, _ in both for name in pairs(own[2])}
    offered = Counter(name for _, theirs in both for name in pairs(theirs[2]))
    refusals = _REFUSALS if used or not offered else 0
    shares_upos = 2 * sum(own[0] in borrowed.inventory.tags for own, _ in both) > len(both)
    with_xpos = [own[1] == theirs[1] for own, theirs in both if own[1] != EMPTY]
    shares_xpos = 3 * sum(with_xpos) > len(with_xpos)
    usual_xpos = {
        upos: xpos
        for (upos, xpos), _ in reversed(Counter(own[:2] for own, _ in both).most_common())
    }

    def rewritten(upos: str, xpos: str, feats: str) -> Analysis:
        kept = [f"{k}={v}" for k, v in pairs(feats).items() if k in used or offered[k] < refusals]
        return upos, xpos if shares_xpos else usual_xpos.get(upos, EMPTY), "|".join(kept) or EMPTY

    return [rewritten(*each) if shares_upos else None for each in borrowed.inventory.analyses]
