"""The learnt parts of a tagger, and the order in which they work on a text."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored, stored_number, stored_rows
from workbench.models.encoder.tags import TagProbe
from workbench.models.kernels.tagging import ABSENT
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.tagger import confidence
from workbench.models.tagger.advice import ADVICE_ATTRIBUTES, BorrowedAdvice
from workbench.models.tagger.constraints import BoundWords, Constraints, Given, Restrictions
from workbench.models.tagger.dictionary import TagDictionary
from workbench.models.tagger.entries import EntryFitter
from workbench.models.tagger.fitting import proposable, unusual_features
from workbench.models.tagger.inventory import Analysis, Inventory, tag_attribute
from workbench.models.tagger.lemmas.agreement import morpheme_fit, morpheme_scores
from workbench.models.tagger.lemmas.guesser import Lemmas, Query
from workbench.models.tagger.lemmas.lemmatiser import Lemmatiser, Lemmatises, borrowed_lemmas
from workbench.models.tagger.lemmas.rules import RuleLemmatiser
from workbench.models.tagger.morphology import UsualAnalyses
from workbench.models.tagger.passes import Pass, PassResult, choose
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.tuned import TunedVoter
from workbench.progress import SILENT
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.sentence import EMPTY, ROOT, TAGS, Sentence, Word

#: A given lemma has at least this probability, even with a tag that does not suggest it.
_OTHER_LEMMA = 0.02
#: The second pass starts from the first's log probabilities of the tags, multiplied by this.
_CARRIED = 0.8
#: This is the penalty for features on a retagged word, if most words of its new tag have none.
_AGAINST_UNUSUAL = 8
#: The copies that follow so many writings are kept, with the answers that they remember.
_FOLLOWERS = 3


@dataclass(frozen=True, kw_only=True)
class Adviser:
    """A tagger that learnt from borrowed trees, and the way in which its advice is taken."""

    parts: "TaggerParts"
    advice: BorrowedAdvice

    def advise(self, text: EncodedText) -> EncodedText:
        """Return the text with the advice. The adviser reads it afresh, with its own lexicon."""
        result = self.parts.tag_freely(self.parts.read(text.sentences()))
        return self.advice.added_to(text, result)

    def word_counts(self) -> Array:
        """Return how many borrowed words have each of the user's analyses, as [analysis]."""
        usable = self.advice.analyses != ABSENT
        counts = self.parts.word_counts[usable]
        return np.bincount(self.advice.analyses[usable], counts, len(self.advice.own.analyses))


