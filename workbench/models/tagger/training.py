"""Training the parts of a tagger."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.cores import side_by_side
from workbench.models.encoder.tags import TagProbe
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger import labels, templates
from workbench.models.tagger.advice import BorrowedAdvice
from workbench.models.tagger.confidence import CALIBRATION
from workbench.models.tagger.constraints import Allowed, Restrictions, outvoted_spellings
from workbench.models.tagger.crf import Crf, Schedule
from workbench.models.tagger.dictionary import TagDictionary
from workbench.models.tagger.fitting import exceptional_analyses
from workbench.models.tagger.inventory import MAX_TAGS, Analysis, Inventory, tag_attribute
from workbench.models.tagger.keys import Templates, letters, spell
from workbench.models.tagger.known import given_tags
from workbench.models.tagger.lemmas.examples import lemma_examples
from workbench.models.tagger.lemmas.lemmatiser import Lemmatiser
from workbench.models.tagger.lessons import lead_of_first_entries, lessons_from
from workbench.models.tagger.morphology import Morphology, UsualAnalyses
from workbench.models.tagger.parts import Adviser, TaggerParts, carried
from workbench.models.tagger.passes import Pass
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.translation import Translation
from workbench.progress import Progress
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import EMPTY, Sentence


class _PassSchedules(NamedTuple):
    crf: Schedule
    morphology: Schedule


_FIRST = _PassSchedules(crf=Schedule(epochs=8), morphology=Schedule(epochs=5))
#: The second pass only corrects the first, so it takes fewer and smaller steps.
_SECOND = _PassSchedules(crf=Schedule(epochs=4, pace=0.5), morphology=Schedule(epochs=4, pace=0.5))
#: With fewer parsed trees than this, there is no second pass.
_FEW_TREES = 10
_FOLDS = 3
#: With so many words, counted features and transitions are added to the CRF's with these shares.
_FEW_WORDS, _COUNTED_FEATURES, _COUNTED_TRANSITIONS = 700, 0.22, 0.6
#: The shares fall with this power of the number of words.
_FADING = 0.3
#: A borrowed tagger knows the language if it gives more than this share of the words their tag.
_GOOD_ADVICE = 0.55
#: Entries have no context, so they teach the CRF to rely too little on it. With any, counted
#: transitions have at least this share.
_TRANSITIONS_WITH_ENTRIES = 0.5
#: An encoder's opinion of the tags counts this much if it does not know the language.
_FOREIGN_PROBE = 0.35
#: Up to so many words, a feature that occurs only once gets weights in the first pass too.
_EVERY_FEATURE = 3000
#: The tagger of a fold learns from at most so many trees. More would cost much and change little.
_FOLD_TREES = 3000


class HeldOut(NamedTuple):
    """Some of the training trees, and a tagger that learnt only from the others."""

    #: [sentence] This is true for the trees that were held out.
    chosen: Array
    #: This is the text of those trees, as that tagger reads it.
    text: EncodedText
    parts: TaggerParts


@dataclass(frozen=True, kw_only=True)
class TaggedTrees:
    """The training sentences as arrays. They are encoded once, for the tagger and all its folds."""

    lexicon: Lexicon
    inventory: Inventory
    #: These are the analyses that are open to each class of token, by its name.
    classes: dict[str, Allowed]
    adviser: Adviser | None
    #: These are the numbers of the analyses that only the adviser has.
    only_borrowed: list[int]
    #: This is the result of `lead_of_first_entries`.
    first_entry_lead: float
    trees: Sequence[Sentence]
    #: [sentence] This is true for an entry of the dictionary, which is a sentence of one word.
    is_lesson: Array
    #: [sentence] This says how much each tree counts.
    importance: Array
    text: EncodedText
    #: [word] These are the right tag and the right analysis, or ABSENT where one is not known.
    tags: Array
    analyses: Array

    @classmethod
    def of(
        cls,
        trees: Sequence[Sentence],
        lexicon: Lexicon,
        *,
        weights: Sequence[float] | None = None,
        entries: Sequence[DictionaryEntry] = (),
        borrowed: TaggerParts | None,
        progress: Progress,
    ) -> Self | None:
        """Encode the trees and the dictionary's entries. Return None if the trees have no tags."""
        words = [word for tree in trees for word in tree.words]
        tags, found = given_tags(trees, words)
        analyses = set(filter(None, found))
        # A UPOS that was only ever given by itself still needs an analysis.
        alone = set(tags) - {EMPTY} - {upos for upos, _, _ in analyses}
        analyses |= {(upos, EMPTY, EMPTY) for upos in alone}
        if not analyses:
            return None

        translation = Translation.of(borrowed, trees, found) if borrowed else Translation([])
        translated = translation.analyses
        usage = labels.by_class(
            classes=[lexicon.spelling.token_class(word.form) for word in words],
            tags=tags,
            found=found,
            analyses=analyses,
            borrowed=borrowed,
            translated=translated,
        )
        of_classes = {analysis for each in usage.values() for analysis in each.analyses}
        lessons = lessons_from(entries, words, found)
        first_entry_lead = lead_of_first_entries(entries, words)
        analyses |= {lesson.analysis for lesson in lessons if lesson.analysis}
        new_tags = {lesson.word.upos for lesson in lessons} - {upos for upos, _, _ in analyses}
        analyses |= {(upos, EMPTY, EMPTY) for upos in new_tags}
        inventory = Inventory(analyses | of_classes | set(filter(None, translated)))
        if len(inventory.tags) > MAX_TAGS:
            raise WorkbenchError(
                f"The UPOS column holds {len(inventory.tags):,} different tags, and the limit is "
                f"{MAX_TAGS}. A fine-grained tag set belongs in the XPOS column."
            )

        def numbers(some: Iterable[Analysis | None]) -> Array:
            known = [inventory.numbers[each] if each else ABSENT for each in some]
            return np.array(known, np.int32)

        importance = [1.0 for _ in trees] if weights is None else list(weights)
        importance += [lesson.weight for lesson in lessons]
        tags += [lesson.word.upos for lesson in lessons]
        found += [lesson.analysis for lesson in lessons]
        is_lesson = np.arange(len(importance)) >= len(trees)
        trees = [*trees, *(Sentence([lesson.word]) for lesson in lessons)]
        text = EncodedText.of([tree.forms for tree in trees], lexicon, progress)
        if lessons:
            text = text.without_context(text.words_in(is_lesson))
        adviser = None
        if borrowed:
            advice = BorrowedAdvice(
                theirs=borrowed.inventory,
                own=inventory,
                analyses=numbers(translated),
                gists=translation.gist_numbers(inventory.analyses),
            )
            adviser = Adviser(parts=borrowed, advice=advice)
            text = adviser.advise(text)
        gold = numbers(found)
        upos = np.array([ABSENT if tag == EMPTY else inventory.tags[tag] for tag in tags], np.int32)
        return cls(
            lexicon=lexicon,
            inventory=inventory,
            classes={
                name: Allowed(numbers(sorted(each.analyses)).tolist(), each.examples)
                for name, each in usage.items()
            },
            adviser=adviser,
            only_borrowed=sorted(numbers(set(filter(None, translated)) - analyses).tolist()),
            first_entry_lead=first_entry_lead,
            trees=trees,
            is_lesson=is_lesson,
            importance=np.array(importance, np.float32),
            text=text,
            tags=np.where(gold == ABSENT, upos, inventory.tag_of[gold]),
            analyses=gold,
        )

    def only(self, chosen: Array) -> Self:
        """Return the trees for which `chosen` [sentence] is true."""
        words = self.text.words_in(chosen)
        return replace(
            self,
            trees=list(compress(self.trees, chosen)),
            text=self.text.only(chosen),
            is_lesson=self.is_lesson[chosen],
            importance=self.importance[chosen],
            tags=self.tags[words],
            analyses=self.analyses[words],
        )

    def learn(self, seed: int, progress: Progress) -> TaggerParts:
        parts = self._without_second(lemmas=True, seed=seed, progress=progress.part(0, 0.4))
        parsed = sum(any(word.head is not None for word in tree.words) for tree in self.trees)
        if parsed < _FEW_TREES:
            return parts
        return replace(parts, second=self._second(seed, progress.part(0.4, 1)))

    def in_folds(
        self, use: Callable[[HeldOut], None], *, lemmas: bool, seed: int, progress: Progress
    ) -> None:
        """Hold out each share of the trees in turn, and call `use` with it, on several threads.

        The taggers have no second pass, and learn lemmas only if `lemmas` is true. Each learns
        the whole dictionary.
        """
        numbers = np.arange(len(self.trees))
        tree_count = int(np.count_nonzero(~self.is_lesson))

        def run(fold: int, share: Progress) -> None:
            chosen = (numbers % _FOLDS == fold) & ~self.is_lesson
            others = np.random.default_rng(seed).permutation(numbers[~(chosen | self.is_lesson)])
            taught = self.only(np.isin(numbers, others[:_FOLD_TREES]) | self.is_lesson)
            if (taught.tags != ABSENT).any():
                parts = taught._without_second(lemmas=lemmas, seed=seed, progress=share)
                text = parts.dictionary.look_up(self.text.only(chosen))
                use(HeldOut(chosen=chosen, text=text, parts=parts))

        side_by_side([partial(run, fold) for fold in range(min(_FOLDS, tree_count))], progress)

    def _without_second(self, *, lemmas: bool, seed: int, progress: Progress) -> TaggerParts:
        """Learn every part but the second pass. Without `lemmas`, the lemmatiser stays empty."""
        inventory, spelling = self.inventory, self.lexicon.spelling
        features, entries, has_lessons = templates.WORDS, templates.ENTRIES, self.is_lesson.any()
        if has_lessons:
            features, entries = features.joined(templates.LISTED), entries + templates.RELATIVES
        dictionary, text = TagDictionary.fit(
            self.text,
            entries=entries,
            starts=self._held_out_together(),
            tags=self.tags,
            tag_count=len(inventory.tags),
            lemmas=self._lemma_keys(),
        )
        adviser, borrowed_lemmatiser = None, None
        if self.adviser:
            features = features.joined(templates.ADVICE)
            adviser = replace(
                self.adviser, advice=self.adviser.advice.overruled_by(text, self.tags)
            )
            borrowed_lemmatiser = adviser.parts.lemmatiser
        known = np.flatnonzero(self.analyses != ABSENT)
        prior = np.zeros(inventory.sizes[self.tags[known]].sum(), np.float32)
        if adviser:
            prior = adviser.advice.scores(text, known, self.tags[known])
        first = self._pass(
            text.adding({"tag": tag_attribute(self.tags)}),
            evidence=text.of_words.get("advised_scores"),
            prior=prior,
            features=features,
            schedules=_FIRST,
            least_count=1 if len(text) <= _EVERY_FEATURE else 2,
            seed=seed,
            progress=progress,
        )
        first = replace(first, crf=self._with_counts(first.crf, text))
        probe = None
        if self.lexicon.encoder:
            importance = np.repeat(self.importance, np.diff(text.starts))
            probe = TagProbe.fit(
                text["vectors"], self.tags, len(inventory.tags), importance, seed, progress.quiet()
            )
            if self.lexicon.is_foreign_to_encoder:
                probe = probe.scaled(_FOREIGN_PROBE)
        counts = lemma_examples(self.trees, self.importance.tolist(), spelling) if lemmas else {}
        in_trees = np.where(text.words_in(self.is_lesson), ABSENT, self.analyses)
        borrowed_counts = adviser.word_counts() if adviser else np.zeros(len(inventory.analyses))
        exceptions = exceptional_analyses(
            inventory, text["word"][known], self.analyses[known], borrowed_counts
        )
        return TaggerParts(
            lexicon=self.lexicon,
            inventory=inventory,
            restrictions=Restrictions(
                inventory=inventory,
                classes=self.classes,
                spellings=outvoted_spellings(text, in_trees, spelling),
            ),
            dictionary=dictionary,
            usual=UsualAnalyses.fit(text, in_trees, inventory, exceptions),
            probe=probe,
            adviser=adviser,
            first=first,
            second=None,
            lemmatiser=Lemmatiser.fit(counts, spelling, borrowed=borrowed_lemmatiser, seed=seed),
            calibration=CALIBRATION,
            only_borrowed=self.only_borrowed,
            first_entry_lead=self.first_entry_lead,
        )

    def _with_counts(self, crf: Crf, text: EncodedText) -> Crf:
        """Return the first pass's CRF with counts added, which matter less as the words grow.

        A borrowed tagger or an encoder that knows the language leaves them nothing to add.
        """
        tagged = np.flatnonzero(self.tags != ABSENT)
        fading = min(_FEW_WORDS / len(tagged), 1) ** _FADING
        is_advised = (
            self.adviser is not None
            and np.mean(text["advised_scores"][tagged].argmax(axis=1) == self.tags[tagged])
            > _GOOD_ADVICE
        )
        if is_advised or (self.lexicon.encoder and not self.lexicon.is_foreign_to_encoder):
            fading = 0
        transitions = _COUNTED_TRANSITIONS * fading
        if self.is_lesson.any():
            transitions = max(transitions, _TRANSITIONS_WITH_ENTRIES)
        # Each word counts once with each of its tags, so that the counts suit new words.
        pairs = np.column_stack([text["word"][tagged], self.tags[tagged].astype(np.uint64)])
        places = tagged[np.unique(pairs, axis=0, return_index=True)[1]]
        keys = text.keys(Templates(templates.COUNTED), places)
        crf = crf.with_counted_features(keys, self.tags[places], _COUNTED_FEATURES * fading)
        return crf.with_counted_transitions(self.tags, text.starts, transitions)

    def _held_out_together(self) -> Array:
        """Return the starts of the trees, and of the runs of entries that share a form.

        The tag dictionary leaves each out in turn, so that an entry looks like an unknown word.
        """
        forms = self.text.words[self.text.starts[:-1][self.is_lesson]]
        kept = np.ones(len(self.text.starts), bool)
        kept[np.flatnonzero(self.is_lesson)[1:]] = forms[1:] != forms[:-1]
        return np.asarray(self.text.starts[kept])

    def _second(self, seed: int, progress: Progress) -> Pass:
        """Learn to correct what a first pass makes of sentences that it has not seen.

        It learns from the right trees and not from a parser's, because a corrected tag saves the
        user a fix only on a word whose arc is right too.
        """
        trees = self.only(~self.is_lesson)
        inventory, known = self.inventory, trees.analyses != ABSENT
        # The folds fill these in: the first pass's results for every word, and its list of scores
        # for the right tags of the words whose analysis is known.
        marginals = np.ones((len(known), len(inventory.tags)), np.float32)
        analyses = np.zeros(len(known), np.int32)
        sizes = inventory.sizes[trees.tags[known]]
        prior = np.zeros(sizes.sum(), np.float32)

        def note(fold: HeldOut) -> None:
            words = trees.text.words_in(fold.chosen[~self.is_lesson])
            result = fold.parts.tag_freely(fold.text)
            marginals[words], analyses[words] = result.marginals, result.best.analyses
            places, tags = np.flatnonzero(known[words]), trees.tags[words & known]
            prior[np.repeat(words[known], sizes)] = fold.parts.scores(result.text, places, tags)

        self.in_folds(note, lemmas=False, seed=seed, progress=progress.part(0, 0.7))
        text = trees.text.with_trees(trees.trees)
        return trees._pass(
            text.adding({"tag": tag_attribute(inventory.tag_of[analyses])}),
            evidence=carried(marginals),
            prior=prior,
            features=templates.TREE,
            schedules=_SECOND,
            seed=seed,
            progress=progress.part(0.7, 1),
        )

    def _pass(
        self,
        text: EncodedText,
        *,
        evidence: Array | None,
        prior: Array,
        features: templates.Features,
        schedules: _PassSchedules,
        least_count: int = 2,
        seed: int,
        progress: Progress,
    ) -> Pass:
        """Learn what to add to `evidence` for the tags, and to `prior` for the analyses."""
        of_tags = Templates(features.upos)
        crf = Crf.fit(
            text.keys(of_tags, np.arange(len(text))),
            starts=text.starts,
            labels=self.tags,
            label_count=len(self.inventory.tags),
            importance=self.importance,
            evidence=evidence,
            schedule=schedules.crf,
            least_count=least_count,
            seed=seed,
            progress=progress.part(0, 0.5),
        )
        morphology = Morphology.fit(
            text,
            gold=self.analyses,
            prior=prior,
            inventory=self.inventory,
            features=features,
            importance=self.importance,
            schedule=schedules.morphology,
            seed=seed,
            progress=progress.part(0.5, 1),
        )
        return Pass(templates=of_tags, crf=crf, morphology=morphology)

    def _lemma_keys(self) -> Array:
        """Return the key [word] of each normalised lemma, or 0 where there is no lemma."""
        normalise = self.lexicon.spelling.normalise
        lemmas = [word.lemma for tree in self.trees for word in tree.words]
        return spell(letters(["" if lemma == EMPTY else normalise(lemma) for lemma in lemmas]))
