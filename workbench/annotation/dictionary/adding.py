"""What the user means by adding a word of a tree to the dictionary.

Her last correction of the word shows it. A noun's gender is a fact about its lemma, a tag or a
lemma says nothing of the features, and anything else is a whole analysis of the form.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from workbench.annotation.dictionary.borrowed import BorrowedReadings, borrowed_readings
from workbench.annotation.dictionary.disagreements import ACCEPTED, as_word, disagreements
from workbench.annotation.dictionary.entries import describe, quoted
from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import reviews
from workbench.project.entry import Split
from workbench.project.project import Project
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.typos import GOES_WITH
from workbench.treebank.edits.values import joined
from workbench.treebank.knowledge.dictionary import (
    DictionaryIndex,
    agrees,
    dictionary_of,
    differing_features,
    features_of,
    with_features,
    without_typo_marks,
)
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge
from workbench.treebank.knowledge.spellings import plain_letters
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.sentence import EMPTY, OPEN, Cell, Sentence, Word
from workbench.wording import counted

#: UD's guidelines call these features lexical: all the forms of a lemma share them.
_LEXICAL = frozenset(
    [
        *("PronType", "NumType", "Poss", "Reflex", "NameType", "AdpType", "AdvType"),
        *("ConjType", "PartType", "VerbType", "NounType"),
    ]
)
#: A noun has these of its own, whereas other words take them by agreement.
_OF_NOUNS = frozenset(["Gender", "Animacy", "NounClass"])
#: Entries are learnt from, so none is made from a dev or test tree without her asking.
_LEARNT_FROM = replace(ACCEPTED, split=(Split.TRAIN, Split.POOL))
_READINGS_NAMED = 2


@dataclass(frozen=True, kw_only=True)
class Addition:
    """A change to the dictionary that has been worked out, and not yet made."""

    sentence_id: int
    stated: list[DictionaryEntry]
    withdrawn: list[DictionaryEntry]
    #: This tells the user what the dictionary now says.
    account: str

    def make(self, project: Project) -> None:
        if self.stated or self.withdrawn:
            project.commit(
                "Add to the dictionary",
                stated=self.stated,
                withdrawn=self.withdrawn,
                prompted_by=self.sentence_id,
            )


def why_not_addable(word: Word) -> str:
    """Say why no entry can be made of a word, or return "" if one can."""
    if word.deprel == GOES_WITH:
        return "This is a later piece of a word. Select the first piece."
    return "Give this word a tag first." if word.upos == EMPTY else ""


def plan_addition(
    project: Project,
    sentence_id: int,
    sentence: Sentence,
    word_id: int,
    corrected: Collection[Cell],
    progress: Progress,
) -> Addition:
    """Work out what to add for a word, whose `corrected` cells the user has just given."""
    word = sentence.words[word_id - 1]
    if reason := why_not_addable(word):
        raise WorkbenchError(reason)
    knowledge = project.knowledge.current()
    writing, before = writing_of(knowledge), dictionary_of(knowledge)
    lemma = "" if word.lemma == EMPTY else word.lemma
    whole = DictionaryEntry(intended(sentence, word_id), lemma, word.upos, word.feats)
    whole = _as_entry(whole, before, writing)
    lexical = ""
    if lemma and Cell.FEATS in corrected:
        lexical = _lexical_change(word, _earlier_feats(project, sentence_id, sentence, word_id))
    if lexical:
        meant = [DictionaryEntry("", lemma, word.upos, lexical)]
        stated, withdrawn = _about_lemma(meant[0], knowledge)
        needs_form = Cell.LEMMA in corrected or before.of_form(whole.form)
        kept = [each for each in [*before.of_form(whole.form), *stated] if each not in withdrawn]
        if needs_form and not any(each.form and agrees(word, each) for each in kept):
            meant.append(whole._replace(feats=""))
            stated.append(meant[-1])
    else:
        means_feats = Cell.FEATS in corrected or not (corrected or word.authors[Cell.FEATS] in OPEN)
        meant = [whole if means_feats else whole._replace(feats="")]
        stated, withdrawn = _about_form(meant[0], word, before)
    taken_back = _taken_back(knowledge, sentence_id, sentence, whole)
    withdrawn = list(dict.fromkeys([*withdrawn, *taken_back]))

    def after() -> DictionaryIndex:
        gone = set(withdrawn)
        kept = [each for each in knowledge.dictionary if each not in gone]
        return DictionaryIndex([*kept, *stated], writing, before.checks_features)

    others = _other_analyses(project, meant[0], before, after(), writing, progress)
    stated += others
    borrowed = borrowed_readings(project, meant, before, after(), writing, progress)
    stated += borrowed.kept
    result = after()
    against = sum(
        not before.broken_by(as_word(each.found))
        for each in disagreements(project, result, progress)
    )
    withdrawn = [each for each in withdrawn if each not in stated]
    stated = [each for each in dict.fromkeys(stated) if each not in knowledge.dictionary]
    said = ", and ".join(_statement(each, result) for each in meant)
    account = f"The dictionary already says that {said}."
    if stated or withdrawn:
        replaced = [each for each in taken_back if each in withdrawn]
        account = _account(said, replaced, others, borrowed, against)
    return Addition(sentence_id=sentence_id, stated=stated, withdrawn=withdrawn, account=account)


def _taken_back(
    knowledge: Knowledge, sentence_id: int, sentence: Sentence, whole: DictionaryEntry
) -> list[DictionaryEntry]:
    """Return what she added about this word from this sentence, and has since corrected there."""
    dictionary = dictionary_of(knowledge)
    words = list(enumerate(sentence.words, 1))

    def is_shown(entry: DictionaryEntry) -> bool:
        return any(
            agrees(word, entry)
            and (not entry.form or entry in dictionary.of_form(intended(sentence, id)))
            for id, word in words
        )

    return [
        entry
        for entry in (*dictionary.of_form(whole.form), *dictionary.of_lemma(whole.lemma))
        if knowledge.dictionary.prompted_by.get(entry) == sentence_id and not is_shown(entry)
    ]


def _as_entry(
    found: DictionaryEntry, dictionary: DictionaryIndex, writing: Writing
) -> DictionaryEntry:
    """Return a word as an entry, in ordinary letters and with no capital from its place."""
    form, lemma, upos, feats = found
    form = plain_letters(form)
    has_small_lemma = lemma not in ("", EMPTY) and writing.lower(lemma) == lemma
    # If the capitalised form has entries of its own, no other entry would bind it.
    is_listed_apart = dictionary.of_form(form) != dictionary.of_form(writing.lower(form))
    if upos != "PROPN" and has_small_lemma and not is_listed_apart:
        form = writing.lower(form)
    return DictionaryEntry(form, "" if lemma == EMPTY else lemma, upos, without_typo_marks(feats))


def _earlier_feats(project: Project, sentence_id: int, sentence: Sentence, word_id: int) -> str:
    """Return the features that a word had before they last changed, or else its present ones."""
    trees = [version.entry.sentence for version in reversed(project.history(sentence_id))]
    # A proposal is not stored as a version, so the first edit's starting point stands for it.
    if (start := reviews.starting_point(project, sentence_id)) and start.proposal:
        trees.append(start.proposal)
    now = sentence.words[word_id - 1].feats
    words = [tree.words[word_id - 1] for tree in trees if tree.forms == sentence.forms]
    return next((word.feats for word in words if word.upos != EMPTY and word.feats != now), now)


def _lexical_change(word: Word, earlier: str) -> str:
    """Return the features that were changed, if they all belong to the lemma, and else ""."""
    old, new = features_of(earlier), features_of(word.feats)
    changed = differing_features(old, new)
    lexical = _LEXICAL | _OF_NOUNS if word.upos in ("NOUN", "PROPN") else _LEXICAL
    if not changed or not changed <= lexical.intersection(new):
        return ""
    return joined(f"{name}={value}" for name, value in new.items() if name in changed)


def _about_lemma(
    entry: DictionaryEntry, knowledge: Knowledge
) -> tuple[list[DictionaryEntry], list[DictionaryEntry]]:
    """Return the entries to state and to withdraw, so that none of the lemma's says otherwise."""
    stated, withdrawn, has_general = [], [], False
    named = features_of(entry.feats).keys()
    for old in knowledge.dictionary:
        if old.lemma != entry.lemma or old.upos not in ("", entry.upos):
            continue
        has_general |= not old.form
        if not old.form or old.feats == EMPTY or named & features_of(old.feats).keys():
            new = old._replace(feats=with_features(old.feats, entry.feats))
            if new != old:
                stated.append(new)
                withdrawn.append(old)
    return (stated if has_general else [entry, *stated]), withdrawn


