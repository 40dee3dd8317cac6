"""A project's validation rules, and the problems of its trees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.project.searching import matches
from workbench.treebank.languages import language_code
from workbench.treebank.repairs import repair_of
from workbench.treebank.search.keys import read_keys
from workbench.treebank.search.query import compile_query
from workbench.treebank.sentence import EMPTY
from workbench.treebank.validation import Problem, Rules, validate
from workbench.wording import counted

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
        project.get("scheme", "ud"),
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


def problems_by_sentence(
    project: Project, rules: Rules, progress: Progress
) -> Iterator[tuple[int, str | None, Problem]]:
    """The problems of the accepted trees, each with its sentence's id and sent_id."""
    wanted = Filter(status=Status.ACCEPTED)
    if not (total := len(project.ids(wanted))):
        raise WorkbenchError(f"{project.path}: there are no accepted trees to check.")
    for done, entry in enumerate(project.entries(wanted)):
        progress.step(done / total, f"{done + 1:,} of {total:,}")
        for problem in validate(entry.sentence, rules):
            yield entry.id, entry.sentence.comment("sent_id"), problem


def repair_problems(
    project: Project, listed: Iterable[tuple[int, Problem]], progress: Progress
) -> int:
    """Make the obvious repairs of these sentences' problems, as one step; return how many.

    Nobody has looked at the trees, so each keeps its status and its cells their authors.
    """
    rules, revision = project_rules(project), project.revision
    wanted: defaultdict[int, list[Problem]] = defaultdict(list)
    for id, problem in listed:
        wanted[id].append(problem)
    changed, repaired = [], 0
    for done, entry in enumerate(project.entries(Filter(ids=list(wanted)))):
        progress.step(done / len(wanted), f"{done + 1:,} of {len(wanted):,}")
        sentence = entry.sentence
        for problem in wanted[entry.id]:
            # An edit or an earlier repair may have dealt with it.
            if (repair := repair_of(sentence, problem)) and any(
                (each.code, each.word_id) == (problem.code, problem.word_id)
                for each in validate(sentence, rules)
            ):
                sentence, repaired = repair.sentence, repaired + 1
        if sentence is not entry.sentence:
            for old, new in zip(entry.sentence.words, sentence.words, strict=True):
                new.authors = old.authors
            changed.append(replace(entry, sentence=sentence))
    with project.transaction():
        if project.revision != revision:
            raise WorkbenchError("The corpus changed meanwhile, so nothing was repaired.")
        project.commit(f"Repair {counted(repaired, 'problem')}", changed)
    return repaired


def labels_in_use(project: Project, progress: Progress) -> tuple[list[str], list[str]]:
    """The tags and the relations of the accepted trees, from which to start a set of one's own."""
    every_word = compile_query("pattern { W [form] }")
    keys = read_keys(every_word, "upos deprel")
    found = matches(project, every_word, Filter(status=Status.ACCEPTED), keys, progress)
    pairs = {match.values for _, match in found}
    return sorted({tag for tag, _ in pairs} - {EMPTY}), sorted({rel for _, rel in pairs} - {EMPTY})
