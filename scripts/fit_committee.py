"""Fits the committee's vote shares and calibration, and prints them for `committee.py`.

A model of each suite's `seed` parses `dev` and the start of `pool`, once with the given tags and
once from words. The models are cached until the seed or the code under `models/` changes.
"""

import argparse
import hashlib
import itertools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from scripts import suites
from workbench import models
from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.cores import in_order
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.model import Model
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.committee import Committee, VoteWeights
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.parser import Parse
from workbench.models.recipe import Recipe
from workbench.models.steps.parser.step import ParserStep
from workbench.models.storage import load_model, save_model
from workbench.models.training import train
from workbench.treebank.knowledge.respelling import respelt
from workbench.treebank.sentence import Sentence

#: The shares that are tried are multiples of one over this, and none is zero.
_STEPS = 20
#: Accuracy is flat near its peak, so the mean of the best few shares is steadier than the best.
_AVERAGED = 10


@dataclass(frozen=True)
class Sample:
    """Held-out sentences as a committee meets them, and their gold arcs."""

    committee: Committee
    batch: Batch
    gold: Batch

    def weighted(self, **changes: list[float]) -> Committee:
        return replace(self.committee, weights=self.committee.weights._replace(**changes))

    @cached_property
    def head_votes(self) -> Array:
        """Return each kind of voter's arc tables, shaped (kinds of voter, cells of the tables)."""
        alone = np.eye(len(self.committee.weights.heads)).tolist()
        return np.array([self.weighted(heads=one).head_probabilities(self.batch) for one in alone])

    def heads(self, shares: Array) -> Array:
        """Return each row's head, shaped (rows,), when the kinds of voter have these shares."""
        tables = shares.astype(self.head_votes.dtype) @ self.head_votes
        return best_trees(tables, self.batch.starts, self.batch.heads)[0]

    def relation_votes(self, heads: Array) -> Array:
        """Return the votes for the relations to `heads`, shaped (kinds of voter, rows, relations).

        The transition parsers come last, and each of them votes for only one relation.
        """
        # The other shares are not quite zero, since the labeller alone has no vote on the root.
        alone = np.eye(len(self.committee.weights.relations)).clip(1e-9).tolist()[:-1]
        votes = [
            self.weighted(relations=one).relation_probabilities(self.batch, heads) for one in alone
        ]
        members = np.zeros_like(votes[0])
        for member in self.committee.members:
            parse = member.parse(self.batch)
            rows = np.flatnonzero((parse.heads == heads) & (heads > 0))
            members[rows, parse.labels[rows]] += parse.confidence[rows]
        return np.array([*votes, members / len(self.committee.members)])

    def outcomes(self, weights: VoteWeights) -> tuple[Array, Array]:
        """Return the evidence for each arc under these weights, and whether the arc is right.

        The evidence is shaped (words, kinds of evidence), and the verdicts (words,).
        """
        heads, labels, evidence = self.weighted(**weights._asdict()).decide(self.batch)
        right = (heads == self.gold.heads) & ((labels == self.gold.labels) | (heads == 0))
        words = self.batch.positions > 0
        return evidence.T[words], right[words]


def samples_of(model: Model, trees: list[Sentence], retag: bool) -> list[Sample]:
    """Record the batches that the model hands its parser, so that tagging is as in real use."""
    assert isinstance(model.parser, Committee)
    committee, trees = model.parser, list(map(respelt, trees))
    # The parser may be handed a respelt copy of a sentence, which keeps its line.
    copies = [replace(tree.copy(), line=place) for place, tree in enumerate(trees)]
    found: dict[int, Sample] = {}

    class Recorder:
        def parse_with_odds(self, batch: Batch) -> tuple[Parse, None]:
            own = [sentence.line for sentence in batch.sentences]
            gold = model.codebook.encode([trees[place] for place in own])
            found[own[0]] = Sample(committee, batch, gold)
            return committee.members[0].parse(batch), None

    recorder: Any = Recorder()
    builder = replace(model.builder, parser=recorder, conventions=Attachments({}))
    recording = model.with_step(ParserStep(builder))
    list(recording.parse_in_place(copies, retag=retag))
    return [found[place] for place in sorted(found)]


