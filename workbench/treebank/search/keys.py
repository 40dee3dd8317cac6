"""This module reads Grew's clustering keys, by which matches are counted."""

from collections.abc import Callable
from functools import partial

import regex

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.search import conditions
from workbench.treebank.search.conditions import SENTENCE, Operand
from workbench.treebank.search.names import PLAIN_FIELDS
from workbench.treebank.search.pattern import Pattern, Rows
from workbench.treebank.search.query import MAX_LENGTH, Key, Query, node_place
from workbench.treebank.search.scanner import PatternError
from workbench.treebank.search.syntax import parse_block
from workbench.treebank.search.table import ColumnTable

_KEY = regex.compile(
    r"""
    (?(DEFINE) (?<name> \w (?: \w | -(?=\w) )*+ \$? ) )
    (?: (?<block> \{ (?: " (?: [^"\\] | \\. )*+ " | [^{}] | \{ [^{}]*+ \} )*+ \} )
      | (?<measure> length | delta ) \s* \( \s* (?<node>(?&name)) \s*,\s* (?<node>(?&name)) \s* \)
      | (?<node>(?&name)) \s* (?<arrow> <?-> ) \s* (?<node>(?&name))
      | (?<node>(?&name)) (?: \s* \# \s* (?<node>(?&name)) )++
      | (?: (?<owner>(?&name)) \. )?
        (?: (?<field> (?&name) (?: \[\w+\] )? ) (?: /(?=\w) | (?!\w) ) )++
    ) (?= [\s,] | $ )
    | (?<unknown> [^\s,]+ )
    """,
    regex.VERBOSE,
)
_Reader = Callable[[ColumnTable, Rows], str]


def read_keys(query: Query, text: str) -> list[Key]:
    """Read keys like "V.lemma, e.label, length(V, S)". A bare field is the first node's."""
    if len(text) > MAX_LENGTH:
        raise WorkbenchError(f"The keys are longer than the limit of {MAX_LENGTH:,} characters.")
    keys = []
    for found in _KEY.finditer(text):
        try:
            keys.append(_whether(query, found[0]) if found["block"] else _key(query, found))
        except (ValueError, PatternError) as error:
            cause = error.cause if isinstance(error, PatternError) else error
            raise WorkbenchError(f"Matches cannot be counted by {found[0]}: {cause}.") from None
    return keys


def offered_keys(query: Query) -> list[str]:
    """Return keys to choose from, for a user who does not know their syntax."""
    nodes = query.names
    offers = [f"{node}.{field}" for node in nodes for field in PLAIN_FIELDS]
    offers += [f"{edge}.label" for edge in sorted(_edges(query)) if not edge.startswith("#")]
    if len(nodes) > 1:
        offers += ["#".join(nodes), f"length({nodes[0]}, {nodes[1]})"]
    return offers


def _edges(query: Query) -> set[str]:
    return query.main.edges if isinstance(query, Pattern) else set()


def _key(query: Query, found: "regex.Match[str]") -> Key:
    if found["unknown"]:
        raise ValueError(
            "the keys that are supported are X.lemma, X.ExtPos/upos, e.label, meta.sent_id, "
            "length(X, Y), delta(X, Y), X#Y, X -> Y, X <-> Y and clauses in braces"
        )
    nodes = {name: node_place(query, name) + 1 for name in found.captures("node")}
    places = [nodes[name] for name in found.captures("node")]

    def of_nodes(table: ColumnTable, rows: Rows) -> str:
        if found["measure"]:
            return str(conditions.MEASURES[found["measure"]](rows[places[1]] - rows[places[0]]))
        if found["arrow"]:
            return _relation(
                table, rows[places[0]], rows[places[1]], either_way=found["arrow"] == "<->"
            )
        return " << ".join(sorted(nodes, key=lambda name: rows[nodes[name]]))

    read = of_nodes if nodes else _first_value(query, found["owner"], found.captures("field"))
    return Key(found[0], lambda table, _: partial(read, table))


def _first_value(query: Query, owner: str | None, fields: list[str]) -> _Reader:
    """Return a function that reads the first of these fields that a match has."""
    if not owner and fields[0] in (*query.names, *_edges(query)):
        example = "lemma" if fields[0] in query.names else "label"
        raise ValueError(f"name a field, as in {fields[0]}.{example}")
    name = owner or next(iter(query.names), "")
    operands: list[Operand]
    if name == SENTENCE:
        place, operands = 0, [conditions.comment_operand(field) for field in fields]
    elif isinstance(query, Pattern) and name in query.main.edges:
        place = query.places.index(name)
        operands = [conditions.edge_operand(name, field) for field in fields]
    else:
        place = node_place(query, name) + 1
        operands = [conditions.node_operand(name, field) for field in fields]

    def read(table: ColumnTable, rows: Rows) -> str:
        for operand in operands:
            if value := operand.read(table, rows[place]):
                return value
        return ""

    return read


def _relation(table: ColumnTable, head: int, dependent: int, either_way: bool) -> str:
    heads, _, labels = table.edges
    found = [labels[edge] for edge in table.edges_to(dependent) if heads[edge] == head]
    if either_way:
        found += ["-" + labels[edge] for edge in table.edges_to(head) if heads[edge] == dependent]
    if not found:
        return "__none__"
    return found[0] if len(found) == 1 else "__multi__"


def _whether(query: Query, text: str) -> Key:
    if not isinstance(query, Pattern):
        raise ValueError("clauses need a pattern, not plain words")
    block = parse_block(text, query)

    def reader(table: ColumnTable, progress: Progress) -> Callable[[Rows], str]:
        holds = query.whether(block, table, progress)
        return lambda rows: "Yes" if holds(rows) else "No"

    return Key(text, reader)
