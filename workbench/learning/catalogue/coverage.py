"""Which languages the default encoder was taught, and in which scripts.

The list is that of XLM-R (Conneau et al. 2020, "Unsupervised Cross-lingual Representation Learning
at Scale").
"""

from typing import NamedTuple

from workbench.learning.catalogue.traits import script_name
from workbench.treebank.languages import language_name, macrolanguage

#: A language that is written in several of these is listed under its usual script first.
_TAUGHT = {
    "Arab": "ar fa ps sd ug ur",
    "Armn": "hy",
    "Beng": "as bn",
    "Cyrl": "be bg kk ky mk mn ru sr uk",
    "Deva": "hi mr ne sa",
    "Ethi": "am",
    "Geor": "ka",
    "Grek": "el",
    "Gujr": "gu",
    "Guru": "pa",
    "Hang": "ko",
    "Hans": "zh",
    "Hant": "zh",
    "Hebr": "he yi",
    "Jpan": "ja",
    "Khmr": "km",
    "Knda": "kn",
    "Laoo": "lo",
    "Mlym": "ml",
    "Mymr": "my",
    "Orya": "or",
    "Sinh": "si",
    "Taml": "ta",
    "Telu": "te",
    "Thai": "th",
    "Latn": (
        "af az br bs ca cs cy da de en eo es et eu fi fr fy ga gd gl ha hr hu id is it jv ku la lt "
        "lv mg ms nl no om pl pt ro sk sl so sq su sv sw tl tr uz vi xh "
        # These were taught romanised too. Romanised Serbian is close to Bosnian and Croatian.
        "bn hi sr ta te ur"
    ),
}
#: The list names a macrolanguage, such as Arabic, where it means one standard variety of it.
_STANDARD_VARIETIES = {
    "als": "sq",
    "arb": "ar",
    "azj": "az",
    "cmn": "zh",
    "ekk": "et",
    "fil": "tl",
    "gaz": "om",
    "khk": "mn",
    "kmr": "ku",
    "lvs": "lv",
    "nb": "no",
    "npi": "ne",
    "ory": "or",
    "pes": "fa",
    "plt": "mg",
    "swh": "sw",
    "uzn": "uz",
    "ydd": "yi",
    "zsm": "ms",
}


class Coverage(NamedTuple):
    #: This is true if it knows the language, or a variety of it, in the script of her text.
    is_known: bool
    description: str


def standard_code(language: str) -> str:
    """Return the code under which a standard variety usually goes, such as "fa" for "pes"."""
    return _STANDARD_VARIETIES.get(language, language)


def usual_script(language: str) -> str:
    """Return the script of one of these languages, or an empty text for any other."""
    return next(iter(_scripts(standard_code(language))), "")


def encoder_coverage(language: str, script: str) -> Coverage:
    """Say whether the encoder knows a language. Either code may be empty, if it is not known."""
    if not language:
        return Coverage(False, "Its encoder knows 100 languages.")
    name, taught = language_name(language), standard_code(language)
    is_variety = not _scripts(taught)
    if is_variety:
        taught = macrolanguage(language)
    scripts = _scripts(taught)
    if not scripts:
        return Coverage(False, f"Its encoder does not know {name}, so it will help less.")
    if script and script not in scripts:
        return Coverage(
            False,
            f"Its encoder knows {language_name(taught)} in the {script_name(scripts[0])} script, "
            f"not the {script_name(script)} one of your text, so it will help less.",
        )
    if is_variety:
        return Coverage(True, f"Its encoder knows {language_name(taught)}, but not {name} as such.")
    return Coverage(True, f"Its encoder knows {name}.")


def _scripts(language: str) -> list[str]:
    return [script for script, codes in _TAUGHT.items() if language in codes.split()]
