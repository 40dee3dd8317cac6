import itertools
import random
from xml.etree import ElementTree

import pytest

from workbench.errors import WorkbenchError
from workbench.figures.trees.annotated import annotated
from workbench.figures.trees.content import compared, content_of
from workbench.figures.trees.drawing import Extent, Ink
from workbench.figures.trees.export import save_tree, tree_svg, tree_tikz
from workbench.figures.trees.layout import arc_layout, hierarchy_layout
from workbench.figures.trees.page import Room, plan_page
from workbench.treebank import edits
from workbench.treebank.sentence import Sentence, Word

AWKWARD = ("بارش", "<b>&", "$x^$", "50%_", "a\x01b")


def measure(text, style):
    return Extent(7 * len(text), 12, 4)


def chain(forms):
    return Sentence([Word(form, head=n, deprel="dep") for n, form in enumerate(forms)])


def overlap(a, b):
    return (
        a.x < b.x + b.width
        and b.x < a.x + a.width
        and a.y < b.y + b.height
        and b.y < a.y + a.height
    )


@pytest.mark.parametrize("seed", range(12))
def test_nothing_overlaps_or_leaves_the_picture_whatever_the_heads(seed):
    dice = random.Random(seed)
    size = dice.choice([1, 2, 7, 100])
    near = [[None, 0, max(n - 1, 0), min(n + 2, size), dice.randint(0, size)] for n in range(size)]
    words = [
        Word(
            "wب"[seed % 2] * dice.randint(1, 9),
            head=dice.choice(heads),
            deprel=dice.choice(["cc", "compound:prt"]),
            deps=dice.choice(["_", f"{dice.randint(0, size)}:nmod:poss"]),
        )
        for heads in near
    ]
    content = content_of(Sentence(words))
    room = Room(900, dice.choice([300, 3000]))
    page, wrapped = plan_page([annotated(Sentence(words))], measure, room)
    assert wrapped.width * page.scale < 901 and list(wrapped.words) == list(content.columns)
    assert len(wrapped.arcs) == len(content.above) + len(content.below)
    for link in (arc.link for arc in wrapped.arcs if arc.link.head != "0"):
        if wrapped.words[link.head].y != wrapped.words[link.dependent].y:
            assert link.label == f"{link.head}:{link.relation}"
    for drawing in (arc_layout([content], measure), hierarchy_layout(content, measure), wrapped):
        boxes = [*drawing.words.values(), *(arc.box for arc in drawing.arcs)]
        assert len(boxes) >= size + sum(word.head is not None for word in words)
        assert not any(overlap(a, b) for a, b in itertools.combinations(boxes, 2))
        assert all(0 <= b.x <= drawing.width - b.width for b in boxes)
        assert all(0 <= b.y <= drawing.height - b.height for b in boxes)


def test_an_urdu_tweet_that_starts_with_a_mention_runs_from_the_right():
    words = arc_layout([content_of(chain(["@someone", "بارش", "ہوئی"]))], measure).words
    assert words["1"].x > words["2"].x > words["3"].x


def test_doubt_and_locks_show_without_colour():
    sentence = edits.confirm(chain("abcd"), [1])
    for word, confidence in zip(sentence.words[1:], (0.95, 0.7, 0.2), strict=True):
        word.confidence = confidence
    links = annotated(sentence).above
    assert len({(link.width, link.dashes) for link in links}) == 4


def test_glosses_and_transliterations_get_rows_when_present():
    sentence = edits.set_field(chain("ab"), 2, "MISC", "Gloss=rain|Translit=barish")
    assert [span.text for (span,) in content_of(sentence).columns["2"]] == ["b", "barish", "rain"]


def test_a_comparison_marks_just_the_differences():
    gold = chain("abc")
    (content,) = compared(gold, edits.set_field(edits.attach(gold, 3, 1), 2, "UPOS", "X"))
    assert [link.ink for link in content.above] == [Ink.ARC, Ink.ARC, Ink.GOLD]
    assert [(link.dependent, link.head) for link in content.below] == [("3", "1")]
    assert [lines[-1][0].text for lines in content.columns.values()] == ["", "× X", ""]
    assert len(compared(gold, chain("ab"))) == 2


def test_users_text_stays_text_in_svg_and_latex():
    sentence = chain(AWKWARD)
    texts = {element.text for element in ElementTree.fromstring(tree_svg(sentence))}
    assert texts >= {*AWKWARD[:4], "a b"}
    tikz = tree_tikz(sentence)
    assert r"\textless{}b\textgreater{}\symbol{38} \& \$x\textasciicircum{}\$ \& 50\%\_" in tikz
    assert r"\depedge[edge height=3ex]{1}{2}{dep}" in tikz


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF"), ("tex", b"% ")]
)
def test_the_names_ending_gives_the_format(tmp_path, suffix, start):
    sentence = chain(AWKWARD)
    save_tree(sentence, path := tmp_path / f"tree.{suffix}", edits.attach(sentence, 3, 1))
    assert path.read_bytes().startswith(start)


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match="must end in"):
        save_tree(chain("a"), tmp_path / "tree.gif")
    assert not list(tmp_path.iterdir())
