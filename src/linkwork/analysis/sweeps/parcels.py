"""Carries functions and results between processes, whichever way an executor pickles."""

import io
import pickle
import sys
from pathlib import Path
from typing import Any, Generic, TypeVar

import cloudpickle

from linkwork.errors import LinkworkError
from linkwork.model.reports import Event

T = TypeVar("T")


class Parcel(Generic[T]):
    """Its content may hold lambdas and closures. It is packed only if the parcel is pickled."""

    def __init__(self, content: T) -> None:
        self._content, self._packed = content, b""

    @property
    def travelled(self) -> bool:
        return bool(self._packed)

    @property
    def content(self) -> T:
        """Unpacked only now, so that a fault in that cannot break the executor."""
        content: T = pickle.loads(self._packed) if self._packed else self._content
        return content

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (None,), {"_packed": self._packed or pack(self._content)}


def send_source_of(function: object) -> None:
    """Have a function packed whole, if another process could not import its module by name."""
    name: str = getattr(function, "__module__", None) or "__main__"
    file = getattr(sys.modules.get(name), "__file__", None)
    if file and name.partition(".")[0] not in ("__main__", "linkwork"):
        stem = Path(file).parent if Path(file).stem == "__init__" else Path(file).with_suffix("")
        found = (Path(root, *name.split(".")).absolute() == stem for root in sys.path)
        if file.endswith(".py") and not any(found):
            cloudpickle.register_pickle_by_value(sys.modules[name])


def pack(content: object) -> bytes:
    stream = io.BytesIO()
    _Packer(stream).dump(content)
    return stream.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Event):  # its handles belong to a world that stays behind
            joint, bodies = thing.joint, tuple(body._name for body in thing.bodies)
            return Event, (thing.kind, thing.time, joint and joint._name, bodies)
        if isinstance(thing, BaseException) and not _can_be_rebuilt(thing):
            return LinkworkError, (f"{type(thing).__name__}: {thing}",)
        return super().reducer_override(thing)


def _can_be_rebuilt(error: BaseException) -> bool:
    try:
        recipe: Any = error.__reduce__()
        make, arguments, *_ = recipe
        return callable(make) and isinstance(make(*arguments), BaseException)
    except Exception:
        return False
