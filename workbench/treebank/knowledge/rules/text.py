"""This module reads and writes rules as plain text, in the shape of Grew's rules.

What Grew has no place for goes in comments that begin with two percent signs:

    rule names_are_flat {
      %% name: Names are flat
      %% use: rewrite
      %% note: The first word is the head.
      pattern { H [upos=PROPN]; D [upos=PROPN]; H -[compound]-> D }
      commands {
        head_first(H, D, flat)
      }
    }
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NoReturn, TypeVar

import regex

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.files import read_lines
from workbench.treebank.edits.values import one_line
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import REWRITE, SEARCH, USES, compile_rule
from workbench.treebank.knowledge.rules.commands import parse_commands
from workbench.treebank.search.query import MAX_LENGTH, compile_query, is_pattern
from workbench.treebank.search.scanner import PatternError
from workbench.treebank.search.syntax import parse_pattern
from workbench.treebank.sentence import Sentence

MAX_FILE = 10_000_000

_PIECE = regex.compile(
    r"""
      (?<tagged> %%[^\S\n]*+ (?<tag> (?i: name | use | note | words | example ) ) [^\S\n]*+ :
                 [ ]? (?<value> [^\n]*+ ) )
    | (?<skip>   [\s\p{Cf}]++ | %[^\n]*+ )
    | (?<quoted> " (?: [^"\\\n] | \\. )*+ " | “ [^”\n]*+ ” | / (?: [^/\\\n] | \\. )++ / )
    | (?<word>   \w (?: \w | -(?=\w) )*+ )
    | (?<sign>   . )
    """,
    regex.VERBOSE,
)
_LINE_BREAK = regex.compile(r"\r\n?|\n")

Parsed = TypeVar("Parsed")


def tidied(rule: SavedRule) -> SavedRule:
    """Return the rule as it is stored, which is exactly as it reads back from a file."""
    pattern = _tidied_code(rule.pattern) if is_pattern(rule.pattern) else one_line(rule.pattern)
    note = "\n".join(map(one_line, _LINE_BREAK.split(rule.note))).strip()
    lines = [line.rstrip(" ") for line in _LINE_BREAK.split(rule.examples)]
    examples = examples_text(conllu.loads("\n".join(lines)))
    changes = _tidied_code(rule.changes)
    return SavedRule(one_line(rule.name), rule.use, pattern, changes, note, examples)


def _tidied_code(text: str) -> str:
    """Strip each line, and see that no comment reads as one of the tagged ones."""
    pieces = _PIECE.finditer(text.replace("\0", ""))
    plain = "".join(piece[0][1:] if piece["tagged"] else piece[0] for piece in pieces)
    return "\n".join(filter(None, (line.strip() for line in _LINE_BREAK.split(plain))))


def examples_text(sentences: Iterable[Sentence]) -> str:
    return "".join(conllu.dumps([sentence]) for sentence in sentences)


def with_stand_ins(
    rule: SavedRule, hide: Callable[[str], str], hide_tree: Callable[[Sentence], Sentence]
) -> SavedRule:
    """Return the rule with its private words hidden. `hide` takes a word or running text."""

    def hidden(piece: "regex.Match[str]") -> str:
        if piece["quoted"]:
            return piece[0][0] + hide(piece[0][1:-1]) + piece[0][-1]
        return piece[0] if piece["sign"] or piece[0].isspace() else hide(piece[0])

    pattern = _PIECE.sub(hidden, rule.pattern) if is_pattern(rule.pattern) else hide(rule.pattern)
    examples = examples_text(map(hide_tree, conllu.loads(rule.examples)))
    changes = _PIECE.sub(hidden, rule.changes)
    return SavedRule(hide(rule.name), rule.use, pattern, changes, hide(rule.note), examples)


def rules_text(rules: Iterable[SavedRule]) -> str:
    """Return the text of a file with these rules, in this order."""
    return "\n".join("".join(f"{line}\n" for line in _lines(rule)) for rule in rules)


def _lines(rule: SavedRule) -> Iterator[str]:
    identifier = "_".join(regex.findall(r"\w+", rule.name.lower())) or "unnamed"
    yield f"rule {identifier} {{"
    yield from _tagged("name", rule.name)
    yield from _tagged("use", rule.use)
    yield from _tagged("note", rule.note)
    if is_pattern(rule.pattern):
        yield from _indented(rule.pattern, depth=1)
    else:
        yield from _tagged("words", rule.pattern)
    if rule.changes:
        yield "  commands {"
        yield from _indented(rule.changes, depth=2)
        yield "  }"
    yield from _tagged("example", rule.examples.strip("\n"))
    yield "}"


def _tagged(tag: str, text: str) -> list[str]:
    return [f"  %% {tag}: {line}".rstrip(" ") for line in text.split("\n")] if text else []


def _indented(code: str, depth: int) -> Iterator[str]:
    """Indent each line by the number of braces that are open at its start."""
    for line in code.split("\n"):
        yield "  " * (depth - line.startswith("}")) + line
        signs = [piece["sign"] for piece in _PIECE.finditer(line)]
        depth += signs.count("{") - signs.count("}")


def read_rules(path: Path, encoding: str = "utf-8") -> list[SavedRule]:
    """Return the rules of a file, in its order, or raise FileFaults."""
    if path.is_file() and path.stat().st_size > MAX_FILE:
        raise WorkbenchError(f"{path}: a file of rules may have at most {MAX_FILE:,} bytes.")
    return rules_from_text("\n".join(read_lines(path, encoding, lone_cr=True)), str(path))


def rules_from_text(text: str, source: str = "rules") -> list[SavedRule]:
    """Return the rules in the text of a file. `source` names it in messages."""
    return _RulesReader("\n".join(_LINE_BREAK.split(text.removeprefix("\ufeff"))), source).rules()


class _RulesReader:
    """It finds where each part of a rule begins and ends, and has the part's parser check it."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._pieces = (piece for piece in _PIECE.finditer(text) if piece["skip"] is None)

    def rules(self) -> list[SavedRule]:
        rules, identifiers, strategies = [], [], []
        for piece in self._pieces:
            if piece[0].lower() == "rule":
                identifier = self._opening(piece)
                identifiers.append(identifier)
                rules.append(self._rule(piece, identifier))
            elif piece[0] == "strat":
                self._opening(piece)
                strategies.append((piece, [each[0] for each in self._block(piece)]))
            elif piece["tagged"]:
                self._fail(piece.start(), f"“%% {piece['tag']}:” belongs inside a rule's braces")
            elif piece[0] in ("package", "include", "import"):
                self._fail(piece.start(), f"Grew's “{piece[0]}” is not supported, only its rules")
            else:
                cause = f"expected “rule NAME {{” but found “{piece[0][:30]}”"
                self._fail(piece.start(), cause)
        for piece, words in strategies:
            if [word for word in words if word in identifiers] != identifiers:
                cause = "every rule is applied, in the file's order, and this strategy differs"
                self._fail(piece.start(), cause)
        return rules

    def _opening(self, keyword: "regex.Match[str]") -> str:
        """Read the name and the brace after a keyword, and return the name."""
        name, brace = next(self._pieces, None), next(self._pieces, None)
        if not (name and name["word"] and brace and brace[0] == "{"):
            self._fail(keyword.start(), f"write “{keyword[0]} NAME {{”, with a name of one word")
        return name[0]

    def _block(self, opener: "regex.Match[str]") -> list["regex.Match[str]"]:
        """Return the pieces up to and including the brace that closes one just read."""
        inside, depth = [], 1
        while depth:
            piece = next(self._pieces, None)
            if piece is None:
                self._fail(opener.start(), "the brace that opens here is not closed")
            inside.append(piece)
            depth += {"{": 1, "}": -1}.get(piece[0], 0)
        return inside

    def _rule(self, opener: "regex.Match[str]", identifier: str) -> SavedRule:
        brace = self._text.index("{", opener.end())
        *pieces, closer = self._block(opener)
        tagged: dict[str, list[regex.Match[str]]] = {}
        for piece in pieces:
            if piece["tagged"]:
                tagged.setdefault(piece["tag"].lower(), []).append(piece)
        for tag in ("name", "use", "words"):
            if len(tagged.get(tag, ())) > 1:
                self._fail(tagged[tag][1].start(), f"the rule has a second “%% {tag}:”")
        values = {tag: "\n".join(each["value"] for each in found) for tag, found in tagged.items()}
        pattern, changes = self._code(brace + 1, pieces, closer.start(), values.get("words", ""))
        use = values.get("use", REWRITE if changes.strip() else SEARCH).strip().lower()
        if use not in USES:
            self._fail(tagged["use"][0].start(), f"the use must be one of {', '.join(USES)}")
        name = values.get("name", "").strip() or identifier
        try:
            note, examples = values.get("note", ""), values.get("example", "")
            rule = tidied(SavedRule(name, use, pattern, changes, note, examples))
            compile_rule(rule)
        except FileFaults as error:
            lines, fault = tagged["example"], error.faults[0]
            line = lines[min(fault.line, len(lines)) - 1]
            self._fail(line.start(), f"in this example, {fault.cause}")
        except WorkbenchError as error:
            self._fail(opener.start(), _as_cause(error))
        return rule

    def _code(
        self, start: int, pieces: list["regex.Match[str]"], end: int, words: str
    ) -> tuple[str, str]:
        """Return the pattern and the changes of a rule's body, once both are known to be sound."""
        code = [piece for piece in pieces if not piece["tagged"]]
        pairs = pairwise(code)
        commands = next(((a, b) for a, b in pairs if (a[0], b[0]) == ("commands", "{")), None)
        pattern = self._without_tags(start, commands[0].start() if commands else end, pieces)
        has_pattern = bool(code) and not (commands and code[0] is commands[0])
        if has_pattern == bool(words.strip()):
            cause = "a rule needs either “pattern { … }” or “%% words:”"
            self._fail(start, cause)
        query = self._parsed(start, pattern, parse_pattern) if has_pattern else None
        if not commands:
            return pattern if has_pattern else words, ""
        changes_start = commands[1].end()
        closer = next(each for each in code if each[0] == "}" and each.start() >= changes_start)
        if closer is not code[-1]:
            after = code[code.index(closer) + 1]
            self._fail(after.start(), f"nothing may follow the commands, and “{after[0]}” does")
        changes = self._without_tags(changes_start, closer.start(), pieces)
        self._parsed(
            changes_start, changes, lambda text: parse_commands(text, query or compile_query(words))
        )
        return pattern if has_pattern else words, changes

    def _without_tags(self, start: int, end: int, pieces: list["regex.Match[str]"]) -> str:
        """Return this stretch of the text without its tagged comments, but with all its lines."""
        kept = []
        for piece in pieces:
            if piece["tagged"] and start <= piece.start() < end:
                kept.append(self._text[start : piece.start()])
                start = piece.end()
        return "".join([*kept, self._text[start:end]])

    def _parsed(self, start: int, code: str, parse: Callable[[str], Parsed]) -> Parsed:
        """Parse code that began at `start`, and report a fault at its line in the file."""
        if len(_tidied_code(code)) > MAX_LENGTH:
            self._fail(start, f"this is longer than the limit of {MAX_LENGTH:,} characters")
        try:
            return parse(code)
        except PatternError as error:
            self._fail(start, error.cause, lines_on=code.count("\n", 0, error.offset))
        except WorkbenchError as error:
            self._fail(start, _as_cause(error))

    def _fail(self, offset: int, cause: str, lines_on: int = 0) -> NoReturn:
        line = self._text.count("\n", 0, offset) + 1 + lines_on
        raise FileFaults([Fault(self._source, line, cause)]) from None


def _as_cause(error: WorkbenchError) -> str:
    sentence = str(error).removesuffix(".")
    return sentence[:1].lower() + sentence[1:]
