"""This module runs UD's own validator, and explains each finding and ties it to its word."""

import functools
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from workbench.errors import Fault, WorkbenchError
from workbench.files import read_lines
from workbench.progress import Progress
from workbench.treebank import language_data, standing
from workbench.treebank.descriptions import (
    PROBLEMS,
    RELATIONS,
    SUD_RELATIONS,
    TAGS,
    is_only_sud,
    main_relation,
)
from workbench.treebank.io import conllu, formats
from workbench.treebank.misc_checks import (
    CoreferenceCheck,
    bracket_warnings,
    misc_warnings,
)
from workbench.treebank.sentence import COLUMNS, EMPTY, ROOT, Sentence, Word, pairs
from workbench.treebank.text.direction import is_rtl, isolate
from workbench.treebank.tree import in_cycles

# udtools keeps the level and line of the running check in class attributes, so only one thread may
# use it at a time.
_ONE_AT_A_TIME = threading.Lock()

#: A released file must pass these checks, but a tree that is being worked on need not.
_FILE_CHECKS = {"missing-sent-id", "missing-text", "parallel-id-part", "parallel-id-alt"}
_RELATION_LISTS = {"invalid-deprel", "unknown-udeprel", "unknown-deprel"}
_ENHANCED_LISTS = {"invalid-edeprel", "unknown-eudeprel", "unknown-edeprel"}
#: These checks each demand a relation, which a project's own list may not have.
_DEMANDS = {"0-is-not-root": "root", "upos-rel-punct": "punct", "obl-should-be-nmod": "nmod"}
_FAMILIES = ("right-to-left", "leaf")
_FEATURE = re.compile(r"(?:Value (?P<value>\S+) .*?)?[Ff]eature (?P<name>\S+)")
#: These checks rest on UD's choice of content words as heads, which SUD does not share.
_NOT_IN_SUD = re.compile(
    r"(rel-upos|leaf|right-to-left)-(?!punct|goeswith).*|(too-many|fixed|orphan|flat|punct|obl)-.*"
)
#: SUD adds these to FEATS, or allows them on more words than UD does.
_SUD_FEATURES = ("Shared=", "Subject=", "ExtPos=")
SCHEMES = {"ud": "UD", "sud": "SUD"}


@dataclass(frozen=True)
class Rules:
    """Trees are checked against these rules. Empty `tags` or `relations` mean the scheme's."""

    language: str = ""
    tags: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    #: This is a key of `SCHEMES`.
    scheme: str = "ud"

    @property
    def scheme_relations(self) -> dict[str, str]:
        return SUD_RELATIONS if self.scheme == "sud" else RELATIONS


UNIVERSAL = Rules()


@dataclass(frozen=True, slots=True)
class Problem:
    word_id: int | None
    #: This says in plain words what is wrong and what to do.
    message: str
    #: This names the check, and is the same for all problems of one kind.
    code: str
    #: This is false for a warning, which does not make a treebank invalid.
    is_error: bool = True
    #: This is the validator's own wording, which names the values.
    detail: str = ""
    #: This is the problem's line, if the sentence was read from a file.
    line: int = 0


@functools.cache
def _validator() -> Any:
    from udtools.validator import Validator

    validator = Validator(output=None, datapath=language_data.loaded_folder())
    # The languages' lists repeat one another, and would take some 20 MB.
    known: dict[str, Any] = {}
    for lists in (validator.data.feats, validator.data.deprel, validator.data.edeprel):
        for entries in lists.values():
            for name, entry in entries.items():
                entries[name] = known.setdefault(repr(entry), entry)
    return validator


def load_language_data(folder: Path | None) -> None:
    """Check against the lists in this folder from now on, or with None the validator's own.

    The folder may instead be the one with UD's records of its treebanks.
    """
    if folder is None:
        standing.forget()
    elif records := standing.records_in(folder):
        standing.store(records)
        return
    with _ONE_AT_A_TIME:
        language_data.store(folder)
        _validator.cache_clear()


