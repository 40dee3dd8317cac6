"""Rules find, check and rewrite, and are made from examples without typing."""

import random
from itertools import combinations, product

import pytest

from workbench.progress import SILENT
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import Knowledge, SavedRule
from workbench.treebank.knowledge.rules import avoided, rules_from_text, rules_text
from workbench.treebank.knowledge.rules.applying import RewriteRun, RuleChange, rewriting_of
from workbench.treebank.knowledge.rules.book import compile_rule, matches_of
from workbench.treebank.knowledge.rules.describing import describe
from workbench.treebank.knowledge.rules.examples import example_for, examples_of
from workbench.treebank.knowledge.rules.generalising import generalise
from workbench.treebank.knowledge.rules.problems import guidelines_for, rule_problems
from workbench.treebank.knowledge.rules.rewriting import TOO_COSTLY, rewrite_proposal
from workbench.treebank.knowledge.rules.text import examples_text, tidied
from workbench.treebank.search.query import compile_query, search
from workbench.treebank.search.sieve import SentenceIndex, Sieve
from workbench.treebank.search.table import ParsedTable
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.tree import tree_fault

NAME = "pattern { H [upos=PROPN]; D [upos=PROPN]; H -[compound]-> D }"
TWO_NAMES = "Ali/PROPN/2/compound Khan/PROPN/4/nsubj ne/ADP/2/case kaha/VERB/0/root"
TWO_NAMES_FLAT = "Ali/PROPN/4/nsubj Khan/PROPN/1/flat ne/ADP/1/case kaha/VERB/0/root"


def tree(text, authors="ppppppp"):
    rows = (each.split("/") for each in text.split())
    return Sentence(
        [
            Word(form, form, upos, head=int(head), deprel=rel, authors=authors)
            for form, upos, head, rel in rows
        ]
    )


def spelt(sentence):
    return " ".join(f"{w.form}/{w.upos}/{w.head}/{w.deprel}" for w in sentence.words)


def rewrite(pattern, changes):
    return compile_rule(SavedRule("r", "rewrite", pattern, changes))


def rewritten(rule, sentence):
    return RewriteRun([rule]).rewritten(sentence, "here")


def learnt(before, after, *selected):
    found = generalise(before, after, selected)
    return rewrite(found.pattern(found.suggested), "\n".join(p.commands for p in found.parts))


def names_of(length):
    """Give every tree in which a name's words hang from later ones, with a case marker."""
    for heads in product(*(range(id + 1, length + 1) for id in range(1, length))):
        name = [f"n/PROPN/{head}/compound" for head in heads]
        rest = f"n/PROPN/{length + 2}/obl ko/ADP/{length}/case v/VERB/0/root"
        yield tree(" ".join([*name, rest]))


@pytest.mark.parametrize("selected", [[1], [2], [1, 2]])
@pytest.mark.parametrize("length", [2, 3, 4, 5])
def test_one_corrected_name_makes_names_of_any_length_flat(length, selected):
    rule = learnt(tree(TWO_NAMES), tree(TWO_NAMES_FLAT), *selected)
    flat = " ".join(["n/PROPN/1/flat"] * (length - 1))
    for sentence in names_of(length):
        expected = f"n/PROPN/{length + 2}/obl {flat} ko/ADP/1/case v/VERB/0/root"
        assert spelt(rewritten(rule, sentence)) == expected


def test_a_long_name_teaches_a_short_one_which_may_be_the_root():
    before = tree("a/PROPN/3/compound b/PROPN/3/compound c/PROPN/4/obj v/VERB/0/root")
    after = tree("a/PROPN/4/obj b/PROPN/1/flat:name c/PROPN/1/flat:name v/VERB/0/root")
    result = rewritten(
        learnt(before, after, 3), tree("x/PROPN/2/compound y/PROPN/0/root !/PUNCT/2/punct")
    )
    assert spelt(result) == "x/PROPN/0/root y/PROPN/1/flat:name !/PUNCT/1/punct"


