"""Which analyses a tagger learns: the user's, those of classes of token, and borrowed ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.parts import TaggerParts
from workbench.treebank.knowledge.dictionary import features_of
from workbench.treebank.sentence import EMPTY, Sentence, pairs
from workbench.treebank.text.tokens import CLASSES

#: A borrowed feature is dropped if it is advised for so many words, and the user has never used it.
_REFUSALS = 3
_UD_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


class ClassUsage(NamedTuple):
    """The analyses that a class of tokens may have, and how many examples showed them."""

    analyses: set[Analysis]
    examples: int


def by_class(
    *,
    classes: list[str],
    tags: list[str],
    found: list[Analysis | None],
    analyses: set[Analysis],
    borrowed: TaggerParts | None,
    translated: list[Analysis | None],
) -> dict[str, ClassUsage]:
    """Return the analyses that are open to each class of token.

    The user's examples decide. Without any, borrowed ones do, and failing those UD's convention.
    `classes`, `tags` and `found` have each training word's class, UPOS and analysis. `analyses`
    are all the user's, and `translated` is the result of `in_own_terms`.
    """
    by_tag: defaultdict[str, set[Analysis]] = defaultdict(set)
    for each in analyses:
        by_tag[each[0]].add(each)

    usage: dict[str, ClassUsage] = {}
    follows_ud = 2 * sum(tag in _UD_TAGS for tag in by_tag) > len(by_tag)
    if follows_ud:
        for name, usual in CLASSES.items():
            allowed = by_tag.get(usual.upos) or {(usual.upos, EMPTY, EMPTY)}
            usage[name] = ClassUsage(allowed, examples=0)

    if borrowed:
        for name, theirs in borrowed.restrictions.classes.items():
            allowed = set(filter(None, (translated[number] for number in theirs.analyses)))
            if allowed and theirs.examples:
                usage[name] = ClassUsage(allowed, examples=theirs.examples)

    # An example that has only a UPOS allows every analysis of that UPOS.
    examples: defaultdict[str, list[set[Analysis]]] = defaultdict(list)
    for name, tag, analysis in zip(classes, tags, found, strict=True):
        if name and analysis:
            examples[name].append({analysis})
        elif name and tag != EMPTY:
            examples[name].append(by_tag[tag])
    for name, own in examples.items():
        usage[name] = ClassUsage(set().union(*own), examples=len(own))
    return usage


def in_own_terms(
    borrowed: TaggerParts, trees: Sequence[Sentence], found: list[Analysis | None]
) -> list[Analysis | None]:
    """Return each of the borrowed tagger's analyses as the user would write it.

    Her habits show in how her analyses in `found` differ from what it says of the same words. All
    the results are None if most of her words have a UPOS that it does not know.
    """
    known = borrowed.inventory.analyses
    advice = borrowed.tag_freely(borrowed.read([tree.forms for tree in trees])).best.analyses
    both = [(own, known[number]) for own, number in zip(found, advice, strict=True) if own]
    shares_upos = 2 * sum(own[0] in borrowed.inventory.tags for own, _ in both) > len(both)
    if not shares_upos:
        return [None] * len(known)

    used = {name for own, _ in both for name in pairs(own[2])}
    advised = Counter(name for _, theirs in both for name in pairs(theirs[2]))
    goes_without_features = bool(advised) and not used

    def is_wanted(feature: str) -> bool:
        return feature in used or (not goes_without_features and advised[feature] < _REFUSALS)

    same_xpos = [own[1] == theirs[1] for own, theirs in both if own[1] != EMPTY]
    shares_xpos = 3 * sum(same_xpos) > len(same_xpos)
    # The commonest pair comes last, and so replaces the others with its UPOS.
    paired = Counter(own[:2] for own, _ in both)
    usual_xpos = {upos: xpos for (upos, xpos), _ in reversed(paired.most_common())}

    translated: list[Analysis | None] = []
    for upos, xpos, feats in known:
        if not shares_xpos:
            xpos = usual_xpos.get(upos, EMPTY)
        kept = [f"{name}={value}" for name, value in features_of(feats).items() if is_wanted(name)]
        translated.append((upos, xpos, "|".join(kept) or EMPTY))
    return translated
