"""What kinds of mistake a system makes. Words are given by their index among the gold words."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from workbench.scoring.alignment import UNALIGNED
from workbench.scoring.attachment import AT_ROOT, BOTH, HEAD, UNATTACHED, Evaluation, Side, percent

NO_PARTNER = "(split otherwise)"

Confusion = dict[tuple[str, str], list[int]]


def relation_confusion(evaluation: Evaluation) -> Confusion:
    """Return the words for each pair of gold and system relation, whatever their heads."""
    return _confusion(evaluation, evaluation.gold.relations, evaluation.system.relations)


def tag_confusion(evaluation: Evaluation) -> Confusion:
    gold, system = ([w.upos for w in side.words] for side in (evaluation.gold, evaluation.system))
    return _confusion(evaluation, gold, system)


def _confusion(evaluation: Evaluation, gold: list[str], system: list[str]) -> Confusion:
    cells = defaultdict(list)
    for index in evaluation.verdicts:
        partner = evaluation.partners[index]
        cells[gold[index], NO_PARTNER if partner == UNALIGNED else system[partner]].append(index)
    return dict(cells)


@dataclass(frozen=True)
class ErrorPattern:
    """A word of some UPOS that should be, say, "obl of VERB" and was made "nmod of NOUN"."""

    upos: str
    gold: str
    system: str


def error_patterns(evaluation: Evaluation) -> list[tuple[ErrorPattern, list[int]]]:
    """Sort the wrong words by their pattern, with the commonest pattern first."""
    gold, system = evaluation.gold, evaluation.system
    found = defaultdict(list)
    for index, verdict in evaluation.verdicts.items():
        if verdict == BOTH:
            continue
        wanted, partner = _role(gold, index), evaluation.partners[index]
        head = gold.heads[index]
        if partner == UNALIGNED:
            given = NO_PARTNER
        elif verdict == HEAD and head >= 0:
            given = f"{system.relations[partner]}, same head"
        else:
            given = _role(system, partner, unlike=gold.words[head].upos if head >= 0 else "")
        found[ErrorPattern(gold.words[index].upos, wanted, given)].append(index)
    return sorted(found.items(), key=lambda item: -len(item[1]))


def _role(side: Side, index: int, unlike: str = "") -> str:
    """Describe a word's arc, as in "obl of VERB". A head tagged `unlike` is "another VERB"."""
    head, relation = side.heads[index], side.relations[index]
    if head == UNATTACHED:
        return "unattached"
    if head == AT_ROOT:
        return relation
    upos = side.words[head].upos
    return f"{relation} of another {upos}" if upos == unlike else f"{relation} of {upos}"


def mistagged(evaluation: Evaluation) -> list[int]:
    """Return the words whose UPOS the system has wrong."""
    cells = tag_confusion(evaluation).items()
    return sorted(index for (gold, system), words in cells if gold != system for index in words)


def share_right(evaluation: Evaluation, words: list[int]) -> float:
    """Return the LAS of some of the gold words."""
    return percent(sum(evaluation.verdicts[index] == BOTH for index in words), len(words))


@dataclass(frozen=True)
class ConfidenceBand:
    """The words to which the model gave `low` to `low` + 10 percent."""

    low: int
    confidence: float
    right: float
    words: list[int]


def calibration(evaluation: Evaluation) -> list[ConfidenceBand]:
    """Return how often the model is right against how sure it was. Empty if it did not say."""
    bands: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for index in evaluation.verdicts:
        partner = evaluation.partners[index]
        sure = None if partner == UNALIGNED else evaluation.system.words[partner].confidence
        if sure is not None:
            bands[10 * min(int(10 * sure), 9)][index] = 100 * sure
    return [
        ConfidenceBand(low, fmean(band.values()), share_right(evaluation, [*band]), [*band])
        for low, band in sorted(bands.items())
    ]


def calibration_error(bands: list[ConfidenceBand]) -> float:
    """Return the expected calibration error (Naeini et al. 2015), in points."""
    gaps = [abs(band.confidence - band.right) for band in bands]
    return fmean(gaps, [len(band.words) for band in bands])