def test_a_swap_hands_over_only_the_kinds_of_dependent_that_she_moved():
    before = tree("big/ADJ/4/amod cats/NOUN/4/conj and/CCONJ/4/cc dogs/NOUN/0/root")
    after = tree("big/ADJ/2/amod cats/NOUN/0/root and/CCONJ/4/cc dogs/NOUN/2/conj")
    other = "the/DET/4/det tea/NOUN/4/conj or/CCONJ/4/cc milk/NOUN/5/obj buy/VERB/0/root"
    assert spelt(rewritten(learnt(before, after, 4), tree(other))) == (
        "the/DET/2/det tea/NOUN/5/obj or/CCONJ/4/cc milk/NOUN/2/conj buy/VERB/0/root"
    )


def test_a_corrected_tag_is_tied_to_the_form():
    before = tree("pls/NOUN/2/obj send/VERB/0/root")
    rule = learnt(before, edits.set_field(before, 1, "UPOS", "INTJ"), 1)
    result = rewritten(rule, tree("send/VERB/0/root tea/NOUN/1/obj pls/NOUN/1/obj"))
    assert [word.upos for word in result.words] == ["VERB", "NOUN", "INTJ"]
    assert generalise(before, before, [1]) is None


def test_a_rule_from_any_one_correction_makes_that_correction(trees):
    draw = random.Random(1)
    for before in trees:
        word, head = draw.sample(range(1, len(before.words) + 1), 2)
        after = edits.attach(before, word, head, "dislocated")
        if sum(a.head != b.head for a, b in zip(before.words, after.words, strict=True)) == 1:
            result = rewritten(learnt(before, after, word), before)
            assert result.is_tree
            assert "dislocated" in [each.deprel for each in result.words]


def test_any_ticked_traits_find_the_example_and_the_sieve_loses_no_match(trees):
    draw = random.Random(0)
    trees[0].words[0].form, trees[0].words[0].feats = '"\\}%', "Number[psor]=Sing|Case=Acc,Nom"
    for sentence in [trees[0]] * 10 + draw.sample(trees, 30):
        first = 1 if sentence is trees[0] else draw.randint(1, len(sentence.words) - 2)
        found = describe(sentence, range(first, first + draw.randint(1, 3)))
        ticked = [trait for trait in found.traits if draw.random() < 0.4]
        saved = tidied(SavedRule(found.title(ticked), "check", found.pattern(ticked)))
        assert rules_from_text(rules_text([saved])) == [saved]
        query, rule = compile_query(saved.pattern), compile_rule(saved)
        for other in (sentence, *trees[:15]):
            expected = {frozenset(match.words) for _, match in search(query, [other], (), SILENT)}
            assert {frozenset(m.words) for m in matches_of([rule], other)} == expected
            assert other is not sentence or frozenset(found.nodes(ticked)) in expected


def test_commands_of_grew():
    rule = rewrite(
        "pattern { e: H -[compound]-> D; f: V -> H }",
        """del_edge e; add_edge f: V -> D; del_edge f; shift_out H =[case|det]=> D
        add_edge D -[appos]-> H; H.Case = Nom; D.Case = H.Case; H.Gloss = "a chief"
        del_feat H.lemma""",
    )
    result = rewritten(rule, tree(TWO_NAMES))
    assert spelt(result) == TWO_NAMES_FLAT.replace("flat", "appos")
    assert [(w.lemma, w.feats, w.misc) for w in result.words[:2]] == [
        ("Ali", "Case=Nom", "_"),
        ("_", "Case=Nom", "Gloss=a chief"),
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ("add_edge D -[flat]-> H", "the result would not be a tree"),
        ("del_edge H -[compound]-> D", "word 1 would have no head"),
        ("D.deprel = root", "only the root, and always the root, has “root”"),
        ("D.upos = X; D.Case = H.Case", "word 2 has no Case"),
    ],
)
def test_a_match_that_cannot_be_changed_whole_is_left_alone(changes, reason):
    result = rewriting_of(rewrite(NAME, changes), tree(TWO_NAMES))
    assert (result.groups, result.refusals) == ([], [((2, 1), reason)])


