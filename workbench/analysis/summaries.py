"""A system's scores are summed up in a few lines, and in the same figures for JSON."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.analysis.sources import Judgement
from workbench.learning.evaluation import describe_basis
from workbench.learning.unchecked import too_good_note
from workbench.scoring.attachment import Evaluation, Scores
from workbench.scoring.effort import figures_of


@dataclass
class ScoreSummary:
    figures: dict[str, Any]
    lines: list[str]
    #: The user is told these beside the result, such as which trees were left out.
    remarks: list[str] = field(default_factory=list)


def summary_with_basis(judged: Judgement, seed: int) -> ScoreSummary:
    """Give the first system's scores and what they rest on, and compare it with any second one."""
    summary = _scores_of(judged.systems[0].evaluation)
    summary.figures |= judged.basis
    summary.lines += filter(None, [describe_basis(summary.figures), judged.gold.unlike])
    if len(judged.systems) > 1:
        _add_comparison(summary, judged, seed)
    return summary


def summary_of_file(judged: Judgement, path: Path, against: Path | None, seed: int) -> ScoreSummary:
    """Give the scores of a file of trees, and compare it with the file `against` if given."""
    evaluation, left_out = judged.systems[0].evaluation, judged.gold.left_out
    summary = _scores_of(evaluation)
    summary.figures["left_out"] = left_out
    if unattached := sum(word.head is None for word in evaluation.system.words):
        summary.remarks.append(f"{path}: {unattached:,} words have no head, and count as wrong.")
    if warning := too_good_note(evaluation):
        summary.remarks.append(warning)
        summary.figures["warning"] = warning
    if left_out:
        total = left_out + len(judged.gold.trees)
        summary.remarks.append(
            f"Left out, as the model had learnt them: {left_out:,} of {total:,} trees."
        )
    if against:
        other = judged.systems[1].evaluation
        summary.lines.append(f"Against {against}: {_attachment_line(other.scores)}")
        _add_comparison(summary, judged, seed)
        summary.figures["against"] = figures_of(other)
    return summary


def _scores_of(evaluation: Evaluation) -> ScoreSummary:
    figures = figures_of(evaluation)
    to_fix = f"Words to fix per 100: {figures['to_fix_per_100']:.2f}"
    return ScoreSummary(figures, [_attachment_line(evaluation.scores), to_fix])


def _attachment_line(scores: Scores) -> str:
    words = f"{scores.words:,} words"
    if scores.system_words != scores.words:
        words = f"F1 over {scores.words:,} gold and {scores.system_words:,} system words"
    return f"LAS {scores.las:.2f}  UAS {scores.uas:.2f}  LA {scores.la:.2f}  ({words})"


def _add_comparison(summary: ScoreSummary, judged: Judgement, seed: int) -> None:
    # The test needs numpy, which scoring a single file does not.
    from workbench.scoring.significance import contrast

    first, second = judged.systems
    comparison = contrast(first.evaluation, second.evaluation, seed)
    summary.figures |= comparison.as_json()
    summary.lines.append(str(comparison))
