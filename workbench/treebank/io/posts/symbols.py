"""This module says which characters some fonts from before Unicode show."""

_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SYMBOL = {
    **dict(zip(_CAPITALS, "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(_CAPITALS.lower(), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **{sign: sign for sign in " !#%&()+,./0123456789:;<=>?[]_{|}"},
    **dict(zip('"$*-~', "∀∃∗−∼", strict=True)),
    **dict(zip("¢£¥«¬\xad®¯°±²³´·¸¹º»¼", "′≤∞↔←↑→↓°±″≥×•÷≠≡≈…", strict=True)),
    **dict(zip("ÆÇÈÉÌÎÏÖØÙÚÛÜÞáñ", "∅∩∪⊃⊂∈∉√¬∧∨⇔⇐⇒⟨⟩", strict=True)),
}
#: Word puts these in the place of typed smileys and arrows, and these ticks are common.
_WINGDINGS = dict(zip("JKLßàçèïðóûü", "☺😐☹←→⇐⇒⇦⇨⇔✗✓", strict=True))
#: These are the letters and the commonest marks of SIL's phonetic fonts of 1993.
_IPA93 = {
    **dict(zip(_CAPITALS, "ɑβçðɛɤɢʰɪʲʜɮɱŋøɵæɾʃθʊʋʷχʏʒ", strict=True)),
    **{letter: letter for letter in _CAPITALS.lower() + " ,.[]/"},
    **dict(zip("?'«\x8c\x8d¬öµÃÄÀð÷øÿêñ§ºëùÈÇ", "ʔʼəɐɔʉɨɯʌɣʕħɳɲʈɖɭʂɓɗːˈˌ", strict=True)),
    **dict(zip(")@$#^&5", "\u0303\u0301\u0300\u0304\u0302\u030c\u032a", strict=True)),
}
#: A font is known by the last word of its name.
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "ipa93": _IPA93}
#: Word files such a font's characters in this private block of Unicode.
_PRIVATE_BLOCK = 0xF000


def symbol_in(font: str, code: int) -> str:
    """Return the character that the font shows for this code, or "" if that is not known."""
    place = code - _PRIVATE_BLOCK if code >= _PRIVATE_BLOCK else code
    return _FONTS.get(font.lower().rpartition(" ")[2], {}).get(chr(place), "")
