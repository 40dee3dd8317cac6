"""Likely errors in gold trees: where parsers that never saw a tree confidently disagree with it,
and where the same words are annotated otherwise elsewhere."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.experiments.parallel import run_all
from workbench.figures.tables import Table
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.annotators import describe_arc
from workbench.scoring.variation import Variation, variations
from workbench.treebank.direction import isolate
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

FOLDS = 5
MIN_TREES = 10

#: No probability counts as smaller than this, so that one estimate cannot outweigh all else.
_FLOOR = 1e-4
_VARIATION_WEIGHT = 2.0
#: A parser less sure than this of its own arc is not disagreeing, only guessing.
_SURE = 0.4


@dataclass(frozen=True)
class Suspect:
    #: The sentence: its place among the trees, or its id in a project.
    number: int
    word: int
    #: The log of the odds against the annotation, summed over the reasons.
    weight: float
    reasons: list[str]
    #: The parser's head and relation, where it disagrees.
    arc: tuple[int, str] | None = None

    def proposal(self, sentence: Sentence) -> Sentence | None:
        """The tree with the parser's arc for this word, to draw beside the gold one."""
        if self.arc is None:
            return None
        proposed = sentence.copy()
        word = proposed.words[self.word - 1]
        word.head, word.deprel = self.arc
        return proposed


def find_suspects(
    trees: Sequence[Sentence],
    recipe: Recipe,
    progress: Progress,
    training: Sequence[Sentence] | None = None,
) -> list[Suspect]:
    """The likeliest errors first.

    The parsers are cross-validated on `trees`, or else one learns from `training` alone.
    """
    if sum(tree.is_tree for tree in (trees if training is None else training)) < MIN_TREES:
        raise WorkbenchError(f"Looking for errors needs at least {MIN_TREES} trees to learn from.")
    if training is None:
        fold_of = _folds(trees, recipe.seed)
        tasks = [
            (
                recipe,
                [tree for tree in trees if fold_of[tree.forms] != fold],
                {n: tree for n, tree in enumerate(trees) if fold_of[tree.forms] == fold},
            )
            for fold in set(fold_of.values())
        ]
    else:
        tasks = [(recipe, list(training), dict(enumerate(trees)))]
    found = [each for fold in run_all(_doubts, tasks, None, progress, "parsers") for each in fold]
    compared = [*trees, *(training or ())]
    found += [_varying(each) for each in variations(compared) if each.number < len(trees)]
    return _merged(found)


def _folds(trees: Sequence[Sentence], seed: int) -> dict[tuple[str, ...], int]:
    """Copies of a sentence share a fold, or each would vouch for the other's errors."""
    texts = list(dict.fromkeys(tree.forms for tree in trees))
    random.Random(seed).shuffle(texts)
    return {forms: place % FOLDS for place, forms in enumerate(texts)}


def _doubts(
    recipe: Recipe, training: list[Sentence], held: dict[int, Sentence], progress: Progress
) -> list[Suspect]:
    from workbench.models.model import train

    model = train(recipe, training, progress=progress.part(0, 0.8))
    bare = [tree.unparsed() for tree in held.values()]
    parses = model.parse(bare, progress=progress.part(0.8, 0.9))
    found = []
    for (number, tree), parse in zip(held.items(), parses, strict=True):
        progress.check()
        found += _disagreements(model, number, tree, parse)
    return found


def _disagreements(model: "Model", number: int, tree: Sentence, parse: Sentence) -> list[Suspect]:
    suggestions = model.suggest(parse)
    found = []
    for n, (gold, guess) in enumerate(zip(tree.words, parse.words, strict=True), 1):
        sure = guess.confidence or 0.0
        same = (gold.head, gold.deprel) == (guess.head, guess.deprel)
        if same or gold.head is None or guess.head is None or sure < _SURE:
            continue
        belief = dict(suggestions.heads(n)).get(gold.head, 0.0)
        belief *= dict(suggestions.relations(n, gold.head)).get(gold.deprel, 0.0)
        weight = math.log(sure / (belief + _FLOOR)) - math.log(1 - sure + 0.01)
        reason = f"A parser is {sure:.0%} sure of {describe_arc(parse, guess)}."
        found.append(Suspect(number, n, weight, [reason], (guess.head, guess.deprel)))
    return found


def _varying(found: Variation) -> Suspect:
    weight = _VARIATION_WEIGHT * math.log((found.times + 1) / found.own_times)
    reason = (
        f"In “{isolate(found.words)}” the {found.what} is {isolate(found.usual)} ×{found.times}"
        f" and {isolate(found.own)} ×{found.own_times}."
    )
    return Suspect(found.number, found.word, weight, [reason])


def _merged(found: list[Suspect]) -> list[Suspect]:
    by_word: defaultdict[tuple[int, int], list[Suspect]] = defaultdict(list)
    for each in found:
        by_word[each.number, each.word].append(each)
    merged = [
        replace(
            group[0],
            weight=sum(each.weight for each in group),
            reasons=[reason for each in group for reason in each.reasons],
        )
        for group in by_word.values()
    ]
    return sorted(merged, key=lambda each: (-each.weight, each.number, each.word))


def suspects_table(listed: Sequence[tuple[Suspect, Sentence]]) -> Table:
    """A sentence is named by its sent_id, or else by its first words."""
    return Table(
        ["Rank", "Sentence", "ID", "Word", "Annotated as", "Why it is suspect"],
        [
            [
                rank, tree.comment("sent_id") or tree.text[:24], suspect.word,
                tree.words[suspect.word - 1].form, describe_arc(tree, tree.words[suspect.word - 1]),
                " ".join(suspect.reasons),
            ]
            for rank, (suspect, tree) in enumerate(listed, 1)
        ],
    )  # fmt: skip