def is_listed(language: str) -> bool:
    """Say whether UD has rules of its own for this language code."""
    with _ONE_AT_A_TIME:
        return language != "ud" and bool(_validator().data.is_known_language(language))


def permitted_features(language: str, word: Word) -> str:
    """Return the word's FEATS, without any that UD's list for the language denies its tag."""
    with _ONE_AT_A_TIME:
        listed = _validator().data.get_feats_for_language(language)

    def is_permitted(name: str, values: str) -> bool:
        permitted = listed.get(name, {}).get("byupos", {}).get(word.upos, {})
        return name == "Typo" or all(map(permitted.get, values.split(",")))

    kept = [f"{name}={value}" for name, value in word.features.items() if is_permitted(name, value)]
    return ("|".join(kept) or EMPTY) if listed else word.feats


def allows_space(language: str, form: str) -> bool:
    """Say whether UD allows this word with a space. With no list, only numbers are allowed."""
    with _ONE_AT_A_TIME:
        listed = _validator().data.get_tospace_for_language(language)
    return bool(listed[1].fullmatch(form) if listed else re.fullmatch(r"[\d ,.]+", form))


def validate(
    sentence: Sentence, rules: Rules = UNIVERSAL, coreference: CoreferenceCheck | None = None
) -> list[Problem]:
    """Return the problems of one sentence, in word order. Any thread may call this.

    A `coreference` check that has seen the sentences before it also compares it with them.
    """
    from udtools.state import State

    found = _problems(sentence, rules, State())
    found += _misc_problems(sentence, coreference or CoreferenceCheck(is_excerpt=True))
    # UD's guidelines ask for Typo=Yes, so it is only a warning if a language's list lacks it. A
    # release still fails.
    return [
        replace(problem, is_error=False) if is_about_typo(problem.detail) else problem
        for problem in sorted(found, key=lambda problem: problem.word_id or 0)
        if problem.code not in _FILE_CHECKS
    ]


def is_about_typo(detail: str) -> bool:
    """Say whether the validator only finds that the language's list of features lacks Typo."""
    return bool(re.match("(Value Yes of f|F)eature Typo is not (permitted|documented)", detail))


def validate_file(
    path: Path,
    rules: Rules,
    encoding: str,
    progress: Progress,
    names: set[str] | None = None,
    *,
    coreference: bool | None = None,
) -> list[Problem]:
    """Return every problem of a file in line order, including rows that cannot be read.

    `names` are the sent_ids of the treebank's earlier files, and gain this one's. UD's checks of
    `coreference` are run if that is True, and by default if the file has it in CorefUD's format.
    """
    from udtools.state import State

    formats.check_text(path)
    state = State()
    state.known_sent_ids = set() if names is None else names
    faults: list[Fault] = []
    problems: list[Problem] = []
    filled = [bool(line.strip()) for line in read_lines(path, encoding)]
    if not any(filled):
        raise WorkbenchError(f"{path}: the file has no sentences.")
    total, check = len(filled), CoreferenceCheck(forced=coreference)
    for sentence in conllu.stream(path, encoding, faults):
        progress.step(sentence.line / total, f"Checking line {sentence.line:,} of {total:,}")
        problems += _problems(sentence, rules, state) + _misc_problems(sentence, check)
    with _ONE_AT_A_TIME:
        _validator().validate_end(state)
    problems += [_explain(incident, None, Word("")) for incident in state.error_tracker]
    problems += [Problem(None, f.cause, "unreadable", line=f.line) for f in faults]
    return sorted(problems, key=lambda problem: problem.line)