@dataclass(frozen=True, kw_only=True)
class TaggerParts:
    lexicon: Lexicon
    inventory: Inventory
    restrictions: Restrictions
    dictionary: TagDictionary
    usual: UsualAnalyses
    #: This gives a pretrained encoder's opinion of the tags, if the lexicon has an encoder.
    probe: TagProbe | None
    adviser: Adviser | None
    #: The first pass reads the words. The second also reads their tree, and corrects the first.
    first: Pass
    second: Pass | None
    lemmatiser: Lemmatises
    #: [cell, kind of evidence] These weights turn the probabilities into confidences.
    calibration: Array
    #: This is true if all was learnt from borrowed trees, whose spelling may not be the user's.
    borrowed: bool = False
    #: These are the numbers of the analyses that no tree or entry of the user's has.
    only_borrowed: Sequence[int] = ()
    #: The first of a form's entries in the user's dictionary has this lead over the others.
    first_entry_lead: float = 0.0

    def following(self, writing: Writing) -> "TaggerParts":
        """Return these parts with a lemmatiser that follows this writing. The last are kept."""
        return self._followers(writing)

    @functools.cached_property
    def _followers(self) -> Callable[[Writing], "TaggerParts"]:
        def follower(writing: Writing) -> TaggerParts:
            return replace(self, lemmatiser=self.lemmatiser.following(writing))

        return functools.lru_cache(_FOLLOWERS)(follower)

    def read(self, sentences: Sequence[tuple[str, ...]]) -> EncodedText:
        """Return the forms of these sentences with all the attributes that the first pass reads."""
        text = self.dictionary.look_up(EncodedText.of(sentences, self.lexicon, SILENT))
        if self.adviser:
            return self.adviser.advise(text)
        return text

    def constraints(
        self, text: EncodedText, given: Mapping[int, Given], bound: BoundWords | None = None
    ) -> Constraints:
        """Return what is known of the words. `given` has their settled cells, by place."""
        found = self.restrictions.constraints(text, given, lemma_fit=self._lemma_fit, bound=bound)
        retagged = [place for place, cells in given.items() if cells.upos and cells.feats is None]
        return self._without_invention(found, text, np.array(retagged)) if retagged else found

    def _without_invention(
        self, found: Constraints, text: EncodedText, places: Array
    ) -> Constraints:
        """Keep unusual features from the words at `places`, if their given tags are new to them.

        Such a word looks like one of another tag, so its ending would bring that tag's features.
        """
        places = places[found.tags[places] != ABSENT]
        tags = found.tags[places]
        is_new = self.usual.find(text, places, tags) == ABSENT
        if self.adviser:
            advised = text["advice"][places]
            is_new &= (advised == ABSENT) | (self.inventory.tag_of[advised] != tags)
        old_rows, new_rows = np.unique(found.rows[places[is_new]], return_inverse=True)
        rows = found.rows.copy()
        rows[places[is_new]] = len(found.penalties) + new_rows
        added = found.penalties[old_rows] + self._against_unusual
        return found._replace(rows=rows, penalties=np.concatenate([found.penalties, added]))

    @functools.cached_property
    def word_counts(self) -> Array:
        """[analysis] So many words, borrowed ones among them, have each as their usual analysis."""
        known = range(len(self.inventory.analyses))
        usual = self.usual.analyses
        counts = np.bincount(usual[np.isin(usual, known)], minlength=len(known))
        return counts + self.adviser.word_counts() if self.adviser else counts

    @functools.cached_property
    def _against_unusual(self) -> Array:
        return np.float32(_AGAINST_UNUSUAL) * unusual_features(self.inventory, self.word_counts)

    @functools.cached_property
    def fitter(self) -> EntryFitter:
        return EntryFitter(self.inventory, self.first_entry_lead)

    def proposable(self, language: str) -> list[Analysis]:
        """Return each of the inventory's analyses as it may be proposed for this language."""
        if language not in self._proposable:
            analyses = self.inventory.analyses
            if self.borrowed:
                # Each treebank has XPOS tags of its own, and nothing shows yet that they are hers.
                analyses = [(u, x if u == EMPTY else EMPTY, feats) for u, x, feats in analyses]
            self._proposable[language] = proposable(analyses, self.only_borrowed, language)
        return self._proposable[language]

    @functools.cached_property
    def _proposable(self) -> dict[str, list[Analysis]]:
        return {}

    def tag_freely(self, text: EncodedText) -> PassResult:
        """Make the first pass over a text in which no cell is settled."""
        return self.tag(text, self.constraints(text, {}))

    def tag(
        self, text: EncodedText, constraints: Constraints, voter: TunedVoter | None = None
    ) -> PassResult:
        """Make the first pass. A `voter` needs its reading of the text as the attribute "tuned"."""
        evidence = np.zeros((len(text), len(self.inventory.tags)), np.float32)
        if self.probe:
            evidence += self.probe.evidence(text["vectors"])
        if self.adviser:
            evidence += text["advised_scores"]
        marginals = self.first.marginals(text, evidence, constraints)
        if voter:
            marginals = voter.tags(text["tuned"], marginals)
        tags, places = marginals.argmax(axis=1), np.arange(len(text))
        text = text.adding({"tag": tag_attribute(tags)})
        scores = self._first_scores(text, places, tags, voter)
        best = choose(self.inventory, scores, places=places, tags=tags, constraints=constraints)
        return PassResult(marginals=marginals, best=best, text=text)

    def revise(
        self,
        first: PassResult,
        trees: Sequence[Sentence],
        constraints: Constraints,
        voter: TunedVoter | None = None,
    ) -> PassResult:
        """Make the second pass, if there is one, over the text whose sentences are `trees`."""
        if not self.second:
            return first
        inventory, places = self.inventory, np.arange(len(first.text))
        text = first.text.with_trees(trees)
        text = text.adding(inventory.feature_attributes(first.best.analyses))
        marginals = self.second.marginals(text, carried(first.marginals), constraints)
        tags, before = marginals.argmax(axis=1), inventory.tag_of[first.best.analyses]
        # Nearly all words keep their tag, so the first pass's scores of their analyses still hold.
        same = tags == before
        kept = np.repeat(same, inventory.sizes[tags])
        scores = np.empty(len(kept), np.float32)
        scores[kept] = first.best.scores[np.repeat(same, inventory.sizes[before])]
        scores[~kept] = self._first_scores(text, places[~same], tags[~same], voter)
        scores = self.second.morphology.scores(text, places, tags, prior=scores)
        best = choose(inventory, scores, places=places, tags=tags, constraints=constraints)
        return PassResult(marginals=marginals, best=best, text=text)

    def scores(
        self, text: EncodedText, places: Array, tags: Array, voter: TunedVoter | None = None
    ) -> Array:
        """Return the list of scores that the words at `places` would have with these `tags`.

        The second pass adds to them if the text has been through it.
        """
        scores = self._first_scores(text, places, tags, voter)
        if self.second and "relation" in text.of_words:
            return self.second.morphology.scores(text, places, tags, prior=scores)
        return scores

    def _first_scores(
        self, text: EncodedText, places: Array, tags: Array, voter: TunedVoter | None
    ) -> Array:
        prior = self.usual.scores(self.inventory, text, places, tags)
        if self.adviser:
            prior += self.adviser.advice.scores(text, places, tags)
        prior += morpheme_scores(self.lemmatiser, self.inventory, text, places, tags)
        scores = self.first.morphology.scores(text, places, tags, prior=prior)
        if voter:
            return voter.analyses(text["tuned"][places], tags, scores)
        return scores

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        """Return the possible lemmas for each form, UPOS and FEATS, the likeliest first."""
        if self.borrowed:
            return borrowed_lemmas(self.lemmatiser, queries, self.lexicon.spelling)
        return self.lemmatiser.lemmas(queries)

    def _lemma_fit(self, form: str, lemma: str) -> Array:
        """Return how well each analysis goes with this lemma of this form, as [analysis]."""
        inventory, lemmatiser = self.inventory, self.lemmatiser
        # FEATS can tell the lemmas of a seen form apart. For an unseen form they are left out,
        # since a guess for each analysis would be slow.
        seen = {upos for upos in inventory.tags if lemmatiser.has_seen(form, upos)}
        queries = [
            (form, upos, feats if upos in seen else EMPTY) for upos, _, feats in inventory.analyses
        ]
        shares = np.array([lemmas.get(lemma, 0) for lemmas in lemmatiser.lemmas(queries)])
        had_tag = self.dictionary.tags(self.lexicon.spelling.normalise(lemma))
        fit = (shares + _OTHER_LEMMA) * (had_tag[inventory.tag_of] + _OTHER_LEMMA)
        return fit * morpheme_fit(lemmatiser, inventory, lemma)

    @functools.cached_property
    def constant_cells(self) -> Array:
        """[cell] This is true for a column that can have only one value, as an empty one does."""
        analyses = self.proposable("") if self.borrowed else self.inventory.analyses
        columns = zip(*analyses, strict=True)
        return np.array([self.lemmatiser.is_empty, *(len(set(each)) == 1 for each in columns)])

    def check(self) -> None:
        """Fail now, and not in the middle of a job, if a stored template names no attribute."""
        word = Word("a", head=ROOT, deprel="root")
        # An empty lexicon has the same attributes, and needs no encoder to be loaded.
        text = self.dictionary.look_up(EncodedText.of([(word.form,)], Lexicon.learn([]), SILENT))
        names = ["tag"]
        if self.adviser:
            names += ADVICE_ATTRIBUTES
        text = text.adding(dict.fromkeys(names, np.ones(1, np.uint64)))
        self.first.check(text)
        if self.second:
            text = text.adding(self.inventory.feature_attributes(np.zeros(1, int)))
            self.second.check(text.with_trees([Sentence([word])]))
        self.lemmas([(word.form, EMPTY, EMPTY)])

    def state(self, held: "TaggerParts | None" = None) -> State:
        """Return what to store, without the adviser if the model has it elsewhere as `held`."""
        adviser = None
        if self.adviser:
            adviser = self.adviser.advice.state() | {"parts": None}
            if self.adviser.parts is not held:
                adviser["parts"] = self.adviser.parts.state_with_lexicon()
        return self.restrictions.state() | {
            "analyses": [list(each) for each in self.inventory.analyses],
            "dictionary": self.dictionary.state(),
            "usual": self.usual.state(),
            "probe": self.probe and self.probe.state(),
            "adviser": adviser,
            "first": self.first.state(),
            "second": self.second and self.second.state(),
            "lemmatiser": self.lemmatiser.state(),
            "calibration": self.calibration,
            "borrowed": self.borrowed,
            "only_borrowed": list(self.only_borrowed),
            "first_entry_lead": self.first_entry_lead,
        }

    def state_with_lexicon(self) -> State:
        return self.state() | {"lexicon": self.lexicon.state()}

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon, held: "TaggerParts | None" = None) -> Self:
        """`lexicon` and `held` stand in for the lexicon and adviser, if the state has none."""
        if "lexicon" in state:
            lexicon = Lexicon.restore(state["lexicon"])
        analyses = stored_rows(state, "analyses", str, str, str)
        inventory = Inventory(analyses)
        require(inventory.analyses == analyses)

        probe = adviser = second = None
        if lexicon.encoder:
            probe = TagProbe.restore(state["probe"], lexicon.encoder.width, len(inventory.tags))
        if kept := state["adviser"]:
            if kept["parts"] or not held:
                held = cls.restore(kept["parts"], lexicon)
            advice = BorrowedAdvice.restore(kept, theirs=held.inventory, own=inventory)
            adviser = Adviser(parts=held, advice=advice)
        if state["second"]:
            second = Pass.restore(state["second"], inventory)
        usual = UsualAnalyses.restore(state["usual"], inventory)
        only_borrowed = state["only_borrowed"]
        require(all(number in range(len(analyses)) for number in only_borrowed))
        return cls(
            lexicon=lexicon,
            inventory=inventory,
            restrictions=Restrictions.restore(state, inventory),
            dictionary=TagDictionary.restore(state["dictionary"], len(inventory.tags)),
            usual=usual,
            probe=probe,
            adviser=adviser,
            first=Pass.restore(state["first"], inventory),
            second=second,
            lemmatiser=_restore_lemmatiser(state["lemmatiser"], lexicon, adviser),
            calibration=stored(state, "calibration", np.float32, len(TAGS), confidence.KINDS),
            borrowed=bool(state["borrowed"]),
            only_borrowed=only_borrowed,
            first_entry_lead=stored_number(state, "first_entry_lead"),
        )


def _restore_lemmatiser(state: State, lexicon: Lexicon, adviser: Adviser | None) -> Lemmatises:
    """Return the kind of lemmatiser that was stored: one with examples, or one with rules."""
    if "examples" not in state:
        return RuleLemmatiser(state, lexicon.spelling)
    borrowed = adviser.parts.lemmatiser if adviser else None
    return Lemmatiser.restore(state, lexicon.spelling, borrowed)


def carried(marginals: Array) -> Array:
    """Turn the first pass's probabilities [word, tag] into the scores that the second adds to."""
    return np.float32(_CARRIED) * np.log(marginals + np.float32(1e-5))
