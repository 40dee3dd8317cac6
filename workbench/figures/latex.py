"""Users' text as LaTeX."""

import regex

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "%_&#${}"}
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
_CONTROL = regex.compile(r"[\p{Cc}\u2028\u2029]")
_LIGATURE = regex.compile(r"(?<=([-',]))(?=\1)")


def escape(text: str) -> str:
    """LaTeX that prints `text` as it is written."""
    return _LIGATURE.sub("{}", _CONTROL.sub(" ", text).translate(_ESCAPES))