def _problems(sentence: Sentence, rules: Rules, state: Any) -> list[Problem]:
    if all(word.head is None for word in sentence.words):
        message = "The sentence has no tree yet. Parse it, or attach its words."
        return [Problem(None, message, "no-tree", line=sentence.line)]
    rows = dict(enumerate(conllu.rows_of(sentence), _first_row(sentence)))
    problems = list(_word_problems(rules, rows))
    if None in sentence.heads:
        return problems
    failure = _run_checks(sentence, rules, state)
    incidents, state.error_tracker = state.error_tracker, []
    for incident in incidents:
        name, word = rows.get(incident.lineno, ("", Word("")))
        if (misplaced := _misplaced_word(sentence, incident.testid)) is not None:
            name, word = str(misplaced), sentence.words[misplaced - 1]
            incident.lineno = next(line for line, row in rows.items() if row[0] == name)
        elif incident.testid.endswith(("sent-id", "-text", "newdoc", "newpar", "extra-chars")):
            name = ""
        if _applies(incident.testid, word, rules):
            problem = _explain(incident, word_to_show(name), word, _head(sentence, word))
            problems.append(_with_allowed_lemmas(problem, word, rules))
    if failure and not any(p.is_error and p.code not in _FILE_CHECKS for p in problems):
        message = PROBLEMS["unchecked"]
        problems.append(Problem(None, message, "unchecked", detail=failure, line=sentence.line))
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.word_id or 0)


def _with_allowed_lemmas(problem: Problem, word: Word, rules: Rules) -> Problem:
    """Add UD's list, nearest first, to a problem of an unlisted auxiliary or copula."""
    if problem.code not in ("aux-lemma", "cop-lemma"):
        return problem
    language = pairs(word.misc).get("Lang", rules.language)
    with _ONE_AT_A_TIME:
        auxiliaries, copulas = _validator().data.get_auxcop_for_language(language)
    lemmas = sorted(
        auxiliaries if problem.code == "aux-lemma" else copulas,
        key=lambda lemma: (-SequenceMatcher(None, word.lemma, lemma).ratio(), lemma),
    )
    listed = " · ".join(isolate(lemma) if is_rtl(lemma) else lemma for lemma in lemmas)
    return replace(problem, message=f"{problem.message} UD allows: {listed or 'none yet'}.")


def _misc_problems(sentence: Sentence, coreference: CoreferenceCheck) -> list[Problem]:
    """Return the problems of a sentence's mentions and constructions, and its reminders."""
    rows = dict(enumerate(conllu.rows_of(sentence), _first_row(sentence)))
    with _ONE_AT_A_TIME:
        incidents = coreference.incidents(sentence, _validator())
    problems = []
    for incident in incidents or ():
        name, word = rows.get(incident.lineno, ("", Word("")))
        problems.append(_explain(incident, word_to_show(name), word))
    warnings = list(misc_warnings(sentence))
    if incidents is None:
        warnings += bracket_warnings(sentence)
    for name, code, wording in warnings:
        line = next((line for line, row in rows.items() if row[0] == name), sentence.line)
        message = wording or _message(code, rows[line][1])
        problems.append(Problem(word_to_show(name), message, code, is_error=False, line=line))
    return problems


def _head(sentence: Sentence, word: Word) -> Word | None:
    return sentence.words[word.head - 1] if word.head else None


def _first_row(sentence: Sentence) -> int:
    return max(sentence.line, 1) + len(sentence.comments)


def word_to_show(name: str) -> int | None:
    """Return the word to show for a row: a token's first, or the one before an empty node."""
    return int(name.replace(".", "-").partition("-")[0] or 0) or None


