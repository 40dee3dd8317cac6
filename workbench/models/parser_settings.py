"""The settings that every parser has, and those of the graph parser and the committee."""

from dataclasses import dataclass

from workbench.settings import setting


@dataclass(frozen=True)
class ParserSettings:
    jackknife: bool = setting(
        True,
        "Expect tagging errors",
        "Also learn from the trees as the tagger would tag them. This helps on raw text.",
    )
    vectors: str = setting(
        "",
        "Word vectors",
        "An optional word2vec or fastText text file. Words with like vectors share what is learnt.",
        kind="file",
    )


@dataclass(frozen=True)
class GraphSettings(ParserSettings):
    epochs: int = setting(
        8, "Passes", "How many times the parser reads the training trees.", low=1, high=100
    )
    projective: bool = setting(
        False,
        "Projective, with siblings",
        "Never build arcs that cross, and in return judge each word beside its siblings.",
    )
