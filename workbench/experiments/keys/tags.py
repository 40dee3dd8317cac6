"""The fewest keys that give the selected word its lemma, its UPOS and its features."""

from dataclasses import replace
from functools import partial

from workbench.annotation.advice import known_values
from workbench.annotation.morphology.grid import FeatureChange, feature_keys, with_changes
from workbench.annotation.morphology.lemmas import LemmaChoices
from workbench.annotation.words.offers import offers, ranked_tags, tag_probabilities
from workbench.experiments.keys.desk import Desk, WordEdit, Work
from workbench.experiments.keys.entering import pick, retype
from workbench.scoring.effort import same_tags
from workbench.treebank.edits import selected
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.typos import has_typo, set_typo
from workbench.treebank.edits.values import items
from workbench.treebank.sentence import EMPTY, TAGS, Cell, Sentence, Word

#: She expects a tag, a lemma, and opening and closing the grid, to take so many keys.
_FOR_A_TAG, _FOR_A_LEMMA, _FOR_THE_GRID = 2, 3, 2


def has_wrong_tags(row: Word, wanted: Word) -> bool:
    return not same_tags(wanted, row)


def fix_tags(desk: Desk) -> None:
    """Make the edit that leaves the fewest keys to press, judging by what is on the screen."""
    row, wanted = desk.row, desk.wanted
    by_hand = _keys_by_hand(desk, row)
    again = desk.repeated(Work.TAGS, Work.FEATURES, Work.LEMMAS)
    ways = [(1 + _keys_by_hand(desk, again), desk.repeat)] if again else []
    if by_hand > 1:
        found = offers(*desk.subject)
        card = {fix.value: digit for digit, fix in desk.card(TAGS).items()}
        for digit, offer in enumerate(found, 1):
            keys = [str(card[offer.analysis])] if offer.analysis in card else [",", str(digit)]
            taking = _taking(desk, offer.analysis)
            lemma, upos, _, feats = offer.analysis
            taken = replace(row, lemma=lemma, upos=upos, feats=feats)
            set_typo(taken, typo=has_typo(row))
            take = partial(desk.edit, keys, taking)
            left = _keys_by_hand(desk, taken)
            # A near miss would fix cells that a re-parse after the right UPOS may put right.
            if not left or row.upos == wanted.upos:
                ways.append((len(keys) + left, take))
    cost, way = min(ways, key=lambda each: each[0], default=(by_hand, None))
    if way and cost < by_hand:
        way()
    elif row.upos != wanted.upos:
        desk.edit(_tag_keys(desk), _choosing("UPOS", wanted.upos, Work.TAGS))
    elif row.features != wanted.features:
        _fix_features(desk)
    else:
        desk.edit(_lemma_keys(desk), _choosing("LEMMA", wanted.lemma, Work.LEMMAS))


def _keys_by_hand(desk: Desk, row: Word) -> int:
    """Guess the keys that would put a word right with T, F and L, before she sees their lists."""
    wanted, keys = desk.wanted, 0
    if row.upos != wanted.upos:
        keys += _FOR_A_TAG
    if changes := _needed_changes(row, wanted):
        keys += _FOR_THE_GRID + len(changes)
    if row.lemma != wanted.lemma:
        keys += _FOR_A_LEMMA
    return keys


def _tag_keys(desk: Desk) -> list[str]:
    known = known_values("UPOS", desk.row, desk.habits, desk.rules)
    likely = tag_probabilities(*desk.subject)
    return ["T", *pick(ranked_tags(known, likely, desk.row.upos), desk.wanted.upos)]


def _lemma_keys(desk: Desk) -> list[str]:
    """Edit the lemma, or type it afresh until the list under the line has it."""
    now, wanted = "" if desk.row.lemma == EMPTY else desk.row.lemma, desk.wanted.lemma
    choices = LemmaChoices(*desk.subject)
    keys = retype(now, wanted, is_selected=True)
    if any(map(str.isdigit, wanted)) and keys == [*wanted, "Return"] and choices.beginning(""):
        keys.insert(0, "Ctrl+A")
    for length in range(min(len(keys) - 1, len(wanted))):
        if any(map(str.isdigit, wanted[:length])):
            break
        if wanted in (listed := choices.beginning(wanted[:length])):
            return ["L", *wanted[:length], str(listed.index(wanted) + 1)]
    return ["L", *keys]


def _needed_changes(row: Word, wanted: Word) -> list[FeatureChange]:
    if row.feats == wanted.feats:
        return []
    now, right = row.features, wanted.features
    differing = (name for name in now | right if now.get(name) != right.get(name))
    return [FeatureChange(name, right.get(name)) for name in differing]


def _fix_features(desk: Desk) -> None:
    """Open the grid, press the key of each value that is to come or go, and close it."""
    desk.press(Work.FEATURES, ["F"])
    made: list[FeatureChange] = []
    while needed := [each for each in _needed_changes(desk.row, desk.wanted) if each not in made]:
        name, value = needed[0]
        feature = f"{name}={value or desk.row.features[name]}"
        in_use = feature_keys(desk.project, desk.correction.entry.id, desk.sentence)
        if key := in_use.keys.get(feature):
            keys = [f"Shift+{key}" if key.isupper() else key.upper()]
        else:
            known = known_values("FEATS", desk.row, desk.habits, desk.rules)
            keys = ["+", *pick(dict.fromkeys([*items(desk.row.feats), *known]), feature)]
        made.append(needed[0])
        change = partial(with_changes, tuple(made))
        desk.edit(keys, WordEdit("Change FEATS", Work.FEATURES, change, goes_on=False))
    desk.press(Work.FEATURES, ["Escape"])
    desk.go_on_from_fix()


def _choosing(column: str, value: str, work: Work) -> WordEdit:
    change = partial(selected.choose_value, column=column, value=value)
    return WordEdit(f"Change {column}", work, change)


def _taking(desk: Desk, analysis: WordAnalysis) -> WordEdit:
    form = intended(desk.sentence, desk.word)

    def cells(sentence: Sentence, word: int) -> list[Cell]:
        return selected.cells_of_analysis(sentence, word, form)

    def change(sentence: Sentence, word: int) -> Sentence:
        return set_tags(sentence, word, analysis.cells(cells(sentence, word)))

    return WordEdit("Change the analysis", Work.TAGS, change, cells)
