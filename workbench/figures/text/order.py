"""The order in which a line's characters are seen, for LaTeX, which does not work it out.

This applies the implicit rules of the Unicode Bidirectional Algorithm (Unicode Standard Annex 9).
Names such as W2 and N1 are those of its rules. A line is held as a string with one letter for the
class of each character, so that a rule is a regular expression.
"""

import re
import unicodedata
from collections.abc import Sequence

#: Each class that the rules tell apart has a letter. Any other class is neutral, "n".
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "ES": "+", "ET": "%", "CS": ","}
_OPENING = dict(zip(")]}", "([{", strict=True))
_SIDES = str.maketrans("12", "RR")


def visual_order(clusters: Sequence[str], rtl: bool) -> list[tuple[str, bool]]:
    """Return the clusters from left to right, each with whether it runs from the right."""
    base = "R" if rtl else "L"
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(c[0]), "n") for c in clusters)
    classes = _with_numbers(base + classes)
    sides = _with_brackets(classes.translate(_SIDES), ["", *clusters]) + base
    # By N1, neutrals between two letters of one direction take it. The rest take the line's.
    sides = re.sub(r"(?<=(.))n+(?=\1)", lambda m: m[1] * len(m[0]), sides).replace("n", base)
    levels = []
    for kind, side in zip(classes[1:], sides[1:-1], strict=True):
        if kind in "12":
            levels.append(2)
        elif side == "R":
            levels.append(1)
        else:
            levels.append(2 if rtl else 0)
    order = list(range(len(clusters)))
    # By L2, each run at a level or above it is reversed, starting from the highest level.
    for lowest in (2, 1):
        for run in re.finditer("1+", "".join(str(int(level >= lowest)) for level in levels)):
            order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
    return [(clusters[place], levels[place] == 1) for place in order]


def _with_numbers(classes: str) -> str:
    """Apply W2 to W7: a number takes in its separators and signs, and after L it becomes L."""
    classes = re.sub("A[^LRA]*", lambda m: "R" + m[0][1:].replace("1", "2"), classes)
    classes = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", classes))
    classes = re.sub("[%1]+", lambda m: "1" * len(m[0]) if "1" in m[0] else m[0], classes)
    return re.sub("L[^R]*", lambda m: m[0].replace("1", "L"), re.sub("[+%,]", "n", classes))


def _with_brackets(sides: str, clusters: Sequence[str]) -> str:
    """Apply N0: both brackets of a pair run the same way. `sides[0]` is the line's direction."""
    found, pairs = list(sides), []
    opened: dict[str, list[int]] = {bracket: [] for bracket in _OPENING.values()}
    for place, cluster in enumerate(clusters):
        if cluster in opened:
            opened[cluster].append(place)
        elif starts := opened.get(_OPENING.get(cluster, "")):
            pairs.append((starts.pop(), place))
    for start, end in sorted(pairs):
        if inside := set(found[start:end]) - {"n"}:
            before = next(found[place] for place in range(start, -1, -1) if found[place] != "n")
            found[start] = found[end] = before if inside == {before} else sides[0]
    return "".join(found)
