"""The lemmatiser recalls a seen form's lemma, follows a class's convention, or else guesses."""

import copy
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

from workbench.models.arrays import State, stored_rows, stored_texts
from workbench.models.spelling import Spelling, shape, unpointed
from workbench.models.tagger.lemmas.citation import Endings, changed_endings, with_own_endings
from workbench.models.tagger.lemmas.examples import case_shown, writing_shown
from workbench.models.tagger.lemmas.guesser import Guesser, Lemmas, Query
from workbench.models.tagger.lemmas.morphemes import Morphemes
from workbench.models.tagger.lemmas.rewrites import Lemmatised
from workbench.treebank.knowledge.writing import USUAL_WRITING, Writing
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text import folding
from workbench.treebank.text.letters import LETTERS

#: The answers to about so many queries are remembered.
_REMEMBERED = 100_000
#: An example with other FEATS than the query's counts this much.
_OTHER_FEATS = 0.02
#: An example that is not written letter for letter as the query's form counts this much.
_OTHER_SPELLING = 0.5
#: A token of a class without examples is its own lemma about this often.
_OWN_LEMMA = 0.75
#: A class of tokens may get its lemmas in any of these ways. In a tie the earlier one wins.
_WAYS: list[Callable[[str, Writing], str]] = [
    lambda form, _: form,
    lambda form, writing: writing.lower(form),
    lambda form, _: form.lstrip("#@") or form,
    lambda form, writing: writing.lower(form.lstrip("#@")) or form,
    lambda form, _: form[:1],
]
#: A numbered stand-in for a private word, as anonymised trees and exported models have them.
_STAND_IN = re.compile(r"(?:user|url|email|phone)\d+", re.IGNORECASE)
#: The first letter of each pair may have been typed for the second.
_DOUBTFUL = {
    (each.either, meant) for each in LETTERS.digraphs for meant in (each.letter, each.plain)
}
#: A convention is filed under this in place of a UPOS if it holds for any.
_ANY_UPOS = ""


class Lemmatises(Protocol):
    """What the tagger needs of a lemmatiser."""

    #: This is true if it was shown no lemmas.
    is_empty: bool
    #: This fits lemmas to an XPOS, in a treebank where both list a word's morphemes.
    morphemes: Morphemes

    def following(self, writing: Writing) -> Self:
        """Return a copy whose lemmas follow this writing. It starts with nothing remembered."""

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        """Return the possible lemmas for each query, the likeliest first."""

    def has_seen(self, form: str, upos: str) -> bool: ...

    def state(self) -> State: ...


class _LemmaConvention(NamedTuple):
    """How the tokens of one class get their lemmas, and how often that is right."""

    lemma_of: Callable[[str, Writing], str]
    probability: float


