"""The files in which a synced folder keeps facts about the language, as plain text."""

import codecs
from bisect import bisect
from collections.abc import Collection, Mapping
from pathlib import Path

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.files import cannot_be, read_lines
from workbench.project.exchange.sync import markers
from workbench.project.exchange.sync.files import stamp
from workbench.project.exchange.sync.git import INDEX, Repository
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import KINDS, Fact, SavedRule
from workbench.treebank.knowledge.files import SHAPES, fact_in_row, facts_bytes
from workbench.treebank.knowledge.rules.text import rules_from_text
from workbench.treebank.knowledge.tables import tsv_cells, tsv_line

#: Universal Dependencies neither checks nor releases what lies in `not-to-release`.
LANGUAGE_FOLDER = "not-to-release/language"
NAMES = {kind: f"{LANGUAGE_FOLDER}/{kind}.{'grs' if kind == 'rules' else 'tsv'}" for kind in KINDS}
MAX_BYTES = 100_000_000

#: This column names the sentence from which a fact was stated, so that every project can keep the
#: fact out of that sentence's score.
_SENTENCE = "sent_id"


class _TableText:
    """A table with a fact on each line. Lines that do not change keep their text."""

    def __init__(
        self, kind: str, text: str, source: str, known: Collection[Fact], tags: Collection[str]
    ) -> None:
        self._kind, shape = kind, SHAPES[kind]
        numbered = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
        start, header = numbered[0] if numbered else (1, "\t".join([*shape.columns, _SENTENCE]))
        self._header = tsv_cells(header)
        self._places = shape.places(self._header)
        if not self._places:
            cause = f"expected a header with tabs between its columns: {', '.join(shape.columns)}"
            raise FileFaults([Fault(source, start, cause)])
        if _SENTENCE in self._header:
            self._places[_SENTENCE] = self._header.index(_SENTENCE)
        self._lines: list[tuple[Fact | None, str]] = []
        #: Each fact has the sent_id of the sentence from which it was stated, which may be empty.
        self.facts: dict[Fact, str] = {}
        for number, line in numbered[1:]:
            try:
                self._read(line, known, tags)
            except WorkbenchError as error:
                raise FileFaults([Fault(source, number, str(error))]) from None

    def _read(self, line: str, known: Collection[Fact], tags: Collection[str]) -> None:
        row = tsv_cells(line)
        if row == self._header:
            return
        if "".join(row[len(self._header) :]).strip():
            raise WorkbenchError(f"expected {len(self._header)} cells, found {len(row)}")
        cells = {name: row[at] if at < len(row) else "" for name, at in self._places.items()}
        name = cells.pop(_SENTENCE, "").strip()
        fact_class = KINDS[self._kind]
        fact: Fact | None = fact_class(*(cells.get(field, "") for field in fact_class._fields))
        # What the project itself holds needs no checking, even if it is not UD's.
        if fact not in known:
            fact = fact_in_row(self._kind, cells, tags)
        self._lines.append((fact, line))
        if fact:
            self.facts[fact] = self.facts.get(fact) or name

    def remove(self, facts: Collection[Fact]) -> None:
        self._lines = [(fact, line) for fact, line in self._lines if fact not in facts]
        self.facts = {fact: name for fact, name in self.facts.items() if fact not in facts}

    def add(self, facts: Mapping[Fact, str]) -> None:
        self._insert({fact: self._line(fact, name) for fact, name in facts.items()})
        self.facts |= facts

    def take_from(self, other: "_TableText", facts: Collection[Fact]) -> None:
        """Add facts as the other side of a git merge wrote them, with any cells of its own."""
        if other._header != self._header:
            self.add({fact: other.facts[fact] for fact in facts})
            return
        self._insert({fact: line for fact, line in other._lines if fact and fact in facts})
        self.facts |= {fact: other.facts[fact] for fact in facts}

    def _line(self, fact: Fact, name: str) -> str:
        cells = fact._asdict() | ({_SENTENCE: name} if _SENTENCE in self._places else {})
        for column in cells:
            if cells[column] and column not in self._places:
                self._places[column] = len(self._header)
                self._header.append(column)
        row = [""] * len(self._header)
        for column, at in self._places.items():
            row[at] = cells[column]
        return tsv_line(row)

    def _insert(self, lines: Mapping[Fact, str]) -> None:
        """Put lines in alphabetical places, so that two people's additions seldom meet in git."""
        texts = [line for _, line in self._lines]
        placed = [((at, 1, ""), each) for at, each in enumerate(self._lines)]
        placed += [((bisect(texts, line), 0, line), (fact, line)) for fact, line in lines.items()]
        self._lines = [each for _, each in sorted(placed, key=lambda pair: pair[0])]

    @property
    def text(self) -> str:
        lines = [tsv_line(self._header), *(line for _, line in self._lines)]
        return "".join(f"{line}\n" for line in lines)


