"""How time and memory grow with the length of a chain."""

import gc
import tracemalloc

from benchmarks import scenes
from benchmarks.engines import Engine, linkwork
from benchmarks.measure import Options, best, score, stepping
from benchmarks.mechanisms import GAP
from benchmarks.report import Table
from benchmarks.scenes import FRAME, Scene

LENGTHS = (100, 1_000, 10_000)
LINEAR = 1.5  # how much more a link may cost in a long chain than in the shortest


def chains(options: Options) -> Table:
    table = Table(
        "One chain on ball joints falls for 1 s. Memory includes the Python objects.",
        ["chain", "ms a frame", "substeps a frame", "ns a link and substep", "gap, m", "kB a link"],
    )
    engines: dict[str, Engine] = {"Linkwork": linkwork.simulation}
    if options.peers:
        from benchmarks.engines import rapier

        engines["Rapier"] = rapier.simulation
    built = {links: scenes.chains(links, frames=60) for links in LENGTHS}
    cases = [(name, links) for name in engines for links in LENGTHS]
    scores = [score(engines[name], built[links]) for name, links in cases]
    times = best([stepping(engines[name], built[links]) for name, links in cases], options)
    memory = {("Linkwork", links): _bytes(scene) / links / 1e3 for links, scene in built.items()}
    costs = []
    for (name, links), result, time in zip(cases, scores, times, strict=True):
        frames = built[links].frames
        costs.append(1e9 * time / (result.substeps * links))
        figures = (1e3 * time / frames, result.substeps / frames, costs[-1], result.gap)
        table.add(f"{name}, {links:,} links", *figures, memory.get((name, links)))

    ours, sizes = slice(len(LENGTHS)), list(memory.values())
    table.at_most("gap", max(result.gap for result in scores[ours]), GAP, "m")
    table.at_most("growth in time a link and substep", max(costs[ours]) / costs[0], LINEAR, "x")
    table.at_most("growth in memory a link", max(sizes) / sizes[0], LINEAR, "x")
    table.at_most("memory a link", max(sizes), 5, "kB")
    return table


def _bytes(scene: Scene) -> int:
    """All that a world holds once it has stepped. Its tables are NumPy's, and so are traced."""
    build = linkwork.builder(scene)
    tracemalloc.start()
    try:
        world = build()
        world.step(FRAME)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
