"""Trees as SVG, PNG, PDF and tikz-dependency files, and as SVG to put in a page.

Each function takes a tree, and optionally a system's tree of the same sentence: the system's
differing arcs are then drawn dashed under the words.
"""

import base64
import html
import io
import warnings
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.textpath import TextToPath

from workbench.errors import WorkbenchError
from workbench.figures.save import figure_bytes
from workbench.figures.text import emoji, labels, latex
from workbench.figures.text.characters import EMOJI, printable
from workbench.figures.text.fonts import best_first, font_families
from workbench.figures.trees.content import Content, compared
from workbench.figures.trees.drawing import (
    SIZES,
    Dependency,
    Drawing,
    Extent,
    Ink,
    PlacedText,
    Point,
    Style,
)
from workbench.figures.trees.layout import arc_layout
from workbench.figures.trees.tiers import levels
from workbench.files import write_whole
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import BY_WORDS, Direction, is_rtl

_PAPER = "#ffffff"
_TIKZ_STYLES = {
    Ink.GOLD: ["edge style={blue, very thick}", "label style={text=blue}"],
    Ink.WRONG: ["edge style={red, dashed}", "label style={text=red}"],
}


def save_tree(
    sentence: Sentence, path: Path, system: Sentence | None = None, direction: Direction = BY_WORDS
) -> None:
    """Write a tree in the format that the name's ending gives."""
    kind = path.suffix.lower().removeprefix(".")
    if kind in ("png", "pdf"):
        with _missing_glyphs_allowed():
            data = figure_bytes(_figure(_drawing(sentence, system, direction)), kind)
    elif kind in ("svg", "tex"):
        data = (tree_svg if kind == "svg" else tree_tikz)(sentence, system, direction).encode()
    else:
        raise WorkbenchError(f"{path}: a tree's name must end in .svg, .png, .pdf or .tex.")
    write_whole(path, [data])