def _run_checks(sentence: Sentence, rules: Rules, state: Any) -> str:
    """Leave the findings in `state`; return why the validator gave up, if it did."""
    # udtools crashes on a word with no tag or relation, so these are filled in. `_word_problems`
    # reports them.
    sentence = sentence.copy()
    for word in sentence.words:
        if word.upos == EMPTY:
            word.upos = "X"
        if word.deprel == EMPTY:
            word.deprel = "dep" if word.head else "root"
        if rules.scheme == "sud":
            word.deprel = main_relation(word.deprel) or "dep"
            kept = [item for item in word.feats.split("|") if not item.startswith(_SUD_FEATURES)]
            word.feats = "|".join(kept) or EMPTY
    lines = conllu.dump(sentence, COLUMNS).split("\n")[:-1]
    state.current_line = max(sentence.line, 1) + len(lines) - 1
    listed = is_listed(rules.language)
    with _ONE_AT_A_TIME:
        validator = _validator()
        validator.lang, validator.level = (rules.language, 5) if listed else ("ud", 3)
        try:
            validator.validate_sentence(lines, state)
        except Exception as error:  # Malformed cells and comments raise errors of many kinds.
            return repr(error)
    return ""


def _misplaced_word(sentence: Sentence, code: str) -> int | None:
    """Return the word to blame where the validator blames the whole tree."""
    heads = sentence.heads
    if code == "multiple-roots":
        return heads.index(ROOT, heads.index(ROOT) + 1) + 1
    return min(in_cycles(heads)) if code == "non-tree" else None


def _applies(code: str, word: Word, rules: Rules) -> bool:
    if "upos" in code and word.upos not in TAGS:
        return code == "unknown-upos" and not rules.tags
    is_sud = rules.scheme == "sud"
    if is_sud and _NOT_IN_SUD.fullmatch(code):
        return False
    if (rules.relations or is_sud) and code in _RELATION_LISTS | _ENHANCED_LISTS:
        return False
    return not (rules.relations and code in _DEMANDS and _DEMANDS[code] not in rules.relations)


def _word_problems(rules: Rules, rows: dict[int, tuple[str, Word]]) -> Iterator[Problem]:
    """Give what is yet to be annotated, and what is not in the project's own lists."""
    for line, (name, word) in rows.items():
        if not name.isdigit():
            continue
        failed = {
            "no-head": word.head is None,
            "no-relation": word.head is not None and word.deprel == EMPTY,
            "no-tag": word.upos == EMPTY,
            "unlisted-relation": rules.relations and word.deprel not in (EMPTY, *rules.relations),
            "unknown-sud-relation": rules.scheme == "sud"
            and not rules.relations
            and main_relation(word.deprel) not in (EMPTY, *SUD_RELATIONS),
            "unlisted-tag": rules.tags and word.upos not in (EMPTY, *rules.tags),
        }
        for code in filter(failed.get, failed):
            yield Problem(int(name), _message(code, word), code, line=line)


def _named(word: Word | None) -> str:
    if not (word and word.form):
        return "a word"
    # A right-to-left word is isolated, since at the start it would turn the whole message round.
    return f"“{isolate(word.form) if is_rtl(word.form) else word.form}”"


def _message(code: str, word: Word, head: Word | None = None, detail: str = "") -> str:
    """Return a check's explanation, or "" if it has none. `detail` is the validator's wording."""
    if is_about_typo(detail):
        code = "typo-not-listed"
    elif code in _RELATION_LISTS and is_only_sud(word.deprel):
        code = "only-sud"
    template = PROBLEMS.get(code) or PROBLEMS.get(next(filter(code.startswith, _FAMILIES), ""), "")
    return template.format(
        word=_named(word),
        upos=word.upos,
        deprel=word.deprel,
        head=_named(head),
        head_deprel=head and head.deprel,
        feature=feature_meant(detail, word),
    )


def feature_meant(detail: str, word: Word) -> str:
    """Return the word's `Name=Value` that the validator's wording is about, or "" if none."""
    found = _FEATURE.match(detail)
    return f"{found['name']}={found['value'] or word.features.get(found['name'])}" if found else ""


def _explain(incident: Any, word_id: int | None, word: Word, head: Word | None = None) -> Problem:
    explained = _message(incident.testid, word, head, incident.message)
    message, detail = (explained, incident.message) if explained else (incident.message, "")
    return Problem(
        word_id,
        message,
        code=incident.testid,
        is_error=incident.is_error(),
        detail=detail,
        line=incident.lineno,
    )