class _RulesText:
    """A file of rules, which is written afresh when any of them changes."""

    def __init__(self, text: str, source: str) -> None:
        self.facts: dict[Fact, str] = {
            rule: _first_example(rule) for rule in rules_from_text(text, source)
        }

    def remove(self, facts: Collection[Fact]) -> None:
        self.facts = {fact: name for fact, name in self.facts.items() if fact not in facts}

    def add(self, facts: Mapping[Fact, str]) -> None:
        self.facts |= facts

    @property
    def text(self) -> str:
        return facts_bytes("rules", self.facts).decode()


def _first_example(rule: SavedRule) -> str:
    """Return the sent_id of the example from which a rule was made."""
    return next((each.comment("sent_id") or "" for each in conllu.loads(rule.examples)), "")


class FactsFile:
    """One kind's file, with both sides merged if git left markers. Faults raise `FileFaults`."""

    def __init__(
        self, folder: Path, kind: str, known: Collection[Fact], tags: Collection[str]
    ) -> None:
        self._kind, self._known, self._tags = kind, known, tags
        self.name = NAMES[kind]
        self.path = folder / self.name
        self.read_as = stamp(self.path)
        data, text = b"", ""
        if self.read_as:
            if self.path.stat().st_size > MAX_BYTES:
                raise WorkbenchError(f"{self.path} is over the limit of {MAX_BYTES // 10**6} MB.")
            with cannot_be("read", self.path):
                data = self.path.read_bytes()
            text = "".join(f"{line}\n" for line in read_lines(self.path, lone_cr=True))
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._newline = "\r\n" if b"\r\n" in data else "\n"
        #: Whether the contents differ from what is on the disk.
        self.changed = markers.has_markers(text.encode())
        self._contents = self._merged(folder, text) if self.changed else self._parsed(text)

    def _parsed(self, text: str) -> _TableText | _RulesText:
        if self._kind == "rules":
            return _RulesText(text, str(self.path))
        return _TableText(self._kind, text, str(self.path), self._known, self._tags)

    def _merged(self, folder: Path, text: str) -> _TableText | _RulesText:
        """Keep what either side added. Without their common version, nothing counts as removed."""
        left, right, base = markers.marked_versions(text.encode())
        if markers.has_markers(left):
            line = 1 + text.count("\n", 0, text.index("<<<<<<<"))
            cause = "git's conflict markers are incomplete here; remove them by hand"
            raise FileFaults([Fault(str(self.path), line, cause)])
        base = base or Repository(folder).file(INDEX.base, self.name) or b""
        ours, theirs = (self._parsed(side.decode()) for side in (left, right))
        try:
            before = self._parsed(base.decode("utf-8-sig", "replace").replace("\r", "")).facts
        except FileFaults:
            before = {}
        added = {fact: None for fact in theirs.facts if not (fact in before or fact in ours.facts)}
        ours.remove({fact for fact in before if fact not in theirs.facts})
        if isinstance(ours, _TableText) and isinstance(theirs, _TableText):
            ours.take_from(theirs, added)
        else:
            ours.add({fact: theirs.facts[fact] for fact in added})
        return ours

    @property
    def facts(self) -> Mapping[Fact, str]:
        """Map each fact to the sent_id of the sentence that prompted it, which may be empty."""
        return self._contents.facts

    def as_filed(self, fact: Fact) -> Fact | None:
        """Return the fact that reading would give, were this one written, or None if none would."""
        if fact in self._known and not isinstance(fact, SavedRule):
            return fact
        written = self._parsed("")
        written.add({fact: ""})
        try:
            return next(iter(self._parsed(written.text).facts), None)
        except FileFaults:
            return None

    def change(self, removed: Collection[Fact], added: Mapping[Fact, str]) -> None:
        self._contents.remove(removed)
        self._contents.add(added)

    def parts(self) -> list[bytes]:
        return [self._mark, self._contents.text.replace("\n", self._newline).encode()]


def fact_files_state(folder: Path) -> dict[Path, tuple[int, ...] | None]:
    """Return a value that differs once any of these files has changed, come or gone."""
    return {folder / name: stamp(folder / name) for name in NAMES.values()}
