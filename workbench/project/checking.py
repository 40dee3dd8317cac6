"""These functions keep a project's validation rules, and find and repair its trees' problems."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project.entry import Filter, Status
from workbench.project.metadata import in_documents
from workbench.project.project import Project
from workbench.treebank.borrowing import tree_files
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.rules.problems import rule_problems
from workbench.treebank.misc_checks import CoreferenceCheck
from workbench.treebank.repairs import repair_of
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.validation import Problem, Rules, is_about_typo, validate, validate_file
from workbench.wording import counted

#: This maps the id of each sentence that was checked to its problems, in corpus order.
Findings = dict[int, list[Problem]]


@dataclass(frozen=True)
class PlacedProblem:
    """This is a problem together with the place in a file or project where it was found."""

    problem: Problem
    #: This gives the place in words, such as "train.conllu, line 12".
    place: str
    #: These keys give the place in JSON output, which also has the problem's own line number.
    keys: dict[str, object]

    def as_json(self) -> dict[str, object]:
        return asdict(self.problem) | self.keys

    def __str__(self) -> str:
        problem = self.problem
        word = f", word {problem.word_id}" if problem.word_id else ""
        kind = "error" if problem.is_error else "warning"
        text = f"{self.place}{word}: {kind}: {problem.message} [{problem.code}]"
        return f"{text}\n    {problem.detail}" if problem.detail else text


def project_rules(project: Project) -> Rules:
    return Rules(
        language=project.get("language", ""),
        tags=tuple(project.get("tags", ())),
        relations=tuple(project.get("relations", ())),
        scheme=project.get("scheme", "ud"),
    )


def set_project_rules(project: Project, rules: Rules) -> None:
    with project.transaction():
        for key, value in asdict(rules).items():
            project.put(key, value)


def tree_problems(
    sentence: Sentence,
    rules: Rules,
    knowledge: Knowledge,
    *,
    for_release: bool = False,
    coreference: CoreferenceCheck | None = None,
) -> list[Problem]:
    """Return the problems that UD's validator and the user's own rules find, in word order.

    That a language's list lacks Typo is no fault of the tree, so it is only said `for_release`.
    """
    found = validate(sentence, rules, coreference)
    problems = [p for p in found if for_release or not is_about_typo(p.detail)]
    if any(head is not None for head in sentence.heads):
        problems += rule_problems(knowledge, sentence)
    return sorted(problems, key=lambda problem: problem.word_id or 0)


def check_project(
    project: Project, wanted: Filter, known: Findings, progress: Progress
) -> Findings:
    """Check the wanted sentences, except those whose findings are still `known`."""
    rules, ids = project_rules(project), project.ids(wanted)
    due = [id for id in ids if id not in known]
    found, knowledge = dict(known), project.knowledge.current()
    for done, entry in enumerate(project.entries(Filter(ids=due))):
        progress.step(done / len(due), f"{done + 1:,} of {len(due):,}")
        found[entry.id] = tree_problems(entry.sentence, rules, knowledge)
    return {id: found[id] for id in ids if id in found}


def describe_findings(found: Findings) -> str:
    """Say how many sentences have problems, and how many of those problems are errors."""
    problems = [problem for each in found.values() for problem in each]
    errors = sum(problem.is_error for problem in problems)
    faulty = sum(1 for each in found.values() if each)
    return (
        f"{faulty:,} of {counted(len(found))} with problems. "
        f"Errors: {errors:,}. Warnings: {len(problems) - errors:,}."
    )


def problems_of_project(
    project: Project, rules: Rules, progress: Progress, *, coreference: bool | None = None
) -> list[PlacedProblem]:
    """Return the problems of the accepted trees."""
    ids = project.ids(Filter(status=Status.ACCEPTED))
    if not (total := len(ids)):
        raise WorkbenchError(f"{project.path}: there are no accepted trees to check.")
    found, knowledge = [], project.knowledge.current()
    check = CoreferenceCheck(forced=coreference)
    # A tree's document and the format of its mentions may be declared on one that is not accepted.
    for done, entry in enumerate(in_documents(project, ids, closing=False)):
        progress.step(done / total, f"{done + 1:,} of {total:,}")
        name = entry.sentence.comment("sent_id")
        place = f"{project.path}, No. {entry.id}"
        if name:
            place += f" ({name})"
        for problem in tree_problems(
            entry.sentence, rules, knowledge, for_release=True, coreference=check
        ):
            found.append(PlacedProblem(problem, place, {"sentence": entry.id, "sent_id": name}))
    return found


def problems_of_files(
    source: Path,
    rules: Rules,
    encoding: str,
    progress: Progress,
    *,
    coreference: bool | None = None,
) -> list[PlacedProblem]:
    """Return the problems of a file, or of a folder's files, in which no sent_id may repeat."""
    found = []
    sent_ids: set[str] = set()
    for path in tree_files(source):
        keys: dict[str, object] = {"file": str(path)} if source.is_dir() else {}
        for problem in validate_file(
            path, rules, encoding, progress, sent_ids, coreference=coreference
        ):
            found.append(PlacedProblem(problem, f"{path}, line {problem.line}", keys))
    return found


def repair_problems(
    project: Project, listed: Iterable[tuple[int, Problem]], progress: Progress
) -> int:
    """Make the obvious repairs of these problems as one step, and return how many were made.

    Nobody has looked at the repaired trees, so each keeps its status, and each cell its author.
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
            # The problem is looked for again, since an edit or an earlier repair may have removed
            # it.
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
    """Return the tags and relations of the accepted trees, as a start for the user's own lists."""
    # Searching needs numpy, which would otherwise be imported before the window can show.
    from workbench.project.searching import matches
    from workbench.treebank.search.keys import read_keys
    from workbench.treebank.search.query import compile_query

    every_word = compile_query("pattern { W [form] }")
    keys = read_keys(every_word, "upos deprel")
    found = matches(project, every_word, Filter(status=Status.ACCEPTED), keys, progress)
    pairs = {match.values for _, match in found}
    return sorted({tag for tag, _ in pairs} - {EMPTY}), sorted({rel for _, rel in pairs} - {EMPTY})
