"""Gives compiled stages: from memory, from the disk cache, or from build processes."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from linkwork.errors import LinkworkError
from linkwork.kernels.jit import cache, sources
from linkwork.kernels.jit.target import Compiled

MOST_BUILDERS = 4  # each repeats the helpers that stages share, so more gain little

# Skips the package's own __init__, which would import kernels before Numba can take them over.
BOOTSTRAP = """
import sys, types
sys.modules["linkwork"] = package = types.ModuleType("linkwork")
package.__path__ = sys.argv[1:]
from linkwork.kernels.jit.build import main
main()
"""

_loaded: dict[str, Compiled] = {}  # never shrinks: records hold these stages' addresses
_lock = threading.Lock()


def load(stages: Iterable[str]) -> list[Compiled]:
    """Load kernels named `module:function`, building the missing ones in parallel."""
    stages = list(stages)
    with _lock:
        missing = []
        for stage in dict.fromkeys(stages):
            if stage in _loaded:
                continue
            if code := cache.read(sources.key(stage)):
                _loaded[stage] = Compiled(code)
            else:
                missing.append(stage)
        if missing:
            _loaded.update({stage: Compiled(code) for stage, code in _build(missing).items()})
        return [_loaded[stage] for stage in stages]


def _build(stages: list[str]) -> dict[str, bytes]:
    from concurrent.futures import ThreadPoolExecutor

    waiting, built, unsaved = stages[::-1], {}, []

    def serve(builder: _Builder, advance: Callable[[], None]) -> None:
        with suppress(IndexError):
            while stage := waiting.pop():
                built[stage] = builder.build(stage)
                if not cache.write(sources.key(stage), built[stage]):
                    unsaved.append(stage)
                advance()

    count = min(len(stages), os.cpu_count() or 1, MOST_BUILDERS)
    with _progress(len(stages)) as advance, ThreadPoolExecutor(count) as pool:
        builders = [_Builder() for _ in range(count)]
        try:
            for job in [pool.submit(serve, builder, advance) for builder in builders]:
                job.result()
        finally:
            for builder in builders:
                builder.close()
    if unsaved:
        _say(
            f"Linkwork cannot write its kernel cache at {cache.folder()}, so every run compiles "
            "again. Set LINKWORK_CACHE to a folder that you can write to."
        )
    cache.prune()
    return built


class _Builder:
    """One build process. Numba runs there, so users' processes never import it."""

    def __init__(self) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(p) for p in sys.path if p)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", BOOTSTRAP, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            bufsize=0,
        )

    def build(self, stage: str) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.write(f"{stage}\n".encode())
        reply = b""
        while not reply.endswith(b"\n") and (chunk := self._process.stdout.read(1 << 16)):
            reply += chunk
        if not reply.endswith(b"\n"):
            self._log.seek(0)
            log = self._log.read().decode(errors="replace")
            raise LinkworkError(f"The kernel {stage} could not be compiled:\n{log}")
        key, code = reply.decode().split()[-2:]
        if key != sources.key(stage):
            raise LinkworkError(
                f"The source of the kernel {stage} changed after Linkwork was imported. "
                "Start Python again."
            )
        return bytes.fromhex(code)

    def close(self) -> None:
        self._process.kill()
        with self._process, self._log:
            pass


def _say(message: str) -> None:
    if sys.stderr is not None:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and a line for each stage anywhere else."""
    title = "Compiling Linkwork's kernels (once)"
    if sys.stderr is not None and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn

        columns = (SpinnerColumn(), *Progress.get_default_columns()[:3])
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=total)
            yield lambda: bar.advance(task)
    else:
        done = iter(range(1, total + 1))
        _say(f"{title}: 0/{total}")
        yield lambda: _say(f"{title}: {next(done)}/{total}")
