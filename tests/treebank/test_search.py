import itertools
import random
import threading

import pytest

from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress
from workbench.treebank.io import conllu
from workbench.treebank.search.query import compile_query, read_keys, search, table_matches
from workbench.treebank.search.replace import Replacement
from workbench.treebank.search.scanner import PatternError
from workbench.treebank.search.text_table import TextTable
from workbench.treebank.sentence import Author, Cell, Sentence, Word

(TREE,) = conllu.loads("""\
# sent_id = s1
# text = My cats don't sleep on cats today.
1	My	my	PRON	_	Number[psor]=Sing	2	nmod:poss	_	_
2	cats	cat	NOUN	NNS	Case=Nom|Number=Plur	5	nsubj	_	_
3-4	don't	_	_	_	_	_	_	_	_
3	do	do	AUX	_	_	5	aux	_	_
4	n't	not	PART	_	_	5	advmod	_	_
5	sleep	sleep	VERB	_	Number=Plur	0	root	_	_
5.1	sleep	sleep	VERB	_	_	_	_	5:conj	_
6	on	on	ADP	_	_	7	case	_	_
7	cats	cat	NOUN	_	Case=Acc|Number=Plur	5	obl	_	_
8	today	today	NOUN	_	_	5	obl:tmod	_	SpaceAfter=No
9	.	.	PUNCT	_	_	5	punct	_	_
""")


def found(text, sentences=(TREE,)):
    """The matches, which must be the same from sentences and from their stored text."""
    query = compile_query(text)
    matches = [match.words for _, match in search(query, sentences, (), Progress())]
    stored = TextTable(conllu.dumps(sentences).encode())
    assert [match.words for _, match in table_matches(query, stored, (), Progress())] == matches
    return sorted(matches)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X [upos=NOUN|PRON]", [1, 2, 7, 8]),
        ("X [upos=NOUN, Case<>Nom]", [7]),
        ("X [Case]", [2, 7]),
        ("X [Case=*]", [2, 7]),
        ("X [upos=NOUN, !Number]", [8]),
        ("X [xpos]", [2]),
        ("X [UPOS=AUX] | [lemma=not]", [3, 4]),
        ('X [form=re"c.t"]', []),
        ('X [form=re"c.ts?|on"]', [2, 6, 7]),
        (r'X [form=re"\(do\|on\)"]', [3, 6]),
        ("X [form=/MY/i]", [1]),
        ('X [form="n\'t"|"."]', [4, 9]),
        ("X [form=“do”]", [3]),
        ("X [SpaceAfter=No]", [8]),
        ("X [Number__psor=Sing]", [1]),
        ("X []", range(10)),
        ("X [upos]", range(1, 10)),
        ("* -[obl]-> X", [7]),
        ("* -[obl:tmod|case]-> X", [6, 8]),
        ("* -[1=obl]-> X", [7, 8]),
        ("* -[1=obl, !2]-> X", [7]),
        ("* -[2=poss]-> X", [1]),
        ('* -[re"n.*"]-> X', [1, 2]),
        ("X -> *", [0, 2, 5, 7]),
        ("X -[1=obl]-> *", [5]),
        ("X [upos=NOUN]\n X.lemma <> cat % not these\n", [8]),
    ],
)
def test_one_node(clauses, expected):
    assert found(f"pattern {{ {clauses} }}") == [(word,) for word in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pattern { R -[root]-> V }", [(0, 5)]),
        ("pattern{V-[^aux|advmod|punct|obl]->D;V[upos=VERB]}", [(5, 2), (5, 8)]),
        ("pattern { V [upos]; V ->> D; D [upos=ADP] }", [(5, 6), (7, 6)]),
        ("pattern { A [upos=NOUN]; B [upos=NOUN]; A < B }", [(7, 8)]),
        ("pattern { A [Case]; B [Case]; A >> B }", [(7, 2)]),
        ("pattern { A []; B []; A.lemma = B.lemma }", [(2, 7), (7, 2)]),
        ("pattern { A []; B []; A.Case <> B.Case; A << B }", [(2, 7)]),
        ("pattern { A [upos=VERB]; B$ [upos=VERB] }", [(5, 5)]),
        ("pattern { A [upos=VERB]; B [upos=VERB] }", []),
        ("pattern { e: V -> D; e.label = aux }", [(5, 3)]),
        ("pattern { V -> D; delta(V, D) = -3 }", [(5, 2)]),
        ("pattern { V -> D; length(V, D) >= 4 }", [(0, 5), (5, 9)]),
        ("pattern { N [upos=NOUN] } without { N -> D }", [(8,)]),
        ("pattern { V [upos] } with { V -> D }", [(2,), (5,), (7,)]),
        ("without { N [Case=Acc] } pattern { N [Case] }", [(2,)]),
        ("pattern { V -[nsubj]-> S } without { V -[nsubj]-> T }", [(5, 2)]),
        ('global { sent_id = "s1"; is_projective; is_tree }', [()]),
        ('global { text = re".*dogs.*" }', []),
        ("global { is_not_projective }", []),
        ("CAT", [(2,), (7,)]),
        ("on cat*", [(6, 7)]),
        ("don't sleep", [(3, 4, 5)]),
        ("today.", [(8, 9)]),
        ("cats sleep", []),
        ("with cats", []),
    ],
)
def test_matches(text, expected):
    assert found(text) == expected


