"""The fewest keys that give the selected word its lemma, its UPOS and its features."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from workbench.annotation.advice import known_values
from workbench.annotation.words.offers import offers
from workbench.experiments.keys.desk import Desk, WordEdit, Work
from workbench.experiments.keys.entering import pick, retype
from workbench.scoring.effort import same_tags
from workbench.treebank import edits
from workbench.treebank.edits import selected
from workbench.treebank.edits.analyses import WordAnalysis, set_tags
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.typos import has_typo, set_typo
from workbench.treebank.edits.values import items
from workbench.treebank.sentence import EMPTY, TAGS, Cell, Sentence, Word

#: A pick sets a feature to a value, or with None clears it.
Pick = tuple[str, str | None]


def has_wrong_tags(row: Word, wanted: Word) -> bool:
    return not same_tags(wanted, row)


def fix_tags(desk: Desk) -> None:
    """Make the edit that leaves the fewest keys to press, judging by what is on the screen."""
    row, wanted = desk.row, desk.wanted
    by_hand = _keys_by_hand(desk, row)
    again = desk.repeated(Work.TAGS, Work.FEATURES, Work.LEMMAS)
    ways = [(1 + _keys_by_hand(desk, again), desk.repeat)] if again else []
    if by_hand > 1:
        entry = desk.correction.entry
        found = offers(desk.project, entry.id, desk.model, desk.sentence, desk.word)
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
        desk.edit(_tag_keys(desk, row), _choosing("UPOS", wanted.upos, Work.TAGS))
    elif row.features != wanted.features:
        _fix_features(desk)
    else:
        desk.edit(_lemma_keys(row, wanted), _choosing("LEMMA", wanted.lemma, Work.LEMMAS))


def _keys_by_hand(desk: Desk, row: Word) -> int:
    """Count the keys that would put a word right with T, F and L, if no re-parse helped."""
    wanted, count = desk.wanted, 0
    if row.upos != wanted.upos:
        count += len(_tag_keys(desk, row))
    if needed := _needed_picks(row, wanted):
        # A feature that the word has is at the top of the list, and one digit clears it.
        known = known_values("FEATS", wanted, desk.habits, desk.rules)
        count += 2 + sum(len(pick(known, f"{n}={value}")) if value else 1 for n, value in needed)
    if row.lemma != wanted.lemma:
        count += len(_lemma_keys(row, wanted))
    return count


def _tag_keys(desk: Desk, row: Word) -> list[str]:
    known = known_values("UPOS", row, desk.habits, desk.rules)
    return ["T", *pick(sorted(known, key=lambda tag: tag == row.upos), desk.wanted.upos)]


def _lemma_keys(row: Word, wanted: Word) -> list[str]:
    now = "" if row.lemma == EMPTY else row.lemma
    return ["L", *retype(now, wanted.lemma, is_selected=True)]


def _needed_picks(row: Word, wanted: Word) -> list[Pick]:
    if row.feats == wanted.feats:
        return []
    now, right = row.features, wanted.features
    return [(name, right.get(name)) for name in now | right if now.get(name) != right.get(name)]


def _fix_features(desk: Desk) -> None:
    """Open the list, make each pick that is needed, and close it."""
    desk.press(Work.FEATURES, ["F"])
    made: list[Pick] = []
    while needed := [each for each in _needed_picks(desk.row, desk.wanted) if each not in made]:
        known = known_values("FEATS", desk.row, desk.habits, desk.rules)
        listed = dict.fromkeys([*items(desk.row.feats), *known])
        # Clearing comes first, since it brings the other rows up.
        name, value = min(needed, key=lambda each: each[1] is not None)
        keys = pick(listed, f"{name}={value or desk.row.features[name]}")
        made.append((name, value))
        desk.edit(keys, WordEdit("Change FEATS", Work.FEATURES, partial(_picked, tuple(made))))
    desk.press(Work.FEATURES, ["Escape"])


def _picked(picks: Sequence[Pick], sentence: Sentence, word: int) -> Sentence:
    for name, value in picks:
        sentence = edits.set_feature(sentence, word, name, value)
    return sentence


def _choosing(column: str, value: str, work: Work) -> WordEdit:
    change = partial(selected.choose_value, column=column, value=value)
    return WordEdit(f"Change {column}", work, change)


def _taking(desk: Desk, analysis: WordAnalysis) -> WordEdit:
    form = intended(desk.sentence, desk.word)

    def cells(sentence: Sentence, word: int) -> list[Cell]:
        return selected.cells_of_analysis(sentence, word, form)

    def change(sentence: Sentence, word: int) -> Sentence:
        return set_tags(sentence, word, analysis.cells(cells(sentence, word)))

    return WordEdit("Change the analysis", Work.TAGS, change, cells, goes_on=True)
