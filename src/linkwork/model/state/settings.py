"""What a manifest says of a world as a whole."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from linkwork.model.settings import Precise, Realtime, RunSettings
from linkwork.model.signals import splines
from linkwork.model.state import codecs as c
from linkwork.model.state.codecs import FINITE, POSITIVE, SIZE, TEXT, Codec, Field, Fields
from linkwork.model.state.envelope import LaterFormat
from linkwork.model.state.kinds import SOFTNESS
from linkwork.model.state.shapes import dataclass_fields

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.state.writer import Writer

_SOLVERS = {"Realtime": Realtime, "Precise": Precise}
_SOLVER_FIELDS = {name: dataclass_fields(cls) for name, cls in _SOLVERS.items()}


def _write_solver(solver: Realtime | Precise, writer: Writer) -> dict[str, Any]:
    kind = next(name for name, cls in _SOLVERS.items() if isinstance(solver, cls))
    return {"kind": kind, **_SOLVER_FIELDS[kind].write(solver, writer)}


def _read_solver(entry: Any, reader: Reader) -> Any:
    kind, rest = c.tagged(entry)
    if kind not in _SOLVERS:
        raise LaterFormat(f"a solver of the kind {kind[:40]!r}")
    return _SOLVERS[kind](**_SOLVER_FIELDS[kind].read(rest, reader))


def _optional(**codecs: Codec) -> dict[str, Field]:
    return {name: Field(codec, None) for name, codec in codecs.items()}


SOLVER = Codec(_write_solver, _read_solver)

# The keys keep their order, and one may hold None.
_DEFAULTS = {"softness": SOFTNESS, "limit_softness": SOFTNESS}


def _write_defaults(defaults: Mapping[str, Any], writer: Writer) -> dict[str, Any]:
    return {k: c.optional(_DEFAULTS.get(k, c.BOUND)).write(v, writer) for k, v in defaults.items()}


def _read_defaults(entry: Any, reader: Reader) -> dict[str, Any]:
    c.expect(type(entry) is dict, "an object", entry)
    return {k: c.optional(_DEFAULTS.get(k, c.BOUND)).read(v, reader) for k, v in entry.items()}


JOINT_DEFAULTS = Codec(_write_defaults, _read_defaults)

_COLUMN = Codec(
    c.PLAIN.write, lambda key, reader: (TEXT if type(key) is str else c.COUNT).read(key, reader)
)
_REFERENCE = Fields(channel=TEXT, tolerance=SIZE, **_optional(name=TEXT, id=TEXT))
_VALUE = _REFERENCE | Fields(value=FINITE, **_optional(time=FINITE))
_CURVE = _REFERENCE | Fields(file=c.PATH, **_optional(x=_COLUMN, y=_COLUMN, x_channel=TEXT))
_CHECKS = _optional(
    mass=Fields(total=FINITE, tolerance=SIZE).as_dict(),
    values=c.several(_VALUE.as_dict(), list),
    curves=c.several(_CURVE.as_dict(), list),
)
_RUN = Fields(
    **_optional(name=TEXT, end_time=FINITE, step=POSITIVE, output_step=POSITIVE),
    ignored=Field(c.several(TEXT), ()),
    checks=Field(Fields(**_CHECKS).as_dict(), {}),
    unused=Field(c.keyed(c.several(TEXT)), {}),
)
RUN = Codec(
    lambda run, writer: _RUN.write(run, writer, writer.watch.read), _RUN.of(RunSettings).read
)

_NUMBERS = c.converted(c.array("<f8"), lambda numbers: numbers, lambda array: array.tolist())
SPLINE = Fields(name=c.NAME, x=_NUMBERS, y=_NUMBERS, kind=c.one_of(splines.KINDS)).of(
    splines.Spline
)
