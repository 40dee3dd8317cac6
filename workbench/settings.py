"""Typed settings. One frozen dataclass gives the form, `--set` and the stored values."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.errors import WorkbenchError

Value = bool | int | float | str
T = TypeVar("T")
V = TypeVar("V", bool, int, float, str)

_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Setting:
    """One setting, described for a user. Its type is that of its default."""

    name: str
    default: Value
    label: str
    help: str
    choices: Sequence[str] = ()
    low: float = -math.inf
    high: float = math.inf
    #: This says how a form shows a string: "" as a line, "text" as several lines, "file" as a path.
    kind: str = ""

    def read(self, given: Value) -> Value:
        """Return the value that `given`, typed or as text, stands for."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _SWITCH:
                raise self._refusal(given, "true or false")
            return _SWITCH[text.lower()]
        if isinstance(self.default, str):
            if self.choices and text.lower() not in self.choices:
                raise self._refusal(given, "one of " + ", ".join(self.choices))
            return text.lower() if self.choices else text
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        wanted = f"{kind} from {self.low:.10g} to {self.high:.10g}"
        try:
            number = type(self.default)(text)
        except ValueError:
            raise self._refusal(given, wanted) from None
        if not self.low <= number <= self.high:
            raise self._refusal(given, wanted)
        return number

    def _refusal(self, given: Value, wanted: str) -> WorkbenchError:
        return WorkbenchError(f"The setting {self.name} must be {wanted}, not {given!r}.")


def setting(default: V, label: str, help: str, **limits: Any) -> V:
    """Declare a field of a settings dataclass; `limits` are the other fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"label": label, "help": help, **limits})


def describe(declaration: type) -> list[Setting]:
    return [
        Setting(field.name, getattr(declaration, field.name), **field.metadata)
        for field in dataclasses.fields(declaration)
    ]


def make(declaration: type[T], values: Mapping[str, Value]) -> T:
    """Check `values`, and return the settings that have them in place of the defaults."""
    known = {each.name: each for each in describe(declaration)}
    chosen = {}
    for key, value in values.items():
        name = key.strip().lower().replace("-", "_")
        if name not in known:
            raise WorkbenchError(f"There is no setting {key!r}. Choose from: {', '.join(known)}.")
        chosen[name] = known[name].read(value)
    return declaration(**chosen)
