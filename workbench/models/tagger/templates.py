"""The features with which a new tagger is trained. A model stores those that it was given.

A template joins attributes into one kind of feature: "shape word@-1" is a word's shape together
with the word before it. The attributes are made in `text.py`. Those with a dot come from the tag
dictionary, and those that begin with "advised" from a borrowed tagger.

Stored models also read attributes that no template here names, so those must be kept: "form",
"last", "feature#n", and the links to siblings.
"""

from typing import NamedTuple

from workbench.models.tagger.text import DEPENDENTS


class Features(NamedTuple):
    """The templates of one pass."""

    #: These choose the UPOS.
    upos: list[str]
    #: These choose XPOS and FEATS, with separate weights for each UPOS.
    analysis: list[str]
    #: These also choose FEATS, but with weights that all UPOS share.
    shared: list[str]

    def joined(self, other: "Features") -> "Features":
        return Features(
            upos=self.upos + other.upos,
            analysis=self.analysis + other.analysis,
            shared=self.shared + other.shared,
        )


def _each(template: str, numbers: range = range(DEPENDENTS)) -> list[str]:
    """Return the template with each of the numbers in place of its stars."""
    return [template.replace("*", str(number)) for number in numbers]


#: The tag dictionary counts a word's tags under each of these attributes.
ENTRIES = ["cased", "word", "skeleton", "start", "end", "initial", "final"]
#: It also counts them under these, if the user's dictionary is learnt.
RELATIVES = ["kin", "end2", "end4", "start3", "start5"]

#: The first pass reads only the words.
WORDS = Features(
    upos=[
        # These describe the word itself.
        *("bias", "cased", "word", "skeleton", "shape", "length", "point", "script", "casing"),
        "class",
        *_each("prefix*", range(1, 5)),
        *_each("suffix*", range(1, 6)),
        *_each("letter#*", range(1, 6)),
        *_each("gram#*", range(8)),
        *_each("pair#*", range(8)),
        *("length prefix1", "length suffix1", "prefix1 suffix1", "prefix2 suffix2"),
        # These combine the word with its context.
        *("shape style", "shape shape@-1", "shape shape@1", "shape word.tag", "shape suffix2"),
        *("word@-1", "word@1", "word@-2", "word@2", "word word@-1", "word word@1"),
        *("suffix2@-1", "suffix2@1", "prefix2@1", "shape@-1", "shape@1"),
        *("suffix1@-1", "suffix1@1", "prefix1@-1", "prefix1@1"),
        *("suffix1 word@-1", "suffix1 word@1", "prefix1 word@-1", "shape word@-1", "shape word@1"),
        # These say which tags it and its neighbours had in training.
        *("cased.sure", "word.sure", "word.tags", "skeleton.sure", "start.sure", "end.sure"),
        *("initial.sure", "final.sure", "initial.tag final.tag length"),
        *("stem1.tag suffix1", "stem2.tag suffix2", "stem3.tag suffix3"),
        *("tail1.tag prefix1", "tail2.tag prefix2", "unmutated.tag"),
        *("word.tag@-1", "word.tag@1", "word.tag@-2", "word.tag@2", "word.tags@1"),
        *("word.tag@-1 word.tag@1", "word.tag@1 word.tag@2", "word.tag@-1 word.tag@-2"),
        *("word.tags word.tag@1", "word.tags word.tag@-1", "word word.tag@1", "word word.tag@-1"),
        # These say which words it resembles in raw text.
        *_each("cluster*", range(4)),
        *("cluster1@-1", "cluster1@1"),
    ],
    analysis=[
        *("bias", "word", "shape", "point", "prefix1", "prefix2", "prefix3", "cluster1"),
        *_each("suffix*", range(1, 5)),
        *("word@-1", "word@1", "word@-2", "word@2", "tag@-1", "tag@1", "tag@1 tag@2"),
        *("tag@-1 tag@-2", "tag@-1 suffix1@-1", "tag@1 suffix1@1", "prefix2@-1", "prefix2@1"),
        *("word tag@1", "word suffix1@1", "suffix1 tag@1"),
        *_each("pair#*", range(5)),
        *_each("letter#*", range(1, 6)),
        *("length", "length prefix1", "length suffix1", "prefix1 suffix1", "prefix2 suffix2"),
        *("word.sure", "stem1.tag suffix1", "stem2.tag suffix2", "tail1.tag prefix1"),
    ],
    shared=[
        *("word", "suffix1", "suffix2", "suffix3", "prefix1", "prefix2", "prefix3", "point"),
        *("word@-1", "word@1", "length suffix1", "prefix1 suffix1"),
    ],
)

#: The tags of these features of the first pass are also counted.
COUNTED = [
    *("word", "shape", "length"),
    *_each("prefix*", range(1, 5)),
    *_each("suffix*", range(1, 6)),
]

#: The second pass corrects the first once there is a tree.
TREE = Features(
    upos=[
        *("relation", "relation side", "relation word", "relation suffix2", "relation shape"),
        *("relation tag", "relations", "relation relation@head", "relation word@head"),
        *("relation tag@head", "relation side tag@head"),
        *_each("relation@dependent#*"),
        *_each("relation@dependent#* word@dependent#*"),
    ],
    analysis=[
        *("relation", "relation side", "relation tag@head", "relation word@head", "relations"),
        *("relation relation@head", "relation suffix1@head", "relation prefix2@head"),
        *_each("relation@dependent#*"),
        *_each("relation@dependent#* word@dependent#*"),
        *_each("relation@dependent#* suffix1@dependent#*"),
        *_each("relation@dependent#* prefix2@dependent#*"),
    ],
    shared=[],
)

#: The first pass reads these too if it learns the user's dictionary, where many of the words that
#: it does not know have a relative.
LISTED = Features(
    upos=[
        *("kin.tag suffix1", "kin.sure", "as_stem.sure", "start3.sure", "start5.sure"),
        *("stem1.tag", "stem2.tag", "tail1.tag", "tail2.tag"),
        *("end2.sure", "end4.sure", "end2.tags", "end.tags"),
        *("initial_as_word.tag", "final_as_word.tag", "initial_as_word.tag final_as_word.tag"),
        *("initial_as_final.tag", "final_as_initial.tag", "initial.tag length", "final.tag length"),
        # These let the unknown words have weights of their own.
        *("word.sure word.tag@-1", "word.sure word.tag@1", "word.sure word@-1", "word.sure word@1"),
        *("word.sure shape", "word.sure length", "word.sure prefix1"),
        *("word.sure suffix1", "word.sure suffix2", "word.tags@-1"),
    ],
    analysis=[],
    shared=[],
)

#: The first pass reads these too if a borrowed tagger advises it.
ADVICE = Features(
    upos=["advised", "advised advised_sure", "advised word", "advised word.tag", "advised shape"],
    analysis=["advised_analysis", "advised_analysis word"],
    shared=[],
)
