"""The learnt parts of a tagger, and what they make of a text."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored, stored_rows, within
from workbench.models.encoder.tags import TagProbe
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger import confidence
from workbench.models.tagger.classes import token_class
from workbench.models.tagger.dictionary import Dictionary
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.keys import KeyTable
from workbench.models.tagger.lemmas.guesser import Lemmas, Query
from workbench.models.tagger.lemmas.lemmatiser import Lemmatiser, Lemmatises, borrowed_lemmas
from workbench.models.tagger.lemmas.rules import RuleLemmatiser
from workbench.models.tagger.morphology import Usual, favouring, tag_attribute
from workbench.models.tagger.passes import Choice, Constraints, Pass, choose
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.tuned import TunedVoter
from workbench.progress import SILENT
from workbench.treebank.sentence import EMPTY, ROOT, TAGS, Sentence, Word

#: Penalties, in the units of a log probability. A given cell outweighs a class's convention.
_AGAINST_CLASS = 30
_AGAINST_GIVEN = 100
_AGAINST_FEATURE = 3
#: With n examples, about one token of a class in n + this many is of a kind not yet seen.
_EXCEPTIONS = 10
#: The probability left for a given lemma with a tag that does not suggest it.
_OTHER_LEMMA = 0.02
#: A borrowed tagger's probabilities count with this power, and never as less than the floor.
_TRUST = 0.8
_ADVICE_FLOOR = 1e-3
_ADVICE = ("advised", "advised_sure", "advised_analysis")
_ADVICE_BONUS = 3.5
#: Added to the score of the tag that the user gave a word against the advice.
_OVERRULING = 6.0
#: The first pass's probabilities of the tags count with this power in the second.
_CARRIED = 0.8


class Given(NamedTuple):
    """The cells of a word that the others must agree with. None is open."""

    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None


class ClassAnalyses(NamedTuple):
    """The analyses that a class of tokens may have, and how many examples showed them."""

    analyses: list[int]
    examples: int


class Tagged(NamedTuple):
    #: [word, tag]
    marginals: Array
    choice: Choice
    #: The text, with the first pass's results as attributes.
    text: EncodedText


@dataclass(frozen=True)
class Adviser:
    """A tagger that learnt from borrowed trees. Another learns when to follow it."""

    stages: "Stages"
    #: For each of its analyses, the one that it stands for in the advised tagger, or ABSENT.
    analyses: Array
    #: The words whose tag the user has put right: their keys, and those tags.
    overruled: KeyTable = field(default_factory=lambda: KeyTable(np.zeros(0, np.uint64)))
    instead: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    def overruled_by(self, text: EncodedText, tags: Array) -> Self:
        """Note the words that always have one tag here, and were mostly advised another.

        `text` holds the advice. One example is too few for a word to get weights of its own.
        """
        known = tags != ABSENT
        keys, words = np.unique(text["word"][known], return_inverse=True)
        counts = np.zeros((len(keys), text["advised_scores"].shape[1]), np.int32)
        np.add.at(counts, (words, tags[known]), 1)
        wrong = np.bincount(
            words, (text["advised_scores"].argmax(axis=1) != tags)[known], len(keys)
        )
        chosen = ((counts > 0).sum(axis=1) == 1) & (2 * wrong >= counts.sum(axis=1)) & (keys != 0)
        instead = counts[chosen].argmax(axis=1).astype(np.int32)
        return replace(self, overruled=KeyTable(keys[chosen]), instead=instead)

    def advise(self, text: EncodedText, inventory: Inventory) -> EncodedText:
        stages, forms = self.stages, np.array(text.forms, object)[text.words].tolist()
        own = stages.read([tuple(forms[a:b]) for a, b in pairwise(text.starts.tolist())])
        marginals, choice, _ = stages.tag(own, stages.constraints(own, {}))
        best, usable = choice.analyses, self.analyses != ABSENT
        same = np.zeros((len(stages.inventory.tags), len(inventory.tags)), np.float32)
        same[stages.inventory.tag_of[usable], inventory.tag_of[self.analyses[usable]]] = 1
        sure = np.digitize(marginals.max(axis=1), [0.6, 0.9, 0.99])
        scores = np.float32(_TRUST) * np.log(marginals @ same + _ADVICE_FLOOR)
        rows = self.overruled.find(text["word"])
        scores[rows != ABSENT, self.instead[rows[rows != ABSENT]]] += _OVERRULING
        return text.adding(
            {
                "advised": tag_attribute(stages.inventory.tag_of[best]),
                "advised_sure": tag_attribute(sure),
                "advised_analysis": tag_attribute(best),
                "advised_scores": scores,
                "advice": self.analyses[best],
            }
        )


@dataclass(frozen=True)
class Stages:
    lexicon: Lexicon
    inventory: Inventory
    conventions: dict[str, ClassAnalyses]
    dictionary: Dictionary
    usual: Usual
    probe: TagProbe | None
    adviser: Adviser | None
    #: The pass that reads the words, and the one that also reads their tree.
    first: Pass
    second: Pass | None
    lemmatiser: Lemmatises
    calibration: Array
    #: Whether another tool's lemma, XPOS or FEATS narrows the other cells, as the user's do.
    heeds_tools: bool = True
    #: Whether all this was learnt from borrowed trees, whose habits of spelling are not the user's.
    borrowed: bool = False

    def read(self, sentences: Sequence[tuple[str, ...]]) -> EncodedText:
        text = self.dictionary.look_up(EncodedText.of(sentences, self.lexicon, SILENT))
        return self.adviser.advise(text, self.inventory) if self.adviser else text

    def tag(
        self, text: EncodedText, constraints: Constraints, voter: TunedVoter | None = None
    ) -> Tagged:
        """The first pass."""
        evidence = np.zeros((len(text), len(self.inventory.tags)), np.float32)
        if self.probe:
            evidence += self.probe.evidence(text["vectors"])
        if self.adviser:
            evidence += text["advised_scores"]
        marginals = self.first.marginals(text, evidence, constraints)
        if voter:
            marginals = voter.tags(text["tuned"], marginals)
        tags, every = marginals.argmax(axis=1), np.arange(len(text))
        text = text.adding({"tag": tag_attribute(tags)})
        scores = self.first_scores(text, every, tags, voter)
        return Tagged(marginals, choose(self.inventory, scores, every, tags, constraints), text)

    def revise(
        self,
        first: Tagged,
        trees: Sequence[Sentence],
        constraints: Constraints,
        voter: TunedVoter | None,
    ) -> Tagged:
        """The second pass, if there is one."""
        if not self.second:
            return first
        inventory, every = self.inventory, np.arange(len(first.text))
        text = first.text.with_trees(trees).adding(agreeing(inventory, first.choice.analyses))
        marginals = self.second.marginals(text, carried(first.marginals), constraints)
        tags, before = marginals.argmax(axis=1), inventory.tag_of[first.choice.analyses]
        # Nearly all words keep their tag, and so the first pass's scores.
        same, sizes = tags == before, np.diff(inventory.bounds)
        kept = np.repeat(same, sizes[tags])
        scores = np.empty(len(kept), np.float32)
        scores[kept] = first.choice.scores[np.repeat(same, sizes[before])]
        scores[~kept] = self.first_scores(text, every[~same], tags[~same], voter)
        scores = self.second.morphology.scores(text, every, tags, scores)
        return Tagged(marginals, choose(inventory, scores, every, tags, constraints), text)

    def first_scores(
        self, text: EncodedText, places: Array, tags: Array, voter: TunedVoter | None
    ) -> Array:
        """Those of the analyses of the words at these places, if they have these tags."""
        prior = favouring(
            self.inventory, tags, self.usual.find(text, places, tags), self.usual.bonus
        )
        prior += advised(self.inventory, text, places, tags)
        scores = self.first.morphology.scores(text, places, tags, prior)
        if voter:
            return voter.analyses(text["tuned"][places], tags, scores)
        return scores

    def scores(
        self, text: EncodedText, places: Array, tags: Array, voter: TunedVoter | None
    ) -> Array:
        """As `first_scores`, with the second pass's too if the text has been revised."""
        scores = self.first_scores(text, places, tags, voter)
        if self.second and "relation" in text.of_words:
            return self.second.morphology.scores(text, places, tags, scores)
        return scores

    def constraints(self, text: EncodedText, given: Mapping[int, Given]) -> Constraints:
        """`given` has, by their places, the words of which some cell is settled."""
        rows, tags = self._classes(text), np.full(len(text), ABSENT, np.int32)
        penalties = list(self._class_penalties)
        made: dict[tuple[int, str | None, Given], int] = {}
        for place, cells in given.items():
            if cells.upos and cells.upos != EMPTY:
                tags[place] = self.inventory.tags.get(cells.upos, ABSENT)
            if cells.lemma == EMPTY or (cells.upos and cells.feats):
                cells = cells._replace(lemma=None)
            if cells.lemma or cells.xpos or cells.feats:
                key = int(rows[place]), cells.lemma and text.forms[text.words[place]], cells
                if key not in made:
                    made[key] = len(penalties)
                    penalties.append(penalties[key[0]] + self._penalties(key[1], cells))
                rows[place] = made[key]
        return Constraints(tags, rows, np.array(penalties, np.float32))

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        """For each form, UPOS and FEATS, the likeliest lemma and then any others."""
        if self.borrowed:
            return borrowed_lemmas(self.lemmatiser, queries, self.lexicon.spelling)
        return self.lemmatiser.lemmas(queries)

    def trust(self, text: EncodedText) -> Array:
        """For each word, the probability that it is no exception to its class's convention."""
        examples = np.array([np.inf, *(each.examples for each in self.conventions.values())])
        return (1 - 1 / (examples + _EXCEPTIONS))[self._classes(text)]

    @functools.cached_property
    def settled(self) -> Array:
        """Whether the lemma, UPOS, XPOS and FEATS each have one value, as in an empty column."""
        columns = [len(set(values)) == 1 for values in zip(*self.inventory.analyses, strict=True)]
        return np.array([self.lemmatiser.is_empty, *columns])

    @property
    def softening(self) -> float:
        """The power that brings the CRF's probabilities near to the truth."""
        return float(self.calibration[1, confidence.OF_TAG])

    def _classes(self, text: EncodedText) -> Array:
        """Each word's place among the conventions, from 1; 0 for an ordinary word."""
        rows = {name: row for row, name in enumerate(self.conventions, 1)}
        return np.array([rows.get(token_class(f), 0) for f in text.forms], np.int32)[text.words]

    @functools.cached_property
    def _class_penalties(self) -> Array:
        penalties = np.zeros((len(self.conventions) + 1, len(self.inventory.analyses)), np.float32)
        for row, convention in zip(penalties[1:], self.conventions.values(), strict=True):
            row[:] = _AGAINST_CLASS
            row[convention.analyses] = 0
        return penalties

    def _penalties(self, form: str | None, given: Given) -> Array:
        cells, features = self.inventory.differences(given.xpos, given.feats)
        penalties = np.float32(_AGAINST_GIVEN) * (cells - cells.min()) + _AGAINST_FEATURE * features
        if form and given.lemma:
            penalties -= np.log(self._likelihoods(form, given.lemma))
        return penalties

    def _likelihoods(self, form: str, lemma: str) -> Array:
        """How well each analysis goes with this lemma of this form."""
        inventory, lemmatiser = self.inventory, self.lemmatiser
        # FEATS tell apart the lemmas of a seen form. To ask for each of an unseen one is slow.
        seen = {upos for upos in inventory.tags if lemmatiser.has_seen(form, upos)}
        queries = [(form, u, feats if u in seen else EMPTY) for u, _, feats in inventory.analyses]
        shares = np.array([lemmas.get(lemma, 0) for lemmas in lemmatiser.lemmas(queries)])
        tags = self.dictionary.tags(self.lexicon.spelling.normalise(lemma))
        return (shares + _OTHER_LEMMA) * (tags[inventory.tag_of] + _OTHER_LEMMA)

    def state(self, held: "Stages | None" = None) -> State:
        """An adviser's stages are left out if they are `held` elsewhere in the model."""
        adviser = self.adviser and {
            "stages": None if self.adviser.stages is held else self.adviser.stages.whole_state(),
            "analyses": self.adviser.analyses,
            "overruled": self.adviser.overruled.keys,
            "instead": self.adviser.instead,
        }
        return {
            "analyses": [list(each) for each in self.inventory.analyses],
            "conventions": [[name, *each] for name, each in self.conventions.items()],
            "dictionary": self.dictionary.state(),
            "usual": self.usual.state(),
            "probe": self.probe and self.probe.state(),
            "adviser": adviser,
            "first": self.first.state(),
            "second": self.second and self.second.state(),
            "lemmatiser": self.lemmatiser.state(),
            "calibration": self.calibration,
            "heeds_tools": self.heeds_tools,
            "borrowed": self.borrowed,
        }

    def check(self) -> None:
        """Fail now, and not in the middle of a job, if a stored template names no attribute."""
        word, one = Word("a", head=ROOT, deprel="root"), np.ones(1, np.uint64)
        text = self.dictionary.look_up(EncodedText.of([(word.form,)], Lexicon.learn([]), SILENT))
        text = text.adding(dict.fromkeys(["tag", *(_ADVICE if self.adviser else ())], one))
        revised = text.with_trees([Sentence([word])]).adding(
            agreeing(self.inventory, np.zeros(1, int))
        )
        for each, own in ((self.first, text), (self.second, revised)):
            if each:
                for templates in (
                    each.templates,
                    each.morphology.templates,
                    each.morphology.shared_templates,
                ):
                    list(own.keys(templates, np.zeros(1, int)))
        self.lemmas([(word.form, EMPTY, EMPTY)])

    def whole_state(self) -> State:
        return self.state() | {"lexicon": self.lexicon.state()}

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon | None, held: "Stages | None" = None) -> Self:
        """Without a `lexicon`, the state is a whole one."""
        lexicon = lexicon or Lexicon.restore(state["lexicon"])
        analyses = stored_rows(state, "analyses", str, str, str)
        inventory = Inventory(analyses)
        require(inventory.analyses == analyses)
        rows = stored_rows(state, "conventions", str, list, int)
        require(all(number in range(len(analyses)) for row in rows for number in row[1]))
        size, adviser, lemmas = len(inventory.tags), None, state["lemmatiser"]
        if kept := state["adviser"]:
            stages = held if held and not kept["stages"] else cls.restore(kept["stages"], None)
            numbers = stored(kept, "analyses", np.int32, len(stages.inventory.analyses))
            require(((numbers >= ABSENT) & (numbers < len(analyses))).all())
            overruled = KeyTable(stored(kept, "overruled", np.uint64, None))
            instead = stored(kept, "instead", np.int32, len(overruled))
            require(within(instead, 0, size))
            adviser = Adviser(stages, numbers, overruled, instead)
        return cls(
            lexicon,
            inventory,
            {name: ClassAnalyses(*rest) for name, *rest in rows},
            Dictionary.restore(state["dictionary"], size),
            Usual.restore(state["usual"]),
            TagProbe.restore(state["probe"], lexicon.encoder.width, size)
            if lexicon.encoder
            else None,
            adviser,
            Pass.restore(state["first"], inventory),
            state["second"] and Pass.restore(state["second"], inventory),
            Lemmatiser.restore(
                lemmas, lexicon.spelling, adviser.stages.lemmatiser if adviser else None
            )
            if "examples" in lemmas
            else RuleLemmatiser(lemmas, lexicon.spelling),
            stored(state, "calibration", np.float32, len(TAGS), confidence.KINDS),
            bool(state["heeds_tools"]),
            bool(state["borrowed"]),
        )


def carried(marginals: Array) -> Array:
    """The first pass's probabilities of the tags, as the second pass's evidence."""
    return np.float32(_CARRIED) * np.log(marginals + np.float32(1e-5))


def agreeing(inventory: Inventory, analyses: Array) -> dict[str, Array]:
    """The first pass's features, as attributes that other words may agree with."""
    return {f"feature#{n}": keys[analyses] for n, keys in enumerate(inventory.feature_keys)}


def advised(inventory: Inventory, text: EncodedText, places: Array, tags: Array) -> Array:
    """Scores that favour the analysis that a borrowed tagger gave, if there is one."""
    advice = text["advice"][places] if "advice" in text.of_words else np.full(len(tags), ABSENT)
    return favouring(inventory, tags, advice, _ADVICE_BONUS)
