"""This module reads a rewrite's changes, which are Grew's commands and two of our own.

A command names nodes and edges by their places in a match, which `Pattern.places` lays out.
"""

import re
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.treebank.edits.values import SPACING, cell
from workbench.treebank.search.conditions import ValueTest
from workbench.treebank.search.names import IN_MISC, searchable_field
from workbench.treebank.search.pattern import Pattern
from workbench.treebank.search.query import Query
from workbench.treebank.search.scanner import Scanner, Token
from workbench.treebank.sentence import EMPTY

MAX_COMMANDS = 200
GROUPINGS = ("head_first", "head_last")
_SHIFTS = ("shift", "shift_in", "shift_out")
_KNOWN = ("add_edge", "del_edge", "del_feat", *_SHIFTS, *GROUPINGS)


@dataclass(frozen=True)
class FieldOf:
    """This is a node's field, or the `label` of an edge, which stands for its dependent."""

    place: int
    field: str


@dataclass(frozen=True)
class SetField:
    """`X.upos = NOUN`, `X.lemma = Y.form` or `e.label = obj`. `del_feat` sets the value `_`."""

    target: FieldOf
    value: str | FieldOf


@dataclass(frozen=True)
class AddEdge:
    """`add_edge H -[obj]-> D`, or `add_edge e: H -> D`, which copies the relation of `e`."""

    head: int
    dependent: int
    relation: str | FieldOf


@dataclass(frozen=True)
class DeleteEdge:
    """`del_edge H -[obj]-> D`, or `del_edge e`, which needs no head or relation."""

    dependent: int
    head: int | None = None
    relation: str = ""


@dataclass(frozen=True)
class Shift:
    """`shift A ==> B` hands B the arcs between A and the words outside the match."""

    source: int
    target: int
    incoming: bool
    outgoing: bool
    relations: ValueTest


@dataclass(frozen=True)
class Regroup:
    """`head_first(A, B, flat)` hangs a group of words from its first; `head_last` from its last.

    Matches that share one of these nodes make one group, which may thus have any length.
    """

    nodes: tuple[int, ...]
    relation: str
    head_is_first: bool


Command = SetField | AddEdge | DeleteEdge | Shift | Regroup


def parse_commands(text: str, query: Query) -> list[Command]:
    """Read commands that use the names of this query, or raise PatternError."""
    return _CommandParser(text, query).commands()


