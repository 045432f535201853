"""Compares two worlds by all that can be reached from them, knowing nothing of snapshots.

So a new attribute or a new field of a record is compared until it is listed here as a cache.
"""

import ctypes
from collections.abc import Mapping

import numpy as np

from linkwork.kernels.engine.pool import Pool
from linkwork.kernels.jit.layout import layout
from linkwork.kernels.records import shape, tree, world
from linkwork.kernels.records.formula import Read, Signal
from linkwork.model.bodies.body import Body

# Attributes that are worked out again when they are needed, or that are no part of a snapshot.
CACHES = {
    "World": "_keeper _stepper _events",
    "Engine": """_lock _memory _machine world _islands _planned _prepared _address _stages _held
        _step edition _checked _searches check_trees _split _collision _cores _manifolds _workspace
        _detectors _probe _contacts _movers _words _touches _soloists _threads""",
    "Pool": "_lock _slot _owner _blank array records",
    "Marcher": "_memory _march _address _held _linked",
    "TreeMemory": """_lock _record query address _q _qd vector _vector _answer _ways _held""",
    "Registry": "_departed",
    "BodyTable": "_last",
    "JointTable": "_ranked _rank",
    "ArticulationTable": "control_edition",
    "ColliderTable": "_rules_on _rows",
    "Entry": "core",
    "Articulation": "_bank _bank_key _searches _edition",
    "Motor": "_values",
    "Drive": "_values",
    "Control": "gears",
    "Shape": "_solid _core _surface _triangles _outline _ring _even",
    "Pose": "_flat",
    "Handle": "_serial",
}
# The fields of records that are addresses, readings or working copies.
SCRATCH = {
    world.World: "revision",
    world.Body: "island surge acceleration",
    world.Joint: "island reaction bearing_torque radial_force redundant",
    world.Axis: """drive_force limit_force friction_force passive_force potential_energy
        kinetic_energy""",
    Signal: "position rate law effort",
    Read: "slope",
    shape.Manifold: "previous",
    tree.Tree: "primed steering",
    tree.Link: "load wrench yielded struck middle pivot",
    tree.Segment: """turn start_turn position offset origin orientation axes center inertia twist
        acceleration load wrench composite span articulated impulse change""",
    tree.Dof: """q qd qdd axis force weight extra mobility reaction pivot impulse change passed
        carried memory known_inertia known_mobility start_q start_qd tried bias pending""",
}
_SCRATCH = {layout(record).dtype: names.split() for record, names in SCRATCH.items()}


def _attributes(thing):
    bases = type(thing).__mro__
    slots = [name for base in bases for name in vars(base).get("__slots__", ())]
    names = [*getattr(thing, "_fields", ()), *slots, *getattr(thing, "__dict__", ())]
    caches = [name for base in bases for name in CACHES.get(base.__name__, "").split()]
    found = {n: getattr(thing, n, None) for n in names if n not in caches and n[:2] != "__"}
    if isinstance(thing, Pool):
        found["rows"] = thing.rows[int(thing._cls is not world.Body) :]
    if isinstance(thing, Body) and thing.alive:
        found["_links"] = sorted(thing._links, key=lambda link: type(link).__name__)
    if hasattr(thing, "_sources"):
        found["_sources"] = set(thing._sources)
    return found


def _records(a, b, path):
    if a.shape != b.shape:
        yield path
    elif not a.dtype.names:
        if a.tobytes() != b.tobytes():
            yield path
    else:
        for name in set(a.dtype.names) - {"address", *_SCRATCH.get(a.dtype, ())}:
            used = np.s_[..., :3] if name == "warm" else ...  # its vectors are padded
            yield from _records(a[name][used], b[name][used], f"{path}.{name}")


def _engine_parts(engine):
    record = engine._memory["world"].copy()
    record["manifolds"], record["steered"] = 0, False
    manifolds = engine.manifolds().copy()
    manifolds["points"][np.arange(shape.MOST_POINTS) >= manifolds["count"][:, None]] = 0
    return {"world": record, "manifolds": manifolds}


def _label(key):
    if isinstance(key, tuple):
        return tuple(map(_label, key))
    return key if isinstance(key, str | int) else str(getattr(key, "row", None) or key)


def mismatches(one, other):
    """The paths at which they differ."""
    seen, waiting, found = {}, [(one, other, "world")], []
    while waiting:
        a, b, path = waiting.pop()
        if a is b or (id(a), id(b)) in seen:
            continue
        seen[id(a), id(b)] = a, b
        if isinstance(a, int | float | str | type(None)) or not type(a).__module__.startswith(
            ("linkwork", "builtins", "numpy")
        ):
            assert not isinstance(a, ctypes.Array | ctypes.Structure), path
            found += [path] * bool(a != b)
        elif isinstance(a, np.ndarray):
            found += _records(a, b, path)
        elif isinstance(a, set) and isinstance(b, set):
            found += [path] * ({*map(_label, a)} != {*map(_label, b)})
        elif isinstance(a, Mapping) and type(a).__module__ == "builtins":
            ours, theirs = ({_label(k): v for k, v in d.items()} for d in (a, b))
            found += [f"{path}[{key}]" for key in ours.keys() ^ theirs.keys()]
            waiting += [(ours[k], theirs[k], f"{path}[{k}]") for k in ours.keys() & theirs.keys()]
        elif type(a) in (list, tuple) and type(b) in (list, tuple):
            found += [path] * (len(a) != len(b))
            waiting += [(x, y, f"{path}[{i}]") for i, (x, y) in enumerate(zip(a, b, strict=False))]
        elif type(a) is not type(b):
            found.append(path)
        else:
            ours, theirs = _attributes(a), _attributes(b)
            if hasattr(a, "manifolds"):
                ours, theirs = ours | _engine_parts(a), theirs | _engine_parts(b)
            waiting += [(ours.get(k), theirs.get(k), f"{path}.{k}") for k in ours | theirs]
    return sorted(found)
