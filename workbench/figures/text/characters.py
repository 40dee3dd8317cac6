"""Emoji, mirrored brackets, and the characters that no figure can hold."""

import regex

from workbench.treebank.text.tokens import PICTOGRAPH, TEXT_SIGNS

#: This matches one emoji with its modifiers. Signs such as © and ‼ count only if marked as emoji,
#: and so do the arrows and shapes that fonts of text can draw.
EMOJI = regex.compile(
    rf"((?=[{PICTOGRAPH}--[{TEXT_SIGNS}ℹ\u2190-\u21ff\u25a0-\u25fc★]]"
    r"|\p{Emoji_Modifier}|\p{Emoji}[\ufe0f\u20e3])(?!.\ufe0e)\X)",
    regex.VERSION1,
)
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]")
#: This table turns each bracket round, as it is shown in right-to-left text.
MIRRORED = str.maketrans("()[]{}<>«»‹›", ")(][}{><»«›‹")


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
