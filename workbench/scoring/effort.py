"""Words to fix: the gold words that a system has wrong in any way."""

from collections.abc import Sequence

from workbench.scoring.alignment import UNALIGNED, characters, identities
from workbench.scoring.attachment import Evaluation, Side, percent
from workbench.treebank.sentence import Sentence, Word


def figures_of(evaluation: Evaluation) -> dict[str, float]:
    """Return the attachment scores and the words to fix, for JSON."""
    return evaluation.scores.as_json() | {"to_fix_per_100": to_fix_per_100(evaluation)}


def to_fix_per_100(evaluation: Evaluation) -> float:
    """Return the percentage of gold words that are wrong in any way.

    Splitting, lemma, UPOS, FEATS, head and full relation all count, whatever the evaluation's
    options.
    """
    gold, system = evaluation.gold, evaluation.system
    partners = _partners(gold.sentences, system.sentences)
    scored = [index for index, word in enumerate(gold.words) if word.head is not None]
    wrong = sum(not _is_right(gold, system, partners, index) for index in scored)
    return percent(wrong, len(scored))


def same_tags(gold: Word, system: Word) -> bool:
    """Return whether two words agree in lemma, UPOS and FEATS. XPOS does not count."""
    same_features = gold.feats == system.feats or gold.features == system.features
    return same_features and (gold.lemma, gold.upos) == (system.lemma, system.upos)


def wrongly_split(gold: Sentence, system: Sentence) -> set[int]:
    """Return the IDs of the gold words that the system does not have."""
    return {id for id, partner in enumerate(_partners([gold], [system]), 1) if partner == UNALIGNED}


def _partners(gold: Sequence[Sentence], system: Sequence[Sentence]) -> list[int]:
    ours, theirs = (
        [token.form for tree in side for token in (*tree.tokens, *tree.words)]
        for side in (gold, system)
    )
    # Trees of the same words need not spell the same text: CoNLL-X has no multiword tokens.
    if ours == theirs or "".join(map(characters, gold)) != "".join(map(characters, system)):
        return list(range(sum(len(tree.words) for tree in gold)))
    places = {identity: index for index, identity in enumerate(identities(system))}
    return [places.get(identity, UNALIGNED) for identity in identities(gold)]


def _is_right(gold: Side, system: Side, partners: list[int], index: int) -> bool:
    if (partner := partners[index]) == UNALIGNED:
        return False
    ours, theirs, head = gold.words[index], system.words[partner], gold.heads[index]
    return (
        (partners[head] if head >= 0 else head) == system.heads[partner]
        and ours.deprel == theirs.deprel
        and same_tags(ours, theirs)
    )
