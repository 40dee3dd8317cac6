import itertools
import random
import threading

import pytest

from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress
from workbench.treebank.io import conllu
from workbench.treebank.search.keys import read_keys
from workbench.treebank.search.query import compile_query, search, table_matches
from workbench.treebank.search.replace import Assignment, Replacement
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


(GAPPED, SUD) = conllu.loads("""\
# sent_id = gap
1	Al	Al	PROPN	_	_	2	nsubj	2:nsubj	Case=Nom|Ms=90
2	ate	eat	VERB	_	_	0	root	0:root	wordform=eat|Ms=100.5
3	Jo	Jo	PROPN	_	_	2	conj	3.1:nsubj	_
3.1	ate	eat	VERB	_	_	_	_	2:conj:and	_
4	|	|	SYM	_	_	3	orphan	3.1:obj	_

# speaker = Jo
1	Jo	Jo	X	_	_	0	root	_	_
2	b	b	X	_	_	1	mod@relcl	_	_
3	c	c	X	_	_	1	comp:obj@lvc	_	_
4	d	d	X	_	_	3	mod$loc	_	_
""")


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
        ("X [form=/c.ts?|on/]", [2, 6, 7]),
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('pattern { X [textform="don\'t"] }', [(3,)]),
        ('pattern { X [textform="_"] }', [(4,)]),
        ("pattern { X [wordform=do] }", [(3,)]),
        ('pattern { X [form="__0__"] }', [(0,)]),
        ("pattern { X [!wordform] }", [(0,)]),
        ("pattern { X << e; e: V -[obl]-> O }", [(6, 5, 7)]),
        ("pattern { e: V -[obl]-> O } without { X [upos=ADP]; X << e }", []),
        ("pattern { e: V -[obl]-> O; f: A -> B; f << e }", []),
        ("pattern { e: V -[obl]-> O; f: O -> B; f << e }", [(5, 7, 6)]),
        ("pattern { e: V -[nsubj]-> S; f: V -> B; e <> f }", [(5, 2, 7), (5, 2, 8), (5, 2, 9)]),
        ("pattern { e: V -> A; f: V -> B; e.1 = f.1; A.__id__ < B.__id__ }", [(5, 7, 8)]),
        ("pattern { e: V -> D; e.delta = -3 }", [(5, 2)]),
        ("pattern { e: V -> D; e.length > 4 }", [(0, 5)]),
        ("pattern { X [upos=NOUN]; !X.Case }", [(8,)]),
        ("pattern { X [upos=NOUN]; X.xpos }", [(2,)]),
        ("pattern { global.is_projective }", [()]),
        ("pattern { X [upos=VERB] } without { meta.sent_id = s1 }", []),
        ("pattern { X [upos=VERB] } without { meta.sent_id = s2 } with { !meta.a }", [(5,)]),
        ("pattern { X [upos=VERB] } without { global.is_tree }", []),
        (r'pattern { X [form=re"\(d\)o"] }', [(3,)]),
        (r'pattern { X [form=re"(do)\|on"] }', [(6,)]),
        ("__0__", []),
    ],
)
def test_the_rest_of_grews_language(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pattern { X -[E:nsubj]-> Y }", [(-1, 3), (2, 1)]),
        ("pattern { X -[nsubj]-> Y }", [(2, 1)]),
        ("pattern { X -[1=nsubj]-> Y }", [(-1, 3), (2, 1), (2, 1)]),
        ("pattern { X -[1=nsubj, !enhanced]-> Y }", [(2, 1)]),
        ("pattern { X -[enhanced=yes, 2=and]-> Y }", [(2, -1)]),
        ("pattern { X -[orphan]-> Y; length(X, Y) = 2 }", [(3, 4)]),
        ("pattern { X -[E:obj]-> * }", [(-1,)]),
        ("pattern { X [wordform=__EMPTY__]; X ->> Y }", [(-1, 3), (-1, 4)]),
        ("pattern { X [wordform=eat] }", [(2,)]),
        (r"pattern { X [form=/\|/] }", [(4,)]),
        ("pattern { X [Case] }", []),
        ("pattern { X [__MISC__Case=Nom] }", [(1,)]),
        ("pattern { X []; X.Ms > 95.5 }", [(2,)]),
        ("pattern { global.is_forest; global.is_not_tree; meta.sent_id = gap }", [()]),
        ("pattern { X -[1=mod]-> Y }", [(1, 2), (3, 4)]),
        ("pattern { X -[mod@relcl|comp:obj]-> Y }", [(1, 2)]),
        ("pattern { X -[2=obj, deep=lvc]-> Y }", [(1, 3)]),
        ("pattern { X -[mod$loc]-> Y; X -[subsem=loc]-> Y }", [(3, 4)]),
        ("pattern { X -[1=mod, !deep]-> Y }", [(3, 4)]),
        ("pattern { X []; X.form = meta.speaker }", [(1,)]),
        ("ate", [(2,)]),
        ("jo |", [(3, 4)]),
    ],
)
def test_enhanced_graphs_and_sud(text, expected):
    assert found(text, [GAPPED, SUD]) == found(text, [SUD, GAPPED]) == expected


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


