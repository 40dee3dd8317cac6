"""Words to fix: the gold words that a system has wrong in any way."""

from collections.abc import Collection, Sequence

from workbench.scoring.alignment import UNALIGNED, characters, identities
from workbench.scoring.attachment import Evaluation, percent
from workbench.treebank.sentence import Cell, Sentence, Word


def figures_of(evaluation: Evaluation) -> dict[str, float]:
    """Return the attachment scores and the words to fix, for JSON."""
    return evaluation.scores.as_json() | {"to_fix_per_100": to_fix_per_100(evaluation)}


def to_fix_per_100(evaluation: Evaluation) -> float:
    """Return the percentage of gold words that are wrong in any way.

    Splitting, lemma, UPOS, FEATS, head and full relation all count, whatever the evaluation's
    options, unless they say that a column is not annotated.
    """
    gold, system = evaluation.gold, evaluation.system
    partners = _partners(gold.sentences, system.sentences)
    scored = [index for index, word in enumerate(gold.words) if word.head is not None]
    wrong = sum(not _is_right(evaluation, partners, index) for index in scored)
    return percent(wrong, len(scored))


def same_tags(gold: Word, system: Word, unannotated: Collection[Cell] = ()) -> bool:
    """Return whether two words agree in lemma, UPOS and FEATS. XPOS does not count."""
    return (
        gold.upos == system.upos
        and (Cell.LEMMA in unannotated or gold.lemma == system.lemma)
        and (
            Cell.FEATS in unannotated
            or gold.feats == system.feats
            or gold.features == system.features
        )
    )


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


def _is_right(evaluation: Evaluation, partners: list[int], index: int) -> bool:
    gold, system = evaluation.gold, evaluation.system
    if (partner := partners[index]) == UNALIGNED:
        return False
    ours, theirs, head = gold.words[index], system.words[partner], gold.heads[index]
    return (
        (partners[head] if head >= 0 else head) == system.heads[partner]
        and ours.deprel == theirs.deprel
        and same_tags(ours, theirs, evaluation.options.unannotated)
    )
