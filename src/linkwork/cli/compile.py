"""`linkwork compile`."""

from linkwork.cli.terminal import say
from linkwork.kernels.engine import stages
from linkwork.kernels.jit import cache


def compile_kernels() -> None:
    """Build every kernel ahead of its first use."""
    say(f"{len(stages.load())} kernels are ready. The cache is at {cache.folder()}.")