class Lemmatiser:
    def __init__(
        self,
        counts: Mapping[Lemmatised, float],
        guesser: Guesser,
        borrowed: Lemmatises | None,
        endings: Endings,
    ) -> None:
        """The `borrowed` lemmatiser's advice is taken with these `endings` changed."""
        self._endings = endings
        self._counts, self._guesser, self._borrowed = counts, guesser, borrowed
        self._spelling = guesser.spelling
        self.is_empty = not counts
        # The examples are filed under a spelling that look-alikes share, and their UPOS.
        self._seen: defaultdict[tuple[str, str], list[Lemmatised]] = defaultdict(list)
        for example in counts:
            self._seen[self._spelling.cased(example.form), example.upos].append(example)
        self._remembered: dict[Query, Lemmas] = {}
        self.morphemes = Morphemes(counts)
        self._shown = list(writing_shown(counts))
        self._writing = Writing(self._shown)
        self._known_lemmas = Counter(each.lemma for each in counts)

    @classmethod
    def fit(
        cls,
        counts: Mapping[Lemmatised, float],
        spelling: Spelling,
        *,
        borrowed: Lemmatises | None,
        seed: int,
    ) -> Self:
        """Learn from examples and their counts. The `borrowed` lemmatiser advises the guesses."""
        examples = _ordinary(counts, spelling)
        queries = [(each.form, each.upos, each.feats) for each in examples]
        advice = _advice(borrowed, queries, spelling)
        endings = changed_endings(examples, advice) if advice else {}
        advice = advice and with_own_endings(advice, queries, endings)
        guesser = Guesser.fit(examples, spelling, case=case_shown(counts), advice=advice, seed=seed)
        return cls(counts, guesser, borrowed, endings)

    def following(self, writing: Writing) -> Self:
        follower = copy.copy(self)
        follower._writing = Writing([*self._shown, *writing.settings.values()])
        follower._borrowed = self._borrowed and self._borrowed.following(follower._writing)
        follower._remembered = {}
        return follower

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        if self.is_empty:
            return [{EMPTY: 1.0} for _ in queries]
        if len(self._remembered) > _REMEMBERED:
            self._remembered = {}
        # Another thread may replace the dictionary meanwhile, so this call keeps to one.
        known = self._remembered
        unseen: dict[Query, Query] = {}
        for query in dict.fromkeys([query for query in queries if query not in known]):
            form, upos, feats = query
            lemmas = self._recalled(form, upos, feats)
            if not lemmas and (plain := self._plain_form(form)) != form:
                form = plain
                lemmas = self._recalled(form, upos, feats)
            lemmas = lemmas or self._by_convention(form, upos)
            if lemmas and (lemmas := self._tidied(lemmas, form)):
                known[query] = lemmas
            else:
                unseen[query] = form, upos, feats
        if unseen:
            asked = list(unseen.values())
            advice = _advice(self._borrowed, asked, self._spelling)
            advice = advice and with_own_endings(advice, asked, self._endings)
            guesses = self._guesser.guess(asked, advice, self._writing)
            for (query, (form, _, _)), lemmas in zip(unseen.items(), guesses, strict=True):
                known[query] = self._tidied(lemmas, form) or {form: _OWN_LEMMA}
        return [known[query] for query in queries]

    def has_seen(self, form: str, upos: str) -> bool:
        return (self._spelling.cased(form), upos) in self._seen

    def _plain_form(self, form: str) -> str:
        """Return the form in the language's usual letters.

        A letter from another keyboard may stand for either of two, as ه does for ہ and ھ. The
        forms in the examples then say which.
        """
        plain = self._writing.plain(form)
        if plain == form:
            return form
        typed = USUAL_WRITING.plain(form)
        meant = self._seen_loosely.get(self._spelling.loose(typed))
        if meant is None:
            return plain
        return "".join(
            self._writing.plain(known) if old != new and (old, known) in _DOUBTFUL else new
            for old, new, known in zip(typed, plain, meant, strict=True)
        )

    @functools.cached_property
    def _seen_loosely(self) -> dict[str, str]:
        """This is the commonest seen form for each spelling without digraphs."""
        rarest_first = sorted(self._counts, key=self._counts.__getitem__)
        return {self._spelling.loose(each.form): each.form for each in rarest_first}

    def _tidied(self, lemmas: Lemmas, form: str) -> Lemmas:
        """Return the lemmas in their usual spelling, without the stand-ins of other words."""
        tidy: Lemmas = {}
        for lemma, share in lemmas.items():
            if (stand_in := _STAND_IN.search(lemma)) and stand_in[0].lower() not in form.lower():
                continue
            usual = lemma
            if not lemma.isascii() and lemma.isalpha() and lemma not in self._known_lemmas:
                alike = self._usual_lemmas.get(self._spelling.fold(lemma), lemma)
                usual = self._spelling.plainer(alike, lemma)
                usual = self._first_letters.get(usual[0], usual[0]) + usual[1:]
            usual = self._writing.plain(usual)
            tidy[usual] = tidy.get(usual, 0) + share
        if len(tidy) < len(lemmas):
            return dict(sorted(tidy.items(), key=lambda item: -item[1]))
        return tidy

    @functools.cached_property
    def _usual_lemmas(self) -> dict[str, str]:
        """This is the commonest known lemma for each spelling that look-alikes share."""
        rarest_first = reversed(self._known_lemmas.most_common())
        return {self._spelling.fold(lemma): lemma for lemma, _ in rarest_first}

    @functools.cached_property
    def _first_letters(self) -> dict[str, str]:
        """These letters begin no known lemma, and each is typed for one that does: ھ for ہ."""
        first = {lemma[:1] for lemma in self._known_lemmas}
        return {
            digraph.letter: digraph.plain
            for digraph in LETTERS.digraphs
            if digraph.plain in first and digraph.letter not in first
        }

    def _recalled(self, form: str, upos: str, feats: str) -> Lemmas | None:
        """Return the lemmas that this form had with this UPOS, or failing that its look-alikes."""
        seen = self._seen.get((self._spelling.cased(form), upos), [])
        if seen and (exact := (folding.fold(form), upos)) in self._seen_exactly:
            # This leaves nothing if the form was seen only with other capitals. The guesser then
            # takes its lemma from there.
            seen = [each for each in seen if each in self._seen_exactly[exact]]
        if not seen:
            return None
        votes: Lemmas = {}
        for each in seen:
            weight = self._counts[each]
            if each.feats != feats:
                weight *= _OTHER_FEATS
            lemma = each.lemma
            if each.form != form:
                weight *= _OTHER_SPELLING
                lemma = self._spelling.plainer(lemma, form)
                if each.lemma == each.form and _keeps_its_spelling(form, each.form):
                    lemma = form
            votes[lemma] = votes.get(lemma, 0) + weight
        count = sum(self._counts[each] for each in seen)
        scale = count / (count + self._novelty) / sum(votes.values())
        ranked = sorted(votes, key=votes.__getitem__, reverse=True)
        return {lemma: votes[lemma] * scale for lemma in ranked}

    @functools.cached_property
    def _seen_exactly(self) -> dict[tuple[str, str], set[Lemmatised]]:
        """These are the examples by UPOS and by a spelling that ignores only case and keyboard."""
        examples = defaultdict(set)
        for each in self._counts:
            examples[folding.fold(each.form), each.upos].add(each)
        return examples

    @functools.cached_property
    def _novelty(self) -> float:
        """A form that was seen n times has a new lemma in about novelty / (n + novelty) cases.

        This is estimated from how often the training forms got a second or a third lemma. The
        starting values keep the estimate sensible where there are few examples.
        """
        new, trials = 0.1, 2.0
        for seen in self._seen.values():
            new += len({each.lemma for each in seen}) - 1
            count = int(min(50, sum(self._counts[each] for each in seen)))
            trials += sum(1 / n for n in range(1, count))
        return new / trials

    def _by_convention(self, form: str, upos: str) -> Lemmas | None:
        """Return the lemma of a token such as a number or a link, or None for an ordinary word."""
        group = _group(form, self._spelling)
        if not group:
            return None
        known = self._conventions
        if convention := known.get((group, upos)) or known.get((group, _ANY_UPOS)):
            return {convention.lemma_of(form, self._writing): convention.probability}
        if self._borrowed:
            # The guesser will ask the borrowed lemmatiser, which may have a convention.
            return None
        return {form: _OWN_LEMMA}

    @functools.cached_property
    def _conventions(self) -> dict[tuple[str, str], _LemmaConvention]:
        """These are the conventions that the examples show, by group and UPOS."""
        lemmas: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for each in self._counts:
            if group := _group(each.form, self._spelling):
                lemmas[group, each.upos][each.form] = each.lemma
                lemmas[group, _ANY_UPOS][each.form] = each.lemma
        writing = Writing(self._shown)
        return {key: _convention(own, writing) for key, own in lemmas.items()}

    def state(self) -> State:
        counts = [[*example[:4], float(count)] for example, count in self._counts.items()]
        state: State = {"examples": counts, "guesser": self._guesser.state()}
        if self._endings:
            state["cited"] = [[upos, *change] for upos, change in self._endings.items()]
        if self.morphemes.separator:
            state["xpos"] = [example.xpos for example in self._counts]
        return state

    @classmethod
    def restore(cls, state: State, spelling: Spelling, borrowed: Lemmatises | None) -> Self:
        rows = stored_rows(state, "examples", str, str, str, str, float)
        tags = stored_texts(state, "xpos") if "xpos" in state else [EMPTY for _ in rows]
        counts = {
            Lemmatised(form, upos, feats, lemma, xpos): count
            for (form, upos, feats, lemma, count), xpos in zip(rows, tags, strict=True)
        }
        guesser = Guesser.restore(state["guesser"], _ordinary(counts, spelling), spelling)
        rows = stored_rows(state, "cited", str, str, str) if "cited" in state else []
        return cls(counts, guesser, borrowed, {upos: (theirs, own) for upos, theirs, own in rows})


