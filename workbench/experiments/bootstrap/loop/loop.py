"""The one loop. It knows no project: it is given sentences, and gives back its iterations.

Every model follows from the plan, the sentences, the earlier iterations and what has been
withdrawn, so a run that is taken up again, or repeated, retrains the very models that it had.
"""

import random
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean

from workbench.experiments.bootstrap.loop import labelling, selection
from workbench.experiments.bootstrap.loop.pool import (
    Pool,
    as_learnt,
    with_noted_authors,
    words_checked,
)
from workbench.experiments.bootstrap.loop.voting import vote
from workbench.experiments.bootstrap.plan import RunPlan
from workbench.learning.borrowing import borrowed_model
from workbench.learning.evaluation import GoldSet, ModelScore, Start, score_model
from workbench.learning.parallel import run_all
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.training import TrainingData, train
from workbench.progress import Progress
from workbench.project.stored.runs import Asked, Basis, Iteration, Role, Sources, Trees, as_stored
from workbench.scoring.significance import interval
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge
from workbench.treebank.provenance import split_by_model
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.renumbering import renumber

#: Each learner's automatic trees are stored under its role here.
AUTOMATIC_ROLES = (Role.FOR_STUDENT, Role.FOR_PARTNER, Role.FOR_THIRD)
#: A batch that is not random is chosen from this many times as many sentences as it holds.
CANDIDATES = 4


@dataclass(frozen=True)
class RunCorpus:
    """The corpus as a run began with it. The pool has only the heads that a person checked."""

    seed: Trees
    pool: Pool
    dev: Trees
    test: Trees
    basis: Basis
    #: This says which stored version of the project's sentences each of these is.
    sources: Sources = field(default_factory=dict)
    borrowed: Trees = field(default_factory=dict)
    #: These are the facts that the run began with, less those stated from dev or test.
    knowledge: Knowledge = NO_KNOWLEDGE

    def gold_set(self, trees: Trees) -> GoldSet:
        return GoldSet([*trees.values()], Start(self.basis.start), [*trees])


@dataclass(frozen=True)
class Withdrawn:
    """The sentences that the user has taken from a run since it began."""

    #: These are now in dev or test, or repeat sentences that are. No model of any iteration learns
    #: them.
    held_out: frozenset[int] = frozenset()
    #: These were removed, skipped or undone. Later iterations neither take nor learn them.
    gone: frozenset[int] = frozenset()


@dataclass(frozen=True)
class CorrectionBatch:
    """What the linguist is asked, and the student's trees that they start from."""

    asked: Asked
    proposed: Trees


@dataclass(frozen=True)
class IterationResult:
    record: Iteration
    trees: dict[Role, Trees]


@dataclass(frozen=True)
class Additions:
    """What there is to learn from, besides the seed."""

    checked: Trees
    automatic: list[Trees]

    def without(self, entries: frozenset[int]) -> "Additions":
        checked, *automatic = (_without(each, entries) for each in (self.checked, *self.automatic))
        return Additions(checked, automatic)


