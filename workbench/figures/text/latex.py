"""Users' text as LaTeX."""

from collections.abc import Iterable
from itertools import groupby

import regex

from workbench.figures.text.characters import EMOJI, MIRRORED, printable
from workbench.figures.text.order import visual_order
from workbench.treebank.text.direction import is_rtl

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
_LIGATURE = regex.compile(r"(?<=([-',]))(?=\1)")
_ISOLATED = regex.compile(r"[\u2066-\u2068]([^\u2069]*)\u2069?")
_DIRECTION_MARKS = regex.compile(r"[\p{Bidi_Control}\u200b\ufeff]")
#: This matches the script's digits and punctuation too, which only its own fonts have.
_ARABIC = regex.compile(r"[\p{Script=Arabic}\p{Block=Arabic}\ufd3e\ufd3f]")
_EAST_ASIAN = regex.compile(r"[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\uff01-\uff60]")
_FONTS = {"Grek": "Noto Serif", "Cyrl": "Noto Serif", "Nkoo": "Noto Sans NKo"}

#: Each command has a number of arguments, of which the last is the text, and a LuaLaTeX definition.
_COMMANDS = {
    r"\rtlword": (1, r"\textdir TRT\scriptword{Noto Naskh Arabic}{arab}{#1}"),
    r"\emojiword": (1, r"\fontspec{Noto Color Emoji}[Renderer=HarfBuzz]#1"),
    r"\scriptword": (
        3,
        r"\iffontchar\font\directlua{tex.write(utf8.codepoint('\luaescapestring{\detokenize{#3}}'))}"
        r" \else\fontspec{#1}[Renderer=HarfBuzz, RawFeature={script=#2}]\fi#3",
    ),
}


def definitions(lines: Iterable[str]) -> list[str]:
    """Return the definitions of the commands that these lines use.

    A document's own definitions take precedence.
    """
    body = "".join(lines)
    if not any(name in body for name in _COMMANDS):
        return []
    return [
        r"% Compile with LuaLaTeX and \usepackage{fontspec}.",
        "% For other fonts, define these commands in your preamble.",
        r"\ifdefined\directlua\ifdefined\fontspec",
        *(
            rf"  \providecommand{{{name}}}[{count}]{{\mbox{{{meaning}}}}}%"
            for name, (count, meaning) in _COMMANDS.items()
        ),
        r"\fi\fi",
        *(rf"\providecommand{{{name}}}[{n}]{{#{n}}}%" for name, (n, _) in _COMMANDS.items()),
    ]


def typeset(text: str) -> str:
    """Return LaTeX that prints one line as it is seen on the screen, from left to right."""
    parts = _ISOLATED.split(printable(text))
    # A text with Unicode isolates in it is one of the program's own phrases, with the user's words
    # inside the isolates. The phrase around them runs from the left.
    return "".join(
        _line(part, rtl=is_rtl(part) and not part.startswith("\u200e"))
        if place % 2 or len(parts) == 1
        else _line(part, rtl=False)
        for place, part in enumerate(parts)
    )


def _line(text: str, rtl: bool) -> str:
    if text.isascii():
        return _escape(text)
    clusters = regex.findall(r"\X", _DIRECTION_MARKS.sub("", text))
    pieces = []
    for (command, from_right), group in groupby(
        visual_order(clusters, rtl=rtl), lambda item: (_command(item[0]), item[1])
    ):
        run = [cluster for cluster, _ in group]
        if not command:
            pieces.append(_escape("".join(run).translate(MIRRORED if from_right else {})))
        elif command == r"\emojiword" or (command == r"\rtlword" and not from_right):
            # \rtlword would turn a number round, so each digit has its own.
            pieces += [f"{command}{{{_escape(cluster)}}}" for cluster in run]
        else:
            piece = f"{command}{{{_escape(''.join(run[:: -1 if from_right else 1]))}}}"
            turned = from_right and command != r"\rtlword"
            pieces.append(rf"\rtlword{{{piece}}}" if turned else piece)
    return "".join(pieces)


def _command(cluster: str) -> str:
    """Return the command that gives a character its font, or "" if the document's font will do."""
    from fontTools import unicodedata

    if EMOJI.match(cluster):
        return r"\emojiword"
    if _ARABIC.match(cluster):
        return r"\rtlword"
    scripts = unicodedata.script_extension(cluster[0])
    if scripts & {"Latn", "Zyyy", "Zinh", "Zzzz"}:
        return ""
    if _EAST_ASIAN.match(cluster):
        return r"\scriptword{Noto Sans CJK SC}{hani}"
    script = own if (own := unicodedata.script(cluster[0])) in scripts else _commonest(scripts)
    font = _FONTS.get(script, f"Noto Sans {unicodedata.script_name(script)}")
    return rf"\scriptword{{{font}}}{{{unicodedata.ot_tags_from_script(script)[0].strip()}}}"


def _commonest(scripts: set[str]) -> str:
    """Choose a script for a sign that several scripts share, such as the danda."""
    return "Deva" if "Deva" in scripts else min(scripts)


def _escape(text: str) -> str:
    return _LIGATURE.sub(r"\\kern0pt{}", text.translate(_ESCAPES))
