"""A bad snapshot is refused and changes nothing. One that is taken leaves a world that works."""

import contextlib
import copy
import math

import numpy as np
import pytest
from support.forgery import Forgery, sealed, sections_of
from support.states import SCENES, future, mechanism, readings

import linkwork as lw

pytestmark = pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")


def refused(world, data, message):
    before, handles = world.snapshot(), [*world.bodies.values(), *world.joints.values()]
    for attempt in (world.restore, lw.World.from_snapshot):
        with pytest.raises(lw.ModelError, match=message):
            attempt(data)
    assert world.snapshot() == before
    assert handles == [*world.bodies.values(), *world.joints.values()]
    assert all(handle.alive for handle in handles)


@pytest.mark.parametrize("data", [None, "world.snap", 7, [1], np.zeros(9)])
def test_only_bytes_are_taken(data):
    refused(mechanism(), data, "must be the bytes of a snapshot")


def test_what_is_cut_or_altered_is_refused():
    world = mechanism()
    data, rng = world.snapshot(), np.random.default_rng(0)
    refused(world, b"", "no Linkwork snapshot")
    refused(world, b"model: gate\n" * 9, "no Linkwork snapshot")
    refused(world, data + b"\0", "checksum")
    for length in (*range(1, 40), *rng.integers(40, len(data), 40), len(data) - 1):
        refused(world, data[:length], "cut short")
    for place in (*range(40), *rng.integers(40, len(data), 100), *range(-12, 0)):
        altered = bytearray(data)
        altered[place] ^= 1 << rng.integers(8)
        refused(world, altered, "snapshot")
    assert future(world) == future(mechanism())


def test_a_later_version_is_refused():
    world = mechanism()
    refused(world, sealed(sections_of(world.snapshot()), version=2), "version 2.*a later Linkwork")


def forge_field(f):
    f.described["bodies"].append(["charge", "real", 1])
    f.tables["bodies"]["charge"] = f.tables["bodies"]["mass"]


@pytest.mark.parametrize(
    ("forge", "message"),
    [
        (forge_field, "field 'charge'.*does not know"),
        (lambda f: f.manifest.update(fluids=[]), "'fluids'.*does not know"),
        (lambda f: f.manifest["joints"][0].update(kind="Zip"), "'Zip'.*does not know"),
        (lambda f: f.manifest["joints"][0].update(rust=1), "'rust'.*does not know"),
        (lambda f: f.manifest.update(dimensions=4), "2 or 3"),
        (lambda f: f.manifest["bodies"][1].update(row=1), r"bodies\[1\].*nothing else's"),
        (lambda f: f.manifest["bodies"][0]["given"].update(mass=-1), "Body 'body1'.*mass"),
        (lambda f: f.manifest["solver"].update(substeps=0), "substeps"),
        (lambda f: f.manifest["ledger"]["pools"]["trees"].update(count=10**12), "ledger"),
    ],
)
def test_what_a_manifest_may_not_say(forge, message):
    world = mechanism()
    forge(forgery := Forgery(world.snapshot()))
    refused(world, forgery.data(), message)


@pytest.mark.parametrize(
    ("name", "table", "field", "value"),
    [
        ("workshop", "joints", "parent", 10**6),
        ("workshop", "joints", "child", -1),
        ("workshop", "joints", "axes.5", 10**6),
        ("workshop", "joints", "state", 9),
        ("workshop", "joints", "sweeping", 2),
        ("workshop", "bodies", "mass", -1.0),
        ("workshop", "bodies", "pose.position", math.nan),
        ("workshop", "bodies", "pose.orientation", 0.0),
        ("workshop", "bodies", "twist.linear", math.inf),
        ("workshop", "axes", "damping", -1.0),
        ("workshop", "world", "time", math.inf),
        ("robots", "turns", "orientation", 1.0),
        ("robots", "targets", "body", 10**6),
        ("yard", "manifolds", "count", 5),
        ("yard", "manifolds", "second_shape", 10**6),
    ],
)
def test_what_is_out_of_range_is_named(name, table, field, value):
    world = SCENES[name]()
    forgery = Forgery(world.snapshot())
    forgery.tables[table][field][0] = value
    refused(world, forgery.data(), rf"{table}\[0\]: {field} cannot be")