def _missing_glyphs_allowed() -> warnings.catch_warnings:
    """matplotlib draws a box for a letter that no font has; that needs no warning as well."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def _drawing(sentence: Sentence, system: Sentence | None, direction: Direction) -> Drawing:
    ruler = TextToPath()

    def measure(text: str, style: Style) -> Extent:
        size = SIZES[style]
        text, _ = labels.laid_out(text)
        font = FontProperties(family=font_families(text), size=size)
        width, height, descent = ruler.get_text_width_height_descent(text, font, ismath=False)
        return Extent(width, max(height - descent, 0.95 * size), max(descent, 0.3 * size))

    with _missing_glyphs_allowed():
        return arc_layout(compared(sentence, system, direction), measure)


def _figure(drawing: Drawing) -> Figure:
    # At 72 units an inch, one unit of the drawing is one point of a font or a line.
    figure = Figure(figsize=(drawing.width / 72, drawing.height / 72), facecolor=_PAPER)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()

    def stroke(points: list[Point], colour: str, width: float, dashes: tuple[float, ...]) -> None:
        xs, ys = zip(*points, strict=True)
        line = Line2D(xs, ys, color=colour, linewidth=width, zorder=1)
        line.set_dashes(dashes)
        axes.add_artist(line)

    for rule in drawing.rules:
        stroke(rule, Ink.MUTED.colour(), 0.8, ())
    for arc in drawing.arcs:
        colour, box = arc.link.ink.colour(), arc.box
        stroke(arc.line, colour, arc.link.width, arc.link.dashes)
        axes.add_artist(Polygon(arc.arrow, facecolor=colour, linewidth=0))
        frame = FancyBboxPatch((box.x, box.y), box.width, box.height, "round,pad=0,rounding_size=4")
        frame.set(facecolor=_PAPER, edgecolor=colour if arc.link.strong else "none", zorder=2)
        axes.add_artist(frame)
    for text in [*drawing.texts, *(arc.label for arc in drawing.arcs)]:
        word = labels.directed(text.text, rtl=is_rtl(text.text))
        label = axes.text(text.x, text.y, word, ha="center", va="baseline")
        label.set(color=text.ink.colour(), fontsize=SIZES[text.style])
        labels.prepare(label)
    return figure


def tree_svg(
    sentence: Sentence, system: Sentence | None = None, direction: Direction = BY_WORDS
) -> str:
    """Return an `<svg>` element.

    Its words are text, which the viewer shapes and a reader can copy.
    """
    drawing = _drawing(sentence, system, direction)
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    fonts = _svg_fonts(font_families())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{fonts}, sans-serif" text-anchor="middle">',
        f'<rect width="{width}" height="{height}" fill="{_PAPER}"/>',
        *(_svg_line(rule, Ink.MUTED.colour(), 0.8, ()) for rule in drawing.rules),
    ]
    for arc in drawing.arcs:
        colour = arc.link.ink.colour()
        parts.append(_svg_line(arc.line, colour, arc.link.width, arc.link.dashes))
        parts.append(f'<polygon points="{_svg_points(arc.arrow)}" fill="{colour}"/>')
    parts += [
        f'<rect x="{arc.box.x:.1f}" y="{arc.box.y:.1f}" width="{arc.box.width:.1f}" '
        f'height="{arc.box.height:.1f}" rx="4" fill="{_PAPER}" '
        f'stroke="{arc.link.ink.colour() if arc.link.strong else "none"}"/>'
        for arc in drawing.arcs
    ]
    parts += map(_svg_text, [*drawing.texts, *(arc.label for arc in drawing.arcs)])
    return "\n".join([*parts, "</svg>\n"])


def _svg_fonts(families: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in families)


def _svg_text(placed: PlacedText) -> str:
    """Return the SVG elements for one text.

    A word made only of emoji is shown by pictures, since drawing programs would make it black. Its
    text stays, unseen, so that it can be copied.
    """
    text, size = printable(placed.text), SIZES[placed.style]
    parts = EMOJI.split(text)
    pictures = [picture for found in parts[1::2] if (picture := emoji.picture(found))]
    if (letters := "".join(parts[::2])) or len(pictures) < len(parts[1::2]):
        pictures = []
    fonts = _svg_fonts(emoji.FAMILIES)
    content = "".join(
        f'<tspan font-family="{fonts}">{part}</tspan>' if place % 2 else html.escape(part)
        for place, part in enumerate(parts)
    )
    attributes = (
        f'x="{placed.x:.1f}" y="{placed.y:.1f}" font-size="{size:g}" '
        f'fill="{placed.ink.colour()}" direction="{"rtl" if is_rtl(text) else "ltr"}"'
    )
    if not letters.isascii():
        attributes += f' font-family="{_svg_fonts(best_first(letters))}, sans-serif"'
    if pictures:
        attributes += ' opacity="0"'
    elements = [f"<text {attributes}>{content}</text>"]
    side = emoji.SIDE * size
    for place, picture in enumerate(pictures):
        x = placed.x + (place - (len(pictures) - 1) / 2) * emoji.ADVANCE * size - side / 2
        picture.save(png := io.BytesIO(), "PNG")
        elements.append(
            f'<image x="{x:.1f}" y="{placed.y - emoji.RISE * size - side / 2:.1f}" '
            f'width="{side:.1f}" height="{side:.1f}" '
            f'xlink:href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
        )
    return "\n".join(elements)


def _svg_points(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _svg_line(points: list[Point], colour: str, width: float, dashes: tuple[float, ...]) -> str:
    pattern = " ".join(f"{length * width:.1f}" for length in dashes) or "none"
    return (
        f'<polyline points="{_svg_points(points)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width}" stroke-dasharray="{pattern}"/>'
    )


def tree_tikz(
    sentence: Sentence, system: Sentence | None = None, direction: Direction = BY_WORDS
) -> str:
    """Return a `dependency` environment. Its first lines say what the preamble needs."""
    contents = compared(sentence, system, direction)
    lines = [line for content in contents for line in _tikz_environment(content)]
    preamble = r"% Preamble: \usepackage{tikz-dependency}"
    return "\n".join([preamble, *latex.definitions(lines), *lines, ""])


def _tikz_environment(content: Content) -> list[str]:
    names = list(content.columns)[:: -1 if content.rtl else 1]
    place = {name: number for number, name in enumerate(names, 1)}

    heights = levels(content.above, place) | levels(content.below, place)

    def edge(link: Dependency, *options: str) -> str:
        height = f"edge height={3 * heights[link]}ex"
        style = ", ".join([*options, height, *_TIKZ_STYLES.get(link.ink, [])])
        start = (
            rf"\deproot[{style}]" if link.upright else rf"\depedge[{style}]{{{place[link.head]}}}"
        )
        return f"  {start}{{{place[link.dependent]}}}{{{_tikz_text(link.relation)}}}"

    rows = zip(*(content.columns[name] for name in names), strict=True)
    return [
        r"\begin{dependency}",
        r"  \begin{deptext}[column sep=1em, row sep=1ex, nodes={text height=2.1ex}]",
        *("    " + r" \& ".join(_tikz_text(span.text) for (span,) in row) + r" \\" for row in rows),
        r"  \end{deptext}",
        *(edge(link) for link in content.above),
        *(edge(link, "edge below") for link in content.below),
        r"\end{dependency}",
    ]


def _tikz_text(text: str) -> str:
    # In deptext, \& ends a column.
    return latex.typeset(text).replace(r"\&", r"\symbol{38}") or "{}"
