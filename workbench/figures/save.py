"""Figures as SVG, PNG and PDF files."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.files import write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("svg", "png", "pdf")

_DPI = 200
_MAX_PIXELS = 16_000
#: Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    """Return the figure in one of FORMATS. In SVG, letters are outlines and need no font."""
    dpi = min(_DPI, _MAX_PIXELS / max(figure.get_size_inches()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, metadata=_METADATA.get(kind))
    return buffer.getvalue()


def kind_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise WorkbenchError(f"{path}: a picture's name must end in .svg, .png or .pdf.")
    return kind


def save_figure(figure: "Figure", path: Path) -> None:
    """Write the figure in the format that the name's ending gives."""
    kind = kind_of(path)
    write_whole(path, [figure_bytes(figure, kind)])
