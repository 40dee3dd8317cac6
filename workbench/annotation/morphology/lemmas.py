"""The lemmas that are offered for a word, before and while the user types one."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import islice
from math import exp
from typing import TYPE_CHECKING

from workbench.annotation.morphology.evidence import WordEvidence
from workbench.annotation.morphology.ranking import lemma_probabilities, models_analyses
from workbench.annotation.morphology.usage import Bundle, ProjectUsage, usage_of
from workbench.project.project import Project
from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

#: There is one lemma for each digit key.
_OFFERED = 9
#: So many spelt-out lemmas are weighed.
_SPELT_OUT = 40
#: A spelt-out lemma counts this much beside one of the model's, and this many times more if known.
_OF_SPELLING, _IF_KNOWN = 1.0, 8.0
#: A known lemma that is just like the form counts this much. A less similar one counts far less.
_OF_KNOWN, _STEEPNESS = 0.1, 6
#: At most so many known lemmas are compared with the form.
_COMPARED = 30


class LemmaChoices:
    """The lemmas for one word, given its tag."""

    def __init__(
        self, project: Project, own_id: int, model: "Model | None", sentence: Sentence, word: int
    ) -> None:
        self._project, self._own_id = project, own_id
        self._knowledge = project.knowledge.current()
        # The model is asked about this word as it is tagged now, whoever gave its lemma.
        asked = sentence.copy()
        row = asked.words[word - 1]
        self._upos, self._present = row.upos, row.lemma
        row.credit([Cell.LEMMA], Author.MODEL)
        if row.upos != EMPTY:
            row.credit([Cell.UPOS], Author.PERSON)
        likely = models_analyses(model, asked, word)
        with usage_of(project, self._knowledge, own_id) as usage:
            evidence = WordEvidence(usage, self._knowledge, likely, sentence, word)
            self._likely = lemma_probabilities(evidence, Bundle(*evidence.present[1:]))
            self._form = usage.own.writing.plain(evidence.form)
            # A digit takes a lemma from the list, so there is none where digits may be typed.
            spellings = [self._form, self._present, *self._likely]
            self._has_digits = usage.own.numbers_lemmas or any(map(str.isdigit, "".join(spellings)))

    def beginning(self, typed: str) -> list[str]:
        """Return the likeliest lemmas that begin with this text, other than the present one."""
        if self._has_digits:
            return []
        scores = defaultdict(float, self._likely)
        scores[self._form] += 0
        with usage_of(self._project, self._knowledge, self._own_id) as usage:
            known = usage.own.lemmas[""]
            spelt = usage.own.completer().completions(self._form, self._upos, typed)
            for lemma, log_probability in islice(spelt, _SPELT_OUT):
                weight = _OF_SPELLING * (_IF_KNOWN if lemma in known else 1)
                scores[lemma] += weight * exp(log_probability)
            for lemma, likeness in self._known(usage, typed).items():
                scores[lemma] += _OF_KNOWN * likeness**_STEEPNESS
        left_out = (self._present, EMPTY)
        fitting = [each for each in scores if each.startswith(typed) and each not in left_out]
        return sorted(fitting, key=lambda each: -scores[each])[:_OFFERED]

    def _known(self, usage: ProjectUsage, typed: str) -> dict[str, float]:
        """Return the lemmas of the trees and the dictionary, and how like the form each is."""
        key = usage.own.writing.key
        listed = [entry.lemma for entry in self._knowledge.dictionary if entry.lemma]
        known = [*usage.own.lemmas[self._upos], *listed, *usage.borrowed.lemmas[self._upos]]
        if typed:
            known += usage.own.lemmas[""]
        fitting = [lemma for lemma in dict.fromkeys(known) if lemma.startswith(typed)]
        letters = set(key(self._form))
        fitting.sort(key=lambda lemma: len(letters.symmetric_difference(key(lemma))))
        matcher = SequenceMatcher(None, b=key(self._form))
        found = {}
        for lemma in fitting[:_COMPARED]:
            matcher.set_seq1(key(lemma))
            found[lemma] = matcher.ratio()
        return found
