"""Works out a file's parameters, points and frames, which may name each other in any order."""

import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any

from linkwork.errors import ModelError
from linkwork.formats.yaml.bodies import body_frame
from linkwork.formats.yaml.document import Document
from linkwork.formats.yaml.schema.bodies import AnyBody
from linkwork.formats.yaml.schema.names import AnyFrame, AnyPoint, Parameter
from linkwork.formats.yaml.values import Named, dotted, validated
from linkwork.kernels.algebra.rotations import ORIGIN, UNTURNED, Frame, conjugate, rotate
from linkwork.kernels.algebra.vectors import ZERO, Vec3
from linkwork.model import checks
from linkwork.model.bodies.table import GROUND
from linkwork.model.formula import evaluate_constant
from linkwork.model.joints.placing import aim_z

Key = tuple[str, str]  # a section, and a name in it

_FOR_LAWS = {"inputs": "an input", "splines": "a spline", "measures": "a measure"}
_SECTIONS = ("parameters", "points", "frames", "bodies", *_FOR_LAWS)
_POINT_FORMS = ({"value"}, {"mirror"}, {"from"}, {"from", "offset"}, {"in"}, {"in", "local"})


class _Needs(Exception):
    """What is being worked out has to wait for another entry."""


class _Parameters(Mapping[str, float]):
    """The parameters, each worked out when a formula first asks for it."""

    def __init__(self, scope: "Scope", names: Mapping[str, Any]) -> None:
        self._scope, self._names = scope, names

    def __getitem__(self, name: str) -> float:
        return float(self._scope.known("parameters", name))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def is_flat(document: Document) -> bool:
    """Whether the file has `dimensions: 2`."""
    key = next((key for key in document.root if key.lower() == "dimensions"), "")
    if (count := document.root.get(key, "3")) not in ("2", "3"):
        raise document.error((key,), "dimensions must be 2 or 3.")
    return bool(count == "2")


