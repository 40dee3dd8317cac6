"""Which analyses a tagger learns: the user's, those of classes of token, and borrowed ones."""

from collections import defaultdict
from typing import NamedTuple

from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.parts import TaggerParts
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text.tokens import CLASSES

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
    are all the user's, and `translated` are the borrowed ones in her terms.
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
