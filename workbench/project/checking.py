"""A project's validation rules, and the problems of its trees."""

from contextlib import suppress
from dataclasses import asdict

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.project.searching import matches
from workbench.treebank.languages import language_code
from workbench.treebank.search.query import compile_query, read_keys
from workbench.treebank.sentence import EMPTY
from workbench.treebank.validation import Problem, Rules, validate

#: The problems of each sentence that was checked, by id, in corpus order.
Findings = dict[int, list[Problem]]


def project_rules(project: Project) -> Rules:
    language = project.get("language", "")
    if len(language) > 3:  # Format 1 stored a name as it was typed.
        with suppress(WorkbenchError):
            language = language_code(language)
    return Rules(
        language,
        tuple(project.get("tags", ())),
        tuple(project.get("relations", ())),
    )


def set_project_rules(project: Project, rules: Rules) -> None:
    with project.transaction():
        for key, value in asdict(rules).items():
            project.put(key, value)


def check_project(
    project: Project, wanted: Filter, known: Findings, progress: Progress
) -> Findings:
    """Check the wanted sentences, except those whose findings are still `known`."""
    rules, ids = project_rules(project), project.ids(wanted)
    due = [id for id in ids if id not in known]
    found = dict(known)
    for done, entry in enumerate(project.entries(Filter(ids=due))):
        progress.step(done / len(due), f"{done + 1:,} of {len(due):,}")
        found[entry.id] = validate(entry.sentence, rules)
    return {id: found[id] for id in ids if id in found}


def labels_in_use(project: Project, progress: Progress) -> tuple[list[str], list[str]]:
    """The tags and the relations of the accepted trees, from which to start a set of one's own."""
    every_word = compile_query("pattern { W [form] }")
    keys = read_keys(every_word, "upos deprel")
    found = matches(project, every_word, Filter(status=Status.ACCEPTED), keys, progress)
    pairs = {match.values for _, match in found}
    return sorted({tag for tag, _ in pairs} - {EMPTY}), sorted({rel for _, rel in pairs} - {EMPTY})
