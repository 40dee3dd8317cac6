"""Facts that a colleague, a model or the synced folder brings wait here for the user's answer."""

from collections.abc import Iterable, Sequence

from workbench.errors import WorkbenchError
from workbench.project.db import journal
from workbench.project.entry import Change
from workbench.project.exchange.facts import rivals, take_in
from workbench.project.project import Project
from workbench.project.stored import offers
from workbench.project.stored.offers import FactOffer
from workbench.treebank.knowledge.describing import fact_in_words, noun_for
from workbench.treebank.knowledge.facts import Fact, Knowledge, WritingChoice, describe_facts
from workbench.treebank.knowledge.writing import Source, setting_of

HEADERS = ("From", "Would", "What", "In place of")


def is_stated(fact: Fact) -> bool:
    """Say whether a person stated it. Each project finds the rest in its own text and trees."""
    setting = setting_of(fact) if isinstance(fact, WritingChoice) else None
    return setting is None or setting.source is Source.USER


def offer(project: Project, source: str, facts: Iterable[tuple[Fact, int | None]]) -> list[Fact]:
    """Offer those facts that are neither known, removed nor offered before, and return them.

    Each comes with the sentence that prompted it, if any.
    """
    with project.transaction() as db:
        known = project.knowledge.current()
        earlier = {each.fact for each in offers.listed(project) if each.source == source}
        earlier |= _withdrawn(project)
        new = {
            fact: FactOffer(source, fact, sentence=sentence)
            for fact, sentence in facts
            if is_stated(fact) and fact not in known and fact not in earlier
        }
        offers.add(db, new.values())
        if new:
            project.announce(Change("Offer", [], structural=False))
    return list(new)


def waiting(project: Project, source: str | None = None) -> list[FactOffer]:
    """Return the offers that are neither declined nor already the case.

    An accepted offer stays stored, so that it waits again if accepting is undone.
    """
    listed = [each for each in offers.listed(project) if not each.declined]
    if not listed:
        return []
    known = project.knowledge.current()
    found = [each for each in listed if (each.fact in known) == each.removes]
    if any(not each.removes and each.source != journal.FOLDER for each in found):
        # What she accepted and later removed or edited is not to be offered again.
        withdrawn = _withdrawn(project)
        found = [e for e in found if e.source == journal.FOLDER or e.fact not in withdrawn]
    if source is None:
        return found
    return [each for each in found if each.source.casefold() == source.casefold()]


def _withdrawn(project: Project) -> set[Fact]:
    return {fact for row in project.knowledge.rows() for fact in row.removed}


def accept(project: Project, chosen: Sequence[FactOffer]) -> str:
    """Make the changes in one undoable step, and say what they were.

    What they take away or replace goes to the bin.
    """
    with project.transaction() as db:
        _check_waiting(project, chosen)
        known = project.knowledge.current()
        stated = {each.fact: each.sentence for each in chosen if not each.removes}
        _check_agreeing(chosen)
        withdrawn = [each.fact for each in chosen if each.removes] + rivals(known, stated)
        source = ", ".join(dict.fromkeys(each.source for each in chosen))
        label = f"Accept from {source_in_words(source)}"
        take_in(project, db, label, source, list(stated.items()), list(dict.fromkeys(withdrawn)))
    said = [f"Added {describe_facts(stated)}."] if stated else []
    if withdrawn:
        said.append(f"Moved {describe_facts(dict.fromkeys(withdrawn))} to the bin.")
    return " ".join(said)


def decline(project: Project, chosen: Sequence[FactOffer]) -> str:
    with project.transaction() as db:
        _check_waiting(project, chosen)
        offers.decline(db, chosen)
        project.announce(Change("Decline", [], structural=False))
    said = f"Declined {describe_facts(each.fact for each in chosen)}."
    if any(each.source == journal.FOLDER for each in chosen):
        said += " The folder gets your version at the next save."
    return said


def _check_waiting(project: Project, chosen: Sequence[FactOffer]) -> None:
    if not chosen:
        raise WorkbenchError("No offer is waiting.")
    if not set(chosen) <= set(waiting(project)):
        raise WorkbenchError("The offers have changed meanwhile. Look at them again.")


def _check_agreeing(chosen: Sequence[FactOffer]) -> None:
    """Refuse to choose between two people's versions of one spelling or rule."""
    added = [each for each in chosen if not each.removes]
    together = Knowledge().with_facts(each.fact for each in added)
    offered = {(each.source, each.fact) for each in added}
    for each in added:
        for rival in together.rivals_of(each.fact):
            if (each.source, rival) not in offered:
                both = f"“{fact_in_words(each.fact)}” and “{fact_in_words(rival)}”"
                raise WorkbenchError(f"These offers disagree: {both}. Decline one of them first.")


def source_in_words(source: str) -> str:
    return "the folder" if source == journal.FOLDER else source


def offer_row(known: Knowledge, each: FactOffer) -> list[str]:
    """Describe an offer in the cells that `HEADERS` names."""
    replaced = [] if each.removes else known.rivals_of(each.fact)
    verb = "add"
    if each.removes:
        verb = "remove"
    elif replaced:
        verb = "replace"
    return [
        source_in_words(each.source),
        f"{verb} {noun_for(each.fact)}",
        fact_in_words(each.fact),
        "; ".join(map(fact_in_words, replaced)),
    ]
