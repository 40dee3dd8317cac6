"""Emoji, and the characters that no figure can hold."""

import regex

#: This matches one emoji with its modifiers. Signs such as © and ‼ count only if marked as emoji.
EMOJI = regex.compile(
    r"((?=[\p{Extended_Pictographic}--[©®™‼⁉ℹ\u2190-\u21ff\u25a0-\u25fc★]]"
    r"|[\p{Regional_Indicator}\p{Emoji_Modifier}]|\p{Emoji}[\ufe0f\u20e3])(?!.\ufe0e)\X)",
    regex.VERSION1,
)
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]")


def printable(text: str) -> str:
    """Put a space in place of each control character, which XML forbids and TeX may obey."""
    return _CONTROL.sub(" ", text)


def shortened(text: str, longest: int) -> str:
    """Cut between characters as they are seen, never inside an emoji or before a vowel sign."""
    if len(text) <= longest:
        return text
    clusters = regex.findall(r"\X", text[: 12 * longest])
    whole = len(clusters) <= longest and len(text) <= 12 * longest
    return text if whole else "".join(clusters[: longest - 1]) + "…"