def test_random_rewrites_end_and_leave_a_tree_and_her_cells(trees):
    draw = random.Random(2)
    commands = [
        command.format(*names)
        for names in ("AB", "BA", "BC", "CA")
        for command in (
            "shift {} ==> {}",
            "shift_in {} ==> {}",
            "add_edge {} -[dep]-> {}",
            "{}.upos = {}.upos",
            "head_last({}, {}, flat)",
        )
    ]
    changed = 0
    for sentence in trees * 3:
        chosen = [*draw.sample(commands[:4] + commands[5:9], 1), draw.choice(commands)]
        rule = rewrite("pattern { A -> B; B -> C }", "; ".join(chosen))
        assert rewritten(rule, sentence).is_tree
        for word in sentence.words:
            word.authors = draw.choice(["mmmmmmm", "mmmmmmm", "ppppppp"])
        proposal = sentence.copy()
        changed += rewrite_proposal([rule], proposal)
        assert proposal.is_tree
        for old, new in zip(sentence.words, proposal.words, strict=True):
            assert new.authors == old.authors
            assert new == old or old.authors == "mmmmmmm"
    assert changed > 10


def test_a_rule_that_would_undo_itself_is_applied_once():
    rule = rewrite("pattern { H -[compound]-> D }", "shift H ==> D; add_edge D -[compound]-> H")
    assert spelt(rewritten(rule, tree(TWO_NAMES))) == TWO_NAMES_FLAT.replace("flat", "compound")


def test_a_loose_pattern_is_given_up_and_says_so():
    sentence = tree("v/VERB/0/root " + "n/NOUN/1/obj " * 39)
    pattern = "pattern { A []; B []; C []; D []; E []; F [] }"
    assert rewriting_of(rewrite(pattern, "A.upos = X"), sentence).refusals == [((), TOO_COSTLY)]
    (problem,) = rule_problems(
        Knowledge().with_facts([SavedRule("Loose", "check", pattern)]), sentence
    )
    assert not problem.is_error
    assert "“Loose” was not tried" in problem.message


def test_a_rule_that_changes_every_word_of_a_long_sentence_is_not_given_up():
    sentence = tree("v/VERB/0/root " + "n/NOUN/1/obj " * 299)
    result = rewritten(rewrite("pattern { N [upos=NOUN] }", "N.Gender = Fem"), sentence)
    assert {word.feats for word in result.words[1:]} == {"Gender=Fem"}


def test_deps_follows_and_is_not_matched():
    sentence = tree(TWO_NAMES)
    for word in sentence.words:
        word.deps = f"{word.head}:{word.deprel}"
    result = rewritten(
        rewrite(NAME.replace("-[compound]->", "->"), "head_first(H, D, flat)"), sentence
    )
    assert [word.deps for word in result.words] == ["4:nsubj", "1:flat", "1:case", "0:root"]


def test_each_name_is_one_row_of_a_preview_and_can_be_spared():
    sentence = tree(TWO_NAMES + " Sana/PROPN/6/compound Mir/PROPN/4/obj")
    change = RuleChange(rewrite(NAME, "head_first(H, D, flat)"))
    assert [(row.word, row.others) for row in change.apply(sentence, ())[1]] == [
        (1, (2, 3)),
        (5, (6,)),
    ]
    for spared in (each for size in range(3) for each in combinations((1, 5), size)):
        edited, _ = change.apply(sentence, (), spared)
        assert not tree_fault(edited.heads)
        assert [edited.words[id - 1].deprel == "compound" for id in (1, 5)] == [
            1 in spared,
            5 in spared,
        ]


