"""Digits, Latin words, emoji and other scripts, in each format."""

import io
import random
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.textpath import TextToPath
from PIL import Image

from workbench.figures.charts.bars import bar_chart
from workbench.figures.charts.matrix import matrix_chart
from workbench.figures.save import FORMATS, figure_bytes
from workbench.figures.tables import Table
from workbench.figures.text import emoji
from workbench.figures.text.characters import shortened
from workbench.figures.text.latex import typeset
from workbench.figures.text.order import visual_order
from workbench.figures.trees.export import save_tree, tree_svg, tree_tikz
from workbench.treebank.sentence import Sentence, Word

SVG = "{http://www.w3.org/2000/svg}"
CONTROLS = "a\x00\x01\x0b\x1b\x85\ufffe\uffffb"

with_emoji = pytest.mark.skipif(not emoji.picture("😂"), reason="no colour emoji font is installed")


def chain(*forms):
    return Sentence([Word(form, head=n, deprel="dep") for n, form in enumerate(forms)])


def red_and_green(png):
    """The mean x of the red pixels and of the green ones."""
    red, green, blue = np.asarray(Image.open(png).convert("RGB"), dtype=int).T
    masks = (red > green + 120) & (red > blue + 120), (green > red + 40) & (green > blue + 80)
    assert all(mask.sum() > 100 for mask in masks)
    return [np.nonzero(mask)[0].mean() for mask in masks]


@pytest.mark.parametrize("rtl", [False, True])
def test_the_order_of_characters_is_that_of_matplotlibs_layout(rtl):
    font, dice = font_manager.get_font(font_manager.findfont("DejaVu Sans")), random.Random(rtl)

    def glyphs(text):
        return [glyph for glyph, *_ in TextToPath().get_glyphs_with_font(font, text)[0]]

    for _ in range(400):
        letters = dice.choices("abאבدر12۲۴٣٤+%,!*", k=dice.randint(1, 9))
        for bracket, place in enumerate(sorted(dice.choices(range(len(letters) + 1), k=2))):
            letters.insert(place + bracket, "()"[bracket])
        seen = [
            {"(": ")", ")": "("}.get(letter, letter) if from_right else letter
            for letter, from_right in visual_order(letters, rtl)
        ]
        text = "\u200e\u200f"[rtl] + "".join(letters)
        shown = [glyph for glyph in glyphs(text) if glyph not in glyphs("\u200e\u200f")]
        assert shown == [glyphs(letter)[0] for letter in seen], text


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("۲۰۲۴", "<۲><۰><۲><۴>"),
        ("۱۹ء", "<ء><۱><۹>"),
        ("2024میں", "<میں>2024"),
        ("#عید_مبارک", r"<مبارک>\_<عید>\#"),
        ("یہ (new iPhone) ہے!", "!<ہے> (new iPhone) <یہ>"),
        ("واہ😂👍🏽", r"\emojiword{👍🏽>\emojiword{😂><واہ>"),
        ("\u2068ہے\u2069 → \u2068کا\u2069", "<ہے> → <کا>"),
        ("café ©", "café ©"),
    ],
)
def test_latex_has_the_pieces_from_left_to_right(text, pieces):
    assert typeset(text) == pieces.replace("<", r"\rtlword{").replace(">", "}")


@with_emoji
@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(
    ("forms", "red_first"),
    [(["a🟥b🟩"], True), (["واہ🟥جی🟩"], False), (["ہے", "🟥", "🟩"], False)],
)
def test_emoji_are_in_colour_and_in_their_places(tmp_path, forms, red_first):
    save_tree(chain(*forms), tmp_path / "tree.png")
    chart = figure_bytes(bar_chart(["".join(forms) + " (3)"], {"": [1]}, ""), "png")
    for png in (tmp_path / "tree.png", io.BytesIO(chart)):
        red, green = red_and_green(png)
        assert (red < green) == red_first


@with_emoji
def test_svg_and_pdf_carry_their_emoji(tmp_path):
    tree, chart = chain("👩🏽‍🏫🇵🇰"), bar_chart(["👩🏽‍🏫🇵🇰"], {"": [1]}, "")
    for svg in (tree_svg(tree), figure_bytes(chart, "svg")):
        assert len(list(ElementTree.fromstring(svg).iter(f"{SVG}image"))) == 2
    assert "👩🏽‍🏫🇵🇰" in "".join(ElementTree.fromstring(tree_svg(tree)).itertext())
    save_tree(tree, tmp_path / "tree.pdf")
    for pdf in ((tmp_path / "tree.pdf").read_bytes(), figure_bytes(chart, "pdf")):
        assert b"/Subtype /Image" in pdf


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("script", "word"), [("Gurmukhi", "ਪੰਜਾਬੀ"), ("Khmer", "ខ្មែរ")])
def test_any_installed_font_is_found(script, word):
    if f"Noto Sans {script}" not in font_manager.get_font_names():
        pytest.skip(f"Noto Sans {script} is not installed")
    figure = bar_chart([word], {"": [1]}, "")
    figure_bytes(figure, "png")
    assert f"Noto Sans {script}" in figure.axes[0].get_yticklabels()[0].get_fontfamily()


def test_control_characters_break_no_file(tmp_path):
    bars = bar_chart([CONTROLS], {CONTROLS: [1], "b": [2]}, CONTROLS)
    for figure in (bars, matrix_chart([CONTROLS], [[1]])):
        files = {kind: figure_bytes(figure, kind) for kind in FORMATS}
        assert ElementTree.fromstring(files["svg"]).tag == f"{SVG}svg"
    table = Table([CONTROLS], [[CONTROLS]])
    for markup in (tree_svg(chain(CONTROLS)), table.to_html()):
        assert "b" in "".join(ElementTree.fromstring(markup).itertext())
    assert (tree_tikz(chain(CONTROLS)) + table.to_latex()).isascii()


def test_a_long_form_is_not_cut_inside_an_emoji():
    assert shortened("🇵🇰" * 5, 4) == "🇵🇰" * 3 + "…"
    assert shortened("🇵🇰" * 4, 4) == "🇵🇰" * 4


@pytest.mark.parametrize("preamble", ["", r"\newcommand{\rtlword}[1]{\mbox{\textdir TRT\own #1}}"])
def test_lualatex_prints_every_character_and_a_year_from_the_left(tmp_path, preamble):
    tools = all(map(shutil.which, ["lualatex", "kpsewhich", "pdftotext"]))
    if not tools or subprocess.run(["kpsewhich", "environ.sty"], capture_output=True).returncode:
        pytest.skip("LuaLaTeX with tikz-dependency, or pdftotext, is not installed")
    save_tree(chain("سال", "۱۹۴۷", "#PTI_زندہ", "👍🏽", "हिन्दी", CONTROLS), tmp_path / "tree.tex")
    Table(["Form"], [["یہ (50%) 😂 שלום"]]).save(tmp_path / "table.tex")
    (tmp_path / "page.tex").write_text(
        r"\documentclass{article}\usepackage{tikz-dependency,fontspec}\tracinglostchars=3"
        r"\newfontfamily\own{Noto Naskh Arabic}[Script=Arabic, Renderer=HarfBuzz]"
        rf"{preamble}\begin{{document}}\input{{tree}}\par\input{{table}}\end{{document}}"
    )
    for command in ("lualatex -halt-on-error page", "pdftotext -bbox page.pdf"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert "۱۹۴۷" in (tmp_path / "page.html").read_text(encoding="utf-8")
