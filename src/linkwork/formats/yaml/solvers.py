"""The entry `solver`: from a file to a world's stepper, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from linkwork.formats.yaml.bodies import without_defaults
from linkwork.formats.yaml.keywords import RUN_KEYS
from linkwork.model import checks
from linkwork.model.settings import Precise, Realtime
from linkwork.model.world import World

HHT_ALPHA = -0.1  # FreeDyn's default
_DAMPING = ("alpha", "rho_inf")


def make_solver(entry: Mapping[str, Any]) -> Realtime | Precise:
    """Under error control, `step` is left to the run, where it is the longest step."""
    kind = entry.get("type", "realtime")
    if kind == "realtime":
        return Realtime(**{f.name: entry[f.name] for f in fields(Realtime) if f.name in entry})
    damping = {key: entry[key] for key in _DAMPING if key in entry}
    if kind == "precise":
        if "tolerance" in entry:
            return Precise(tolerance=entry["tolerance"], **damping)
        return Precise(step=entry.get("step"), **damping)
    fixed = Precise(step=entry["step"], **(damping or {"alpha": HHT_ALPHA}))
    if not entry.get("adaptive"):
        return fixed
    if not 1e-12 <= entry.get("eps", 1e-6) <= 0.1:
        raise checks.refusal("solver", "eps", "from 1e-12 to 0.1", entry["eps"])
    return Precise(tolerance=entry.get("eps"))


def run_times(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: checks.positive("solver", key, entry[key]) for key in RUN_KEYS if key in entry}


def solver_entry(world: World) -> dict[str, Any]:
    run = {key: getattr(world._settings, key) for key in RUN_KEYS}
    if isinstance(world.solver, Realtime):
        own = without_defaults(asdict(world.solver), asdict(Realtime()))
        return without_defaults({"type": "realtime"} | run | own, {})
    own = without_defaults(asdict(world.solver), {})
    return without_defaults({"type": "precise"} | run | own, {})
