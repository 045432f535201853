"""The words that kernels are written in. Imports no Numba.

A *value* is a NamedTuple. One of three or four floats is a *vector*, held in a SIMD register, with
`+ - * /` acting on each part. A *record* is any other annotated class: it lives in a table or
inside another record, and is always passed by reference. Members of an IntEnum are integers.

A *pack* is one float on each of the processor's SIMD lanes. A kernel that is given packs, or values
and records made of them, runs on all lanes at once. It cannot branch on a pack: see `select` and
`everywhere`.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Generic, NamedTuple, NoReturn, Protocol, TypeVar

T = TypeVar("T")

Ref = Annotated[T, "reference"]
"""A field that points to a record instead of holding it."""


Lanes = Annotated[T, "lanes"]
"""A float, value or record with a pack in place of each float. The lanes share its integers."""


class Inline(NamedTuple):
    """`Annotated[Table[T], Inline(n)]` is a field that holds its n items in place."""

    length: int


class Table(Protocol[T]):
    """An address and a count. Indices are checked, and cannot be negative."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


class Stage(Generic[T]):
    """The address of a separately compiled kernel that takes one `T`."""


class Opaque:
    """Stands for a record that only its own stages know, so that others build without it."""

    first: int


def kernel(function: T) -> T:
    """Mark a function for compiling. The build process replaces this with Numba's decorator."""
    return function


def inline(function: T) -> T:
    """Like `kernel`, for a small function that is always compiled into its callers."""
    return function


def select(condition: bool, chosen: T, otherwise: T) -> T:
    """`chosen if condition else otherwise`, lane by lane. Both are computed."""
    return chosen if condition else otherwise


def everywhere(condition: bool) -> bool:
    """Whether a condition holds on every lane."""
    return condition


def anywhere(condition: bool) -> bool:
    """Whether a condition holds on some lane."""
    return condition


def unless(condition: bool, exception: bool) -> bool:
    """`condition and not exception`, lane by lane."""
    return condition and not exception


def rounded_down(value: float) -> float:
    """`math.floor` as a float, which any value has."""
    return value // 1.0


def on_lane(value: T, lane: int) -> T:
    """What one lane holds of a pack, or of a value made of packs."""
    return value


def _compiled_only() -> NoReturn:
    raise TypeError("this function exists only inside compiled kernels")


def is_lane(lane: int) -> bool:
    """The mask of one lane."""
    _compiled_only()


def claim(counts: Table[int]) -> int:
    """Raise the first count by one, and give what it was. No two threads are given the same."""
    _compiled_only()


def run(stage: Stage[T], record: T) -> None:
    """Call `stage`, and pass on what it raises. A stage that was never loaded raises."""
    _compiled_only()


def part(table: Table[T], start: int, stop: int) -> Table[T]:
    """The items of `table` from `start` up to `stop`, in place."""
    _compiled_only()


def gather(table: Table[T], indices: Table[int]) -> T:
    """One record for each lane: reading a field gathers it, and assigning one scatters it.

    Only fields made of floats can be reached. Of lanes that share a record, the last one writes.
    """
    _compiled_only()


def recast(words: Table[Any], like: Table[T]) -> Table[T]:
    """The memory of `words`, seen as a table of the same type as `like`."""
    _compiled_only()


def item_words(table: Table[Any]) -> int:
    """The size of one item of `table`, in words of eight bytes."""
    _compiled_only()


def floats(record: object) -> Table[float]:
    """The memory of a record, seen as a table of floats."""
    _compiled_only()
