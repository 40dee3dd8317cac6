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
_RTL_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_RTL_RUN = regex.compile(rf"({_RTL_LETTER}(?:[\p{{M}}\u200c\u200d_ ]*+{_RTL_LETTER})*+\p{{M}}*+)")
_LIGATURE = regex.compile(r"(?<=([-',]))(?=\1)")

#: The first lines of any LaTeX that uses \\rtlword.
RTL_PREAMBLE = (
    "% Right-to-left words are set by \\rtlword. With LuaLaTeX, for example:",
    r"%   \usepackage{fontspec}",
    r"%   \newfontfamily\rtlfont{Noto Naskh Arabic}[Script=Arabic, Renderer=HarfBuzz]",
    r"%   \newcommand{\rtlword}[1]{\mbox{\textdir TRT\rtlfont #1}}",
    r"\providecommand{\rtlword}[1]{#1}",
)


def escape(text: str) -> str:
    """LaTeX that prints `text` as it is written."""
    return _LIGATURE.sub(r"\\kern0pt{}", _CONTROL.sub(" ", text).translate(_ESCAPES))


def running_text(text: str) -> str:
    """As `escape`, with each stretch of right-to-left letters in \\rtlword."""
    parts = enumerate(map(escape, _RTL_RUN.split(text)))
    return "".join(rf"\rtlword{{{part}}}" if place % 2 else part for place, part in parts)
