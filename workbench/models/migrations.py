"""Bringing the contents of an older model file up to the present format.

What a migration adds was code when the older format was written. It must never change.
"""

from typing import Any

import numpy as np

_TAG_TEMPLATES_1 = """\
bias, form, word, skeleton, shape, length, last, script, casing, prefix1, prefix2, prefix3
prefix4, suffix1, suffix2, suffix3, suffix4, suffix5, gram#0, gram#1, gram#2, gram#3, gram#4
gram#5, gram#6, gram#7, gram#8, gram#9, pair#0, pair#1, pair#2, pair#3, pair#4, pair#5, pair#6
pair#7, pair#8, pair#9, shape style, shape shape@-1, shape shape@1, shape word.tag
shape suffix2, word@-1, word@1, word@-2, word@2, word word@-1, word word@1, suffix2@-1
suffix2@1, prefix2@1, shape@-1, shape@1, form.sure, word.sure, word.tags, skeleton.sure
start.sure, end.sure, stem1.tag suffix1, stem2.tag suffix2, stem3.tag suffix3
tail1.tag prefix1, tail2.tag prefix2, unmutated.tag, word.tag@-1, word.tag@1, word.tag@-2
word.tag@2, word.tags@1, word.tag@-1 word.tag@1, word.tag@1 word.tag@2
word.tag@-1 word.tag@-2, word.tags word.tag@1, word.tags word.tag@-1, word word.tag@1
word word.tag@-1, cluster0, cluster1, cluster2, cluster3, cluster1@-1, cluster1@1"""
_ANALYSIS_TEMPLATES_1 = """\
tag bias, tag word, tag shape, tag last, tag prefix1, tag prefix2, tag prefix3, tag cluster1
tag suffix1, tag suffix2, tag suffix3, tag suffix4, tag word@-1, tag word@1, tag word@-2
tag word@2, tag tag@-1, tag tag@1, tag tag@1 tag@2, tag tag@-1 tag@-2, tag tag@-1 suffix1@-1
tag tag@1 suffix1@1, tag prefix2@-1, tag prefix2@1, tag word tag@1, tag word suffix1@1
tag suffix1 tag@1"""
_ENTRIES_1 = ["form", "word", "skeleton", "start", "end"]
_LETTER_VARIANTS_1 = ["یيىې", "کكڪ", "ہهۀۂە", "ةۃ", "اأإٱ", "ےۓ", "'’‘`", '"“”„«»']


def upgrade(contents: dict[str, Any]) -> None:
    """Rewrite, in place, the contents of a model file, and those of the borrowed model in it."""
    if contents["format"] < 2:
        _to_format_2(contents)
    if contents["format"] < 3:
        _to_format_3(contents)
    if contents["borrowed"]:
        upgrade(contents["borrowed"])


def _to_format_3(contents: dict[str, Any]) -> None:
    """Format 3 files each part under the name of its step."""
    parser_keys = ("codebook", "parser", "prior", "conventions", "prior_share")
    steps = {
        "clusters": contents.pop("lexicon"),
        "tokenizer": contents.pop("tokenizer"),
        "tagger": contents.pop("tagger"),
        "parser": {key: contents.pop(key) for key in parser_keys},
        "tag revision": {},
    }
    _spell_out_spelling(steps["clusters"]["spelling"])
    if segmenter := steps["tokenizer"]["segmenter"]:
        segmenter.update(one_apostrophe=False, openings=[], habits=[])
        segmenter["rewrites"] = [[*rewrite, "", ""] for rewrite in segmenter["rewrites"]]
        nothing = {"keys": np.zeros(0, np.uint64), "values": np.zeros(0, np.int32)}
        segmenter["conventions"]["agreed_joins"] = nothing
    _upgrade_tagger(steps["tagger"])
    _spell_out_parser(steps["parser"])
    if tuned := contents.pop("tuned"):
        steps["tuning"] = tuned
    contents.update(format=3, steps=steps, digest=contents.pop("source"))


def _spell_out_spelling(state: dict[str, Any]) -> None:
    """Older models knew no ligatures or digraphs, and fewer kinds of link and emoticon."""
    state.update(
        ligatures=[], digraphs=[], domains=["com", "org", "net", "edu", "gov", "info"], faces=[]
    )


