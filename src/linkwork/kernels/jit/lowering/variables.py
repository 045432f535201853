"""Lets a variable be given both plain values and packs. It then holds packs throughout."""

from typing import Any

from numba import types
from numba.core import ir, lowering, typeinfer

from linkwork.kernels.jit.layout import widen
from linkwork.kernels.jit.lowering.kinds import MaskType, VectorType, WideType, numba_type

_lock_type = typeinfer.TypeInferer.lock_type
_lower_assign = lowering.Lower.lower_assign


def _wider(self: Any, context: Any, other: Any) -> Any:
    alike = getattr(other, "instance_class", None) is self.instance_class
    return numba_type(widen(self.instance_class)) if alike else None


def _leave_open(self: Any, name: str, kind: Any, loc: Any, literal_value: Any = None) -> None:
    """Numba fixes the type of a variable that is given a global."""
    plain = isinstance(kind, VectorType | types.BaseNamedTuple | types.Float)
    if plain and name.isidentifier():
        self.add_type(name, kind, loc)
    else:
        _lock_type(self, name, kind, loc, literal_value)


def _assign(self: Any, kind: Any, statement: Any) -> Any:
    """Numba makes a constant, or a part of a tuple, in the type of its variable without a cast."""
    value, own = statement.value, kind
    if not isinstance(kind, WideType | MaskType | types.BaseNamedTuple):
        return _lower_assign(self, kind, statement)
    if isinstance(value, ir.Const | ir.Global):
        own = self.context.typing_context.resolve_value_type(value.value)
    elif getattr(value, "op", "") == "static_getitem":
        whole = self.typeof(value.value.name)
        own = whole[value.index] if isinstance(whole, types.BaseTuple) else kind
    return self.context.cast(self.builder, _lower_assign(self, own, statement), own, kind)


types.NamedTuple.unify = types.NamedUniTuple.unify = _wider
typeinfer.TypeInferer.lock_type = _leave_open
lowering.Lower.lower_assign = _assign
