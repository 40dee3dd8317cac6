"""Counts in the reports of imports and exports."""


def counted(number: int) -> str:
    return f"{number:,} sentence{'' if number == 1 else 's'}"


def remarks(*cases: tuple[str, int]) -> list[str]:
    """A line for each case that holds of any sentence."""
    return [f"{case}: {counted(count)}." for case, count in cases if count]
