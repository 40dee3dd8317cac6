"""Likely errors in gold trees.

A word is suspect if parsers that never saw its tree confidently disagree with it, or if the same
words are annotated otherwise elsewhere.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.learning.knowing import NO_FACTS, FactsByFold
from workbench.learning.parallel import run_all
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.exchange.team.differences import describe_arc
from workbench.scoring.variation import Variation, variations
from workbench.treebank import repeats
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import ROOT, Sentence, Word
from workbench.treebank.text.direction import isolate
from workbench.treebank.tree import depths, tree_fault

if TYPE_CHECKING:
    from workbench.annotation.suspects.context import HeadProbabilities, Opinion

#: This parser is quick to train five times, and gives every possible head a probability.
PARSER = "graph"
FOLDS = 5
MIN_TREES = 10

#: These are added to the parser's probability of the annotated arc. A root gets much benefit of the
#: doubt, since parsers often miss it among several clauses. An arc of a broken tree gets little.
_ROOT_FLOOR, _BROKEN_FLOOR = 0.1, 0.005
#: A kind of arc that is seen this many times has the odds against it halved.
_RARE = 3
#: A word is listed only if the odds against its annotation are higher than this.
_LEAST_ODDS = 4
_VARIATION_WEIGHT = 1.0
#: The context model weighs this many of the parser's best heads for each word.
_HEADS = 8
#: The context model learns from at most this many words.
_CONTEXT_WORDS = 30_000


@dataclass(frozen=True)
class Suspect:
    #: This is the sentence's place among the trees, or its id in a project.
    number: int
    word: int
    #: The weight is the log of the odds against the annotation, summed over the reasons.
    weight: float
    reasons: list[str]
    #: This is the parser's head and relation, if it disagrees.
    arc: tuple[int, str] | None = None
    #: This is the field, "upos" or "deprel", in which the same words mostly differ, and its value.
    usual: tuple[str, str] | None = None

    def proposal(self, sentence: Sentence) -> Sentence | None:
        """Return the tree with the parser's arc for this word, to draw beside the gold one."""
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
    facts: FactsByFold = NO_FACTS,
) -> list[Suspect]:
    """Return the suspects, likeliest first. With `training`, nothing is learnt from `trees`.

    A fact that was stated from one of the `trees` never vouches for that tree.
    """
    every = [*trees, *(training or ())]
    learnable = range(0 if training is None else len(trees), len(every))
    whole = [n for n in learnable if every[n].is_tree and len(every[n].words) > 1]
    group_of = {n: group[0] for group in repeats.groups(every) for n in group}
    if len({group_of[n] for n in whole}) < MIN_TREES:
        raise WorkbenchError(f"Looking for errors needs at least {MIN_TREES} trees to learn from.")
    random.Random(recipe.seed).shuffle(whole)
    # Repeats of a sentence share a fold, or each would vouch for the other's errors.
    order = dict.fromkeys(group_of[n] for n in [*whole, *range(len(every))])
    fold_of = {group: place % FOLDS for place, group in enumerate(order)}
    folds = [fold_of[group_of[n]] for n in range(len(every))]
    tasks = [
        (
            recipe,
            [every[n] for n in learnable if folds[n] != fold],
            {n: tree for n, tree in enumerate(every) if folds[n] == fold},
            facts.without(n for n in range(len(trees)) if folds[n] == fold),
        )
        for fold in range(FOLDS)
    ]
    parsed = run_all(
        _parse_fold, tasks, scheduler=None, progress=progress.part(0, 0.6), unit="parsers"
    )
    parses = {n: parse for fold in parsed for n, parse in fold.items()}
    sizes = accumulate(len(every[n].words) for n in whole)
    sample = [n for n, size in zip(whole, sizes, strict=True) if size <= _CONTEXT_WORDS]
    found = _doubts(
        every, len(trees), folds=folds, parses=parses, sample=sample, progress=progress.part(0.6, 1)
    )
    found += [_varying(each) for each in variations(every) if each.number < len(trees)]
    return _merged(found)


@dataclass(frozen=True)
class _Parse:
    """What a parser that never saw a tree makes of its words."""

    tree: Sentence
    heads: "HeadProbabilities"


def _parse_fold(
    recipe: Recipe,
    training: list[Sentence],
    held: dict[int, Sentence],
    known: Knowledge,
    progress: Progress,
) -> dict[int, _Parse]:
    from workbench.models.suggestions import Suggestions
    from workbench.models.training import TrainingData, train

    recipe = recipe.untuned()  # A tuning for each fold would keep the user waiting too long.
    # These parsers are given gold tags, so they need not learn to cope with a tagger's errors.
    recipe = replace(recipe, settings=recipe.settings | {"jackknife": False})
    model = train(recipe, TrainingData(training, knowledge=known), progress=progress.part(0, 0.8))
    parses = model.parse([tree.unparsed() for tree in held.values()], progress=progress.quiet())
    found: dict[int, _Parse] = {}
    for (number, tree), parse in zip(held.items(), parses, strict=True):
        progress.step(0.8 + 0.2 * len(found) / len(held))
        suggestions = Suggestions(model, parse)
        heads = [
            {
                h: p
                for rank, (h, p) in enumerate(suggestions.parsers_heads(n))
                if rank < _HEADS or h == own
            }
            for n, own in enumerate(tree.heads, 1)
        ]
        found[number] = _Parse(parse, heads)
    return found