def _convention(lemmas: dict[str, str], writing: Writing) -> _LemmaConvention:
    """Return the way of making lemmas, or the one lemma for all, that fits most of these forms."""
    fits = {
        way: sum(way(form, writing) == lemma for form, lemma in lemmas.items()) for way in _WAYS
    }
    ((commonest, count),) = Counter(lemmas.values()).most_common(1)
    # One or two forms do not show that all share their lemma, unless it is a label such as URL.
    if count > 2 or commonest.isupper() or commonest == EMPTY:
        fits[lambda form, _: commonest] = count
    best = max(fits, key=fits.__getitem__)
    return _LemmaConvention(best, probability=(fits[best] + 1.5) / (len(lemmas) + 2))


def _keeps_its_spelling(form: str, seen: str) -> bool:
    """Say whether a form is its own lemma, given that its look-alike `seen` was.

    A sign is no misspelling of another, as “ is none of ". Nor does a word gain vowel points.
    """
    return not unpointed(form).isalpha() or form == unpointed(seen)


def _group(form: str, spelling: Spelling) -> str:
    """Name the group whose convention a token follows, or return "" for an ordinary word.

    The group is the token's class. Other forms with digits, such as "3rd", go by their shape.
    """
    if form.isalpha():
        return ""
    if name := spelling.token_class(form):
        return name
    outline = shape(form)
    return outline if "0" in outline else ""


def _ordinary(counts: Mapping[Lemmatised, float], spelling: Spelling) -> list[Lemmatised]:
    """Return the examples from which the guesser learns, which are those of ordinary words."""
    return [each for each in counts if each.lemma != EMPTY and not _group(each.form, spelling)]


def borrowed_lemmas(
    borrowed: Lemmatises, queries: Sequence[Query], spelling: Spelling
) -> list[Lemmas]:
    """Return a borrowed lemmatiser's lemmas, without its treebank's habits of spelling."""
    found = []
    for (form, _, _), lemmas in zip(queries, borrowed.lemmas(queries), strict=True):
        plain: Lemmas = {}
        for lemma, share in lemmas.items():
            spelt = spelling.plainer(lemma, form)
            plain[spelt] = plain.get(spelt, 0) + share
        found.append(plain)
    return found


def _advice(
    borrowed: Lemmatises | None, queries: Sequence[Query], spelling: Spelling
) -> list[Lemmas] | None:
    """Return a borrowed lemmatiser's lemmas, if there is one. An empty lemma is no advice."""
    if not borrowed:
        return None
    return [{} if EMPTY in own else own for own in borrowed_lemmas(borrowed, queries, spelling)]
