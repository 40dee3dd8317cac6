"""The lead's facts go out with a batch, and a colleague's come back as offers."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from workbench.errors import WorkbenchError
from workbench.files import MAX_LINE
from workbench.project import privacy
from workbench.project.entry import Entry, Filter
from workbench.project.exchange import offered
from workbench.project.exchange.facts import facts_to_share
from workbench.project.exchange.team import marks
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import (
    KINDS,
    Fact,
    Knowledge,
    SavedRule,
    describe_facts,
    kind_of,
)
from workbench.treebank.knowledge.files import fact_in_row
from workbench.treebank.knowledge.rules.book import compile_rule
from workbench.treebank.knowledge.rules.text import tidied
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import Sentence

#: In a batch, the step that brought the lead's facts has this as its source.
LEAD = "the lead"


def without_answers_to(project: Project, known: Knowledge, dealt: Sequence[Entry]) -> Knowledge:
    """Leave out the facts that were stated from the dealt sentences, or from repeats of them."""
    prompting = list(project.entries(Filter(ids=sorted(known.prompting_sentences))))
    others = unseen((each.sentence for each in prompting), (each.sentence for each in dealt))
    kept = set(map(id, others))
    return known.without_those_from({e.id for e in prompting if id(e.sentence) not in kept})


def facts_for_batch(
    project: Project, dealt: Sequence[Entry], *, blind: bool, plain: bool
) -> tuple[list[Fact], list[str]]:
    """Return the facts that go with these sentences, and what to say.

    If the batch is `blind`, nothing that shows the lead's annotation of them goes.
    """
    everything = project.knowledge.current()
    if plain:
        has_facts = any(map(offered.is_stated, everything))
        return [], ["Plain files carry no spellings, dictionary or rules."] if has_facts else []
    known = without_answers_to(project, everything, dealt) if blind else everything
    facts = facts_to_share(project, known, [entry.sentence for entry in dealt] if blind else ())
    if facts and privacy.is_private(project):
        facts = privacy.fact_hider(project, facts).hide_all(facts)
    notes = []
    if stated := list(filter(offered.is_stated, facts)):
        notes.append(f"Each batch has your {describe_facts(stated)}.")
    if withheld := [fact for fact in everything if fact not in known]:
        notes.append(f"Kept back, as stated from dealt sentences: {describe_facts(withheld)}.")
    return facts, notes


def own_facts(batch: Project) -> list[Fact]:
    """Return the facts that a colleague has added to the lead's."""
    query = "SELECT json_group_array(id) FROM steps WHERE source = ?"
    dealing = set(batch.query_list(query, (LEAD,)))
    dealt = {fact for row in batch.knowledge.rows() if row.step in dealing for fact in row.added}
    return [
        fact for fact in batch.knowledge.current() if offered.is_stated(fact) and fact not in dealt
    ]


def fact_marks(batch: Project) -> dict[int, list[str]]:
    """Return the comments that carry a colleague's facts, under the ids of their sentences."""
    known, ids = batch.knowledge.current(), dict.fromkeys(batch.ids())
    found = defaultdict(list)
    for fact in own_facts(batch):
        sentence = known.of_kind(kind_of(fact)).prompted_by.get(fact, 0)
        key = marks.FACT if sentence in ids else marks.GENERAL_FACT
        line = _mark(key, fact)
        if len(line) > MAX_LINE and isinstance(fact, SavedRule):
            line = _mark(key, fact._replace(examples=""))
        found[sentence if sentence in ids else next(iter(ids), 0)].append(line)
    return found


def _mark(key: str, fact: Fact) -> str:
    return f"# {key} = {json.dumps([kind_of(fact), *fact], ensure_ascii=False)}"


def offer_returned(
    project: Project,
    name: str,
    sentences: Sequence[Sentence],
    matched: Mapping[int, Sequence[Sentence]],
) -> list[str]:
    """Offer the facts in a returned file, and return what to say.

    `matched` has the file's sentences under their ids in the project.
    """
    ids = {id(piece): own for own, pieces in matched.items() for piece in pieces}
    facts, unreadable, tags = [], 0, project.get("tags", ())
    for sentence in sentences:
        for key, value in marks.stated_facts(sentence):
            if fact := _read_mark(value, tags):
                facts.append((fact, ids.get(id(sentence)) if key == marks.FACT else None))
            else:
                unreadable += 1
    notes = []
    if new := offered.offer(project, name, facts):
        notes.append(f"{name} offers {describe_facts(new)}, which wait under Edit ▸ Offers.")
    if unreadable:
        notes.append(f"Left out, being faulty: {unreadable:,} of {name}'s offers.")
    return notes


def _read_mark(value: str, tags: Sequence[str]) -> Fact | None:
    try:
        kind, *fields = json.loads(value)
        fact = KINDS[kind](*fields)
        # This raises unless every field is text that can be stored.
        "".join(fact).encode()
        if isinstance(fact, SavedRule):
            compile_rule(fact := tidied(fact))
            return fact
        return fact_in_row(kind, fact._asdict(), tags)
    except (WorkbenchError, ValueError, TypeError, KeyError, RecursionError):
        return None
