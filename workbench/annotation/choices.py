"""The values to offer for a cell, given the project's rules and its accepted trees."""

from workbench.annotation.advice import Advice, Habits
from workbench.treebank import descriptions
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.sentence import Word
from workbench.treebank.validation import Rules


def known_values(column: str, row: Word, habits: Habits, rules: Rules) -> dict[str, str]:
    """What a column may hold, the likeliest first, each with its description."""
    used = habits.values(column, row)
    if column == "UPOS":
        allowed = rules.tags or [*used, *descriptions.TAGS]
        return {v: descriptions.TAGS.get(v, "") for v in [*used, *allowed] if v in allowed}
    if column == "DEPREL":
        allowed = rules.relations or [*used, *descriptions.RELATIONS]
        return {v: descriptions.describe_relation(v) for v in [*used, *allowed] if v in allowed}
    known = dict.fromkeys(used, "")
    for name, feature in descriptions.FEATURES.items() if column == "FEATS" else ():
        known |= {f"{name}={value}": help for value, help in feature.values.items()}
    return known


def ranked_relations(
    advice: Advice, head: int, habits: Habits, rules: Rules
) -> list[tuple[str, float | None, str]]:
    """The word's possible relations to `head`, best first, with probability and description."""
    known = known_values("DEPREL", advice.sentence.words[advice.word - 1], habits, rules)
    probabilities = advice.relations(head)
    ranked = [name for name in probabilities if name in known or not rules.relations]
    barred = root_relation(advice.sentence) if head else ""
    if barred in descriptions.RELATIONS:  # The root may be mislabelled with one that others need.
        barred = "root"
    names = [name for name in dict.fromkeys([*ranked, *known]) if name != barred]
    return [(name, probabilities.get(name), known.get(name, "")) for name in names]
