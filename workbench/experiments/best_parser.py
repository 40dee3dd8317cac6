"""Finding the best parser: the sensible candidates, cross-validated on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.experiments.crossval import Validation, validate_each
from workbench.figures.tables import Table
from workbench.learning.evaluation import Start
from workbench.learning.knowing import NO_FACTS, FactsByFold
from workbench.learning.training import recipe_name
from workbench.models.recipe import DEFAULT_PARSER, Recipe
from workbench.progress import Progress
from workbench.scoring.attachment import MEASURES
from workbench.scoring.significance import Comparison, compare
from workbench.treebank.gold import has_sound_arcs
from workbench.treebank.sentence import Sentence

#: There is one candidate for each design that wins on some treebank. The other parsers are slower
#: or weaker relatives of these.
CANDIDATES = (DEFAULT_PARSER, "graph", "arc-eager", "covington", "stack", "2-planar", "neural")


@dataclass(frozen=True)
class Ranking:
    #: The best parser comes first.
    validations: list[Validation]
    #: These compare the winner with each of the others, in the same order.
    leads: list[Comparison]

    @property
    def verdict(self) -> str:
        best, *others = (recipe_name(each.recipe) for each in self.validations)
        if not others:
            return f"{best} was the only candidate."
        lead = self.leads[0]
        ending = (
            f"The lead is significant ({lead.p_text})."
            if lead.significant
            else f"The lead is not significant ({lead.p_text}): either would do."
        )
        return f"{best} leads {others[0]} by {lead.gain:.2f} LAS. {ending}"

    def as_json(self) -> dict[str, Any]:
        ranked = [
            each.as_json() | {"settings": each.recipe.settings, "p": lead and lead.p}
            for each, lead in zip(self.validations, [None, *self.leads], strict=True)
        ]
        significant = bool(self.leads and self.leads[0].significant)
        return {"best": ranked[0]["parser"], "significant": significant, "ranking": ranked}

    def table(self) -> Table:
        rows = [
            [
                recipe_name(each.recipe),
                *map(each.overall.as_json().get, MEASURES),
                lead.gain if lead else None,
                ("yes" if lead.significant else "no") if lead else "",
            ]
            for each, lead in zip(self.validations, [None, *self.leads], strict=True)
        ]
        return Table(["Parser", *MEASURES, "Behind by", "Significant"], rows)


def candidates(own: Recipe) -> list[Recipe]:
    """Return the usual candidates, and the user's own recipe if it is none of them."""
    usual = [Recipe(name, seed=own.seed) for name in dict.fromkeys(CANDIDATES)]
    same = any(each.parser == own.parser and each.options == own.options for each in usual)
    return usual if same else [*usual, own]


def find_best(
    recipes: Sequence[Recipe],
    trees: Sequence[Sentence],
    folds: int,
    scheduler: str | None,
    progress: Progress,
    start: Start = Start.TAGS,
    facts: FactsByFold = NO_FACTS,
) -> Ranking:
    places = [place for place, tree in enumerate(trees) if has_sound_arcs(tree)]
    trees = [trees[place] for place in places]
    if facts.ids:
        facts = FactsByFold(facts.knowledge, [facts.ids[place] for place in places])
    validations = validate_each(
        recipes, trees, folds, scheduler=scheduler, progress=progress, start=start, facts=facts
    )
    # Parsers are ranked by the LAS of all words together, and not by the mean of the folds, since
    # that is what the significance test compares.
    validations.sort(key=lambda each: -each.overall.las)
    best, *others = validations
    leads = [compare(trees, best.parses, each.parses, best.recipe.seed) for each in others]
    return Ranking(validations, leads)
