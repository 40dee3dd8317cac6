"""Counts, sizes and times, as messages word them."""

from collections.abc import Callable

#: A job calls this with each thing that the user should know, such as what it left out.
Tell = Callable[[str], None]


def tell_nobody(note: str) -> None:
    pass


def counted(number: int, noun: str = "sentence") -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def remarks(*cases: tuple[str, int]) -> list[str]:
    """Return a line for each case whose count of sentences is not zero."""
    return [f"{case}: {counted(count)}." for case, count in cases if count]


def sized(count: float) -> str:
    if 0 < count < 1e6:
        return f"{max(count / 1e3, 1):.0f} kB"
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def roughly(seconds: float) -> str:
    """Put an estimated time into words, rounded so that it does not look exact."""
    if seconds < 7.5:
        return "a few seconds"
    if seconds < 55:
        return f"about {10 * round(seconds / 10)} seconds"
    minutes = round(seconds / 60) if seconds < 900 else 5 * round(seconds / 300)
    if minutes < 100:
        return f"about {counted(minutes, 'minute')}"
    return f"about {round(seconds / 3600)} hours"
