"""The one loop. It knows no project: it is given sentences, and gives back its steps.

Every model follows from the plan, the sentences and the steps before it, so a run that is taken
up again, or repeated, retrains the very models that it had.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from workbench.experiments.bootstrap import labelling, selection
from workbench.experiments.bootstrap.plan import Plan
from workbench.experiments.parallel import run_all
from workbench.models.model import Model
from workbench.models.training import train
from workbench.progress import Progress
from workbench.project.runs import Asked, Iteration, Role, Trees
from workbench.scoring.attachment import score
from workbench.scoring.significance import interval
from workbench.treebank.sentence import Sentence

#: For each learner, the role under which its automatic trees are stored.
LESSONS = (Role.FOR_STUDENT, Role.FOR_PARTNER, Role.FOR_THIRD)
#: An automatic batch that is not random is chosen from so many times as many sentences.
CANDIDATES = 4


@dataclass(frozen=True)
class Material:
    """A run's own copy of the corpus. The pool has only the heads that a person checked."""

    seed: Trees
    pool: Trees
    dev: Trees
    test: Trees


@dataclass(frozen=True)
class Batch:
    """What the linguist is asked, and the student's trees that she starts from."""

    asked: Asked
    proposed: Trees


@dataclass(frozen=True)
class Step:
    iteration: Iteration
    trees: dict[Role, Trees]


@dataclass(frozen=True)
class Knowledge:
    """What there is to learn from, besides the seed."""

    pool: Trees
    lessons: list[Trees]


def heads_given(sentence: Sentence) -> int:
    return sum(word.head is not None for word in sentence.words)