def best_shares(kinds: int, count_right: Callable[[Array], int]) -> list[float]:
    steps = itertools.product(range(1, _STEPS), repeat=kinds)
    grid = np.array([each for each in steps if sum(each) == _STEPS], np.float32) / _STEPS
    best = np.argsort(list(in_order(count_right, grid)), kind="stable")[-_AVERAGED:]
    shares = [round(float(share), 2) for share in grid[best].mean(axis=0)[:-1]]
    return [*shares, round(1 - sum(shares), 2)]


def fit(samples: list[Sample]) -> VoteWeights:
    """Fit the shares that get most heads right, then most relations, and then the calibration."""
    weights = samples[0].committee.weights
    list(in_order(lambda sample: sample.head_votes, samples))
    heads = best_shares(
        len(weights.heads),
        lambda shares: sum(
            np.sum((s.heads(shares) == s.gold.heads)[s.batch.positions > 0]) for s in samples
        ),
    )

    def contested(sample: Sample) -> tuple[Array, Array]:
        chosen = sample.heads(np.array(heads))
        votes = sample.relation_votes(chosen)
        rows = (
            (chosen == sample.gold.heads) & (chosen > 0) & np.ptp(votes.argmax(2), 0).astype(bool)
        )
        return votes[:, rows], sample.gold.labels[rows]

    polls = list(in_order(contested, samples))
    relations = best_shares(
        len(weights.relations),
        lambda shares: sum(
            np.sum(np.tensordot(shares, votes, 1).argmax(1) == gold) for votes, gold in polls
        ),
    )
    weights = weights._replace(heads=heads, relations=relations)
    evidence, right = outcomes(samples, weights)
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    coefficients = regression.fit(evidence.astype(np.float64), right).coef_[0]
    return weights._replace(calibration=coefficients.round(2).tolist())


def outcomes(samples: list[Sample], weights: VoteWeights) -> tuple[Array, Array]:
    evidence, right = zip(*in_order(lambda each: each.outcomes(weights), samples), strict=True)
    return np.concatenate(evidence), np.concatenate(right)


def figures(samples: list[Sample], weights: VoteWeights) -> str:
    evidence, right = outcomes(samples, weights)
    sure = expit(evidence @ np.array(weights.calibration))
    return (
        f"LAS {100 * right.mean():.2f}  confidence {100 * sure.mean():.2f}  "
        f"AUC {roc_auc_score(right, sure):.4f}  log loss {log_loss(right, sure):.4f}"
    )


def cached_model(suite: Path, parser: str, cache: Path) -> Model:
    sources = [suite / "seed.conllu", *sorted(Path(models.__file__).parent.rglob("*.py"))]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    path = cache / f"{suite.name}.{parser}.{digest}.model"
    if not path.exists():
        print(f"Training {parser} on {suite.name}", file=sys.stderr, flush=True)
        cache.mkdir(parents=True, exist_ok=True)
        for stale in cache.glob(f"{suite.name}.{parser}.*.model"):
            stale.unlink()
        save_model(train(Recipe(parser), suites.read(suite, "seed")), path)
    return load_model(path)


def main(arguments: Sequence[str] | None = None) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("--parser", choices=("committee", "encoder"), default="committee")
    command.add_argument("--test", action="store_true", help="compare on `test`, after fitting")
    cache = user_cache_path("treebank-workbench") / "fitting"
    command.add_argument("--cache", type=Path, default=cache, help="the folder for the models")
    options = command.parse_args(arguments)
    trained = {s: cached_model(s, options.parser, options.cache) for s in suites.chosen(options)}

    def gather(*parts: str) -> dict[str, list[Sample]]:
        held = [(m, suites.held_out(s, options.words, parts)) for s, m in trained.items()]
        return {
            start: [
                sample for model, trees in held for sample in samples_of(model, trees, retag=retag)
            ]
            for start, retag in (("given tags", False), ("from words", True))
        }

    tuning = gather("dev", "pool")
    samples = [sample for each in tuning.values() for sample in each]
    shipped, fitted = samples[0].committee.weights, fit(samples)
    print(f"{fitted!r}\n\nOn {'test' if options.test else 'the trees of the fit'}:", flush=True)
    for start, judges in (gather("test") if options.test else tuning).items():
        for name, weights in (("shipped", shipped), ("fitted", fitted)):
            print(f"{start:<12}{name:<9}{figures(judges, weights)}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except WorkbenchError as error:
        sys.exit(str(error))
