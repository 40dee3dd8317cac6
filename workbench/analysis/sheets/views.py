"""The views of one system's errors, by name."""

from collections.abc import Callable

from workbench.analysis.sheets import errors
from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.sheet import Sheet
from workbench.analysis.sources import JudgedSystem
from workbench.errors import WorkbenchError
from workbench.learning.evaluation import Start, predict
from workbench.progress import Progress
from workbench.scoring import groupings
from workbench.scoring.attachment import Evaluation
from workbench.scoring.breakdown import Breakdown

TAGGER = "tagger"

_DIAGNOSES: dict[str, tuple[str, Callable[[Evaluation], Sheet[ChosenWords]]]] = {
    "patterns": ("Commonest errors", errors.patterns_sheet),
    "confusion": ("Confusion of relations", errors.relation_confusion_sheet),
    "tag-confusion": ("Confusion of tags", errors.tag_confusion_sheet),
    "calibration": ("Calibration", errors.calibration_sheet),
}
#: These are the titles of the views that are not breakdowns.
DIAGNOSES = {name: title for name, (title, _) in _DIAGNOSES.items()} | {
    TAGGER: "The tagger's share"
}


def grouping_for(system: JudgedSystem, name: str) -> groupings.Grouping:
    wanted = name.strip().lower() == groupings.KNOWN
    return groupings.grouping(name, system.vocabulary() if wanted else None)


def error_sheet(system: JudgedSystem, view: str, progress: Progress) -> Sheet[ChosenWords]:
    """Return the sheet for `view`, which names a grouping or one of DIAGNOSES."""
    evaluation, name = system.evaluation, view.strip().lower().replace("_", "-")
    if name in _DIAGNOSES:
        return _DIAGNOSES[name][1](evaluation)
    if name.partition(":")[0] in groupings.TITLES:
        return errors.breakdown_sheet(Breakdown(evaluation, grouping_for(system, view)))
    if name != TAGGER:
        choices = ", ".join([*groupings.TITLES, *DIAGNOSES])
        raise WorkbenchError(f"There is no view {view!r}. Choose from: {choices}.")
    if system.model is None:
        return errors.tagger_sheet(evaluation, None)
    gold, model = evaluation.gold.sentences, system.model
    own_tags, gold_tags = (
        evaluation
        if start == system.start
        else Evaluation(gold, predict(model, gold, start, progress), evaluation.options)
        for start in (Start.WORDS, Start.TAGS)
    )
    return errors.tagger_sheet(own_tags, gold_tags)