def test_each_use_shows_where_it_should():
    rules = [
        SavedRule("s", "search", "kaha", note="A verb of saying."),
        SavedRule("plain", "search", NAME),
        SavedRule("c", "check", NAME, note="Use flat.\nAlways."),
        SavedRule("a", "avoid", "pattern { V -[nsubj]-> S }"),
        SavedRule("r", "rewrite", NAME, "head_first(H, D, flat)"),
        SavedRule("broken", "check", "pattern { A ["),
    ]
    knowledge, sentence = Knowledge().with_facts(rules), tree(TWO_NAMES)
    assert avoided(knowledge, sentence) == [(rules[3], (4, 2))]
    assert [(p.word_id, p.is_error, p.message) for p in rule_problems(knowledge, sentence)] == [
        (1, True, "Your rule “c” is broken by “Ali Khan”. Use flat."),
        (2, False, "Your rule “a” is broken by “Khan … kaha”."),
    ]
    found = {each.rule.name: each.places for each in guidelines_for(knowledge, sentence)}
    assert found == {"r": [(1, 2, 3)], "c": [(2, 1)], "s": [(4,)]}


def test_an_example_keeps_only_its_own_arcs_and_says_whether_it_is_right():
    rule = SavedRule("c", "check", NAME)
    both = [example_for(rule, tree(text), [1, 2]) for text in (TWO_NAMES, TWO_NAMES_FLAT)]
    wrong, right = examples_of(rule._replace(examples=examples_text(both)))
    assert (wrong.caption, right.caption) == ("Not like this", "Like this")
    assert right.sentence.heads == [4, 1, None, None]
    assert right.excerpt().sentence.forms == ("Ali", "Khan", "…", "kaha")


def test_a_name_that_she_has_begun_to_correct_is_finished():
    begun = "Ali/PROPN/4/nsubj Khan/PROPN/1/flat ne/ADP/2/case kaha/VERB/0/root"
    found = generalise(tree(TWO_NAMES), tree(begun), [2])
    proposal = tree(begun, authors="mmmmmmm")
    proposal.words[1].checked = True
    assert rewrite_proposal([learnt(tree(TWO_NAMES), tree(begun), 2)], proposal)
    assert spelt(proposal) == TWO_NAMES_FLAT
    check = compile_rule(SavedRule("c", "check", found.mistake.pattern(found.mistake.suggested)))
    assert [len(list(matches_of([check], each))) for each in (tree(TWO_NAMES), proposal)] == [1, 0]


def test_one_sentence_has_the_same_matches_as_in_a_table(trees):
    draw = random.Random(3)
    clauses = [
        *("{} []", "{} [upos=NOUN|VERB]", "{} [!Number]", "{} [Number<>Sing]", "{} [!xpos]"),
        *("{} [form=/.*[e0].*/]", "{} [SpaceAfter=No]", "{} [upos=AUX] | [upos=ADP]"),
        *("{} -> {}", "{} -[obj|root|det]-> {}", "{} -[^punct]-> {}", "{} -[1=obl]-> {}"),
        *("{} < {}", "{} << {}", "{} > {}", "{} ->> {}", "{} -[det]-> *", "{}$ -> {}"),
    ]
    sentences = [tree.copy() for tree in trees[:6]]
    sentences[0].words[1].head, sentences[0].words[2].deprel = None, "_"
    sentences[1].words[0].deps = "2:obj"
    matched = 0
    for _ in range(300):
        chosen = draw.sample(clauses, draw.randint(1, 4))
        text = "; ".join(clause.format(*draw.choices("ABC", k=2)) for clause in chosen)
        pattern = compile_query(f"pattern {{ {text} }}")
        for sentence in sentences:
            expected = sorted(pattern.find(ParsedTable([sentence]), SILENT))
            assert sorted(Sieve(pattern).find(SentenceIndex(sentence), SILENT)) == expected, text
            matched += bool(expected)
    assert matched > 300
