"""Grew's names for the fields of a node and the parts of a relation."""

import functools

#: The fields that are whole columns. Any other name is an item of FEATS or MISC.
PLAIN_FIELDS = ("form", "lemma", "upos", "xpos", "deprel")
FORMS = ("form", "textform", "wordform")
ANCHOR_FORM = "__0__"
#: Before a name, it means the item of MISC and never that of FEATS.
IN_MISC = "__MISC__"
ENHANCED = "E:"
LABEL_PARTS = ("1", "2", "subsem", "deep", "enhanced")

# The features that UD 2.14 and SUD have in FEATS, as Grew's documentation lists them.
_FEATURES = """
    Abbr Accomp AdjType AdpType AdvType Advlz Agglutination Also Analyt Animacy Aspect Case Caus Cfm
    Clas Class Clitic Clusivity Compound Comt Conces ConjType Connegative Contrast Contv Corf Decl
    Definite Definitizer Degree Deixis DeixisRef Delib Deo Derivation Determ Detrans Dev Dialect
    Dist Dyn Echo Ego Emph Emphatic Evident Excl ExtPos Fact False Foc Focus FocusType Foreign Form
    Gender Gnq HebBinyan HebExistential Hon Htp Hum Hyph Imprs Incorp InfForm InflClass Int Intens
    Intense Intension LangId Language Link Mood Morph Movement Mutation NCount NameType NegationType
    Neutral Nmzr Nomzr NonFoc NounBase NounClass NounType NumForm NumType NumValue Number Obl Orth
    PartForm PartType PartTypeQpm Pcl Person Polarity Polite Position Poss Possessed Pred Prefix
    PrepCase PrepForm Priv PronClass PronType Proper Prp PunctSide PunctType Purp RcpType Recip Red
    Redup Reflex Rel RelType Reln Report Shared Speech Strength Style SubGender Subcat Subord
    Subordinative Tense Top Trans Tv Typo Uninflect Valency Variant Ventive VerbClass VerbForm
    VerbStem VerbType Voice
"""
# Names that users try, and that would otherwise be taken for a feature that no word has.
_MISNAMED = {
    **dict.fromkeys(("pos", "tag", "cat"), "write upos"),
    **dict.fromkeys(("word", "phon"), "write form"),
    **dict.fromkeys(("rel", "label"), "write deprel"),
    **dict.fromkeys(("feats", "misc", "FEATS", "MISC"), "name one item, such as Case"),
    **dict.fromkeys(("head", "deps", "HEAD", "DEPS"), "write an edge, such as A -> B"),
    **dict.fromkeys(("id", "ID", "position"), "write A << B or delta(A, B)"),
}


def is_feature(name: str) -> bool:
    """Whether an item of this name belongs in FEATS, whatever its layer."""
    return name.partition("[")[0] in _features()


@functools.cache
def _features() -> frozenset[str]:
    return frozenset(_FEATURES.split())


def field_named(name: str) -> str:
    """The field that a user means. Grew writes the feature `Number[psor]` as `Number__psor`."""
    if name.lower() in PLAIN_FIELDS:
        return name.lower()
    if name.startswith(IN_MISC):
        return IN_MISC + field_named(name.removeprefix(IN_MISC))
    feature, layered, layer = name.partition("__")
    return f"{feature}[{layer}]" if feature and layered else name


def searchable_field(name: str) -> str:
    """As `field_named`. Raises ValueError for a name that a search could never find."""
    if name in _MISNAMED:
        raise ValueError(f"there is no field {name}; {_MISNAMED[name]}")
    if name.startswith("_") and not name.startswith(IN_MISC):
        raise ValueError(f"Grew's field {name} is not supported here")
    return field_named(name)


@functools.lru_cache(10_000)
def label_parts(label: str) -> dict[str, str]:
    """The feature structure of a relation such as `E:obl:on` or `comp:obj@lvc`."""
    surface, _, deep = label.removeprefix(ENHANCED).partition("@")
    surface, _, subsem = surface.partition("$")
    main, _, subtype = surface.partition(":")
    values = main, subtype, subsem, deep, "yes" * label.startswith(ENHANCED)
    return dict(zip(LABEL_PARTS, values, strict=True))