class _CommandParser:
    def __init__(self, text: str, query: Query) -> None:
        self._in = Scanner(text)
        self._nodes = query.names
        self._places = query.places if isinstance(query, Pattern) else ["", *query.names]
        self._edges = query.main.edges if isinstance(query, Pattern) else set()

    def commands(self) -> list[Command]:
        found: list[Command] = []
        while (first := self._in.peek()).kind != "end":
            if self._in.accept(";"):
                continue
            if len(found) == MAX_COMMANDS:
                self._in.fail(first, f"this is past the limit of {MAX_COMMANDS} changes")
            found.append(self._command())
            if sum(isinstance(each, Regroup) for each in found) > 1:
                self._in.fail(first, "a rule may have only one head_first or head_last")
            if not (self._in.peek().starts_line or self._in.peek().kind == "end"):
                self._in.require(";")
        return found

    def _command(self) -> Command:
        if self._in.peek(1).text == ".":
            return self._assignment()
        name = self._in.take("name", "a change such as X.upos = NOUN")
        if name.text == "add_edge":
            return self._add_edge()
        if name.text == "del_edge":
            return self._delete_edge()
        if name.text == "del_feat":
            return SetField(self._target(), EMPTY)
        if name.text in _SHIFTS:
            return self._shift(name.text)
        if name.text not in GROUPINGS:
            known = ", ".join(_KNOWN)
            self._in.fail(name, f"“{name.text}” is not supported; use X.field = value, {known}")
        return self._regroup(name.text)

    def _assignment(self) -> SetField:
        target = self._target()
        self._in.require("=")
        if self._in.peek(1).text == ".":
            return SetField(target, self._field())
        if target.field in ("label", "deprel"):
            return SetField(target, self._relation())
        token, value = self._in.peek(), self._value()
        is_item = target.field not in ("form", "lemma", "upos", "xpos")
        if is_item and ("|" in value or "=" in value):
            self._in.fail(token, "a feature's value cannot hold a | or a =")
        is_free_text = target.field.startswith(IN_MISC) or target.field == "Gloss"
        column = "MISC" if is_free_text else "FEATS" if is_item else target.field.upper()
        return SetField(target, self._cell(token, column, value))

    def _target(self) -> FieldOf:
        token, target = self._in.peek(), self._field()
        if target.field in ("form", "textform"):
            self._in.fail(token, "a rule cannot change a word's form; add a spelling for that")
        if target.field.removeprefix(IN_MISC) in SPACING:
            self._in.fail(token, "a rule cannot change the spaces of the text")
        return target

    def _field(self) -> FieldOf:
        owner = self._in.peek()
        place = self._edge() if owner.text in self._edges else self._node()
        self._in.require(".")
        name = self._in.take("name", "a field such as lemma")
        if owner.text in self._edges:
            if name.text != "label":
                self._in.fail(name, f"write {owner.text}.label, for the whole relation")
            return FieldOf(place, "label")
        try:
            return FieldOf(place, searchable_field(name.text))
        except ValueError as error:
            self._in.fail(name, str(error))

    def _add_edge(self) -> AddEdge:
        if self._in.peek(1).text == ":":
            model = FieldOf(self._edge(), "label")
            self._in.require(":")
            head = self._node()
            self._in.require("->")
            return AddEdge(head, self._node(), model)
        head, relation, dependent = self._written_edge()
        return AddEdge(head, dependent, relation)

    def _delete_edge(self) -> DeleteEdge:
        if self._in.peek(1).text != "-[":
            return DeleteEdge(self._edge())
        head, relation, dependent = self._written_edge()
        return DeleteEdge(dependent, head, relation)

    def _written_edge(self) -> tuple[int, str, int]:
        head = self._node()
        self._in.require("-[")
        relation = self._relation()
        self._in.require("]->")
        return head, relation, self._node()

    def _shift(self, name: str) -> Shift:
        source = self._node()
        self._in.require("=")
        listed: set[str] = set()
        is_excluded = True
        if self._in.accept("["):
            is_excluded = bool(self._in.accept("^"))
            while not listed or self._in.accept("|"):
                listed.add(self._relation())
            self._in.require("]")
        self._in.require("=")
        self._in.require(">")
        return Shift(
            source,
            self._node(),
            incoming=name != "shift_out",
            outgoing=name != "shift_in",
            relations=lambda relation: (relation in listed) != is_excluded,
        )

    def _regroup(self, name: str) -> Regroup:
        self._in.require("(")
        nodes: list[int] = []
        while len(nodes) < 2 or self._in.peek(1).text == ",":
            nodes.append(self._node())
            self._in.require(",")
        relation = self._relation()
        self._in.require(")")
        return Regroup(tuple(nodes), relation, head_is_first=name == "head_first")

    def _node(self) -> int:
        name = self._in.take("name", "a node's name")
        if name.text not in self._nodes:
            self._in.fail(name, f"the pattern has no node called {name.text}")
        return self._places.index(name.text)

    def _edge(self) -> int:
        name = self._in.take("name", "an edge's name")
        if name.text not in self._edges:
            self._in.fail(name, f"the pattern has no edge called {name.text}")
        return self._places.index(name.text)

    def _relation(self) -> str:
        token, relation = self._in.peek(), self._value()
        if relation.startswith("E:"):
            self._in.fail(token, "a rule changes only the basic tree, and DEPS follows it")
        if relation.strip() in ("", EMPTY):
            self._in.fail(token, "an arc needs a relation")
        return self._cell(token, "DEPREL", relation)

    def _value(self) -> str:
        if self._in.peek().kind == "string":
            return re.sub(r'\\(["\\])', r"\1", self._in.take("string", "a value").text[1:-1])
        value = self._in.take("name", "a value").text
        while self._in.accept(":"):
            value += ":" + self._in.take("name", "a subtype").text
        return value

    def _cell(self, token: Token, column: str, value: str) -> str:
        try:
            return cell(column, value)
        except WorkbenchError as error:
            self._in.fail(token, str(error).removesuffix("."))