def chain(*heads):
    return Sentence([Word("w", upos="X", head=head, deprel="dep") for head in heads])


def test_shapes_of_broken_and_crossing_trees():
    crossing, cycle, unparsed = chain(3, 4, 0, 3), chain(2, 1, 0), chain(None, None)
    assert found("global { is_not_projective }", [crossing]) == [()]
    assert (3, 1, 4, 2) in found("pattern { e: A -> B; f: C -> D; e >< f }", [crossing])
    assert found("global { is_cyclic }", [crossing, cycle, unparsed]) == [()]
    assert found("global { is_not_tree }", [crossing, cycle, unparsed]) == [(), ()]
    assert found("pattern { A ->> B }", [cycle]) == [(0, 3), (1, 2), (2, 1)]
    assert found("pattern { A -> B }", [unparsed]) == []


def test_the_longest_sentence():
    assert found("pattern { A -> B; B < A }", [chain(*range(2, 1001), 0)])[-1] == (1000, 999)


def test_nothing_matches_across_sentences():
    assert found("pattern { A [upos]; A < B }", [chain(0), chain(0)]) == []
    assert found("w w", [chain(0), chain(0)]) == []


def test_plain_words_ignore_keyboard_variants_and_direction_marks():
    assert found("كتاب", [Sentence([Word("\u200fکتاب")])]) == [(1,)]


ANCHOR = Word("", upos="")


def random_clause(rng, names):
    """A clause's text, its nodes, and its meaning as a function of the words and the IDs."""
    a, b = rng.choice(names), rng.choice(names)
    tag, label = rng.choice("AB"), rng.choice(["x", "y", "x:z"])

    def case(words, id):
        return words[id].features.get("Case")

    def above(words, top, id):
        return any((id := words[id].head or 0 if id else None) == top for _ in words)

    def arc(test):
        return lambda w, m: w[m[b]].head == m[a] and test(w[m[b]].deprel)

    return rng.choice(
        [
            (f"{a} [upos={tag}]", {a}, lambda w, m: w[m[a]].upos == tag),
            (f"{a} [Case<>N]", {a}, lambda w, m: case(w, m[a]) == "G"),
            (f"{a} [!Case]", {a}, lambda w, m: case(w, m[a]) is None),
            (f"{a} -> {b}", {a, b}, arc(bool)),
            (f"{a} -[{label}]-> {b}", {a, b}, arc(lambda deprel: deprel == label)),
            (f"{a} -[^{label}]-> {b}", {a, b}, arc(lambda deprel: deprel != label)),
            (f"{a} -[1=x]-> {b}", {a, b}, arc(lambda deprel: deprel[0] == "x")),
            (f"{a} -> *", {a}, lambda w, m: any(word.head == m[a] for word in w)),
            (f"{a} ->> {b}", {a, b}, lambda w, m: above(w, m[a], m[b])),
            (f"{a} < {b}", {a, b}, lambda w, m: m[a] + 1 == m[b]),
            (f"{a} << {b}", {a, b}, lambda w, m: m[a] < m[b]),
            (
                f"{a} []; {b} []; {a}.Case = {b}.Case",
                {a, b},
                lambda w, m: case(w, m[a]) == case(w, m[b]) is not None,
            ),
        ]
    )


def brute_force(words, clauses, known):
    new = sorted(set().union(*(nodes for _, nodes, _ in clauses)) - set(known))
    for ids in itertools.product(range(len(words)), repeat=len(new)):
        match = known | dict(zip(new, ids, strict=True))
        distinct = [id for name, id in match.items() if "$" not in name]
        if len(set(distinct)) == len(distinct) and all(c[2](words, match) for c in clauses):
            yield match


def random_tree(rng):
    order = rng.sample(range(1, (length := rng.randint(1, 6)) + 1), length)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    return Sentence(
        [
            Word("w", "_", rng.choice("AB"), "_", rng.choice(["_", "Case=N", "Case=G"]),
                 heads[word], rng.choice(["x", "y", "x:z"]))
            for word in sorted(heads)
        ]
    )  # fmt: skip


