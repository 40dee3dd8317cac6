"""Emoji as pictures, from the system's colour font, which matplotlib cannot read."""

from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

#: A viewer of SVG knows the colour fonts by these names.
FAMILIES = ("Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji")
#: These are in ems: a picture's side, its width in a line, and its middle's height over the
#: baseline.
SIDE, ADVANCE, RISE = 1.2, 1.36, 0.35

#: A font of bitmaps opens only at a size that it holds.
_SIZES = {"notocoloremoji": 109, "apple color emoji": 160, "seguiemj": 128}


@cache
def _font() -> ImageFont.FreeTypeFont | None:
    for path in sorted(font_manager.findSystemFonts()):
        if size := _SIZES.get(Path(path).stem.lower()):
            return ImageFont.truetype(path, size)
    return None


@lru_cache(256)
def picture(emoji: str) -> Image.Image | None:
    """Return a square picture of the emoji, or None if no colour font has it."""
    if not (font := _font()):
        return None
    left, top, right, bottom = map(int, font.getbbox(emoji, mode="RGBA"))
    side = max(right - left, bottom - top, 1)
    # Edges are blended with the background even where it is transparent, so it must be white.
    image = Image.new("RGBA", (side, side), (255, 255, 255, 0))
    corner = (side - left - right) // 2, (side - top - bottom) // 2
    ImageDraw.Draw(image).text(corner, emoji, "black", font, embedded_color=True)
    return image if image.getbbox() else None
