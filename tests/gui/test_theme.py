import pytest

from workbench.gui import theme


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(color):
        parts = [int(color[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    inks = ("text", "muted", "accent", "good", "warning", "danger")
    pairs = [(ink, paper) for ink in inks for paper in ("window", "surface")]
    for pair in [*pairs, ("on_accent", "accent"), ("text", "selection")]:
        low, high = sorted(luminance(getattr(colors, name)) for name in pair)
        assert high / low >= 4.5, pair
