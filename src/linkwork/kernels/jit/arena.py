"""Tables whose size only a kernel knows, cut from one block of memory."""

from linkwork.kernels.jit.declare import T, Table, inline, item_words, kernel, part, recast

ALIGNMENT = 8  # words: one cache line, and the widest SIMD register


class Arena:
    words: Table[int]
    used: int


@inline
def _cut(arena: Arena, count: int) -> Table[int]:
    start = arena.used
    arena.used = start + count + -count % ALIGNMENT
    if arena.used > len(arena.words):
        raise MemoryError
    return part(arena.words, start, start + count)


@kernel
def _take(arena: Arena, count: int) -> Table[int]:
    words = _cut(arena, count)
    for i in range(count):
        words[i] = 0
    return words


@inline
def carve(arena: Arena, like: Table[T], count: int) -> Table[T]:
    """A zeroed table of the type of `like`. A full arena raises, and its owner then grows it."""
    return recast(_take(arena, count * item_words(like)), like)


@inline
def reserve(arena: Arena, like: Table[T], count: int) -> Table[T]:
    """As `carve`, with whatever the memory held before."""
    return recast(_cut(arena, count * item_words(like)), like)


@inline
def integers(arena: Arena, count: int) -> Table[int]:
    """A zeroed table of integers."""
    return _take(arena, count)
