"""Every stage, by the name that the engine knows it by."""

from collections.abc import Iterable

from linkwork.kernels.jit import loader
from linkwork.kernels.jit.target import Compiled

# The slowest to build come first, so that the build processes finish together.
_MODULES = {
    "cover_pack": "swift.cover",
    "cover_one": "swift.cover",
    "meet_rows_pack": "swift.rows",
    "meet_rows_one": "swift.rows",
    "run_errand": "swift.errands",
    "sweep_joints": "iterated.sweep",
    "iterate": "iterated.iterate",
    "meet": "collision.meet",
    "stride": "precise.stride",
    "resolve_cluster": "clusters.resolve",
    "advance_cluster": "clusters.advance",
    "pace_mesh": "iterated.lockstep",
    "advance_piles": "piles.advance",
    "plan": "islands.plan",
    "trees": "islands.trees.stage",
    "read": "reads.read",
    "resolve": "islands.resolve",
    "laws": "joints.laws",
    "exert": "forces.exert",
    "advance": "realtime.advance",
    "load": "islands.load",
    "locate": "islands.locate",
    "settle": "islands.settle",
    "step": "realtime.step",
    "accelerate": "islands.accelerate",
    "observe": "reads.observe",
    "relax": "iterated.relax",
    "solve_cones": "contacts.solve",
    "advance_contacts": "clusters.step",
    "keep_contacts": "clusters.keep",
    "share_step": "crew.share",
    "rouse": "clusters.sleep",
    "sum_contacts": "reads.contacts",
    "rank": "reads.rank",
    "march": "precise.march",
    "rest": "precise.rest",
    "keep": "precise.keep",
    "solve_ik": "reaching.ik",
    "steer": "reaching.steer",
    "edit_tree": "trees.edit",
    "ask_tree": "trees.ask",
    "measure": "collision.distance",
    "collide": "collision.collide",
    "survey": "collision.survey",
    "probe": "collision.probe",
    "plant": "collision.plant",
    "advance_swiftly": "swift.solo",
    "store_swiftly": "swift.solo",
    "plan_solos": "swift.plan",
    "step_packs": "swift.packs",
    "evaluate": "formulas.evaluate",
    "actuate": "joints.actuate",
    "transfer": "state.transfer",
}

FORCES = ("plan", "read", "resolve", "load", "locate", "accelerate", "settle", "observe")
STEPPING = (*FORCES, "advance", "step")
PRECISE = (*FORCES, "settle", "stride", "march", "keep")
COLLISIONS = ("survey", "plant", "meet", "measure", "collide")
PROBES = ("survey", "plant", "meet", "measure", "probe")
CONTACTS = ("advance_contacts", "keep_contacts", "sum_contacts")
CLUSTERS = ("advance_cluster", "resolve_cluster", "solve_cones")
SWIFT = ("cover_one", "advance_swiftly", "store_swiftly")
MESHES = ("sweep_joints", "iterate", "relax")


def load(names: Iterable[str] = _MODULES) -> dict[str, Compiled]:
    """Load these stages, or all of them, compiling the ones that the cache lacks."""
    wanted = set(names)
    ordered = [name for name in _MODULES if name in wanted]
    paths = (f"linkwork.kernels.{_MODULES[name]}:{name}" for name in ordered)
    return dict(zip(ordered, loader.load(paths), strict=True))
