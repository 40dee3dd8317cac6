"""Training a model: word clusters, the tagger, the tokenizer, then the parser."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.augmentation import augmented
from workbench.models.learnt import Learnt
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.model import Model
from workbench.models.parser_training import Examples, fit_parser
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.settings import FineTunedSettings
from workbench.models.recipe import Recipe
from workbench.models.tagger.tagger import Tagger, jackknife
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.models.tuning import reusable, tune, with_tuned
from workbench.progress import SILENT, Progress
from workbench.treebank.sentence import Sentence
from workbench.treebank.tree import tree_fault

#: About how much of a training is the tuning, where there is one.
_TUNING = 0.85


class NoTrees(WorkbenchError):
    """Training was given no arc to learn from."""


def train(
    recipe: Recipe,
    trees: Sequence[Sentence],
    *,
    weights: Sequence[float] | None = None,
    automatic: Sequence[Sentence] = (),
    automatic_weight: float = 1.0,
    raw: Iterable[Sentence] = (),
    tagger_from: Model | None = None,
    tuned_from: Model | None = None,
    teachers: Iterable[Model] = (),
    borrowed: Model | None = None,
    lent: bool = False,
    progress: Progress = SILENT,
) -> Model:
    """Train on whole or partial trees. Only the forms of `raw` are read, for word clusters.

    With `automatic` trees, the parser learns all trees first, and then `trees` alone. The tagger,
    and a parser that cannot go on learning, take only the first step, and count an automatic
    tree by its weight.
    `teachers` are the models that made any of the trees: what they learnt counts as learnt.
    `borrowed` is a model of the same recipe, from which training goes on. It needs no trees.
    `lent` says that the trees are borrowed ones, whole and unweighted, for such a model.
    `tuned_from` is a model whose tuned encoder is kept, if it still fits the recipe and the trees.
    """
    options, seed = recipe.options, recipe.seed
    trees, weights, notes = _sound(trees, weights)
    parsed = [k for k, tree in enumerate(trees) if any(head is not None for head in tree.heads)]
    if not parsed and borrowed:
        tagger = Tagger.fit([], borrowed.codebook.lexicon, borrowed=borrowed.tagger)
        return replace(
            borrowed, tagger=tagger, trained_on=0, notes=notes, borrowed=borrowed, source=""
        )
    if not parsed:
        raise NoTrees(" ".join(["There are no trees to learn from.", *notes[:5]]))
    tuned = reusable(tuned_from, recipe, trees, borrowed, automatic)
    if isinstance(options, FineTunedSettings) and not tuned:
        tuning, progress = progress.part(0, _TUNING), progress.part(_TUNING, 1)
        tuned = tune(
            recipe, trees, weights, borrowed.tuned if borrowed else None, tuning, automatic
        )
    progress.step(0, "Training the tagger")
    base = borrowed.tagger if borrowed else None
    if tagger_from:
        lexicon, tagger = tagger_from.codebook.lexicon, tagger_from.tagger
    else:
        texts = [sentence.forms for sentence in itertools.chain(trees, raw)]
        vectors = Path(options.vectors) if options.vectors else None
        lexicon = Lexicon.learn(texts, vectors, seed, options.open_encoder())
        tagger = Tagger.fit(
            [*trees, *automatic],
            lexicon,
            weights=weights + [automatic_weight] * len(automatic),
            borrowed=base,
            seed=seed,
            progress=progress.part(0, 0.1),
        )
    tokenizer = (
        tagger_from.tokenizer
        if tagger_from
        else Tokenizer.fit(
            trees,
            borrowed=borrowed.tokenizer if borrowed else None,
            trees_are_borrowed=lent,
            spaces_only=options.spaces_only,
            encoder=None if lent or (tuned and tuned.splits) else options.open_encoder(),
            seed=seed,
            progress=progress.quiet(),
        )
    )
    examples = [trees[k].copy() for k in parsed]
    tagger.fill(examples)
    importance, retagged = np.array([weights[k] for k in parsed], np.float64), {}
    first = Examples(list(automatic), np.full(len(automatic), automatic_weight), {})
    if options.jackknife:
        # Trees that count for less are automatic, and have their share of wrong tags already.
        full = np.flatnonzero(importance >= min(1, importance.max())).tolist()
        folded = [*(examples[k] for k in full), *automatic]
        copies = jackknife(folded, lexicon, seed, progress.part(0.1, 0.3), base)
        retagged = dict(zip(full, copies, strict=False))
        first.retagged.update(enumerate(copies[len(full) :]))
    if lent:
        examples = augmented(examples, seed)
        retagged = dict(enumerate(augmented([*retagged.values()], seed)))
        importance, options = np.ones(len(examples)), options.for_borrowed()
    progress.step(0.3, "Training the parser")
    own = Examples(examples, importance, retagged)
    exact = replace(recipe, settings=asdict(options))
    codebook, parser, prior = fit_parser(
        exact, own, first, lexicon, borrowed, progress.part(0.3, 1)
    )
    trees += automatic
    vocabulary = frozenset(word.form for tree in trees for word in tree.words)
    vocabulary = vocabulary.union(borrowed.vocabulary if borrowed else ())
    learnt = Learnt.of(trees, (m.learnt for m in (*teachers, tagger_from, borrowed) if m))
    model = Model(
        recipe,
        codebook,
        tagger,
        parser,
        prior,
        vocabulary,
        len(parsed),
        learnt,
        notes,
        borrowed=borrowed,
        tokenizer=tokenizer,
        conventions=Attachments.fit(examples, borrowed.conventions if borrowed else None),
    )
    return with_tuned(model, tuned)


def _sound(
    trees: Sequence[Sentence], weights: Sequence[float] | None
) -> tuple[list[Sentence], list[float], list[str]]:
    """The trees that are not broken, their weights, and a note on each of the others."""
    kept, kept_weights, notes = [], [], []
    for number, tree in enumerate(trees):
        if fault := tree_fault(tree.heads):
            name = tree.comment("sent_id") or number + 1
            notes.append(f"Sentence {name} was left out of training: {fault}.")
        else:
            kept.append(tree)
            kept_weights.append(1.0 if weights is None else weights[number])
    return kept, kept_weights, notes