@pytest.mark.parametrize(
    ("typed", "written", "same"),
    [
        ("اس", "اِس", True),
        ("اُس", "اس", True),
        ("زکوۃ", "زکوٰة", True),
        ("احمد", "أَحْمَد", True),
        ("שלום", "שָׁלוֹם", True),
        ("کہا", "کھا", False),
        ("कल", "कुल", False),
        ("ou", "où", False),
    ],
)
def test_plain_words_ignore_only_what_a_writer_may_leave_out(typed, written, same):
    assert bool(found(typed, [Sentence([Word(written)])])) == same


ANCHOR = Word("", upos="")


def random_clause(rng, names):
    """A clause's text, its nodes, and its meaning as a function of the words and the IDs."""
    a, b = rng.choice(names), rng.choice(names)
    tag, label = rng.choice("AB"), rng.choice(["x", "y", "x:z"])

    def case(words, id):
        return words[id].features.get("Case")

    def above(words, top, id):
        return top == id or any((id := words[id].head or 0 if id else None) == top for _ in words)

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


def test_edges_of_random_enhanced_graphs_agree_with_brute_force():
    rng = random.Random(1)
    tests = {
        "->": lambda label: True,
        "-[x]->": lambda label: label == "x",
        "-[^E:x]->": lambda label: label != "E:x",
        "-[1=x]->": lambda label: "x" in label,
    }
    for _ in range(150):
        tree = random_tree(rng)
        arcs = [(word.head, id, word.deprel) for id, word in enumerate(tree.words, 1)]
        for id, word in enumerate(tree.words, 1):
            if rng.random() < 0.6:
                head, label = rng.randint(0, len(tree.words)), rng.choice("xy")
                word.deps = f"{head}:{label}"
                arcs.append((head, id, f"E:{label}"))
        clauses = [(*rng.sample("ABC", 2), rng.choice(list(tests))) for _ in range(2)]
        text = "pattern {" + ";".join(f"{a} {arrow} {b}" for a, b, arrow in clauses) + "}"
        names, expected = compile_query(text).names, []
        for ids in itertools.permutations(range(len(tree.words) + 1), len(names)):
            at = dict(zip(names, ids, strict=True))
            one, other = (
                sum(arc[:2] == (at[a], at[b]) and tests[arrow](arc[2]) for arc in arcs)
                for a, b, arrow in clauses
            )
            expected += [ids] * one * other
        assert found(text, [tree]) == expected, text
        spans = [sorted(arc[:2]) for arc in arcs if not arc[2].startswith("E:")]
        crossed = any(a < c < b < d for a, b in spans for c, d in spans)
        assert bool(found("global { is_not_projective }", [tree])) == crossed


def random_tree(rng):
    order = rng.sample(range(1, (length := rng.randint(1, 6)) + 1), length)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    return Sentence(
        [
            Word(
                "w",
                "_",
                rng.choice("AB"),
                "_",
                rng.choice(["_", "Case=N", "Case=G"]),
                heads[word],
                rng.choice(["x", "y", "x:z"]),
            )
            for word in sorted(heads)
        ]
    )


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
        ("pattern { V [form=/(a/] }", 19, "regular expression"),
        ("pattern { V [form=/(a{999}){999}/] }", 19, "limit"),
        ("pattern { V [form=/(?R)/] }", 19, "a group may"),
        ("pattern { V [pos=VERB] }", 14, "write upos"),
        ("pattern { V []; W.lemma = go }", 17, "no node is called W"),
        ("pattern { V -[3=a]-> W }", 15, "parts 1"),
        ("pattern {\n V -> \n}", 1, "Line 3"),
        ('pattern { V [form=re"a|b"] }', 19, "write /a"),
        (r'pattern { V [form=re"\d+"] }', 19, "no operator"),
        ("pattern { V [feats=_] }", 14, "name one item"),
        ("pattern { V [__RAW_MISC__] }", 14, "not supported"),
        ("pattern { e: A -> B; e << A }", 22, "X << e"),
        ("pattern { e: A -> B; e [] }", 22, "is an edge"),
        ("pattern { e: A -> B; e.upos = X }", 24, "an edge has no upos"),
        ("pattern { e: A -> B } without { e: B -> C }", 33, "two edges"),
        ("pattern { A << e } without { e: B -> C }", 16, "no edge is called e"),
        ("pattern { A [] } commands { del_node A }", 18, "not supported"),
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
        found("pattern { A [form=/(a|aa)+(a|aa)+/] }", [Sentence([Word("a" * 80 + "!")])])