def _upgrade_tagger(state: dict[str, Any]) -> None:
    """An older tagger told no look-alike spellings apart, and had another name for its parts."""
    state["exact_spellings"] = []
    if "lexicon" in state:
        _spell_out_spelling(state["lexicon"]["spelling"])
    if state["analyses"]:
        state["usual"]["exceptions"] = np.zeros(0, np.int32)
        state.update(first_entry_lead=0.0, only_borrowed=_only_borrowed(state))
    if adviser := state.get("adviser"):
        adviser["parts"] = adviser.pop("stages")
        if adviser["parts"]:
            _upgrade_tagger(adviser["parts"])


def _only_borrowed(tagger: dict[str, Any]) -> list[int]:
    """Return the analyses that the user's trees may lack. Her words' usual ones are surely hers."""
    if tagger["borrowed"]:
        return list(range(len(tagger["analyses"])))
    if not tagger["adviser"]:
        return []
    advised = tagger["adviser"]["analyses"]
    return list(map(int, np.setdiff1d(advised[advised >= 0], tagger["usual"]["analyses"])))


def _spell_out_parser(state: dict[str, Any]) -> None:
    """Write down what older files left out wherever it had its usual value."""
    state["codebook"] = {"by_xpos": False, "borrows": False, "retired": []} | state["codebook"]
    is_committee = "charter" in state["parser"]
    if is_committee:
        # No lead is as large as 2, so every voter is always asked.
        leads = [2.0 for _ in range(len(state["parser"]["members"]) + 1)]
        state["parser"] = {"leads": leads, "relation_lead": 2.0, "unlikely": 1e-3} | state["parser"]


def _to_format_2(contents: dict[str, Any]) -> None:
    """Format 1 split text by rules, borrowed nothing, and did not record what it had learnt."""
    contents.update(
        format=2,
        tokenizer={"segmenter": None, "spaces_only": False},
        conventions={"classes": []},
        prior_share=0.005,
        borrowed=None,
        source="",
        tuned=None,
    )
    contents["learnt"] = {
        "keys": [],
        "unrecorded": contents["vocabulary"],
        "halves": [],
        "shingles": [],
        "wholes": [],
    }
    contents["lexicon"]["spelling"] = {"groups": _LETTER_VARIANTS_1, "inner": []}
    contents["tagger"] |= {
        "tag_templates": _listed(_TAG_TEMPLATES_1),
        "analysis_templates": _listed(_ANALYSIS_TEMPLATES_1),
        "usual_bonus": 0.8,
    }
    if contents["tagger"]["analyses"]:
        contents["tagger"] = _tagger_of_format_2(contents["tagger"])


def _tagger_of_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1's tagger had one pass, no conventions and no calibration of its confidences."""

    def some(*names: str, prefix: str = "") -> dict[str, Any]:
        return {name: old[prefix + name] for name in names}

    morphology = some("templates", "features", "owners", "weights", prefix="analysis_") | {
        "shared_templates": [],
        "shared_features": np.zeros(0, np.uint64),
        "shared_weights": np.zeros(0, np.float16),
    }
    first = some("features", "weights", "transitions")
    # These rows of the calibration pass one probability through: a whole analysis's, or a tag's.
    joint, of_tag = [0, 0, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0]
    return {
        "analyses": old["analyses"],
        "conventions": [],
        "dictionary": some("spellings", "counts") | {"entries": _ENTRIES_1},
        "usual": {
            "words": old["analysed_words"],
            "analyses": old["usual_analyses"],
            "bonus": old["usual_bonus"],
        },
        "probe": some("probe_weights", "probe_bias") if "probe_bias" in old else None,
        "adviser": None,
        "first": first | {"templates": old["tag_templates"], "morphology": morphology},
        "second": None,
        "borrowed": False,
        "lemmatiser": some("lemmas", "lowered", "starts", "endings"),
        "calibration": np.array([joint, of_tag, joint, joint], np.float32),
    }


def _listed(text: str) -> list[str]:
    return text.replace("\n", ", ").split(", ")
