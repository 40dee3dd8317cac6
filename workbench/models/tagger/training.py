"""Training a tagger's stages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.cores import side_by_side
from workbench.models.encoder.tags import TagProbe
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger import labels, templates
from workbench.models.tagger.classes import token_class
from workbench.models.tagger.confidence import CALIBRATION
from workbench.models.tagger.crf import Crf, Schedule
from workbench.models.tagger.dictionary import Dictionary
from workbench.models.tagger.inventory import MAX_TAGS, Analysis, Inventory
from workbench.models.tagger.keys import Templates, letters, spell
from workbench.models.tagger.known import given_tags
from workbench.models.tagger.lemmas.lemmatiser import Lemmatiser
from workbench.models.tagger.lemmas.rewrites import Lemmatised
from workbench.models.tagger.morphology import Morphology, Usual, tag_attribute
from workbench.models.tagger.passes import Pass
from workbench.models.tagger.stages import (
    Adviser,
    ClassAnalyses,
    Stages,
    advised,
    agreeing,
    carried,
)
from workbench.models.tagger.text import EncodedText
from workbench.progress import Progress
from workbench.treebank.sentence import EMPTY, Sentence

#: Of each pass's CRF and morphology. The second only corrects, so it takes smaller steps.
_FIRST = Schedule(8), Schedule(5)
_SECOND = Schedule(4, 0.5), Schedule(4, 0.5)
_FOLDS = 3
#: With fewer parsed trees there is no second pass.
_FEW_TREES = 10
#: A fold learns from at most so many trees; more would cost much and change few tags.
_FOLD_TREES = 3000


@dataclass(frozen=True)
class TaggedTrees:
    """Tagged sentences as arrays, which all folds of a jackknife share."""

    lexicon: Lexicon
    inventory: Inventory
    conventions: dict[str, ClassAnalyses]
    adviser: Adviser | None
    trees: Sequence[Sentence]
    importance: Array
    text: EncodedText
    #: For each word, or ABSENT where it is not known.
    tags: Array
    analyses: Array

    @classmethod
    def of(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        weights: Sequence[float] | None,
        advising: Stages | None,
        progress: Progress,
    ) -> Self | None:
        words = [word for tree in trees for word in tree.words]
        tags, found = given_tags(trees, words)
        analyses = {each for each in found if each}
        alone = set(tags) - {EMPTY} - {upos for upos, _, _ in analyses}
        analyses |= {(upos, EMPTY, EMPTY) for upos in alone}
        if not analyses:
            return None
        standing = labels.in_own_terms(advising, trees, found) if advising else []
        by_class = labels.by_class(words, tags, found, analyses, advising, standing)
        allowed = {each for own, _ in by_class.values() for each in own}
        inventory = Inventory(analyses | allowed | {each for each in standing if each})
        if len(inventory.tags) > MAX_TAGS:
            raise WorkbenchError(
                f"The UPOS column holds {len(inventory.tags):,} different tags, and the limit is "
                f"{MAX_TAGS}. A fine-grained tag set belongs in the XPOS column."
            )

        def numbered(some: Sequence[Analysis | None]) -> Array:
            return np.array([inventory.numbers[a] if a else ABSENT for a in some], np.int32)

        text, adviser = EncodedText.of([tree.forms for tree in trees], lexicon, progress), None
        if advising:
            adviser = Adviser(advising, numbered(standing))
            text = adviser.advise(text, inventory)
        gold = numbered(found)
        given = np.array([ABSENT if t == EMPTY else inventory.tags[t] for t in tags], np.int32)
        conventions = {
            name: ClassAnalyses(numbered(sorted(own)).tolist(), n)
            for name, (own, n) in by_class.items()
        }
        return cls(
            lexicon,
            inventory,
            conventions,
            adviser,
            trees,
            np.ones(len(trees), np.float32) if weights is None else np.array(weights, np.float32),
            text,
            np.where(gold == ABSENT, given, inventory.tag_of[gold]),
            gold,
        )

    def only(self, chosen: Array) -> Self:
        text, mask = self.text.only(chosen)
        return replace(
            self,
            trees=[self.trees[n] for n in np.flatnonzero(chosen).tolist()],
            text=text,
            importance=self.importance[chosen],
            tags=self.tags[mask],
            analyses=self.analyses[mask],
        )

    def learn(self, seed: int, progress: Progress) -> Stages:
        stages = self._first(True, seed, progress.part(0, 0.4))
        if (
            sum(any(word.head is not None for word in tree.words) for tree in self.trees)
            < _FEW_TREES
        ):
            return stages
        return replace(stages, second=self._second(seed, progress.part(0.4, 1)))

    def in_folds(
        self,
        use: Callable[[Stages, Array, EncodedText], None],
        lemmas: bool,
        seed: int,
        progress: Progress,
    ) -> None:
        """Call `use` with each fold's mask of trees and text, and a tagger that never saw it."""
        places = np.arange(len(self.trees))

        def run(fold: int, part: Progress) -> None:
            chosen = places % _FOLDS == fold
            others = np.random.default_rng(seed).permutation(places[~chosen])[:_FOLD_TREES]
            taught = self.only(np.isin(places, others))
            if (taught.tags != ABSENT).any():
                stages = taught._first(lemmas, seed, part)
                use(stages, chosen, stages.dictionary.look_up(self.text.only(chosen)[0]))

        side_by_side([partial(run, fold) for fold in range(min(_FOLDS, len(places)))], progress)

    def _first(self, lemmas: bool, seed: int, progress: Progress) -> Stages:
        inventory, spelling, adviser = self.inventory, self.lexicon.spelling, self.adviser
        given = [word.lemma for tree in self.trees for word in tree.words]
        keys = spell(letters(["" if each == EMPTY else spelling.normalise(each) for each in given]))
        dictionary, text = Dictionary.fit(self.text, self.tags, len(inventory.tags), keys)
        places = np.flatnonzero(self.analyses != ABSENT)
        first = self._pass(
            text.adding({"tag": tag_attribute(self.tags)}),
            text.of_words.get("advised_scores"),
            advised(inventory, text, places, self.tags[places]),
            templates.WORDS.joined(templates.ADVICE) if adviser else templates.WORDS,
            _FIRST,
            seed,
            progress,
        )
        probe = None
        if self.lexicon.encoder:
            importance = np.repeat(self.importance, np.diff(text.starts))
            probe = TagProbe.fit(
                text["vectors"], self.tags, len(inventory.tags), importance, seed, progress.quiet()
            )
        adviser = adviser and adviser.overruled_by(text, self.tags)
        counts = self._lemma_counts() if lemmas else {}
        return Stages(
            self.lexicon,
            inventory,
            self.conventions,
            dictionary,
            Usual.fit(text, places, self.analyses[places], inventory),
            probe,
            adviser,
            first,
            None,
            Lemmatiser.fit(counts, spelling, adviser.stages.lemmatiser if adviser else None, seed),
            CALIBRATION,
        )

    def _second(self, seed: int, progress: Progress) -> Pass:
        """It learns to correct a first pass on sentences that the first had not seen.

        Its trees are the right ones: tags matter most on the words whose arcs are right.
        """
        inventory, known = self.inventory, self.analyses != ABSENT
        marginals = np.ones((len(known), len(inventory.tags)), np.float32)
        analyses = np.zeros(len(known), np.int32)
        sizes = np.diff(inventory.starts(self.tags[known]))
        prior = np.zeros(sizes.sum(), np.float32)

        def note(stages: Stages, chosen: Array, text: EncodedText) -> None:
            words = np.repeat(chosen, np.diff(self.text.starts))
            tagged = stages.tag(text, stages.constraints(text, {}))
            marginals[words], analyses[words] = tagged.marginals, tagged.choice.analyses
            places, tags = np.flatnonzero(known[words]), self.tags[words & known]
            prior[np.repeat(words[known], sizes)] = stages.scores(tagged.text, places, tags, None)

        self.in_folds(note, False, seed, progress.part(0, 0.7))
        first = {"tag": tag_attribute(inventory.tag_of[analyses]), **agreeing(inventory, analyses)}
        return self._pass(
            self.text.with_trees(self.trees).adding(first),
            carried(marginals),
            prior,
            templates.TREE,
            _SECOND,
            seed,
            progress.part(0.7, 1),
        )

    def _pass(
        self,
        text: EncodedText,
        evidence: Array | None,
        prior: Array,
        features: templates.Features,
        schedules: tuple[Schedule, Schedule],
        seed: int,
        progress: Progress,
    ) -> Pass:
        of_tags, places = Templates(features.upos), np.flatnonzero(self.analyses != ABSENT)
        crf = Crf.fit(
            text.keys(of_tags, np.arange(len(text))),
            text.starts,
            self.tags,
            len(self.inventory.tags),
            self.importance,
            seed,
            progress.part(0, 0.5),
            schedules[0],
            evidence,
        )
        morphology = Morphology.fit(
            text,
            places,
            self.analyses[places],
            prior,
            self.inventory,
            features,
            self.importance,
            seed,
            progress.part(0.5, 1),
            schedules[1],
        )
        return Pass(of_tags, crf, morphology)

    def _lemma_counts(self) -> dict[Lemmatised, float]:
        """An empty lemma counts where it is meant: on a hashtag, say, among words that have one."""
        counts: defaultdict[tuple[str, str, str, str], float] = defaultdict(float)
        for tree, weight in zip(self.trees, self.importance.tolist(), strict=True):
            lemmatised = 2 * sum(word.lemma != EMPTY for word in tree.words) > len(tree.words)
            for word in tree.words:
                if word.lemma != EMPTY or (lemmatised and token_class(word.form)):
                    counts[word.form, word.upos, word.feats, word.lemma] += weight
        return {Lemmatised(*key): count for key, count in counts.items() if count > 0}