def test_matches_carry_the_fields_to_count_by():
    query = compile_query("pattern { N [upos=NOUN]; V -> N }")
    matches = search(query, [TREE], read_keys(query, "Case, V.lemma"), Progress())
    assert [m.values for _, m in matches] == [("Nom", "sleep"), ("Acc", "sleep"), ("_", "sleep")]
    with pytest.raises(WorkbenchError, match="Its nodes: N, V"):
        read_keys(query, "X.lemma")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("e.label e.2, e.length e.delta", ("obl:tmod", "tmod", "3", "3")),
        ("length(N, V), delta(N,V)", ("3", "-3")),
        ("N#V, N -> V, N <-> V", ("V << N", "__none__", "-obl:tmod")),
        ("N.Case/upos meta.sent_id N.Number[psor]", ("NOUN", "s1", "_")),
        ("{ V -[nsubj]-> S }, {X << e; X [form=/o{2}/]}", ("Yes", "No")),
    ],
)
def test_grews_clustering_keys(keys, expected):
    query = compile_query("pattern { e: V -[2=tmod]-> N }")
    ((_, match),) = search(query, [TREE], read_keys(query, keys), Progress())
    assert match.values == expected


@pytest.mark.parametrize("key", ["V.Ms[gap=9]", "e", "V", "V.", "e.upos", "V.pos", "f(V)", "{ V }"])
def test_a_key_that_is_not_supported_is_refused_by_name(key):
    with pytest.raises(WorkbenchError) as error:
        read_keys(compile_query("pattern { e: V -> N }"), key)
    assert f"counted by {key}:" in str(error.value)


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
        ("feats", "_", "feats", "_"),
        ("FEATS.Own", "Yes", "feats", "Case=Acc|Number=Plur|Own=Yes"),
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


def changed(sentence, text, *choices):
    query = compile_query(text)
    change = Replacement(tuple(Assignment.of(query, *choice) for choice in choices))
    return change.apply(sentence, found(text, [sentence]))


@pytest.mark.parametrize(
    ("field", "value", "feats", "misc"),
    [
        ("Gloss", "dog", "Own=a", "Gloss=dog|Case=x|bare"),
        ("Gloss", "_", "Own=a", "Case=x|bare"),
        ("Lang", "en", "Own=a", "Gloss=hound|Case=x|bare|Lang=en"),
        ("Own", "b", "Own=b", "Gloss=hound|Case=x|bare"),
        ("Case", "Nom", "Case=Nom|Own=a", "Gloss=hound|Case=x|bare"),
        ("MISC.Case", "y", "Own=a", "Gloss=hound|Case=y|bare"),
        ("misc", "_", "Own=a", "_"),
    ],
)
def test_an_item_is_changed_in_its_own_column(field, value, feats, misc):
    sentence = Sentence([Word("kutta", feats="Own=a", misc="Gloss=hound|Case=x|bare")])
    (word,) = changed(sentence, "kutta", ("word", field, value))[0].words
    assert (word.feats, word.misc) == (feats, misc)


def test_splits_keep_the_text_and_each_words_own_letters():
    edited, changes = changed(
        TREE, "pattern { N [upos=NOUN] }", ("N", "split", "* S"), ("N", "xpos", "N")
    )
    assert " ".join(edited.forms) == "My cat s do n't sleep on cat s today ."
    assert (edited.spelled, edited.is_tree) == (TREE.text, True)
    assert [word.xpos for word in edited.words if word.upos == "NOUN"] == ["N", "N", "_"]
    assert [change.obstacle or change.after for change in changes] == [
        "cat + s, N",
        "cat + s, N",
        "it is not spelt with these parts",
    ]


def test_a_word_that_is_given_two_values_is_left_alone():
    choices = ("A", "upos", "X"), ("B", "upos", "SYM")
    edited, changes = changed(TREE, "pattern { A [Case]; B [Case] }", *choices)
    assert edited == TREE
    assert ["two values" in change.obstacle for change in changes] == [True, True]


def test_an_empty_node_is_neither_changed_nor_made_a_head():
    choices = ("V", "upos", "X"), ("O", "head", "V")
    edited, (change,) = changed(GAPPED, "pattern { V -[E:obj]-> O }", *choices)
    assert (edited, change.word, "empty node" in change.obstacle) == (GAPPED, 4, True)
