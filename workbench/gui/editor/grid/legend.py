"""The legend under the grid gives the key of each value."""

import html
from collections.abc import Collection

from workbench.annotation.morphology.grid import FeatureKeys
from workbench.gui import theme


def legend(in_use: FeatureKeys, upos: str, present: Collection[str]) -> str:
    """Return HTML in which the `present` values are marked, and those unusual for the tag faint."""
    colors, groups = theme.colors(), []
    usual = in_use.usual.get(upos, set())
    for name in in_use.names:
        values = sorted(each for each in in_use.keys if each.partition("=")[0] == name)
        parts = [_span(name, f"color: {colors.muted}; font-weight: 600")]
        for feature in values:
            key, is_usual = in_use.keys[feature], feature in usual
            named = f"⇧{key}" if key.isupper() else key.upper() or "+"
            ground = f"; background: {colors.selection}" if feature in present else ""
            key_colour = colors.accent if is_usual else colors.muted
            text_colour = colors.text if is_usual else colors.muted
            parts.append(
                _span(
                    f"{named}\N{NO-BREAK SPACE}", f"color: {key_colour}; font-weight: 600{ground}"
                )
                + _span(feature.partition("=")[2], f"color: {text_colour}{ground}")
            )
        # A feature's values stay on one line, unless there are too many.
        groups.append(("&nbsp; " if len(parts) > 8 else "&nbsp;&nbsp;").join(parts))
    return "&emsp;&emsp; ".join(groups)


def _span(text: str, style: str) -> str:
    return f'<span style="{style}">{html.escape(text)}</span>'
