"""This module reads Grew's request language into a `Pattern`, by recursive descent."""

import operator
import re
import unicodedata

from workbench.treebank.search import conditions, expressions
from workbench.treebank.search.conditions import (
    SENTENCE,
    Constraint,
    NodeTest,
    Operand,
    Reach,
    ValueTest,
)
from workbench.treebank.search.names import LABEL_PARTS, searchable_field
from workbench.treebank.search.pattern import Clauses, Pattern
from workbench.treebank.search.scanner import Scanner, Token

MAX_NODES = 30
MAX_CLAUSES = 200

_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ORDERS = {"<": conditions.just_before, "<<": conditions.before, "->>": conditions.dominates}
_REVERSED = {">": "<", ">>": "<<"}
_REWRITING = ("rule", "commands", "package", "strat", "include", "import")


def parse_pattern(text: str) -> Pattern:
    return _Parser(text, Pattern()).request()


def parse_block(text: str, pattern: Pattern) -> Clauses:
    """Read clauses in braces, which may use the nodes and edges of the pattern."""
    return _Parser(text, pattern).lone_block()


class _Parser:
    def __init__(self, text: str, pattern: Pattern) -> None:
        self._in = Scanner(text)
        self._pattern = pattern
        self._block = pattern.main
        self._edge_names = self._in.edge_names() | pattern.main.edges
        #: Constraints use these names, so some clause must declare each of them.
        self._used: list[tuple[Token, Clauses]] = []
        self._named_edges: list[tuple[Token, Clauses]] = []
        self._tests: list[tuple[Clauses, str, NodeTest]] = []
        self._clauses = 0
        #: The names made up for unnamed edges start with this, so they differ from all others.
        self._unnamed = "##" if pattern.main.edges else "#"

    def request(self) -> Pattern:
        while True:
            if (first := self._in.peek()).text in _REWRITING:
                self._in.fail(first, f"Grew's “{first.text}” is not supported, only its requests")
            keyword = self._in.require("pattern", "with", "without", "global")
            self._block = self._pattern.main
            if keyword in ("with", "without"):
                self._block = Clauses()
                self._pattern.filters.append((self._block, keyword == "with"))
            self._body(is_global=keyword == "global")
            if self._in.peek().kind == "end":
                self._resolve()
                return self._pattern

    def lone_block(self) -> Clauses:
        self._block = Clauses()
        self._body(is_global=False)
        self._in.take("end", "nothing more")
        self._resolve()
        return self._block

    def _resolve(self) -> None:
        """Check the names, now that all are declared."""
        main = self._pattern.main
        for name, block in self._used:
            if name.text not in block.tests and name.text not in main.tests:
                kind = "edge" if name.text in self._edge_names else "node"
                self._in.fail(name, f"no {kind} is called {name.text} here")
        for name, block in self._named_edges:
            if block is not main and name.text in main.edges:
                self._in.fail(name, f"two edges are called {name.text}")
        for block, node, test in self._tests:
            block.tests.setdefault(node, []).append(test)

    def _body(self, *, is_global: bool) -> None:
        self._count_clause()
        self._in.require("{")
        while not self._in.accept("}"):
            if self._in.accept(";"):
                continue
            self._count_clause()
            if self._accept_prefix("global") or is_global:
                self._sentence_clause()
            else:
                self._clause()
            if not (self._in.peek().starts_line or self._in.peek().text == "}"):
                self._in.require(";", "}")

    def _accept_prefix(self, name: str) -> bool:
        return self._in.peek(1).text == "." and bool(self._in.accept(name) and self._in.accept("."))

    def _count_clause(self) -> None:
        self._clauses += 1
        if self._clauses > MAX_CLAUSES:
            self._in.fail(self._in.peek(), f"this is past the limit of {MAX_CLAUSES} clauses")

    def _sentence_clause(self) -> None:
        first = self._in.peek()
        if first.text.startswith("is_") and self._in.peek(1).text not in ("=", "<>"):
            shape = self._in.take("name", "a name").text.removeprefix("is_")
            if (plain := shape.removeprefix("not_")) not in conditions.SHAPES:
                known = ", ".join(f"is_{name}" for name in conditions.SHAPES)
                self._in.fail(first, f"expected one of {known}, or its is_not_ form")
            self._link(conditions.shape_is(plain, wanted=plain == shape))
        else:
            self._accept_prefix(SENTENCE)
            name, test = self._named_test("a test such as is_projective or sent_id = …")
            self._require(conditions.comment_operand(name.text), test)

    def _clause(self) -> None:
        if self._in.accept("*"):
            label = self._label(self._in.require("->", "-["))
            self._block.tests[self._node()].append(conditions.has_edge(Reach.DEPENDENT, label))
        elif self._in.accept("!"):
            self._require(self._operand(), conditions.missing)
        elif self._in.peek(1).text == ".":
            self._comparison()
        else:
            self._named_clause(self._in.take("name", "a node's name or “}”"))

    def _named_clause(self, name: Token) -> None:
        signs = ("[", "->", "-[", ":", "(", "><", "<>", *_ORDERS, *_REVERSED)
        sign = self._in.accept(*signs) or self._in.expected("“[”, “->”, “-[”, “->>”, “<” or “<<”")
        if sign == "[":
            self._block.tests[self._declare(name)].extend(self._structures())
        elif sign in ("->", "-["):
            self._edge(self._declare(name), sign)
        elif sign == ":":
            self._edge(self._node(), self._in.require("->", "-["), name)
        elif sign == "(":
            self._distance(name)
        else:
            self._order(name, sign, self._in.take("name", "the name of a node or an edge"))

    def _order(self, first: Token, sign: str, second: Token) -> None:
        edges = [name for name in (first, second) if name.text in self._edge_names]
        self._used += [(name, self._block) for name in edges]
        nodes = [self._declare(name) for name in (first, second) if name not in edges]
        if sign in _REVERSED:
            first, sign, second = second, _REVERSED[sign], first
        if not edges and sign in _ORDERS:
            self._link(_ORDERS[sign](first.text, second.text))
        elif not nodes and sign in ("<<", "<>", "><"):
            self._link(conditions.edges_lie(first.text, sign, second.text))
        elif edges == [second] and sign == "<<":
            self._link(conditions.covered(first.text, second.text))
        elif edges:
            self._in.fail(edges[0], "an edge's place is given as X << e, e << f, e <> f or e >< f")
        else:
            self._in.fail(first, f"“{sign}” stands between the names of two edges")

    def _link(self, link: Constraint) -> None:
        self._block.links.append(link)

    def _node(self) -> str:
        return self._declare(self._in.take("name", "a node's name"))

    def _declare(self, name: Token) -> str:
        if name.text in self._edge_names:
            self._in.fail(name, f"{name.text} is an edge, and a node is needed here")
        self._check_free(name)
        self._block.tests.setdefault(name.text, [])
        if len(self._block.tests) - len(self._block.edges) > MAX_NODES:
            self._in.fail(name, f"this is past the limit of {MAX_NODES} nodes")
        return name.text

    def _check_free(self, name: Token) -> None:
        if name.text in (SENTENCE, "global"):
            self._in.fail(name, f"{name.text} stands for the sentence; choose another name")

    def _structures(self) -> list[NodeTest]:
        structures = [self._structure()]
        while self._in.accept("|"):
            self._in.require("[")
            structures.append(self._structure())
        return structures[0] if len(structures) == 1 else [conditions.any_structure(structures)]

    def _structure(self) -> list[NodeTest]:
        tests: list[NodeTest] = []
        if self._in.accept("]"):
            return tests
        while not tests or self._in.require(",", "]") == ",":
            name, test = self._named_test("a field such as upos or Case")
            tests.append(conditions.FieldTest(self._field(name), test))
        return tests

    def _field(self, name: Token) -> str:
        try:
            return searchable_field(name.text)
        except ValueError as error:
            self._in.fail(name, str(error))

    def _named_test(self, wanted: str) -> tuple[Token, ValueTest]:
        """Read `!name`, `name`, `name = values` or `name <> values`."""
        negated = self._in.accept("!")
        name = self._in.take("name", wanted)
        if negated:
            return name, conditions.missing
        sign = self._in.accept("=", "<>")
        return name, self._values(sign) if sign else bool

    def _values(self, sign: str) -> ValueTest:
        if sign == "=" and self._in.accept("*"):
            return bool
        values: set[str] = set()
        tests: list[ValueTest] = []
        while not (values or tests) or self._in.accept("|"):
            if self._in.peek().kind == "regex":
                tests.append(self._expression())
            else:
                value = self._value()
                values |= {value, unicodedata.normalize("NFC", value)}
        test = conditions.one_of(values, tests)
        return test if sign == "=" else conditions.other_than(test)

    def _value(self) -> str:
        if self._in.peek().kind == "string":
            return re.sub(r'\\(["\\])', r"\1", self._in.take("string", "a value").text[1:-1])
        value = (self._in.accept("-") or "") + self._in.take("name", "a value").text
        while self._in.accept(":"):
            value += ":" + self._in.take("name", "a subtype").text
        return value

    def _expression(self) -> ValueTest:
        token = self._in.take("regex", "a regular expression")
        text = token.text
        try:
            if text.startswith("re"):
                return expressions.expression(expressions.from_ocaml(text[3:-1]))
            return expressions.expression(
                text.removesuffix("i")[1:-1], ignore_case=text.endswith("i")
            )
        except ValueError as error:
            self._in.fail(token, f"this regular expression cannot be used: {error}")

    def _edge(self, head: str, sign: str, name: Token | None = None) -> None:
        """Read the rest of an edge, after the start of its arrow."""
        label, block = self._label(sign), self._block
        if self._in.accept("*"):
            if name:
                self._in.fail(name, "an edge to * cannot have a name")
            block.tests[head].append(conditions.has_edge(Reach.HEAD, label))
            return
        edge = name.text if name else f"{self._unnamed}{self._clauses}"
        if name:
            self._check_free(name)
            if edge in block.edges:
                self._in.fail(name, f"two edges are called {edge}")
            self._named_edges.append((name, block))
        self._link(conditions.ends_at(edge, Reach.DEPENDENT, self._node()))
        self._link(conditions.ends_at(edge, Reach.HEAD, head))
        block.edges.add(edge)
        block.tests[edge] = [conditions.LabelTest(label)]

    def _label(self, sign: str) -> ValueTest:
        if sign == "->":
            return lambda _: True
        if self._in.accept("^"):
            test = self._values("<>")
        elif self._in.peek().text == "!" or self._in.peek(1).text in ("=", "<>"):
            parts: list[ValueTest] = []
            while not parts or self._in.accept(","):
                name, part = self._named_test("a part of the relation, such as 1")
                if name.text not in LABEL_PARTS:
                    known = ", ".join(LABEL_PARTS)
                    self._in.fail(name, f"a relation has the parts {known}, and no {name.text}")
                parts.append(conditions.label_part(name.text, part))
            test = conditions.all_of(parts)
        else:
            test = self._values("=")
        self._in.require("]->")
        return test

    def _operand(self) -> Operand:
        name = self._in.take("name", "something like X.lemma")
        self._in.require(".")
        field = self._in.take("name", "a field such as lemma")
        if name.text == SENTENCE:
            return conditions.comment_operand(field.text)
        self._used.append((name, self._block))
        is_edge = name.text in self._edge_names
        try:
            read = conditions.edge_operand if is_edge else conditions.node_operand
            return read(name.text, field.text)
        except ValueError as error:
            self._in.fail(field, str(error))

    def _require(self, operand: Operand, test: ValueTest) -> None:
        if operand.field:
            self._tests.append(
                (self._block, operand.name, conditions.FieldTest(operand.field, test))
            )
        else:
            self._link(conditions.value_is(operand, test))

    def _comparison(self) -> None:
        left = self._operand()
        if not (sign := self._in.accept(*_COMPARISONS)):
            self._require(left, bool)
            return
        is_equality = sign in ("=", "<>")
        read = str if is_equality else conditions.number

        def compare(first: str, second: str) -> bool:
            return bool(_COMPARISONS[sign](read(first), read(second)))

        if self._in.peek(1).text == ".":
            self._link(conditions.related(left, self._operand(), compare))
        elif is_equality:
            self._require(left, self._values(sign))
        else:
            limit = self._number()
            self._link(conditions.value_is(left, lambda v: bool(v) and compare(v, limit)))

    def _number(self) -> str:
        sign = self._in.accept("-") or ""
        if not self._in.peek().text.replace(".", "", 1).isdecimal():
            self._in.expected("a number")
        return sign + self._in.take("name", "a number").text

    def _distance(self, function: Token) -> None:
        if function.text not in conditions.MEASURES:
            self._in.fail(function, "the functions are delta(A, B) and length(A, B)")
        first = self._node()
        self._in.require(",")
        second = self._node()
        self._in.require(")")
        compare = _COMPARISONS[self._in.require(*_COMPARISONS)]
        number, measure = float(self._number()), conditions.MEASURES[function.text]
        self._link(conditions.distance(first, second, lambda gap: compare(measure(gap), number)))