def _about_form(
    entry: DictionaryEntry, word: Word, dictionary: DictionaryIndex
) -> tuple[list[DictionaryEntry], list[DictionaryEntry]]:
    """Return the entries to state and to withdraw, so that the form has this alternative."""
    fitting = [old for old in dictionary.of_form(entry.form) if agrees(word, old)]
    if any(_says_all(old, entry) for old in fitting):
        return [], []
    # A vaguer entry would go on allowing what she has just corrected.
    return [entry], [old for old in fitting if old.form == entry.form and _says_all(entry, old)]


def _says_all(entry: DictionaryEntry, other: DictionaryEntry) -> bool:
    """Of two entries that fit one word, say whether the first says all that the other does."""
    return (
        (bool(entry.lemma) or not other.lemma)
        and (bool(entry.upos) or not other.upos)
        and (bool(entry.feats) or not other.feats)
        and features_of(other.feats).items() <= features_of(entry.feats).items()
    )


def _other_analyses(
    project: Project,
    entry: DictionaryEntry,
    before: DictionaryIndex,
    after: DictionaryIndex,
    writing: Writing,
    progress: Progress,
) -> list[DictionaryEntry]:
    """Return entries for what her accepted trees have, and the new entry alone would forbid.

    They say as much as it does. A lemma keeps only its other tags, since she has just said which
    features it has with this one.
    """
    others = []
    for each in disagreements(project, after, progress, _LEARNT_FROM):
        if before.broken_by(as_word(each.found)):
            continue
        other = _as_entry(each.found, before, writing)
        if each.allowed[0].form and (entry.form or other[1:3] != entry[1:3]):
            others.append(other if entry.form and entry.feats else other._replace(feats=""))
        elif other.upos != entry.upos:
            others.append(DictionaryEntry("", other.lemma, other.upos, ""))
    return list(dict.fromkeys(others))


