"""The feature language: a line is a feature, and joins up to four atoms such as `s0.left.upos`."""

import functools

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.kernels.transition.features import (
    ANCHORS,
    PAIR_ATTRIBUTES,
    STEPS,
    WORD_ATTRIBUTES,
    Plan,
)

MAX_FEATURES = 400
MAX_ATOMS = 4
MAX_STEPS = 3
_MAX_NAMES = 1500


def feature_lines(text: str) -> list[str]:
    """The features of a list, which are parted by line ends, commas or semicolons."""
    parts = text.replace(";", "\n").replace(",", "\n").split("\n")
    return [" ".join(part.lower().split()) for part in parts if part.strip()]


class _Planner:
    """Numbers the addresses and atoms of a feature list, in the order in which they are met."""

    def __init__(self) -> None:
        self.addresses = dict.fromkeys(ANCHORS, (0, 0))
        self.atoms = {"": (0, 0)}

    def address(self, name: str) -> int:
        if name not in self.addresses:
            origin, _, step = name.rpartition(".")
            if step not in STEPS or not origin or name.count(".") > MAX_STEPS:
                raise WorkbenchError(
                    f"{name!r} is no word of a state. Start from {', '.join(ANCHORS[:-2])} and "
                    f"take up to {MAX_STEPS} of the steps {', '.join(STEPS)}."
                )
            self.addresses[name] = (self.address(origin), STEPS[step])
        return list(self.addresses).index(name)

    def atom(self, name: str) -> int:
        if name not in self.atoms:
            address, _, attribute = name.rpartition(".")
            known = WORD_ATTRIBUTES if address else PAIR_ATTRIBUTES
            if attribute not in known:
                raise WorkbenchError(f"{name!r} must end in one of: {', '.join(known)}.")
            self.atoms[name] = (self.address(address) if address else 0, known[attribute])
        return list(self.atoms).index(name)


@functools.lru_cache(maxsize=256)
def plan_of(text: str) -> Plan:
    """The tables from which the kernels extract these features."""
    lines, planner = feature_lines(text), _Planner()
    if not 0 < len(lines) <= MAX_FEATURES:
        raise WorkbenchError(f"A feature list needs from 1 to {MAX_FEATURES} features.")
    templates = np.zeros((len(lines), MAX_ATOMS), np.uint16)
    for row, line in zip(templates, lines, strict=True):
        atoms = line.split()
        if len(atoms) > MAX_ATOMS:
            raise WorkbenchError(f"The feature {line!r} joins more than {MAX_ATOMS} atoms.")
        row[: len(atoms)] = [planner.atom(atom) for atom in atoms]
    if len(planner.addresses) + len(planner.atoms) > _MAX_NAMES:
        raise WorkbenchError(f"A feature list may name {_MAX_NAMES} words and atoms at most.")
    return Plan(
        addresses=np.array(list(planner.addresses.values()), np.int32),
        atoms=np.array(list(planner.atoms.values()), np.int32),
        templates=templates,
    )
