"""What the standard spelling of some languages says, by UD's code for the language.

A `Writing` starts from these. For any other language it starts from the user's text and trees.
"""

#: In these languages the small letter of I is ı, and that of İ is i.
DOTLESS_I = frozenset({"tr", "az", "crh", "gag", "qtd", "qti", "ota", "kaa", "zza", "diq"})

#: In these languages one word may be written with spaces in it.
SPACED_WORDS = frozenset({"vi"})

_URDU = {"ي": "ی", "ى": "ی", "ك": "ک", "ه": "ہ", "ة": "ۃ"}
_PERSIAN = {"ي": "ی", "ى": "ی", "ك": "ک", "ہ": "ه", "ھ": "ه"}
_ARABIC = {"ی": "ي", "ک": "ك", "ہ": "ه", "ھ": "ه", "ۃ": "ة"}
#: For each language, the letters of other keyboards, each with the usual letter that it stands for.
USUAL_LETTERS: dict[str, dict[str, str]] = {
    **dict.fromkeys(("ur", "pa", "pnb", "skr", "hno", "hnd", "khw", "brh"), _URDU),
    **dict.fromkeys(("fa", "prs", "haz", "glk", "mzn"), _PERSIAN),
    **dict.fromkeys(("ar", "arz", "ajp", "apc", "ary", "aeb", "acm", "afb"), _ARABIC),
    "ckb": {"ي": "ی", "ى": "ی", "ك": "ک"},
    "ps": {"ك": "ک", "ي": "ي"},
    "ro": {"ş": "ș", "ţ": "ț"},
    "tr": {"ș": "ş"},
}

_APOSTROPHE_INSIDE = ("gn", "gug", "gun", "uk", "be", "uz", "sw", "so", "om", "br", "tpn", "tr")
_APOSTROPHE_INSIDE_OR_LAST = ("quc", "cak", "kek", "mam", "yua", "tzo", "tzh", "qu", "ay", "nv")
_APOSTROPHE_FIRST_OR_INSIDE = ("ha", "haw", "sm", "to", "ty")
#: For each language, the marks that belong to words, each with its value in `Marks`.
MARKS: dict[str, dict[str, str]] = {
    **{code: {"'": "inside"} for code in _APOSTROPHE_INSIDE},
    **{code: {"'": "inside last"} for code in _APOSTROPHE_INSIDE_OR_LAST},
    **{code: {"'": "first inside"} for code in _APOSTROPHE_FIRST_OR_INSIDE},
    **{code: {"·": "inside"} for code in ("ca", "oc")},
    **{code: {":": "inside"} for code in ("fi", "sv", "se", "ood", "moh", "see")},
    **{code: {"!": "first inside"} for code in ("naq", "hgm", "ktz", "nmn", "ngh")},
    **{code: {"״": "inside", '"': "inside", "׳": "inside last"} for code in ("he", "yi")},
    **{code: {"་": "closes", "༌": "closes"} for code in ("bo", "dz", "xct", "otb")},
    "bej": {"=": "first last", ":": "inside", "~": "inside", "#": "last", "-": "first"},
}
