"""Runs groups of benchmarks, and prints a Markdown table for each."""

import argparse
import sys
from collections.abc import Callable
from importlib.util import find_spec

from benchmarks import (
    batches,
    contacts,
    editing,
    loading,
    mechanisms,
    overhead,
    planar,
    precise,
    robots,
    scaling,
    state,
    threads,
)
from benchmarks.measure import Options
from benchmarks.report import Table, setting

GROUPS: dict[str, Callable[[Options], Table]] = {
    "heavy_chain": mechanisms.heavy_chain,
    "bridge": mechanisms.bridge,
    "four_bar": mechanisms.four_bar,
    "net32": mechanisms.small_net,
    "net100": mechanisms.large_net,
    "chains": scaling.chains,
    "panda": robots.panda,
    "talos": robots.talos,
    "ik": robots.ik,
    "reduced_chains": robots.reduced_chains,
    "ragdolls": contacts.ragdolls,
    "walkers": contacts.walkers,
    "boxes": contacts.boxes,
    "pandas": batches.pandas,
    "ants": batches.ants,
    "humanoids": batches.humanoids,
    "crowds": batches.crowds,
    "precise": precise.published,
    "precise_chains": precise.chains,
    "build": editing.build,
    "edit": editing.edit,
    "churn": editing.churn,
    "loading": loading.loading,
    "state": state.state,
    "planar": planar.planar,
    "threads": threads.threads,
    "empty": overhead.empty,
    "warm_start": overhead.warm_start,
    "cold_start": overhead.cold_start,
}
FAMILIES = {"contacts": ["ragdolls", "walkers", "boxes"]}
PEERS = {  # and their modules
    "mujoco": "mujoco",
    "rapier3d": "rapier3d",
    "pin": "pinocchio",
    "mink": "mink",
    "exudyn": "exudyn",
    "pymunk": "pymunk",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", help=f"all, or some of: {', '.join(GROUPS | FAMILIES)}"
    )
    parser.add_argument("--alone", action="store_true", help="run Linkwork without the peers")
    parser.add_argument("--repeats", type=int, help="timed runs of each engine; the best counts")
    arguments = parser.parse_args()
    arguments.groups = [each for name in arguments.groups for each in FAMILIES.get(name, [name])]
    if unknown := [name for name in arguments.groups if name not in GROUPS]:
        parser.error(
            f"there is no group {unknown[0]!r}. Choose from {', '.join(GROUPS | FAMILIES)}."
        )
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be at least 1.")
    if not arguments.alone and not all(map(find_spec, PEERS.values())):
        parser.error("the peers are missing. Run `pip install '.[bench]'`, or pass --alone.")

    options = Options(peers=not arguments.alone, repeats=arguments.repeats)
    print(setting(PEERS if options.peers else ()), flush=True)
    missed = []
    for name in arguments.groups or GROUPS:
        table = GROUPS[name](options)
        print(f"\n### {name}\n\n{table.markdown()}", flush=True)
        missed += [name] * table.missed
    if missed:
        print(f"\nTargets missed in: {', '.join(missed)}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
