"""Rules as plain text: what is written reads back, and Grew's simple rules are read too."""

import pytest

from workbench.errors import FileFaults
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules import read_rules, rules_from_text, rules_text
from workbench.treebank.knowledge.rules.text import tidied

EXAMPLE = (
    "# text = Ali Khan }\n"
    "1\tAli\tAli\tPROPN\t_\t_\t0\troot\t_\t_\n"
    "2\tKhan\tKhan\tPROPN\t_\t_\t1\tflat\t_\t_\n\n"
)
RULES = [
    tidied(rule)
    for rule in (
        SavedRule(
            "Names are flat",
            "rewrite",
            "pattern {\n  H [upos=PROPN]; D [upos=PROPN]  % two } names\n H -[compound]-> D\n}",
            "head_first(H, D, flat) %% note: mine\n\nD.Typo = Yes",
            'The first word is the "head" }.\r\n\r\n100% of them.',
            EXAMPLE * 2,
        ),
        SavedRule("ہے", "search", " ہے  % گا "),
        SavedRule("!", "check", '% why\npattern { A [form="}"|/a{2}/] } without { A -> B } % end'),
        SavedRule("!", "avoid", "global { is_not_projective }"),
    )
]


def test_rules_read_back_exactly():
    assert rules_from_text(rules_text(RULES)) == RULES
    assert [tidied(rule) for rule in RULES] == RULES
    assert rules_from_text(rules_text([])) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r", " \n"])
def test_a_file_saved_elsewhere_reads_the_same(tmp_path, encoding, ending):
    path = tmp_path / "rules.grs"
    path.write_bytes(rules_text(RULES).replace("\n", ending).encode(encoding))
    assert read_rules(path) == RULES


def test_a_rule_of_grew_is_a_rewrite():
    text = """% From a grammar.
    rule iobj { pattern { e: V -[iobj]-> O } commands { del_edge e; add_edge V -[obl:arg]-> O; } }
    strat main { Onf(iobj) }"""
    changes = "del_edge e; add_edge V -[obl:arg]-> O;"
    assert rules_from_text(text) == [
        SavedRule("iobj", "rewrite", "pattern { e: V -[iobj]-> O }", changes)
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n\npattern { A [] }", 3, "expected “rule NAME {”"),
        ("rule a {\n pattern { A [] }\n", 1, "not closed"),
        ("rule a b {}", 1, "one word"),
        ("rule a {\n}", 1, "needs either"),
        ("rule a {\n%% note: x\n pattern {\n A [pos=X] } }", 4, "write upos"),
        ("rule a { pattern { A [] }\ncommands {\n add_node B :< A } }", 3, "add_node"),
        ("rule a { pattern { A [] }\ncommands {\n B.upos = X } }", 3, "no node called B"),
        ("rule a { pattern { A [] } commands { A.form = x } }", 1, "add a spelling"),
        ('rule a { pattern { A [] } commands { A.upos = "a b" } }', 1, "cannot hold a space"),
        ("rule a { pattern { A [] } commands { A.upos = X }\n with { A -> B } }", 2, "follow"),
        ("rule a {\n%% use: fix\n pattern { A [] } }", 2, "the use must be"),
        ("rule a {\n%% use: rewrite\n pattern { A [] } }", 1, "at least one change"),
        ("rule a {\n pattern { A [] }\n%% example: 1\tx\n}", 3, "in this example"),
        ("rule a { pattern { A [] } }\nstrat main { Empty }", 2, "strategy differs"),
        ("package p { }", 1, "not supported"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, cause):
    with pytest.raises(FileFaults) as raised:
        rules_from_text(text, "my.grs")
    assert str(raised.value).startswith(f"my.grs, line {line}: ")
    assert cause in str(raised.value)
