"""Chooses an order of elimination by minimum degree, and lays out the factors for it."""

from linkwork.kernels.jit.arena import Arena, carve, integers
from linkwork.kernels.jit.declare import Table, kernel, part
from linkwork.kernels.records.system import Graph, System, Vertex

NONE = -1


@kernel
def begin(graph: Graph, scratch: Arena, count: int) -> None:
    """Make `graph` one of `count` vertices and no edges."""
    graph.vertices = carve(scratch, graph.vertices, count)
    graph.first, graph.last = integers(scratch, count + 1), integers(scratch, count + 1)
    for degree in range(count + 1):
        graph.first[degree] = graph.last[degree] = NONE


@kernel
def _append(vertex: Vertex, scratch: Arena, other: int) -> None:
    if vertex.degree == len(vertex.room):
        larger = integers(scratch, max(4, 2 * vertex.degree))
        for i in range(vertex.degree):
            larger[i] = vertex.room[i]
        vertex.room = larger
    vertex.room[vertex.degree] = other
    vertex.degree += 1


@kernel
def _neighbours(vertex: Vertex) -> Table[int]:
    return part(vertex.room, 0, vertex.degree)


@kernel
def connect(graph: Graph, scratch: Arena, u: int, v: int) -> None:
    """Add an edge, unless it is there. `u` should be the end with fewer."""
    for other in _neighbours(graph.vertices[u]):
        if other == v:
            return
    if u != v:
        _append(graph.vertices[u], scratch, v)
        _append(graph.vertices[v], scratch, u)


@kernel
def _enqueue(graph: Graph, v: int) -> None:
    """First in, first out: a chain is then eaten from both ends, which a processor overlaps."""
    vertex = graph.vertices[v]
    vertex.before, vertex.after = graph.last[vertex.degree], NONE
    if vertex.before == NONE:
        graph.first[vertex.degree] = v
    else:
        graph.vertices[vertex.before].after = v
    graph.last[vertex.degree] = v


@kernel
def _dequeue(graph: Graph, vertex: Vertex) -> None:
    if vertex.before == NONE:
        graph.first[vertex.degree] = vertex.after
    else:
        graph.vertices[vertex.before].after = vertex.after
    if vertex.after == NONE:
        graph.last[vertex.degree] = vertex.before
    else:
        graph.vertices[vertex.after].before = vertex.before


@kernel
def _absorb(graph: Graph, scratch: Arena, u: int, gone: int) -> None:
    """Give `u` the neighbours of its neighbour `gone`, in its place."""
    vertex, kept = graph.vertices[u], 0
    graph.stamp += 1
    vertex.stamp = graph.stamp
    for other in _neighbours(vertex):
        if other != gone:
            graph.vertices[other].stamp = graph.stamp
            vertex.room[kept] = other
            kept += 1
    vertex.degree = kept
    for other in _neighbours(graph.vertices[gone]):
        if graph.vertices[other].stamp != graph.stamp:
            _append(vertex, scratch, other)


@kernel
def order(graph: Graph, scratch: Arena, budget: float) -> bool:
    """Give each vertex its `line`, or give up once factoring would take `budget` block products."""
    for v in range(len(graph.vertices)):
        _enqueue(graph, v)
    least = 0
    for line in range(len(graph.vertices)):
        while graph.first[least] == NONE:
            least += 1
        v = graph.first[least]
        vertex = graph.vertices[v]
        _dequeue(graph, vertex)
        vertex.line = line
        budget -= vertex.degree * (vertex.degree + 1) / 2
        if budget < 0.0:
            return False
        for u in _neighbours(vertex):
            _dequeue(graph, graph.vertices[u])
            _absorb(graph, scratch, u, v)
            _enqueue(graph, u)
            least = min(least, graph.vertices[u].degree)
    return True


@kernel
def lay_out(system: System, arena: Arena, graph: Graph) -> None:
    """A vertex's neighbours when it was eliminated are the entries of its line."""
    system.lines = carve(arena, system.lines, len(graph.vertices))
    for vertex in graph.vertices:
        system.lines[vertex.line].stop = vertex.degree
    count = 0
    for line in system.lines:
        line.start = count
        count = line.stop = count + line.stop
    entries = system.entries = carve(arena, system.entries, count)
    for vertex in graph.vertices:
        start = system.lines[vertex.line].start
        for i in range(vertex.degree):
            other, at = graph.vertices[vertex.room[i]].line, start + i
            while at > start and entries[at - 1].other > other:
                entries[at].other = entries[at - 1].other
                at -= 1
            entries[at].other = other


@kernel
def place(system: System, i: int, j: int) -> int:
    """The entry that joins lines `i` and `j`."""
    at = system.lines[min(i, j)].start
    while system.entries[at].other != max(i, j):
        at += 1
    return at