def test_what_would_never_end_is_refused():
    world = SCENES["workshop"]()
    forgery = Forgery(world.snapshot())
    forgery.tables["loads"]["next"][0] = 1
    refused(world, forgery.data(), "form no list")

    world = SCENES["instruments"]()
    forgery = Forgery(world.snapshot())
    program = next(p for _, p in forgery.manifest["formulas"] if "skip" in p["operations"])
    codes, numbers = (
        np.frombuffer(forgery.constants, dtype, program[key]["length"], program[key]["at"])
        for key, dtype in (("codes", "<i8"), ("numbers", "<f8"))
    )
    numbers[codes == program["operations"].index("skip")] = -1.0
    refused(world, forgery.data(), "must be a count")


def test_a_world_that_has_overflowed_is_not_saved():
    world = mechanism()
    for _ in range(2):
        world.bodies["body2"].apply_force((1e308, 0, 0))
    with pytest.raises(lw.ModelError, match=r"Body 'body2'.*applied.force is \(inf"):
        world.snapshot()


BRIEF = 1e-6  # s. Values that are wild but possible make a longer step take many substeps
ODD_VALUES = (None, True, -1, 0, 1, 2, 3, 7, 10**30, -0.5, 1e308, 1e-320, math.nan, "inf", "", "az")
ODD_REALS = (0.0, -1.0, 2.0, 1e-300, 1e9, 1e300, -1e300, math.inf, -math.inf, math.nan)


def places(value):
    keys = value.keys() if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list) and key != "tables":
            yield from places(value[key])


def mutate(forgery, rng):
    """Make one change, and say which."""

    def pick(things):
        return things[rng.integers(len(things))]

    choice = rng.random()
    if choice < 0.4:
        every = [place for place in places(forgery.manifest) if place[1] != "tables"]
        holder, key = pick(every)
        old, alike = holder[key], [h[k] for h, k in every if k == key]
        if choice < 0.08:
            del holder[key]
            return f"without {key}: {old}"
        holder[key] = copy.deepcopy(pick(pick([alike, alike, ODD_VALUES, [[], {}, [old, old]]])))
        return f"{key}: {old} -> {holder[key]}"
    if choice < 0.45 and forgery.constants:
        words = np.frombuffer(forgery.constants, pick(["<i8", "<f8"]))
        words[at := rng.integers(len(words))] = rng.integers(-2, 12)
        return f"constant {at} -> {words[at]}"
    kind = "<i8" if choice < 0.8 else "<f8"
    columns = [
        (table, field, values)
        for table, fields in forgery.tables.items()
        for field, values in fields.items()
        if len(values) and values.dtype == kind
    ]
    table, field, values = pick(columns)
    row = rng.integers(len(values))
    whole = [pick(values)[0], values[row, 0] + pick([-1, 1]), rng.integers(8), pick([-1, 2**61])]
    values[row, rng.integers(values.shape[1])] = pick(whole if kind == "<i8" else ODD_REALS)
    return f"{table}[{row}].{field} -> {values[row]}"


def use(world):
    """Only Linkwork's own errors may come of it."""
    for action in (
        lambda: readings(world),
        world.debug_data,
        lambda: world.simulate(2 * BRIEF, step=BRIEF),
        lambda: readings(world),
        lambda: [world.remove(body) for body in list(world.bodies.values())[::2] if body.alive],
        lambda: world.step(BRIEF),
        world.fork,
    ):
        with contextlib.suppress(lw.LinkworkError), np.errstate(all="ignore"):
            action()


def fuzz(name, seeds, say=lambda change: None):
    world = SCENES[name]()
    data, taken = world.snapshot(), 0
    for seed in seeds:
        forgery = Forgery(data)
        say(change := f"{name}, seed {seed}: {mutate(forgery, np.random.default_rng(seed))}")
        try:
            world.restore(forgery.data())
        except lw.ModelError:
            assert world.snapshot() == data, change
        else:
            use(world)
            world.restore(data)
            taken += 1
    return taken


@pytest.mark.parametrize("name", ["workshop", "instruments", "robots", "sleeping yard"])
def test_forgeries_with_a_sound_checksum(name):
    assert 0 < fuzz(name, range(120), print) < 120