class Loop:
    def __init__(
        self, plan: RunPlan, material: RunCorpus, iterations: Sequence[IterationResult] = ()
    ) -> None:
        self.plan, self.method, self.material = plan, plan.method, material
        self.iterations = list(iterations)
        self.withdrawn = Withdrawn()
        self._models: dict[int, list[Model]] = {}
        self._teachers: list[Model] = []

    def withdraw(self, withdrawn: Withdrawn) -> None:
        if withdrawn.held_out != self.withdrawn.held_out:
            self._models, self._teachers = {}, []
        self.withdrawn = withdrawn

    @property
    def checked(self) -> Trees:
        """Return the sentences outside the seed in which the linguist has checked anything."""
        return self._known().checked

    @property
    def pool(self) -> Mapping[int, Sentence]:
        """Return the pool, with all that the linguist has checked so far."""
        return self._pool_with(self.checked)

    def learnable(self) -> Iterator[tuple[int, Sentence]]:
        """Yield every tree that any model of the run has been given."""
        added = [
            s.trees.get(role, {})
            for s in self.iterations
            for role in (Role.CHECKED, *AUTOMATIC_ROLES)
        ]
        for trees in (self.material.borrowed, self.material.seed, self.material.pool.begun, *added):
            yield from trees.items()

    @property
    def best(self) -> int:
        """Return the iteration with the highest dev LAS, or the earliest such iteration."""
        return max(self.iterations, key=lambda result: result.record.dev["LAS"]).record.number

    @property
    def stalled(self) -> bool:
        """Return whether the run stops early, because dev LAS has not risen for too long."""
        last = len(self.iterations) - 1
        patience = self.method.patience
        return last < self.method.iterations and patience > 0 and last - self.best >= patience

    @property
    def ended(self) -> bool:
        if not self.iterations:
            return False
        unused = self._askable() if self.plan.asks else self._untaken(self.checked)
        return len(self.iterations) > self.method.iterations or self.stalled or not unused

    @property
    def emptied(self) -> bool:
        """Return whether all that the run has added, or could add, has been withdrawn."""
        barred = self._barred
        if len(self.iterations) > self.method.iterations or not barred:
            return False
        added = [e for result in self.iterations for e in result.trees[Role.CHECKED]] + self._taken
        return self.ended and barred.issuperset(added)

    def propose(self, progress: Progress) -> CorrectionBatch:
        """Select the next batch for the linguist."""
        method, pool = self.method, self.pool
        models = self.models(len(self.iterations) - 1, progress.part(0, 0.8))
        ids = self._draw(self._askable(), max(method.batch, method.correct))
        sentences = [with_noted_authors(pool[entry]) for entry in ids]
        if not self.plan.answers:
            # She will get the words of this model, but a gold file answers for those of the pool.
            sentences = models[0].tokenizer.split_again(sentences)
        drawn = dict(zip(ids, sentences, strict=True))
        parses = [_parse(model, drawn, progress.quiet()) for model in models]
        by_word = self.plan.kind.asks == "words"
        count = method.spread if by_word else method.correct
        chosen = selection.choose(method.selection, count, parses, models[0].vocabulary)
        if by_word:
            length = fmean(len(sentence.words) for sentence in drawn.values())
            budget = max(1, int(method.share * method.correct * length))
            asked = selection.doubtful_words({e: parses[0][e] for e in chosen}, drawn, budget)
            # A batch is stored under the numbers that its words have in the pool.
            asked = {
                entry: renumber(words, drawn[entry].forms, pool[entry].forms) or [1]
                for entry, words in asked.items()
            }
        else:
            asked = {entry: [] for entry in sorted(chosen)}
        return CorrectionBatch(asked, {entry: parses[0][entry] for entry in asked})

    def advance(
        self,
        batch: CorrectionBatch,
        checked: Trees,
        progress: Progress,
        corrections: int | None = None,
    ) -> IterationResult:
        """Add what the linguist checked and what the parsers label, then retrain and score.

        `corrections` are the user's since the run began. Without them, the checked arcs that differ
        from the batch's proposals are counted.
        """
        number, before = len(self.iterations), self._known()
        checked = as_stored(checked)
        known = replace(before, checked=before.checked | checked)
        trees = {Role.CHECKED: checked}
        taken: list[int] = []
        count = self.method.mixed if self.plan.asks else self.method.batch
        if number and count:
            labelling_part, progress = progress.part(0, 0.5), progress.part(0.5, 1)
            models = (
                self._train(known.without(self._barred), labelling_part)
                if checked
                else self.models(number - 1, labelling_part)
            )
            taken, automatic = self._label(models, known.checked, count, labelling_part)
            trees |= dict(zip(AUTOMATIC_ROLES, map(as_stored, automatic), strict=False))
        known = self._learn(before, trees).without(self._barred)
        models = self._train(known, progress.part(0, 0.95), baseline=not number)
        dev = self.material.gold_set(self.material.dev).unlearnt(*models)
        found = [score_model(model, dev, progress=progress.quiet()) for model in models]
        last = self.iterations[-1].record if self.iterations else None
        words = sum(map(words_checked, checked.values()))
        words -= sum(words_checked(before.checked[e]) for e in checked if e in before.checked)
        if corrections is None:
            corrections = labelling.changed_arcs(before.checked, batch.proposed, checked)
            corrections += last.corrections if last else 0
        iteration = Iteration(
            number=number,
            scores=dict(zip(self.names, map(_rates, found), strict=True)),
            sentences=len(self._gold(known.checked) | known.automatic[0]),
            words_checked=max(words, 0) + (last.words_checked if last else 0),
            corrections=corrections,
            asked=list(batch.asked),
            taken=taken,
            left_out=dev.left_out,
            held_out=sorted(self.withdrawn.held_out),
            gone=sorted(self.withdrawn.gone),
        )
        self.iterations.append(
            IterationResult(iteration, trees | {Role.DEV_PARSE: parse_of(found[0])})
        )
        self._models[number] = models
        self._models = {n: m for n, m in self._models.items() if n in (0, self.best, number)}
        return self.iterations[-1]

    def models(self, number: int, progress: Progress) -> list[Model]:
        """Return the learners as they were after an iteration, less what is now held out."""
        if number not in self._models:
            barred = self.withdrawn.held_out.union(self.iterations[number].record.gone)
            known = self._known(number).without(barred)
            self._models[number] = self._train(known, progress, baseline=not number)
        return self._models[number]

    @property
    def _barred(self) -> frozenset[int]:
        return self.withdrawn.held_out | self.withdrawn.gone

    def _pool_with(self, checked: Trees) -> Mapping[int, Sentence]:
        return ChainMap(checked, self.material.pool)  # type: ignore[arg-type]

    @property
    def names(self) -> list[str]:
        kinds = [recipe.parser for recipe in self.plan.learners]
        return [f"{k} {n + 1}" if k in kinds[:n] else k for n, k in enumerate(kinds)]

    @cached_property
    def _eligible(self) -> list[int]:
        method = self.method
        pool = {
            entry: forms
            for entry, forms in self.material.pool.forms.items()
            if method.min_words <= len(forms) <= method.max_words
        }
        seed = (tree.forms for tree in self.material.seed.values())
        return selection.distinct(pool, seed) if method.distinct else [*pool]

    def _unfinished(self, checked: Trees) -> list[int]:
        """Return the sentences that may be taken and still lack a head.

        They include the new sentences that the linguist made by splitting others.
        """
        barred = self._barred
        halves = [entry for entry in checked if entry not in self.material.pool]
        return [
            entry
            for entry in self._eligible + halves
            if entry not in barred and (entry not in checked or None in checked[entry].heads)
        ]

    def _askable(self) -> list[int]:
        skipped = {
            entry
            for result in self.iterations
            for entry in result.record.asked
            if entry not in result.trees[Role.CHECKED]
        }
        return [entry for entry in self._unfinished(self.checked) if entry not in skipped]

    @property
    def _taken(self) -> list[int]:
        return [entry for result in self.iterations for entry in result.record.taken]

    def _untaken(self, checked: Trees) -> list[int]:
        taken = set(self._taken)
        return [entry for entry in self._unfinished(checked) if entry not in taken]

    def _draw(self, entries: list[int], count: int) -> list[int]:
        generator = random.Random(f"{self.method.seed} {len(self.iterations)}")
        return generator.sample(entries, min(count, len(entries)))

    def _known(self, number: int | None = None) -> Additions:
        """Return what there is to learn after iteration `number`, or by default after the last."""
        known = Additions(self.material.pool.begun, [{} for _ in self.plan.learners])
        results = self.iterations if number is None else self.iterations[: number + 1]
        for result in results:
            known = self._learn(known, result.trees)
            if self._has_leaked(result, known.checked):
                known = replace(known, automatic=[{} for _ in known.automatic])
        return known

    def _has_leaked(self, result: IterationResult, checked: Trees) -> bool:
        """Return whether the models that labelled an iteration learnt a tree now held out."""
        since = self.withdrawn.held_out.difference(result.record.held_out)
        learnt = (
            checked,
            self.material.seed,
            self.material.borrowed,
            self.material.knowledge.prompting_sentences,
        )
        return any(entry in trees for entry in since for trees in learnt)

    def _learn(self, known: Additions, trees: dict[Role, Trees]) -> Additions:
        checked = trees[Role.CHECKED]
        automatic = []
        for old, role in zip(known.automatic, AUTOMATIC_ROLES, strict=False):
            # A guess gives way to what the linguist has since said of the sentence.
            kept = {} if self.method.relabel else {e: old[e] for e in old if e not in checked}
            automatic.append(kept | trees.get(role, {}))
        return Additions(known.checked | checked, automatic)

    def _label(
        self, models: list[Model], checked: Trees, count: int, progress: Progress
    ) -> tuple[list[int], list[Trees]]:
        """Return the sentences newly taken from the pool, and each learner's automatic trees."""
        method = self.method
        training, progress = progress.part(0, 0.7), progress.part(0.7, 1)
        # A panel is the models that vote on one parser's trees. A teacher's panel comes first.
        panels = [[model] for model in models]
        if self.plan.teacher:
            panels.insert(0, self._trained_teachers(training))
        else:
            known = self._known().without(self._barred)
            panels[0] += self._train_voters(self.plan.voters[1:], known, training)
        # If the run also asks the linguist, its kind of selection is meant for her: she should get
        # doubtful sentences, which would teach a parser badly. So these are random.
        by = "random" if self.plan.asks else method.selection
        drawn = self._draw(self._untaken(checked), count * (1 if by == "random" else CANDIDATES))
        again = []
        if method.relabel or self._has_leaked(self.iterations[-1], self.checked):
            unfinished = set(self._unfinished(checked))
            again = [entry for entry in self._taken if entry in unfinished]
        pool = self._pool_with(checked)
        # All the models get the same split into words, since their trees are compared word by word.
        split = panels[0][0].tokenizer.split_again([pool[entry] for entry in drawn + again])
        sentences = dict(zip(drawn + again, split, strict=True))
        parses = [
            _voted(panel, sentences, part)
            for panel, part in zip(panels, progress.split(len(panels)), strict=True)
        ]
        fresh = [{entry: parse[entry] for entry in drawn} for parse in parses]
        taken = selection.choose(by, count, fresh, models[-1].vocabulary)
        automatic: list[Trees] = []
        for own in range(len(panels) - len(models), len(panels)):
            others = [n for n in range(len(panels)) if n != own]
            teachers = others if self.plan.kind.learns_from_others else [own]
            voters = teachers if len(teachers) > 1 else range(len(panels))
            automatic.append({})
            for entry in again + taken:
                tree = labelling.automatic_tree(
                    method,
                    [parses[n][entry] for n in teachers],
                    [parses[n][entry] for n in voters],
                    parses[own][entry],
                )
                if tree:
                    automatic[-1][entry] = tree
        return taken, automatic

    def _trained_teachers(self, progress: Progress) -> list[Model]:
        if not self._teachers:
            voters = self.plan.voters
            baseline: list[Model] = []
            if voters[0] == self.plan.learners[0]:
                baseline, voters = self.models(0, progress.quiet())[:1], voters[1:]
            known = Additions(self.material.pool.begun, [{}])
            self._teachers = baseline + self._train_voters(voters, known, progress)
        return self._teachers

    def _train_voters(
        self, recipes: list[Recipe], known: Additions, progress: Progress
    ) -> list[Model]:
        """Train the voters. They share one borrowed model, and each has a tagger of its own."""
        borrowed = self._borrowed_model(self.plan.voters[0], progress) if recipes else None
        return [
            self._fit(recipe, known, place=0, borrowed=borrowed, tagger_from=None, progress=part)
            for recipe, part in zip(recipes, progress.split(len(recipes)), strict=True)
        ]

    def _raw(self) -> Iterator[Sentence]:
        pool, held_out = self.material.pool, self.withdrawn.held_out
        return pool.words_only(entry for entry in pool if entry not in held_out)

    def _borrowed_model(self, recipe: Recipe, progress: Progress) -> Model | None:
        trees = _without(self.material.borrowed, self.withdrawn.held_out)
        return borrowed_model(recipe, [*trees.values()], progress.quiet())

    def _gold(self, checked: Trees) -> Trees:
        """Return the seed, then the checked sentences in the pool's order."""
        in_order = {entry: checked[entry] for entry in self.material.pool if entry in checked}
        return _without(self.material.seed | in_order | checked, self.withdrawn.held_out)

    def _train(self, known: Additions, progress: Progress, baseline: bool = False) -> list[Model]:
        keeps_tagger = not (baseline or self.method.tagger)
        first = self.models(0, progress.quiet()) if keeps_tagger else None

        def learn(place: int, progress: Progress) -> Model:
            recipe, tagger_from = self.plan.learners[place], first[place] if first else None
            borrowed = self._borrowed_model(recipe, progress)
            return self._fit(recipe, known, place, borrowed, tagger_from, progress)

        return run_all(
            learn,
            [(n,) for n in range(len(known.automatic))],
            scheduler=None,
            progress=progress,
            unit="parsers",
        )

    def _fit(
        self,
        recipe: Recipe,
        known: Additions,
        place: int,
        borrowed: Model | None,
        tagger_from: Model | None,
        progress: Progress,
    ) -> Model:
        """Train on the gold trees, and on the automatic trees of the learner at this place."""
        gold = [as_learnt(tree) for tree in self._gold(known.checked).values()]
        automatic = [split_by_model(tree.copy()) for tree in known.automatic[place].values()]
        first, joined = (automatic, []) if self.method.gold_last else ([], automatic)
        data = TrainingData(
            gold + joined,
            weights=[1.0] * len(gold) + [self.method.weight] * len(joined),
            automatic=first,
            automatic_weight=self.method.weight,
            raw=self._raw(),
            knowledge=self.material.knowledge.without_those_from(self.withdrawn.held_out),
        )
        return train(recipe, data, borrowed=borrowed, tagger_from=tagger_from, progress=progress)


def parse_of(found: ModelScore) -> Trees:
    """Return a model's trees, by the ids of the gold trees that it was scored on."""
    return dict(zip(found.gold.ids or (), found.evaluation.system.sentences, strict=True))


def _rates(found: ModelScore) -> dict[str, float]:
    scores = found.scores
    low, high = interval(found.gold.trees, found.evaluation.system.sentences)
    return {"LAS": scores.las, "UAS": scores.uas, "LA": scores.la, "low": low, "high": high}


def _without(trees: Trees, entries: frozenset[int]) -> Trees:
    return {entry: tree for entry, tree in trees.items() if entry not in entries}


def _voted(models: list[Model], sentences: Trees, progress: Progress) -> Trees:
    parts = progress.split(len(models))
    parses = [_parse(model, sentences, part) for model, part in zip(models, parts, strict=True)]
    voted = {}
    for entry in sentences:
        progress.check()
        voted[entry] = vote([parse[entry] for parse in parses])
    return voted


def _parse(model: Model, sentences: Trees, progress: Progress) -> Trees:
    parsed = model.parse(sentences.values(), keep_heads=True, progress=progress)
    return dict(zip(sentences, parsed, strict=True))
