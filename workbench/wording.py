"""Counts, as messages word them."""


def counted(number: int, noun: str = "sentence") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def remarks(*cases: tuple[str, int]) -> list[str]:
    """A line for each case that holds of any sentence."""
    return [f"{case}: {counted(count)}." for case, count in cases if count]