class Loop:
    def __init__(self, plan: Plan, material: Material, steps: Sequence[Step] = ()) -> None:
        self.plan, self.method, self.material = plan, plan.method, material
        self.steps = list(steps)
        self._models: dict[int, list[Model]] = {}
        self._teacher: Model | None = None

    @property
    def pool(self) -> Trees:
        """The pool, with all that the linguist has checked so far."""
        return self._known().pool

    @property
    def best(self) -> int:
        """The iteration with the highest dev LAS; the earliest, of equals."""
        return max(self.steps, key=lambda step: step.iteration.dev["LAS"]).iteration.number

    @property
    def stalled(self) -> bool:
        last = len(self.steps) - 1
        return last < self.method.iterations and 0 < self.method.patience <= last - self.best

    @property
    def ended(self) -> bool:
        if not self.steps:
            return False
        unused = self._askable() if self.plan.asks else self._untaken(self.pool)
        return len(self.steps) > self.method.iterations or self.stalled or not unused

    def propose(self, progress: Progress) -> Batch:
        """Select the next batch for the linguist."""
        method, pool = self.method, self.pool
        models = self.models(len(self.steps) - 1, progress.part(0, 0.8))
        drawn = self._draw(self._askable(), max(method.batch, method.correct))
        parses = [_parse(model, pool, drawn, progress.quiet()) for model in models]
        by_word = self.plan.strategy == "active"
        count = method.spread if by_word else method.correct
        chosen = selection.choose(method.selection, count, parses, models[0].vocabulary)
        if by_word:
            length = fmean(len(pool[entry].words) for entry in drawn)
            budget = max(1, int(method.share * method.correct * length))
            asked = selection.doubtful_words({e: parses[0][e] for e in chosen}, pool, budget)
        else:
            asked = {entry: [] for entry in sorted(chosen)}
        return Batch(asked, {entry: parses[0][entry] for entry in asked})

    def advance(self, batch: Batch, checked: Trees, progress: Progress) -> Step:
        """Add what the linguist checked and what the parsers label, then retrain and score."""
        number, before = len(self.steps), self._known()
        known = replace(before, pool=before.pool | checked)
        trees = {Role.CHECKED: checked}
        taken: list[int] = []
        count = self.method.mixed if self.plan.asks else self.method.batch
        if number and count:
            labelling_part, progress = progress.part(0, 0.3), progress.part(0.3, 1)
            models = (
                self._train(known, labelling_part)
                if checked
                else self.models(number - 1, labelling_part)
            )
            taken, lessons = self._label(models, known.pool, count, labelling_part)
            trees |= dict(zip(LESSONS, lessons, strict=False))
            known = self._learn(before, trees)
        models = self._train(known, progress.part(0, 0.95), baseline=not number)
        parses = [self.parse_unseen(model, self.material.dev, progress.quiet()) for model in models]
        scores = dict(zip(self._names, map(self._dev_scores, parses), strict=True))
        words, corrections = labelling.effort(before.pool, batch.proposed, checked)
        if self.steps:
            words += self.steps[-1].iteration.words_checked
            corrections += self.steps[-1].iteration.corrections
        sentences = len(self.material.seed) + len(_checked(known.pool) | known.lessons[0])
        iteration = Iteration(
            number, scores, sentences, words, corrections, list(batch.asked), taken
        )
        self.steps.append(Step(iteration, trees | {Role.DEV_PARSE: parses[0]}))
        self._models[number] = models
        self._models = {n: m for n, m in self._models.items() if n in (0, self.best, number)}
        return self.steps[-1]

    def models(self, number: int, progress: Progress) -> list[Model]:
        """The learners as they were after an iteration."""
        if number not in self._models:
            self._models[number] = self._train(self._known(number), progress, baseline=not number)
        return self._models[number]

    def parse_unseen(self, model: Model, gold: Trees, progress: Progress) -> Trees:
        """Parse dev or test sentences, with their trees hidden."""
        bare = [tree.unparsed(keep_tags=self.method.tags == "given") for tree in gold.values()]
        return dict(zip(gold, model.parse(bare, progress=progress), strict=True))

    def _dev_scores(self, parse: Trees) -> dict[str, float]:
        gold, system = list(self.material.dev.values()), list(parse.values())
        found, (low, high) = score(gold, system), interval(gold, system)
        return {"LAS": found.las, "UAS": found.uas, "LA": found.la, "low": low, "high": high}

    @property
    def _names(self) -> list[str]:
        kinds = [recipe.parser for recipe in self.plan.learners]
        return [f"{k} {n + 1}" if k in kinds[:n] else k for n, k in enumerate(kinds)]

    @cached_property
    def _eligible(self) -> list[int]:
        method = self.method
        pool = {
            entry: sentence
            for entry, sentence in self.material.pool.items()
            if method.min_words <= len(sentence.words) <= method.max_words
        }
        return selection.distinct(pool, self.material.seed.values()) if method.distinct else [*pool]

    def _askable(self) -> list[int]:
        pool = self.pool
        skipped = {
            entry
            for step in self.steps
            for entry in step.iteration.asked
            if entry not in step.trees[Role.CHECKED]
        }
        return [e for e in self._eligible if e not in skipped and None in pool[e].heads]

    @property
    def _taken(self) -> list[int]:
        return [entry for step in self.steps for entry in step.iteration.taken]

    def _untaken(self, pool: Trees) -> list[int]:
        taken = set(self._taken)
        return [e for e in self._eligible if e not in taken and None in pool[e].heads]

    def _draw(self, entries: list[int], count: int) -> list[int]:
        chance = random.Random(f"{self.method.seed} {len(self.steps)}")
        return chance.sample(entries, min(count, len(entries)))

    def _known(self, number: int | None = None) -> Knowledge:
        known = Knowledge(self.material.pool, [{} for _ in self.plan.learners])
        for step in self.steps if number is None else self.steps[: number + 1]:
            known = self._learn(known, step.trees)
        return known

    def _learn(self, known: Knowledge, trees: dict[Role, Trees]) -> Knowledge:
        checked = trees[Role.CHECKED]
        lessons = []
        for old, role in zip(known.lessons, LESSONS, strict=False):
            # A guess gives way to what the linguist has since said of the sentence.
            kept = {} if self.method.relabel else {e: old[e] for e in old if e not in checked}
            lessons.append(kept | trees.get(role, {}))
        return Knowledge(known.pool | checked, lessons)

    def _label(
        self, models: list[Model], pool: Trees, count: int, progress: Progress
    ) -> tuple[list[int], list[Trees]]:
        """The sentences newly taken from the pool, and each learner's automatic trees."""
        method = self.method
        if self.plan.teacher:
            self._teacher = self._teacher or train(
                self.plan.teacher, self._gold(self.material.pool), raw=self._raw, progress=progress
            )
            models = [self._teacher, *models]
        # In a mixed run the selection is for the linguist, who wants the opposite of a parser.
        by = "random" if self.plan.asks else method.selection
        drawn = self._draw(self._untaken(pool), count * (1 if by == "random" else CANDIDATES))
        again = [e for e in self._taken if None in pool[e].heads] if method.relabel else []
        parses = [_parse(model, pool, drawn + again, progress.quiet()) for model in models]
        fresh = [{entry: parse[entry] for entry in drawn} for parse in parses]
        taken = selection.choose(by, count, fresh, models[-1].vocabulary)
        lessons: list[Trees] = []
        for own in range(len(models) - len(self.plan.learners), len(models)):
            others = [n for n in range(len(models)) if n != own]
            teachers = others if self.plan.strategy in ("co", "tri", "teacher") else [own]
            voters = teachers if len(teachers) > 1 else range(len(models))
            lessons.append({})
            for entry in again + taken:
                lesson = labelling.lesson(
                    method,
                    [parses[n][entry] for n in teachers],
                    [parses[n][entry] for n in voters],
                    parses[own][entry],
                )
                if lesson:
                    lessons[-1][entry] = lesson
        return taken, lessons

    @property
    def _raw(self) -> list[Sentence]:
        return list(self.material.pool.values())

    def _gold(self, pool: Trees) -> list[Sentence]:
        return [*self.material.seed.values(), *_checked(pool).values()]

    def _train(self, known: Knowledge, progress: Progress, baseline: bool = False) -> list[Model]:
        gold = self._gold(known.pool)
        keeps_tagger = not (baseline or self.method.tagger)
        first = self.models(0, progress.quiet()) if keeps_tagger else None

        def learn(place: int, progress: Progress) -> Model:
            lessons = list(known.lessons[place].values())
            return train(
                self.plan.learners[place],
                gold + lessons,
                weights=[1.0] * len(gold) + [self.method.weight] * len(lessons),
                raw=self._raw,
                tagger_from=first[place] if first else None,
                progress=progress,
            )

        return run_all(learn, [(n,) for n in range(len(known.lessons))], None, progress, "parsers")


def _checked(pool: Trees) -> Trees:
    return {entry: sentence for entry, sentence in pool.items() if heads_given(sentence)}


def _parse(model: Model, pool: Trees, entries: list[int], progress: Progress) -> Trees:
    parsed = model.parse([pool[entry] for entry in entries], keep_heads=True, progress=progress)
    return dict(zip(entries, parsed, strict=True))
