"""Where everything in the picture of a tree goes. No two labels or words ever overlap."""

from collections.abc import Sequence

from workbench.figures.trees.columns import LABEL_HEIGHT, WordColumns
from workbench.figures.trees.content import Content
from workbench.figures.trees.drawing import MARGIN, Arc, Dependency, Drawing, Measure
from workbench.figures.trees.tiers import Tier

_DEPTH = 52.0


def arc_layout(contents: Sequence[Content], measure: Measure) -> Drawing:
    """Lay out arcs over a line of words. Several contents are drawn one under another."""
    lines = []
    for content in contents:
        columns = WordColumns(content, measure)
        above, below = Tier(content.above, columns), Tier(content.below, columns)
        columns.place([*above.stretches(), *below.stretches()])
        lines.append((columns, above, below))
    drawing = Drawing(max((columns.width for columns, _, _ in lines), default=0))
    for columns, above, below in lines:
        columns.shift(drawing.width - columns.width if columns.rtl else 0)
        top = drawing.height + MARGIN + above.height
        bottom = columns.draw(drawing, top)
        drawing.arcs += above.arcs(top, up=-1) + below.arcs(bottom, up=1)
        drawing.height = bottom + below.height + MARGIN
    return drawing


def hierarchy_layout(content: Content, measure: Measure) -> Drawing:
    """Lay out each word's relation above the word, at its depth in the tree, as TrEd does."""
    columns = WordColumns(content, measure)
    links = {link.dependent: link for link in content.above}
    for name, link in links.items():
        columns.widen(name, columns.label_width(link))
    columns.place([])
    depths = _depths(links)
    y = {name: MARGIN + LABEL_HEIGHT / 2 + _DEPTH * depths.get(name, 0) for name in columns.x}
    top = max(y.values()) + _DEPTH * 0.7
    drawing = Drawing(columns.width)
    drawing.height = columns.draw(drawing, top) + MARGIN
    half = LABEL_HEIGHT / 2
    for name, link in links.items():
        x = columns.x[name]
        line = []
        if link.head != "0":
            line = [(columns.x[link.head], y[link.head] + half), (x, y[name] - half)]
        drawing.arcs.append(Arc(link, line, [], *columns.label(link, x, y[name])))
        drawing.rules.append([(x, y[name] + half), (x, top)])
    return drawing


def _depths(links: dict[str, Dependency]) -> dict[str, int]:
    """Return how many arcs lie between each word and the top of its tree.

    In an unfinished tree, the top may be a word with no head or a word on a cycle.
    """
    depths = {"0": -1}
    for name in links:
        path: dict[str, None] = {}
        while name in links and name not in depths and name not in path:
            path[name] = None
            name = links[name].head
        depth = depths.get(name, -1 if name in path else 0)
        depths.update((below, depth + arcs) for arcs, below in enumerate(reversed(path), 1))
    return depths