class Scope:
    """The names of one file. `overrides` replace the values of its parameters and inputs."""

    def __init__(self, document: Document, head: Mapping[str, Any], overrides: Any) -> None:
        self._document, self.flat = document, is_flat(document)
        self._sections = {name: head.get(name) or {} for name in _SECTIONS}
        self._known: dict[Key, Any] = {}
        self._used: set[Key] = set()
        self._overrides = self._checked_overrides(overrides)
        self.parameters = _Parameters(self, self._sections["parameters"])
        for section in ("parameters", "points", "frames"):
            for name in self._sections[section]:
                self._resolve((section, name))

    def _checked_overrides(self, overrides: Any) -> Mapping[str, Any]:
        if overrides is None:
            return {}
        if not isinstance(overrides, Mapping):
            raise checks.refusal("load", "parameters", "a dict of names and numbers", overrides)
        known = [*self._sections["parameters"], *self._sections["inputs"]]
        for name in overrides:
            if name not in known:
                hint = checks.suggestion(name, known)
                message = f"there is no parameter {name!r} to set. {hint}"
                raise self._document.error(("parameters",), message)
        return overrides

    def formula(self, text: str) -> float:
        barred = {
            name: f"It is {noun}, and a formula after = is worked out once, from the parameters."
            for section, noun in _FOR_LAWS.items()
            for name in self._sections[section]
        }
        return evaluate_constant(text, self.parameters, barred)

    def spline(self, name: str) -> str | None:
        """The name, if it is that of a spline; None if it may be meant as a number."""
        splines = self._sections["splines"]
        if name in splines:
            return name
        if splines and name.isidentifier() and name not in self.parameters:
            raise ModelError(f"there is no spline {name!r}. {checks.suggestion(name, splines)}")
        return None

    def input(self, name: str) -> float:
        """The value with which an input starts."""
        with self._document.blame("inputs", name):
            return self._settable("inputs", name)

    def unused(self, section: str) -> tuple[str, ...]:
        """The parameters or points that nothing has named so far."""
        return tuple(name for name in self._sections[section] if (section, name) not in self._used)

    def named_in(self, expression: str) -> dict[str, float]:
        """The parameters that an expression names."""
        words = re.findall(r"\w+", expression)
        return {word: self.parameters[word] for word in words if word in self.parameters}

    def point(self, name: str) -> Vec3:
        found = self._find(name, "point", "points", "frames")
        return found.position if isinstance(found, Frame) else Vec3(*found)

    def orientation(self, name: str) -> tuple[float, ...]:
        return tuple(self._find(name, "frame", "frames").orientation)

    def _outer(self, name: str) -> Frame:
        if name == GROUND:
            return ORIGIN
        frame: Frame = self._find(name, "frame or body", "frames", "bodies")
        return frame

    def _find(self, name: str, noun: str, *sections: str) -> Any:
        for section in sections:
            if name in self._sections[section]:
                return self.known(section, name)
        hint = checks.suggestion(name, [n for section in sections for n in self._sections[section]])
        raise ModelError(f"there is no {noun} {name!r}. {hint}")

    def known(self, section: str, name: str) -> Any:
        if (section, name) not in self._known:
            raise _Needs(section, name)
        self._used.add((section, name))
        return self._known[section, name]

    def _resolve(self, first: Key) -> None:
        waiting = {first: None}  # a stack, as a long chain of names would exhaust Python's own
        while waiting and first not in self._known:
            key = next(reversed(waiting))
            try:
                with self._document.blame(*key):
                    self._known[key] = self._work_out(*key)
                waiting.popitem()
            except _Needs as needs:
                if needs.args in waiting:
                    names = [name for _, name in waiting][list(waiting).index(needs.args) :]
                    message = f"{dotted(key)}: {checks.listing(names)} depend on themselves."
                    raise self._document.error(key, f"{message} Give one its own value.") from None
                waiting[needs.args] = None

    def _work_out(self, section: str, name: str) -> Any:
        place, value = (section, name), self._sections[section][name]
        if section == "parameters":
            return self._parameter(name)
        if section == "bodies":
            return body_frame(name, self._validated(AnyBody, _pose_keys(value), place))
        if section == "points":
            return self._point(dotted(place), self._validated(AnyPoint, value, place))
        return self._frame(dotted(place), self._validated(AnyFrame, value, place))

    def _validated(self, kind: Any, value: Any, place: Key) -> Any:
        return validated(kind, value, self, self._document, place)

    def _parameter(self, name: str) -> float:
        who = dotted(("parameters", name))
        if not name.isidentifier() or keyword.iskeyword(name) or name in ("t", "pi"):
            raise ModelError(
                f"{who}: a formula could not use this name. Use letters, digits and underscores, "
                "and neither t, pi nor a keyword of Python."
            )
        for section, noun in _FOR_LAWS.items():
            if name in self._sections[section]:
                raise ModelError(f"{who}: {name!r} is also the name of {noun}. Rename one of them.")
        return self._settable("parameters", name)

    def _settable(self, section: str, name: str) -> float:
        who = dotted((section, name))
        if name not in self._overrides:
            result = self._validated(Parameter, self._sections[section][name], (section, name))
            return float(result["value"] if isinstance(result, dict) else result)
        if not isinstance(given := self._overrides[name], str):
            return checks.finite(who, "the value that is set", given)
        try:
            return self.formula(given.strip().removeprefix("="))
        except ModelError as error:
            raise ModelError(f"{who} cannot be set: {error}") from None

    def _point(self, who: str, entry: Any) -> Vec3:
        entry = entry if isinstance(entry, dict) else {"value": entry}
        if entry.keys() - {"id"} not in _POINT_FORMS:
            raise ModelError(
                f"{who}: a point is [x, y, z], {{mirror}}, {{from, offset}} or {{in, local}}."
            )
        if "in" in entry:
            outer = self._outer(entry["in"])
            point = outer.position + rotate(outer.orientation, Vec3(*entry.get("local", ZERO)))
        elif "mirror" in entry:
            x, y, z = entry["mirror"]
            point = Vec3(x, -y, z)
        else:
            point = Vec3(*entry.get("value") or entry["from"]) + Vec3(*entry.get("offset", ZERO))
        return checks.vector(who, "the point", point)

    def _frame(self, who: str, entry: Mapping[str, Any]) -> Frame:
        """Numbers are in the axes of what the frame is `in`, and names in the world's."""
        outer = self._outer(entry.get("in", GROUND))
        if "orientation" in entry and ("z" in entry or "x" in entry):
            raise ModelError(f"{who}: give either orientation, or z and x.")
        if self.flat and "z" in entry:
            raise ModelError(f"{who}: z exists only in 3D, and this model is 2D. Give x instead.")
        origin, turn = entry.get("origin", ZERO), entry.get("orientation", UNTURNED)
        local = Frame(
            checks.vector(who, "origin", origin), checks.quaternion(who, "orientation", turn)
        )
        axes = {}
        for key, name in (("z", "axis"), ("x", "x_axis")):
            if key in entry:
                axes[name] = checks.unit(who, key, entry[key])
                if isinstance(entry[key], Named):
                    axes[name] = rotate(conjugate(outer.orientation), axes[name])
        if axes:
            local = Frame(local.position, aim_z(who, axes, False)[0])
        placed = outer @ local
        return Frame(
            (local if isinstance(origin, Named) else placed).position,
            (local if isinstance(turn, Named) else placed).orientation,
        )


def _pose_keys(body: Any) -> Any:
    """A body's shapes may stand at points that are given in the body."""
    if not isinstance(body, dict):
        return body
    return {key: value for key, value in body.items() if key.lower() != "shapes"}