def test_random_patterns_agree_with_brute_force():
    rng = random.Random(0)
    matched = 0
    for _ in range(600):
        trees = [random_tree(rng) for _ in range(3)]
        main = [random_clause(rng, ["A", "B", "C", "E$"]) for _ in range(rng.randint(1, 3))]
        filters = [
            (rng.choice(["with", "without"]), [random_clause(rng, "ABCD") for _ in range(size)])
            for size in rng.sample([1, 1, 2], rng.randint(0, 2))
        ]
        blocks = [("pattern", main), *filters]
        text = " ".join(f"{k} {{ {'; '.join(c[0] for c in clauses)} }}" for k, clauses in blocks)
        names = compile_query(text).names
        expected = [
            tuple(match[name] for name in names)
            for words in ([ANCHOR, *tree.words] for tree in trees)
            for match in brute_force(words, main, {})
            if all(any(brute_force(words, c, match)) == (k == "with") for k, c in filters)
        ]
        assert found(text, trees) == sorted(expected), text
        matched += bool(expected)
    assert matched > 150


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("pattern { V [upos=VERB; }", 23, "expected “,” or “]”"),
        ("pattern { V [upos=VERB]", 24, "the pattern ends"),
        ("patern { V [] }", 1, "expected “pattern”"),
        ("V [upos=VERB]", 1, "expected “pattern”"),
        ('pattern { V [form="x] }', 19, "not closed"),
        ("pattern { V [form=@a] }", 19, "double quotes"),
        ('pattern { V [form=re"(a"] }', 19, "regular expression"),
        ('pattern { V [form=re"(a{999}){999}"] }', 19, "limit"),
        ('pattern { V [form=re"(?R)"] }', 19, "a group may"),
        ("pattern { V [pos=VERB] }", 14, "write upos"),
        ("pattern { V []; W.lemma = go }", 17, "no node is called W"),
        ("pattern { V -[3=a]-> W }", 15, "parts 1"),
        ("pattern {\n V -> \n}", 1, "Line 3"),
        ("global { is_big }", 10, "is_projective"),
    ],
)
def test_a_syntax_error_points_at_its_column(text, column, cause):
    with pytest.raises(PatternError, match=cause) as error:
        compile_query(text)
    assert error.value.column == column
    assert str(error.value).endswith("\n  " + " " * (column - 1) + "^")


@pytest.mark.parametrize(
    "text",
    [
        "a" * 4001,
        "pattern {" + ";".join(f"N{n} []" for n in range(31)) + "}",
        "pattern {" + "A [];" * 201 + "}",
    ],
)
def test_a_huge_pattern_is_refused(text):
    with pytest.raises(WorkbenchError, match="limit"):
        compile_query(text)


def test_a_runaway_search_that_finds_nothing_can_be_cancelled():
    progress = Progress()
    query = compile_query("pattern { A []; B []; C []; D []; E []; F []; F << F }")
    (timer := threading.Timer(0.05, progress.cancel)).start()
    with pytest.raises(Cancelled):
        list(search(query, [chain(*range(200))], (), progress))
    timer.join()


def test_a_runaway_regular_expression_is_stopped():
    with pytest.raises(WorkbenchError, match="takes too long"):
        found('pattern { A [form=re"(a|aa)+(a|aa)+"] }', [Sentence([Word("a" * 80 + "!")])])


def test_matches_carry_the_fields_to_count_by():
    query = compile_query("pattern { N [upos=NOUN]; V -> N }")
    matches = search(query, [TREE], read_keys(query, "Case, V.lemma"), Progress())
    assert [m.values for _, m in matches] == [("Nom", "sleep"), ("Acc", "sleep"), ("_", "sleep")]
    with pytest.raises(WorkbenchError, match="Its nodes: N, V"):
        read_keys(query, "X.lemma")


def replaced(text, node, field, value):
    return Replacement.of(compile_query(text), node, field, value).apply(TREE, found(text))


@pytest.mark.parametrize(
    ("field", "value", "column", "expected"),
    [
        ("upos", "PROPN", "upos", "PROPN"),
        ("lemma", "kitten", "lemma", "kitten"),
        ("deprel", "obj", "deprel", "obj"),
        ("Gender", "Fem", "feats", "Case=Acc|Gender=Fem|Number=Plur"),
        ("Case", "", "feats", "Number=Plur"),
        ("head", "A", "head", 3),
    ],
)
def test_a_replacement_changes_only_its_word(field, value, column, expected):
    edited, changes = replaced("pattern { N [Case=Acc]; A [upos=AUX] }", "N", field, value)
    wanted = TREE.copy()
    setattr(wanted.words[6], column, expected)
    wanted.words[6].credit([Cell[column.upper()]], Author.PERSON)
    assert edited == wanted
    assert [(change.word, change.obstacle) for change in changes] == [(7, "")]


@pytest.mark.parametrize(
    ("heads", "obstacle"), [("upos=ADP", "not be a tree"), ("upos=AUX|PART", "several heads")]
)
def test_a_head_that_cannot_be_given_is_reported_and_left(heads, obstacle):
    edited, (change,) = replaced(f"pattern {{ N [Case=Acc]; H [{heads}] }}", "N", "head", "H")
    assert edited == TREE
    assert obstacle in change.obstacle
