"""The settings of the MaltParser family."""

from dataclasses import dataclass
from typing import ClassVar

from workbench.models.classifiers import CLASSIFIERS
from workbench.models.parsers.settings import ParserSettings, passes
from workbench.models.parsers.transition.presets import BASIC, PRESETS
from workbench.settings import setting

LINEAR = "linear"
_SELF_COMBINING = ("kernel-svm", "decision-tree", "id3", "random-tree", "random-forest")


@dataclass(frozen=True)
class TransitionSettings(ParserSettings):
    classifier: str = setting(
        LINEAR,
        "Classifier",
        "What chooses each move. The built-in linear learner is the quickest and usually the "
        "best; the others are scikit-learn's.",
        choices=(LINEAR, *CLASSIFIERS),
    )
    features: str = setting(
        "auto",
        "Features",
        "What the classifier sees: rich, basic (like MaltParser's defaults), single (no "
        "combinations), or custom for the list below. Auto gives single to trees and the kernel "
        "SVM, and rich to the others.",
        choices=("auto", *PRESETS, "custom"),
    )
    feature_list: str = setting(
        BASIC.strip(),
        "Feature list",
        "Features parted by commas or lines; a list that you change is used in place of the "
        "preset. s0 is the top of the stack and b0 the front of the buffer, so “s0.upos b0.upos” "
        "is the pair of their tags.",
        kind="text",
    )
    epochs: int = passes(8, "the linear learner reads")
    backwards: bool = setting(False, "Read backwards", "Parse from the last word to the first.")

    @property
    def system(self) -> str:
        raise NotImplementedError

    @property
    def feature_text(self) -> str:
        if self.features == "custom" or self.feature_list != BASIC.strip():
            return self.feature_list
        automatic = "single" if self.classifier in _SELF_COMBINING else "rich"
        return PRESETS.get(self.features, PRESETS[automatic])


@dataclass(frozen=True)
class LiftingSettings(TransitionSettings):
    pseudo_projective: bool = setting(
        True,
        "Recover crossing arcs",
        "A projective system cannot build arcs that cross. This marks them in the relations "
        "while it learns, and restores them after parsing.",
    )


@dataclass(frozen=True)
class ArcEagerSettings(LiftingSettings):
    system: ClassVar[str] = "arc-eager"


@dataclass(frozen=True)
class ArcStandardSettings(LiftingSettings):
    system: ClassVar[str] = "arc-standard"


@dataclass(frozen=True)
class PlanarSettings(LiftingSettings):
    system: ClassVar[str] = "planar"


@dataclass(frozen=True)
class TwoPlanarSettings(TransitionSettings):
    system: ClassVar[str] = "2-planar"


@dataclass(frozen=True)
class CovingtonSettings(LiftingSettings):
    projective: bool = setting(False, "Projective", "Never build arcs that cross.")

    @property
    def system(self) -> str:
        return "covington-projective" if self.projective else "covington"


@dataclass(frozen=True)
class StackSettings(LiftingSettings):
    swap: str = setting(
        "lazy",
        "Swap",
        "How words are reordered to build arcs that cross: lazy as late as possible, eager as "
        "soon as possible, or none for projective trees only.",
        choices=("lazy", "eager", "none"),
    )

    @property
    def system(self) -> str:
        return "arc-standard" if self.swap == "none" else f"{self.swap}-swap"


@dataclass(frozen=True)
class MemberSettings(TransitionSettings):
    """The settings of a committee's member, which users do not set."""

    system: str = "arc-eager"
