"""Correcting one sentence of a project: what each edit re-parses, and what it stores."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from workbench.annotation.noisy import has_outdated_marks, with_known_splits
from workbench.annotation.retagging import Place, TagConsistency, retag_changed, typed_cells
from workbench.annotation.retyping import without_old_words
from workbench.annotation.spellings.entries import SpellingOffer, entries_for, spellings_in_force
from workbench.annotation.words.classes import ClassCorrections
from workbench.errors import WorkbenchError
from workbench.learning.keeping_aside import opens_unaided, set_on_accepting
from workbench.learning.splitting import present_tokenizer
from workbench.models.encoder.process import without_waiting
from workbench.project import reviews
from workbench.project.db.journal import StepKind
from workbench.project.entry import Change, Entry, Status
from workbench.project.project import Project
from workbench.project.reviews import StartingPoint
from workbench.treebank import edits, passing, provenance
from workbench.treebank.changes import before_changes, proposal_in, replaced_values
from workbench.treebank.documents import placed_like
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.typos import misc_marks
from workbench.treebank.knowledge.rules.rewriting import goes_against_rules
from workbench.treebank.layers import has_checked_words_or_tags, with_later_guesses
from workbench.treebank.passing import NOTHING_PASSED, Passing
from workbench.treebank.sentence import ARC, EMPTY, OPEN, TAGS, Author, Cell, Sentence, pairs
from workbench.treebank.tree import tree_fault
from workbench.treebank.unannotated import without_guesses
from workbench.treebank.validation import permitted_features

if TYPE_CHECKING:
    from workbench.models.model import Model

#: A sentence of up to this many words is re-parsed within the edit. A longer one would keep the
#: user waiting, so its new tree comes later, as a proposal.
AT_ONCE = 120
_CHANGED_ELSEWHERE = "This sentence has just been changed elsewhere. Please try again."


def reparse(model: "Model", sentences: Sequence[Sentence]) -> list[Sentence]:
    """Keep what people and other tools gave or the user passed, and predict the rest again."""
    held = list(map(passing.as_given, sentences))
    guesses = model.parse(map(provenance.given_arcs, held), keep_heads=True)
    return list(map(passing.with_own_authors, sentences, map(edits.with_arcs, held, guesses)))


def proposal_for(
    project: Project, model: "Model", sentence: Sentence, only_if_outdated: bool = False
) -> Sentence:
    """Return the tree to offer for a sentence.

    If nobody has touched its words, it is first split into words again. With `only_if_outdated`, it
    is left as it is unless it goes against a split, a spelling, an emoji or the like that the user
    has corrected elsewhere.
    """
    if provenance.has_open_split(sentence):
        (again,) = present_tokenizer(project, model).split_again([sentence])
        if not (only_if_outdated and again.is_split_like(sentence)):
            return _parsed(project, model, again)
    if only_if_outdated and not _can_be_parsed(sentence):
        return sentence
    spellings = spellings_in_force(model.knowledge, model)
    split = with_known_splits(sentence, spellings)
    is_outdated = split is not sentence or has_outdated_marks(sentence, spellings)
    is_outdated = is_outdated or goes_against_rules(model.knowledge, sentence)
    if only_if_outdated and not (
        is_outdated or ClassCorrections(project, model, sentence).would_change(sentence)
    ):
        return sentence
    return _parsed(project, model, split)


def _parsed(project: Project, model: "Model", sentence: Sentence) -> Sentence:
    corrections = ClassCorrections(project, model, sentence)
    parse = partial(corrections.around, lambda each: reparse(model, [each])[0])
    return passing.around_passed(parse, sentence)


def freely_parsed(project: Project, model: "Model", sentence: Sentence) -> Sentence:
    """Return what a re-parse would give if the user had passed no word."""
    free = passing.released(sentence)
    return _parsed(project, model, free) if _can_be_parsed(free) else free


def _fit_foreign_words(sentence: Sentence) -> None:
    """Drop, in place, the model's features that a code-switched word's own language lacks."""
    for word in sentence.words:
        if "Lang=" in word.misc and word.authors[Cell.FEATS] == Author.MODEL:
            word.feats = permitted_features(pairs(word.misc).get("Lang", ""), word)


def moved_words(before: Sentence, after: Sentence) -> set[int]:
    """Return the words whose head or relation differs, or none if words were added or removed."""
    if len(before.words) != len(after.words):
        return set()
    both = enumerate(zip(before.words, after.words, strict=True), 1)
    return {word for word, (a, b) in both if (a.head, a.deprel) != (b.head, b.deprel)}


def why_unfinished(sentence: Sentence, needs_tags: bool = False) -> tuple[int | None, str] | None:
    """Return the word to look at and why the sentence cannot be accepted, or None if it can."""
    for number, word in enumerate(sentence.words, 1):
        if needs_tags and word.upos == EMPTY:
            return number, f"word {number} has no tag"
        if word.head is None or word.deprel == EMPTY:
            return number, f"word {number} has no {'head' if word.head is None else 'relation'}"
        if missing := provenance.placeholder(word):
            return number, f"nobody has chosen the {missing} of word {number}"
    fault = tree_fault(sentence.heads)
    return (None, fault) if fault else None


def _can_be_parsed(sentence: Sentence) -> bool:
    return tree_fault(provenance.given_arcs(passing.as_given(sentence)).heads) is None


def _parts(sentence: Sentence, first_words: Sequence[int]) -> list[Sentence]:
    parts = [sentence]
    for word in sorted(first_words, reverse=True):
        parts[:1] = edits.split_sentence(parts[0], word)
    return parts


def _start_carried_over(proposal: Sentence, sentence: Sentence) -> StartingPoint:
    """Return the starting point of a gold tree that was split or merged along with its proposal.

    The arcs that the split or merge made up are copied into `proposal`, since they were proposed
    too.
    """
    for word, proposed in zip(sentence.words, proposal.words, strict=True):
        provenance.copy_cells(word, proposed, [cell for cell in ARC if word.authors[cell] in OPEN])
    return StartingPoint(proposal)


def _starts_afresh(
    old: Sequence[tuple[Sentence, StartingPoint | None]], new: Sequence[Sentence]
) -> list[StartingPoint | None]:
    """Return the starting points of sentences that were split or merged and then parsed again.

    What the user had changed in the `old` ones still counts, and what she only confirmed does not.
    """
    if not any(start and start.proposal for _, start in old):
        return [StartingPoint(proposal_in(sentence)) for sentence in new]
    replaced = chain.from_iterable(
        replaced_values((start.proposal or tree.unparsed(keep_tags=False)) if start else tree, tree)
        for tree, start in old
    )
    return [StartingPoint(before_changes(each, islice(replaced, len(each.words)))) for each in new]


def _renumbered(words: set[int], before: Sentence, after: Sentence) -> set[int]:
    """Return the IDs that these words have once others were split, merged, inserted or deleted."""
    if len(before.words) == len(after.words):
        return words
    places = provenance.origins(before, after)
    return {new for new, old in enumerate(places, 1) if old is not None and old + 1 in words}


class Correction:
    """A sentence while it is open. Looking at it writes nothing; each edit is one undoable step."""

    def __init__(
        self, project: Project, id: int, in_pass: bool = False, waits: bool = True
    ) -> None:
        """Unless it `waits`, words that the encoder has yet to read get their tree later."""
        self.project, self._waits = project, waits
        #: This is the sentence as it is stored.
        self.entry = project.entry(id)
        self._unaided = opens_unaided(project, self.entry, in_pass)
        self._unannotated = project.knowledge.unannotated()
        #: This is the sentence as it is shown: the stored one, or a model's proposal for it.
        self.sentence = self._shown(self.entry)
        #: The last step changed the arcs of these words, and not by hand.
        self.moved: set[int] = set()
        #: This is set if the last step took an accepted tree out of gold.
        self.left_gold = False
        #: The user has changed the arcs of these words since opening the sentence.
        self._corrected: set[int] = set()
        #: She has given these lemmas, tags and features since then.
        self._typed: set[Place] = set()
        #: This is set while the tree on show waits for a new proposal.
        self._overdue = False

    @property
    def is_gold(self) -> bool:
        return self.entry.status == Status.ACCEPTED

    @property
    def is_unaided(self) -> bool:
        """Return whether the user annotates it for dev or test, with nothing proposed."""
        return self._unaided and not self.is_gold

    @property
    def unfinished(self) -> tuple[int | None, str] | None:
        """Return what keeps it from being accepted, and the word to look at."""
        return why_unfinished(self.sentence, needs_tags=self.is_unaided)

    def _shown(self, entry: Entry) -> Sentence:
        if self._unaided and entry.status != Status.ACCEPTED and proposal_in(entry.sentence):
            return entry.sentence.unparsed(keep_checked=True)
        return self._annotated(entry.sentence)

    def _annotated(self, sentence: Sentence) -> Sentence:
        """Return the sentence with no guess in a column that the project does not annotate."""
        return without_guesses(sentence, self.project.knowledge.unannotated())

    @property
    def wants_proposal(self) -> bool:
        if self.is_unaided:
            return False
        incomplete = self._overdue or None in self.sentence.heads
        incomplete |= provenance.is_made_up(self.sentence)
        return incomplete and not self.is_gold and _can_be_parsed(self.sentence)

    @property
    def is_untouched(self) -> bool:
        """Return whether no tree is stored, so that any that is shown is only a proposal."""
        return all(head is None for head in self.entry.sentence.heads)

    def outdate_proposal(self) -> None:
        """Note that there is a new model, so that an untouched sentence asks for a new proposal."""
        self._overdue |= self.is_untouched and self.sentence.is_tree
        # A column that is switched off empties at once, and one that is switched on is proposed.
        before, self._unannotated = self._unannotated, self.project.knowledge.unannotated()
        self._overdue |= bool(before - self._unannotated)
        self.sentence = self._annotated(self.sentence)

    @property
    def has_open_split(self) -> bool:
        """Return whether its words are still a model's to change."""
        return not self.is_gold and provenance.has_open_split(self.sentence)

    def corrected_tags(self, word: int) -> dict[Cell, str]:
        """Return the lemma, tags and features given to a word since the tree was opened."""
        row = self.sentence.words[word - 1]
        given = [cell for cell in TAGS if row.authors[cell] == Author.PERSON]
        return WordAnalysis.of(row).cells([c for c in given if (word - 1, c) in self._typed])

    def propose(self, basis: Sentence, proposal: Sentence) -> bool:
        """Show the proposal for `basis`, unless the user has edited it or passed words since."""
        if basis is not self.sentence or self._passed_in(proposal):
            return False
        self.moved = moved_words(basis, proposal) if self._overdue else set()
        self.sentence, self._overdue = self._annotated(proposal), False
        return True

    def _passed_in(self, proposal: Sentence) -> bool:
        """Return whether the user passed a word that it moves while it was being made."""
        shown = self.sentence
        if not (passed := set(passing.passed_words(shown))):
            return False
        respelt = passing.reworded(shown, proposal) if shown.forms == proposal.forms else []
        return bool(passed.difference(passing.passed_words(proposal), respelt))

    def pass_words(self, passed: Passing) -> None:
        """Note that the user has gone past these words. That is stored with her next edit."""
        if self._is_passable:
            passed.mark(self.sentence)

    @property
    def _is_passable(self) -> bool:
        return not (self.is_gold or self.is_unaided) and passing.can_be_passed(self.sentence)

    def refresh(self) -> bool:
        """Catch up with an undo or another panel's edit, and return whether there was one."""
        entry = self.project.entry(self.entry.id)
        if entry == self.entry:
            return False
        shown = self._shown(entry)
        self.moved = moved_words(self.sentence, shown) if shown.is_tree else set()
        self._corrected = _renumbered(self._corrected, self.sentence, entry.sentence)
        if entry.sentence.forms != self.sentence.forms:
            self._typed = set()
        self._typed -= typed_cells(self.sentence, entry.sentence)
        self.entry, self.sentence, self._overdue = entry, shown, False
        words = dict(enumerate(self.sentence.words, 1))
        self._corrected = {n for n in self._corrected if n in words and words[n].checked}
        return True

    def edit(
        self,
        label: str,
        edited: Sentence,
        model: "Model | None" = None,
        tagging: "Model | None" = None,
        chosen: Collection[Place] = (),
        passed: Passing = NOTHING_PASSED,
    ) -> Change | None:
        """Store an edited copy of `sentence`, re-parsed in the same step if a model is given.

        Where there is no re-parse, the `tagging` model still makes a changed word's tags agree.
        The user gave the `chosen` cells, though their values may be as they were. With this edit
        she has `passed` those words, which is ignored if it adds or removes any.
        """
        before = self.sentence
        frees = not set(passing.passed_words(before)) <= set(passing.passed_words(edited))
        if edited == before and not frees:
            return None
        by_hand = {
            n
            for n in moved_words(before, edited)
            if edited.words[n - 1].authors[Cell.HEAD] == Author.PERSON
        }
        same_words = len(edited.words) == len(before.words)
        tagging = model or tagging
        overdue = False
        self._typed = {*self._typed, *chosen, *typed_cells(before, edited)} if same_words else set()
        consistency = TagConsistency(self.project, tagging)
        edited = consistency.reopened(before, edited, self._typed)
        edited = consistency.with_tags_kept(before, edited)
        edited = without_old_words(before, edited)
        passed = passed if same_words and self._is_passable else NOTHING_PASSED
        edited = edited.copy()
        passed.mark(edited)
        if tagging:
            passing.open_corrected(before, edited)
        if tagging and same_words and (not model or len(edited.words) > AT_ONCE):
            retag_changed(tagging, before, edited)
        if model and self._is_open(edited) and (frees or evidence(edited) != evidence(before)):
            unparsed, edited = edited, self._reparsed(edited, model)
            overdue = edited is unparsed and _can_be_parsed(edited)
        passed.mark(edited)
        entry = self._edited(edited)
        start = self._start()
        # The starting point is recorded once, by the first edit that departs from it.
        is_recorded = start == reviews.starting_point(self.project, entry.id)
        starts = [] if is_recorded and self.entry.status == Status.IN_PROGRESS else [start]
        change = self._commit(label, entry, len(by_hand - self._corrected), starts=starts)
        self._corrected |= by_hand
        self.moved, self._overdue = moved_words(before, edited) - by_hand, overdue
        return change

    def settle(self, label: str, sentence: Sentence) -> Change:
        """Store a copy of `sentence` in which the user has confirmed cells, with no re-parse."""
        entry = replace(self.entry, sentence=sentence, status=Status.IN_PROGRESS)
        return self._commit(label, entry, starts=[self._start()])

    def remember_spelling(self, offer: SpellingOffer) -> Change:
        """Make a correction an entry. Any marks that it implies here are part of the same step."""
        if self.refresh():
            raise WorkbenchError(_CHANGED_ELSEWHERE)
        changed = [] if offer.sentence == self.sentence else [self._edited(offer.sentence)]
        change = self.project.commit(
            "Add a spelling",
            changed,
            stated=[offer.entry],
            withdrawn=entries_for(self.project, offer.entry.form),
            prompted_by=self.entry.id,
        )
        self.refresh()
        return change

    def _start(self) -> StartingPoint | None:
        """Return what the shown tree was begun from, or None if it was imported as gold."""
        proposal = proposal_in(self.sentence)
        if self.is_unaided or self.entry.status in (Status.RAW, Status.AUTOMATIC):
            return StartingPoint(proposal)
        start = reviews.starting_point(self.project, self.entry.id)
        if start is None and (self.is_gold or self.entry.status == Status.IN_PROGRESS):
            return None
        if not (start and start.proposal):
            return StartingPoint(proposal)
        if None in self.entry.sentence.heads:
            later = with_later_guesses(start.proposal, self.entry.sentence, self.sentence)
            return replace(start, proposal=later)
        return start

    def _gold_proposal(self, start: StartingPoint | None) -> Sentence | None:
        """Return a gold tree's proposal, if it has the same words and can be split with it."""
        proposal = start.proposal if start and self.is_gold else None
        return proposal if proposal and proposal.is_split_like(self.sentence) else None

    def _is_open(self, sentence: Sentence) -> bool:
        """Return whether a model may fill in any cell of this edited sentence."""
        return not self.is_gold or provenance.is_made_up(sentence)

    def _edited(self, sentence: Sentence) -> Entry:
        """Return the entry to store after an edit.

        A gold tree stays gold, unless the edit leaves a cell that the user has not given.
        """
        sentence = self._annotated(sentence)
        guessed = any(author in word.authors for word in sentence.words for author in OPEN)
        if self.is_gold and sentence.is_complete and not guessed:
            return replace(self.entry, sentence=sentence)
        return self._unfinished(sentence)

    @property
    def _has_layers(self) -> bool:
        """Return whether it is in progress for the sake of its checked words or tags."""
        is_begun = self.entry.status == Status.IN_PROGRESS
        return is_begun and has_checked_words_or_tags(self.entry.sentence)

    def _unfinished(self, sentence: Sentence) -> Entry:
        raw = all(word.head is None for word in sentence.words) and not self._has_layers
        status = Status.RAW if raw else Status.IN_PROGRESS
        return replace(self.entry, sentence=sentence, status=status)

    def parse_again(self, model: "Model") -> Change:
        """Re-parse at the user's request, replacing even the arcs that another tool gave.

        A gold tree keeps its tags, and only the arcs that the user has set since opening it.
        """
        before = self.sentence
        words = dict(enumerate(before.words, 1))
        start = edits.unlock(before, [n for n in words if provenance.is_tools_arc(words[n])])
        if self.is_gold or not _can_be_parsed(start):
            start = edits.unlock(start, words.keys() - self._corrected)
        if self.has_open_split:
            (start,) = present_tokenizer(self.project, model).split_again([before])
        parsed = _parsed(self.project, model, start)
        checked = any(word.checked for word in parsed.words)
        status = Status.IN_PROGRESS if checked or self._has_layers else Status.AUTOMATIC
        change = self._commit("Re-parse", replace(self.entry, sentence=parsed, status=status))
        self.moved = moved_words(before, parsed)
        return change

    def accept(self) -> Change | None:
        if self.is_gold:
            return None
        if unfinished := self.unfinished:
            raise WorkbenchError(f"This tree cannot be accepted yet: {unfinished[1]}.")
        tree = self._annotated(self.sentence).copy()
        provenance.vouch(tree)
        entry = replace(self.entry, sentence=tree, status=Status.ACCEPTED)
        entry.split = set_on_accepting(self.project, entry, unaided=self.is_unaided)
        return self._commit(reviews.ACCEPT, entry, starts=[self._start()])

    def skip(self) -> Change | None:
        """Set the sentence aside. Skipping past a gold tree leaves it gold."""
        if self.entry.status in (Status.ACCEPTED, Status.SKIPPED):
            return None
        return self._commit("Skip", replace(self.entry, status=Status.SKIPPED))

    def flag(self, note: str | None) -> Change:
        """Flag the sentence with a note, or clear both with None. A proposal stays a proposal."""
        shown = self.sentence
        entry = replace(self.entry, flagged=note is not None, note=(note or "").strip())
        change = self._commit("Remove flag" if note is None else "Flag", entry)
        self.sentence = shown
        return change

    def restore(self, version: Entry) -> Change:
        """Bring back an earlier tree with its status. The sentence stays in its present set."""
        before = self.sentence
        sentence = placed_like(version.sentence, before)
        entry = replace(self.entry, sentence=sentence, status=version.status)
        change = self._commit("Restore an earlier version", entry)
        self.moved, self._corrected = moved_words(before, self.sentence), set()
        return change

    def split(self, at: int | Sequence[int], model: "Model | None" = None) -> Change:
        """Begin a new sentence at this word, or at each of these."""
        words = [at] if isinstance(at, int) else at
        entries = [self._edited(self._reparsed(p, model)) for p in _parts(self.sentence, words)]
        starts: list[StartingPoint | None] = []
        if start := self._start():
            if proposal := self._gold_proposal(start):
                parts = zip(_parts(proposal, words), entries, strict=True)
                starts = [_start_carried_over(part, entry.sentence) for part, entry in parts]
            else:
                starts = _starts_afresh([(self.sentence, start)], [e.sentence for e in entries])
        first, *rest = entries
        added = [(first.id, each) for each in rest]
        return self._commit(
            "Split sentence", first, added=added, starts=starts, kind=StepKind.SPLIT
        )

    def merge_with_next(self, model: "Model | None" = None) -> Change:
        """Join the sentence that follows this one in the corpus."""
        ids = self.project.ids()
        following = ids[ids.index(self.entry.id) + 1 :][:1]
        if not following:
            raise WorkbenchError("This is the last sentence: there is none to merge it with.")
        other = Correction(self.project, following[0])
        if other.entry.split != self.entry.split:
            raise WorkbenchError(
                f"The next sentence is in the {other.entry.split} set and this one is in the "
                f"{self.entry.split} set. Move them to the same set first."
            )
        merged = edits.merge_sentences(self.sentence, other.sentence)
        if self.is_gold and other.is_gold:
            entry = self._edited(self._reparsed(merged, model))
        else:
            entry = self._unfinished(self._reparsed(merged, model))
        entry.flagged |= other.entry.flagged
        entry.note = " ".join(filter(None, [entry.note, other.entry.note]))
        start, theirs = self._start(), other._start()
        own_proposal, their_proposal = self._gold_proposal(start), other._gold_proposal(theirs)
        if own_proposal and their_proposal:
            joined = edits.merge_sentences(own_proposal, their_proposal)
            start = _start_carried_over(joined, entry.sentence)
        elif start or theirs:
            old = [(self.sentence, start), (other.sentence, theirs)]
            (start,) = _starts_afresh(old, [entry.sentence])
        return self._commit(
            "Merge sentences", entry, removed=following, starts=[start], kind=StepKind.MERGE
        )

    def _reparsed(self, sentence: Sentence, model: "Model | None") -> Sentence:
        short = len(sentence.words) <= AT_ONCE
        if model and short and self._is_open(sentence) and _can_be_parsed(sentence):
            parse = partial(_parsed, self.project, model, sentence)
            return parse() if self._waits else without_waiting(parse, lambda: sentence)
        return sentence

    def _commit(
        self,
        label: str,
        entry: Entry,
        corrections: int = 0,
        added: Sequence[tuple[int, Entry]] = (),
        removed: Sequence[int] = (),
        starts: Sequence[StartingPoint | None] = (),
        kind: StepKind = StepKind.ORDINARY,
    ) -> Change:
        """Store one undoable step. `starts` are those of the entry and then of each added one."""
        if self.refresh():
            raise WorkbenchError(_CHANGED_ELSEWHERE)
        _fit_foreign_words(entry.sentence)
        unannotated = self.project.knowledge.unannotated()
        with self.project.transaction() as db:
            change = self.project.commit(label, [entry], added, removed, corrections, kind=kind)
            trees = [entry.sentence, *(each.sentence for _, each in added)]
            for id, tree, start in zip([entry.id, *change.added], trees, starts, strict=False):
                if start:
                    reviews.record_start(db, id, tree, start.ignoring(unannotated))
        self._corrected = _renumbered(self._corrected, self.sentence, entry.sentence)
        was_gold, self.entry = self.is_gold, self.project.entry(entry.id)
        self.left_gold = was_gold and not self.is_gold
        self.sentence, self.moved, self._overdue = self._shown(self.entry), set(), False
        return change


def evidence(sentence: Sentence) -> list[tuple[object, ...]]:
    """Return what a parser sees. A new comment or gloss is no reason for any arc to move."""
    return [
        (w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.authors, misc_marks(w))
        for w in sentence.words
    ]
