"""Which source files a stage is made of, and the key that names its code in the cache."""

import hashlib
import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from linkwork.kernels.jit import target

KERNELS = "linkwork.kernels"
_IMPORT = re.compile(rb"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _module_name(package: str, relative: Path) -> str:
    return ".".join((package, *relative.with_suffix("").parts)).removesuffix(".__init__")


@cache
def texts(package: str) -> dict[str, bytes]:
    """Every module of a package, read once: a process takes only code made for its own layouts."""
    spec = find_spec(package)
    assert spec and spec.origin
    root = Path(spec.origin).parent
    return {_module_name(package, p.relative_to(root)): p.read_bytes() for p in root.rglob("*.py")}


texts(KERNELS)


@cache
def _imports(text: bytes) -> list[str]:
    """The modules that `from a import b` may mean. Kernels import one another in no other way."""
    found = []
    for module, names in _IMPORT.findall(text):
        found += [module, *(module + b"." + name for name in re.findall(rb"\w+", names))]
    return [name.decode() for name in found]


@cache
def _tools() -> str:
    spec = find_spec("numba")
    version = Path(spec.origin).with_name("_version.py") if spec and spec.origin else None
    numba = version.read_text() if version and version.exists() else ""
    return repr((sys.version, numba, target.IDENTITY))


def closure(module: str) -> dict[str, bytes]:
    """The module, the toolchain, and all that they import from kernel packages."""
    known = texts(KERNELS)
    if module not in known:
        known = known | texts(module.partition(".")[0])
    found = [module, f"{KERNELS}.jit.build"]
    for name in found:
        found += [i for i in dict.fromkeys(_imports(known[name])) if i in known and i not in found]
    return {name: known[name] for name in sorted(found)}


def key(stage: str) -> str:
    """A name that changes with anything that could change the code of `module:function`."""
    sources = closure(stage.partition(":")[0])
    parts = [stage, _tools(), *(f"{name} {digest(text)}" for name, text in sources.items())]
    return digest("\n".join(parts).encode())
