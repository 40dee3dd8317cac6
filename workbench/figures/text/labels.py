"""Users' text in matplotlib: as it is written, in fonts that have it, with emoji in colour."""

from typing import Any

import numpy as np
import regex
from matplotlib import font_manager
from matplotlib.image import BboxImage
from matplotlib.path import Path
from matplotlib.patheffects import AbstractPathEffect, Normal
from matplotlib.text import Text
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D, Bbox

from workbench.figures.text import emoji
from workbench.figures.text.characters import EMOJI, printable
from workbench.figures.text.fonts import font_families

#: Domino characters stand in for emoji while a line is laid out. matplotlib's own font has them,
#: and like emoji they have no direction of their own. Each is emoji.ADVANCE wide.
_PLACEHOLDERS = [chr(code) for code in range(0x1F030, 0x1F062)]
_LETTER = regex.compile(r"\p{Bidi_Class=L}|(?<rtl>[\p{Bidi_Class=R}\p{Bidi_Class=AL}])")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_EM = TextToPath.FONT_SCALE


def directed(text: str, rtl: bool) -> str:
    """Put a direction mark before the text, unless its first letter gives that direction."""
    first = _LETTER.search(text)
    starts_rtl = bool(first and first["rtl"])
    if starts_rtl == rtl:
        return text
    return ("\N{RIGHT-TO-LEFT MARK}" if rtl else "\N{LEFT-TO-RIGHT MARK}") + text


def laid_out(text: str) -> tuple[str, dict[str, str]]:
    """Return the text to give to matplotlib, and the emoji that each placeholder stands for."""
    text = "\n".join(map(printable, text.split("\n")))
    drawn = [found for found in dict.fromkeys(EMOJI.findall(text)) if emoji.picture(found)]
    places = dict(zip(drawn, (p for p in _PLACEHOLDERS if p not in text), strict=False))
    text = EMOJI.sub(lambda found: places.get(found[0], found[0]), text)
    return text, {placeholder: found for found, placeholder in places.items()}


def prepare(label: Text) -> None:
    """Give a label the fonts and emoji that its text needs.

    Call this once, after setting the text.
    """
    text, pictures = laid_out(label.get_text())
    if pictures:
        text = text.replace("\n", " ")
        label.set_path_effects([_WithEmoji(label, pictures)])
    elif _INVISIBLE.search(text):
        # The label is drawn as outlines, since in the text of a PDF matplotlib misplaces whatever
        # follows an invisible mark.
        label.set_path_effects([Normal()])
    label.set(text=text, parse_math=False, fontfamily=font_families(text))


class _WithEmoji(AbstractPathEffect):
    """Draws a label glyph by glyph, with a picture in place of each placeholder."""

    def __init__(self, label: Text, pictures: dict[str, str]) -> None:
        super().__init__()
        self._label, self._pictures = label, pictures

    def draw_path(
        self, renderer: Any, gc: Any, tpath: Path, affine: Any, rgbFace: Any = None
    ) -> None:
        properties = (
            font_manager.FontProperties(family=[name]) for name in self._label.get_fontfamily()
        )
        font = font_manager.get_font([font_manager.findfont(each) for each in properties])
        font.set_size(_EM, TextToPath.DPI)
        shape = TextToPath().get_glyphs_with_font
        pictures = {shape(font, key)[0][0][0]: found for key, found in self._pictures.items()}
        glyphs, outlines, _ = shape(font, self._label.get_text())
        for glyph, x, y, _ in glyphs:
            place = Affine2D().translate(x, y) + affine
            if glyph in pictures:
                self._draw_emoji(renderer, pictures[glyph], place)
            elif len(outlines[glyph][0]):
                renderer.draw_path(gc, Path(*outlines[glyph]), place, rgbFace)

    def _draw_emoji(self, renderer: Any, found: str, place: Any) -> None:
        """Draw one emoji, which stays upright even in a slanted label."""
        middle = place.transform((emoji.ADVANCE / 2 * _EM, emoji.RISE * _EM))
        half = renderer.points_to_pixels(self._label.get_fontsize()) * emoji.SIDE / 2
        image = BboxImage(Bbox([middle - half, middle + half]), interpolation="lanczos")
        image.set(data=np.asarray(emoji.picture(found)), figure=self._label.get_figure())
        image.draw(renderer)
