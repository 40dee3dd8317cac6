"""These are Grew's names for the fields of a node and the parts of a relation."""

import functools
from collections.abc import Collection

#: These fields are whole columns. Any other name is an item of FEATS or MISC.
PLAIN_FIELDS = ("form", "lemma", "upos", "xpos", "deprel")
FORMS = ("form", "textform", "wordform")
ANCHOR_FORM = "__0__"
#: Before a name, this means the item of MISC and never that of FEATS.
IN_MISC = "__MISC__"
ENHANCED = "E:"
LABEL_PARTS = ("1", "2", "subsem", "deep", "enhanced")

# The treebanks of UD, up to 2.17, and of SUD have these features in FEATS.
_FEATURES = """
    Abbr Accomp AdjType AdpType AdvType Advlz Agglutination Also Analyt Animacy Aspect Assoc
    BadStyle Case Caus Cfm Clas Class CleftType Clitic Clusivity Compound Comt Conces ConjType
    Connegative Contrast Contv ConvType Corf Decl Definite Definitizer Degree Deixis DeixisRef Delib
    Deo Derivation Determ Detrans Dev Dialect Dist Dyn Echo Ego Emph Emphatic Encl Epenthesis
    Ergative Evident Excl ExtPos Fact False Foc Focus FocusType Foreign Form Fragment Gender Gnq
    HebBinyan HebExistential Hnfc Hon Htp Hum Human Hyph Imprs Incorp InfForm InfStruct InflClass
    Int Intens Intense Intension Irr LangId Language Link LongForm Modal Modality Mood Morph
    Movement Mutation NCount NameType NegationType Neutral Nmzr Nominal Nomzr NonFoc NounBase
    NounClass NounType NumForm NumType NumValue Number Obl Orth PartForm PartType PartTypeQpm Pcl
    Person Polarity Polite Position Poss Possessed Pred Prefix PrepCase PrepForm Priv PronClass
    PronType Proper Prp PunctSide PunctType Purp RcpType Reach Recip Red Redup Reflex Rel RelType
    Reln Report Shared Speech Strength Style SubForm SubGender Subcat Subord Subordinative Tense Top
    Trans Tv Typo Uninflect Valency Variant Ventive VerbClass VerbForm VerbStem VerbType Voice
"""
# Users try these names, which would otherwise be taken for features that no word has.
_MISNAMED = {
    **dict.fromkeys(("pos", "tag", "cat"), "write upos"),
    **dict.fromkeys(("word", "phon"), "write form"),
    **dict.fromkeys(("rel", "label"), "write deprel"),
    **dict.fromkeys(("feats", "misc", "FEATS", "MISC"), "name one item, such as Case"),
    **dict.fromkeys(("head", "deps", "HEAD", "DEPS"), "write an edge, such as A -> B"),
    **dict.fromkeys(("id", "ID", "position"), "write A << B or delta(A, B)"),
}


def is_feature(name: str) -> bool:
    """Say whether an item of this name belongs in FEATS, whatever its layer."""
    return name.partition("[")[0] in _features()


@functools.cache
def _features() -> frozenset[str]:
    return frozenset(_FEATURES.split())


def column_named(name: str, columns: Collection[str]) -> str | None:
    """Return the one of `columns` that this names, in small letters or in capitals.

    Any other spelling is an item of FEATS or MISC, because Irish has the feature `Form`.
    """
    if name.lower() in columns and (name.islower() or name.isupper()):
        return name.lower()
    return None


def item_named(name: str) -> str:
    """Return the name of an item of FEATS or MISC. Grew writes `Number[psor]` as `Number__psor`."""
    feature, layered, layer = name.partition("__")
    return f"{feature}[{layer}]" if feature and layered else name


def searchable_field(name: str) -> str:
    """Return the field that a user means, or raise ValueError if no search could find it."""
    if name in _MISNAMED:
        raise ValueError(f"there is no field {name}; {_MISNAMED[name]}")
    if name.startswith(IN_MISC):
        return IN_MISC + item_named(name.removeprefix(IN_MISC))
    if name.startswith("_"):
        raise ValueError(f"Grew's field {name} is not supported here")
    return column_named(name, PLAIN_FIELDS) or item_named(name)


@functools.lru_cache(10_000)
def label_parts(label: str) -> dict[str, str]:
    """Return the parts of a relation such as `E:obl:on` or `comp:obj@lvc`, by Grew's names."""
    surface, _, deep = label.removeprefix(ENHANCED).partition("@")
    surface, _, subsem = surface.partition("$")
    main, _, subtype = surface.partition(":")
    values = main, subtype, subsem, deep, "yes" if label.startswith(ENHANCED) else ""
    return dict(zip(LABEL_PARTS, values, strict=True))