def _doubts(
    trees: list[Sentence],
    wanted: int,
    folds: list[int],
    parses: dict[int, _Parse],
    sample: list[int],
    progress: Progress,
) -> list[Suspect]:
    """Return the suspects of the first `wanted` trees. The context model learns from `sample`."""
    from workbench.annotation.suspects.context import Choices, ContextModel

    choices = {}
    for n in sample:
        progress.step(0, "Weighing each arc in its tree")
        choices[n] = Choices(trees[n], parses[n].heads)
    kinds = Counter(_kind(tree, word) for tree in trees for word in tree.words)
    found: list[Suspect] = []
    for fold in range(FOLDS):
        progress.step(fold / FOLDS)
        model = ContextModel([each for n, each in choices.items() if folds[n] != fold])
        for n in (n for n in range(wanted) if folds[n] == fold):
            progress.check()
            tree, parse = trees[n], parses[n]
            found += _misplaced(n, tree, parse)
            for opinion in model.opinions(choices.get(n) or Choices(tree, parse.heads)):
                found += _doubt(n, tree, parse, opinion, kinds)
    return found


def _kind(tree: Sentence, word: Word) -> tuple[str, str, str]:
    return word.upos, word.deprel, tree.words[word.head - 1].upos if word.head else ""


def _doubt(
    number: int,
    tree: Sentence,
    parse: _Parse,
    opinion: "Opinion",
    kinds: Counter[tuple[str, str, str]],
) -> Iterator[Suspect]:
    word = tree.words[opinion.word - 1]
    # A rare construction surprises any model, and so does a word that is hard to parse. The odds
    # are lowered for both, since neither is a sign of an error.
    seen = kinds[_kind(tree, word)]
    ease = (parse.tree.words[opinion.word - 1].confidence or 0.0) * seen / (seen + _RARE)
    odds = ease * opinion.odds
    if odds > _LEAST_ODDS:
        arc = describe_arc(tree, replace(word, head=opinion.head, deprel=opinion.relation))
        probability = f"{opinion.own:.0%}" if opinion.own >= 0.01 else "under 1%"
        reason = f"Parsers expect {isolate(arc)}; they give yours {probability}."
        yield Suspect(
            number=number,
            word=opinion.word,
            weight=math.log(odds),
            reasons=[reason],
            arc=(opinion.head, opinion.relation),
        )


def _misplaced(number: int, tree: Sentence, parse: _Parse) -> Iterator[Suspect]:
    """Yield each root, or word that reaches no root, for which the parser wants another head."""
    below_root, fault = depths(tree.heads), tree_fault(tree.heads)
    for n, (word, guess) in enumerate(zip(tree.words, parse.tree.words, strict=True), 1):
        if word.head in (None, guess.head) or guess.head is None or below_root[n - 1]:
            continue
        if word.head == ROOT or fault:
            belief = parse.heads[n - 1].get(word.head or ROOT, 0.0)
            odds = (guess.confidence or 0.0) / (belief + (_BROKEN_FLOOR if fault else _ROOT_FLOOR))
            reasons = [f"This is no tree: {fault}."] if fault else []
            reasons.append(f"Parsers expect {isolate(describe_arc(tree, guess))}.")
            if odds > _LEAST_ODDS:
                yield Suspect(
                    number=number,
                    word=n,
                    weight=math.log(odds),
                    reasons=reasons,
                    arc=(guess.head, guess.deprel),
                )


def _varying(found: Variation) -> Suspect:
    weight = _VARIATION_WEIGHT * math.log((found.times + 1) / found.own_times)
    reason = (
        f"In “{isolate(found.words)}” the {found.what} is {isolate(found.usual)} ×{found.times}"
        f" and {isolate(found.own)} ×{found.own_times}."
    )
    field = {"UPOS": "upos", "relation": "deprel"}.get(found.what)
    usual = (field, found.usual) if field else None
    return Suspect(found.number, found.word, weight, [reason], usual=usual)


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
                rank,
                tree.comment("sent_id") or tree.text[:24],
                suspect.word,
                tree.words[suspect.word - 1].form,
                describe_arc(tree, tree.words[suspect.word - 1]),
                " ".join(suspect.reasons),
            ]
            for rank, (suspect, tree) in enumerate(listed, 1)
        ],
    )
