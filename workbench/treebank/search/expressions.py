"""This module turns Grew's two kinds of regular expression into tests of a whole value."""

import functools
import math
from collections.abc import Callable

import regex

from workbench.errors import WorkbenchError

MAX_REPEATS = 10_000
_SECONDS_PER_VALUE = 1.0
_SECONDS_HOLDING_THE_GIL = 0.02
_ESCAPE = regex.compile(r"\\.", regex.DOTALL)
_COUNT = regex.compile(r"\{([0-9]+)")
_UNUSUAL_GROUP = regex.compile(r"\(\?(?![:=!]|<[=!]|i[:)])")
_OCAML_PIECE = regex.compile(r"\[\^?+\]?+[^\]]*\]|\\.|[|(){]", regex.DOTALL)
_OCAML_OPERATORS = {r"\|": "|", r"\(": "(", r"\)": ")"}
_PERL_ESCAPE = regex.compile(r"\\[ac-zA-Z]")


def from_ocaml(source: str) -> str:
    """Translate the text of `re"…"` from OCaml's syntax into Perl's.

    This raises ValueError for something that is an operator only in Perl's syntax. Grew would take
    it for plain characters, which is hardly what its writer meant.
    """
    is_ocaml = not _OCAML_OPERATORS.keys().isdisjoint(_OCAML_PIECE.findall(source))

    def translated(found: "regex.Match[str]") -> str:
        piece = found[0]
        is_sign = len(piece) == 1
        if _PERL_ESCAPE.search(piece) or (is_sign and not is_ocaml):
            advice = f"write /{source}/"
            if is_sign:
                advice += f", or [{piece}] for the character"
            raise ValueError(f'in re"…", Grew has no operator {piece}; {advice}')
        if piece.startswith("["):
            return "[" + piece[1:].replace("\\", r"\\").replace("[", r"\[")
        return "\\" + piece if is_sign else _OCAML_OPERATORS.get(piece, piece)

    return _OCAML_PIECE.sub(translated, source)


def expression(source: str, ignore_case: bool = False) -> Callable[[str], bool]:
    """Return a test of whether a whole value matches an expression in Perl's syntax.

    This raises ValueError for an expression that is wrong or too costly.
    """
    # Compiling cannot be interrupted, and it writes every counted repeat out in full.
    if math.prod(int(count) or 1 for count in _COUNT.findall(source)) > MAX_REPEATS:
        raise ValueError(f"its counts multiply to more than the limit of {MAX_REPEATS:,}")
    if _UNUSUAL_GROUP.search(_ESCAPE.sub("_", source)):
        raise ValueError("a group may start with (?: (?= (?! (?<= (?<! or (?i) only")
    try:
        compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None

    @functools.lru_cache(200_000)
    def matches(value: str) -> bool:
        # The first, short try keeps the GIL, since giving it up for every value would make a search
        # crawl beside another job. Only a slow match is tried again without it.
        for concurrent, seconds in ((False, _SECONDS_HOLDING_THE_GIL), (True, _SECONDS_PER_VALUE)):
            try:
                return bool(compiled.fullmatch(value, concurrent=concurrent, timeout=seconds))
            except TimeoutError:
                continue
        raise WorkbenchError(
            f"The regular expression {source!r} takes too long on {value[:40]!r}. Simplify it."
        )

    return matches