def _statement(entry: DictionaryEntry, dictionary: DictionaryIndex) -> str:
    """Put an entry into words, which show whether the dictionary leaves the word any choice."""
    if entry.form:
        verb = "may be" if len(dictionary.of_form(entry.form)) > 1 else "is always"
        return f"{quoted(entry.form)} {verb} {describe(entry)}"
    return f"every form of {quoted(entry.lemma)} is {describe(entry)}"


def _account(
    said: str,
    replaced: list[DictionaryEntry],
    others: list[DictionaryEntry],
    borrowed: BorrowedReadings,
    against: int,
) -> str:
    sentences = [f"Added to the dictionary: {said}."]
    if replaced:
        sentences.append(f"It replaces {' and '.join(map(describe, replaced))}.")
    if others:
        # A reading may be the very mistake that she is correcting, so a few are named.
        readings = " and ".join(map(describe, others))
        if len(others) > _READINGS_NAMED:
            readings = counted(len(others), "other reading")
        sentences.append(f"It keeps {readings} from your trees.")
    if borrowed.kept:
        readings = " and ".join(map(describe, borrowed.kept))
        sentences.append(f"It keeps {readings} from the borrowed trees.")
    if borrowed.overruled:
        sentences.append(f"The borrowed trees' {' or '.join(borrowed.overruled)} is ruled out.")
    if against:
        count = counted(against, "accepted word")
        sentences.append(f"It goes against {count}: see Language ▸ Dictionary.")
    return " ".join(sentences)
