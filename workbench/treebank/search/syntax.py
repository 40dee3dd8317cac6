"""Reads Grew's request language into a Pattern, by recursive descent."""

import operator
import re
import unicodedata

from workbench.treebank.search import conditions
from workbench.treebank.search.conditions import Constraint, NodeTest, ValueTest
from workbench.treebank.search.pattern import Block, Pattern
from workbench.treebank.search.scanner import Scanner, Token
from workbench.treebank.search.table import field_named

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
#: Names that users try, and that would otherwise be taken for a feature that no word has.
_MISNAMED = {"pos": "upos", "tag": "upos", "cat": "upos", "word": "form", "rel": "deprel"}


def parse_pattern(text: str) -> Pattern:
    return _Parser(text).request()


class _Parser:
    def __init__(self, text: str) -> None:
        self._in = Scanner(text)
        self._pattern = Pattern()
        self._block = self._pattern.main
        self._edges: dict[str, tuple[str, str]] = {}
        #: Nodes whose fields are compared, which some clause must declare.
        self._used: list[tuple[Token, Block]] = []
        self._tests: list[tuple[Block, str, NodeTest]] = []
        self._clauses = 0

    def request(self) -> Pattern:
        main = self._pattern.main
        while True:
            keyword = self._in.require("pattern", "with", "without", "global")
            self._block = main
            if keyword in ("with", "without"):
                self._block = Block()
                self._pattern.filters.append((self._block, keyword == "with"))
            self._body(keyword == "global")
            if self._in.peek().kind == "end":
                break
        for name, block in self._used:
            if name.text not in block.nodes and name.text not in main.nodes:
                self._in.fail(name, f"no node is called {name.text}")
        for block, node, test in self._tests:
            block.nodes.setdefault(node, []).append(test)
        return self._pattern

    def _body(self, is_global: bool) -> None:
        self._count_clause()
        self._in.require("{")
        while not self._in.accept("}"):
            if self._in.accept(";"):
                continue
            self._count_clause()
            if is_global or (self._in.peek().text, self._in.peek(1).text) == ("meta", "."):
                self._sentence_clause(is_global)
            else:
                self._clause()
            if not (self._in.peek().starts_line or self._in.peek().text == "}"):
                self._in.require(";", "}")

    def _count_clause(self) -> None:
        self._clauses += 1
        if self._clauses > MAX_CLAUSES:
            self._in.fail(self._in.peek(), f"this is past the limit of {MAX_CLAUSES} clauses")

    def _sentence_clause(self, is_global: bool) -> None:
        if self._in.accept("meta"):
            self._in.require(".")
        first = self._in.peek()
        if self._block is not self._pattern.main:
            self._in.fail(first, "a test of a comment belongs in global { }")
        if is_global and first.text.startswith("is_"):
            shape = self._in.take("name", "a name").text.removeprefix("is_")
            if (plain := shape.removeprefix("not_")) not in conditions.SHAPES:
                known = ", ".join(f"is_{name}" for name in conditions.SHAPES)
                self._in.fail(first, f"expected one of {known}, or its is_not_ form")
            test = conditions.shape_is(plain, plain == shape)
        else:
            name, value = self._named_test("a test such as is_projective or sent_id = …")
            test = conditions.comment_is(name.text, value)
        self._pattern.sentence_tests.append(test)

    def _clause(self) -> None:
        if self._in.accept("*"):
            label = self._label(self._in.require("->", "-["))
            self._block.nodes[self._node()].append(conditions.has_head(label or _any_label))
            return
        name = self._in.take("name", "a node's name or “}”")
        signs = ("[", "->", "-[", ".", ":", "(", "><", *_ORDERS, *_REVERSED)
        sign = self._in.accept(*signs) or self._in.expected("“[”, “->”, “-[”, “->>”, “<” or “<<”")
        if sign == "[":
            self._block.nodes[self._declare(name)].extend(self._structures())
        elif sign in ("->", "-["):
            self._edge(self._declare(name), sign)
        elif sign == ":":
            head = self._node()
            if dependent := self._edge(head, self._in.require("->", "-[")):
                self._edges[name.text] = head, dependent
        elif sign == ".":
            self._comparison(name)
        elif sign == "(":
            self._distance(name)
        elif sign == "><":
            other = self._in.take("name", "an edge's name")
            self._link(conditions.crossing(self._named_edge(name), self._named_edge(other)))
        elif sign in _REVERSED:
            first = self._declare(name)
            self._link(_ORDERS[_REVERSED[sign]](self._node(), first))
        else:
            self._link(_ORDERS[sign](self._declare(name), self._node()))

    def _link(self, link: Constraint) -> None:
        self._block.links.append(link)

    def _node(self) -> str:
        return self._declare(self._in.take("name", "a node's name"))

    def _declare(self, name: Token) -> str:
        self._block.nodes.setdefault(name.text, [])
        if len(self._block.nodes) > MAX_NODES:
            self._in.fail(name, f"this is past the limit of {MAX_NODES} nodes")
        return name.text

    def _named_edge(self, name: Token) -> tuple[str, str]:
        if name.text not in self._edges:
            self._in.fail(name, f"no edge before this is called {name.text}")
        for node in self._edges[name.text]:
            self._used.append((name._replace(text=node), self._block))
        return self._edges[name.text]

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
            tests.append(conditions.field_is(self._field(name), test))
        return tests

    def _field(self, name: Token) -> str:
        if name.text in _MISNAMED:
            self._in.fail(name, f"there is no field {name.text}; write {_MISNAMED[name.text]}")
        return field_named(name.text)

    def _named_test(self, wanted: str) -> tuple[Token, ValueTest]:
        """`!name`, `name`, `name = values` or `name <> values`."""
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
        expressions: list[ValueTest] = []
        while not (values or expressions) or self._in.accept("|"):
            if self._in.peek().kind == "regex":
                expressions.append(self._expression())
            else:
                value = self._value()
                values |= {value, unicodedata.normalize("NFC", value)}
        test = conditions.one_of(values, expressions)
        return test if sign == "=" else conditions.other_than(test)

    def _value(self) -> str:
        if self._in.peek().kind == "string":
            return re.sub(r'\\(["\\])', r"\1", self._in.take("string", "a value").text[1:-1])
        value = self._in.take("name", "a value").text
        while self._in.accept(":"):
            value += ":" + self._in.take("name", "a subtype").text
        return value

    def _expression(self) -> ValueTest:
        token = self._in.take("regex", "a regular expression")
        text = token.text.removeprefix("re")
        try:
            return conditions.expression(text.removesuffix("i")[1:-1], text.endswith("i"))
        except ValueError as error:
            self._in.fail(token, f"this regular expression cannot be used: {error}")

    def _edge(self, head: str, sign: str) -> str | None:
        """The rest of an edge; returns its dependent's name, if it has one."""
        label = self._label(sign)
        if self._in.accept("*"):
            self._block.nodes[head].append(conditions.has_dependent(label or _any_label))
            return None
        dependent = self._node()
        self._link(conditions.edge(head, dependent))
        if label:
            self._block.nodes[dependent].append(conditions.field_is("deprel", label))
        return dependent

    def _label(self, sign: str) -> ValueTest | None:
        if sign == "->":
            return None
        if self._in.accept("^"):
            test = self._values("<>")
        elif self._in.peek().text in ("!", "1", "2") or self._in.peek(1).text in ("=", "<>"):
            parts: list[ValueTest] = []
            while not parts or self._in.accept(","):
                name, part = self._named_test("1 or 2")
                parts.append(self._label_part(name, part))
            test = conditions.all_of(parts)
        else:
            test = self._values("=")
        self._in.require("]->")
        return test

    def _label_part(self, name: Token, test: ValueTest) -> ValueTest:
        if name.text not in ("1", "2"):
            self._in.fail(name, "a relation has the parts 1 (its main type) and 2 (its subtype)")
        return conditions.label_part(int(name.text), test)

    def _field_of(self, name: Token) -> tuple[str, str]:
        """After `name.`: the node and its field. An edge's label is its dependent's relation."""
        field = self._in.take("name", "a field such as lemma")
        if name.text in self._edges:
            if field.text != "label":
                self._in.fail(field, f"an edge has only {name.text}.label")
            return self._named_edge(name)[1], "deprel"
        self._used.append((name, self._block))
        return name.text, self._field(field)

    def _comparison(self, name: Token) -> None:
        node, field = self._field_of(name)
        sign = self._in.require("=", "<>")
        if self._in.peek(1).text == ".":
            other = self._in.take("name", "a node's name")
            self._in.require(".")
            self._link(conditions.same_value((node, field), self._field_of(other), sign == "="))
        else:
            self._tests.append((self._block, node, conditions.field_is(field, self._values(sign))))

    def _distance(self, function: Token) -> None:
        if function.text not in ("delta", "length"):
            self._in.fail(function, "the functions are delta(A, B) and length(A, B)")
        first = self._node()
        self._in.require(",")
        second = self._node()
        self._in.require(")")
        compare = _COMPARISONS[self._in.require(*_COMPARISONS)]
        sign = -1 if self._in.accept("-") else 1
        if not self._in.peek().text.isdecimal():
            self._in.expected("a number")
        number = sign * int(self._in.take("name", "a number").text)
        measure = abs if function.text == "length" else int
        self._link(conditions.distance(first, second, lambda gap: compare(measure(gap), number)))


def _any_label(label: str) -> bool:
    return True
