"""A line of a chart, as plain numbers, so that it can be made without loading matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    #: The band has the low and the high end of each point's interval, or is empty.
    band: Sequence[tuple[float, float]] = ()
    #: Curves that share one of these numbers share a colour, or a dash and marker.
    colour: int = 0
    dash: int = 0
