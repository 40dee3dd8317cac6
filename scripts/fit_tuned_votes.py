"""Fits how much a tuned encoder counts, and prints `Votes` and the `fine-tuned` parser's weights.

It reads the models that `python -m benchmarks.fine_tuned --keep FOLDER` has left in that folder.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from scripts import fit_committee, suites
from workbench.learning.evaluation import Start, predict
from workbench.models.encoder import cache
from workbench.models.encoder.tuning.tuned import Votes
from workbench.models.model import Model
from workbench.models.steps.tuning import TuningStep
from workbench.models.storage import load_model
from workbench.scoring.attachment import Evaluation
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank.sentence import Sentence

_TRIED = {
    "tags": (0.4, 0.6, 0.8),
    "analyses": (0.3, 0.5, 0.7),
    "lemmas": (0.0, 0.4, 0.8),
    "arcs": (0.55, 0.7, 0.85),
    "heads": (0.85, 1.0),
    "frozen": (0.1, 0.25, 0.4),
    "temperature": (2.0, 3.0, 4.5),
    "cuts": (0.6, 1.0, 2.0),
    "letters": (0.25, 0.5, 1.0),
}


def voting(model: Model, votes: Votes) -> Model:
    assert model.tuned
    return model.with_step(TuningStep(replace(model.tuned, votes=votes)))


def to_fix(held: list[tuple[Model, list[Sentence]]], votes: Votes, start: Start) -> list[float]:
    return [
        to_fix_per_100(Evaluation(trees, predict(voting(model, votes), trees, start)))
        for model, trees in held
    ]


def fit(held: list[tuple[Model, list[Sentence]]]) -> Votes:
    """Fit one number at a time, each to the value that leaves the fewest words to fix."""
    votes = Votes()
    for name, values in _TRIED.items():
        start = Start.TEXT if name in ("cuts", "letters") else Start.WORDS
        judges = [(m, t) for m, t in held if start == Start.WORDS or (m.tuned and m.tuned.splits)]
        if not judges:
            continue
        means = {}
        for value in values:
            found = to_fix(judges, votes._replace(**{name: value}), start)
            means[value] = fmean(found)
            print(name, value, f"{means[value]:.2f}:", *(f"{n:.2f}" for n in found), flush=True)
        votes = votes._replace(**{name: min(means, key=means.__getitem__)})
    return votes


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("models", type=Path, help="the folder of the models")
    options = command.parse_args()
    held = [
        (load_model(options.models / f"{suite.name}.model"), suites.held_out(suite, options.words))
        for suite in suites.chosen(options)
    ]
    with patch.object(cache, "cache_file", lambda: options.models / "vectors.sqlite"):
        print(votes := fit(held), flush=True)
        samples = [
            sample
            for model, trees in held
            for retag in (False, True)
            for sample in fit_committee.samples_of(voting(model, votes), trees, retag=retag)
        ]
        print(fitted := fit_committee.fit(samples))
        for name, weights in (("stored", samples[0].committee.weights), ("fitted", fitted)):
            print(name, fit_committee.figures(samples, weights))


if __name__ == "__main__":
    main()
