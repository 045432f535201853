"""`linkwork examples`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from linkwork.cli.terminal import say
from linkwork.errors import LinkworkError, ModelError
from linkwork.model import checks
from linkwork.model.results.writing import whole_file

_RUN_WITH = {".py": "python", ".yaml": "linkwork run"}
_RUN_WITH |= dict.fromkeys((".urdf", ".xacro", ".xml"), "linkwork run")


def examples(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="The examples to copy.")
    ] = None,
    to: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Where to copy them; without names, all. [default: here]"
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """List the examples that come with Linkwork, or copy them."""
    folder = _folder()
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    runnable = [name for name in files if Path(name).suffix in _RUN_WITH and "/" not in name]
    if not names and to is None:
        for name in runnable:
            say(f"{name:<{max(map(len, runnable)) + 2}}{_summary(files[name].decode())}")
        say("")
        say("Copy one with `linkwork examples NAME`, or all with `linkwork examples --to FOLDER`.")
        return
    chosen = [found for name in names or () for found in _named(name, runnable)]
    needed = _with_companions(chosen, files) if chosen else list(files)
    target = to or Path()
    _copy({target / name: files[name] for name in needed}, force)
    for name in dict.fromkeys(chosen):
        say(f"Copied {name}. Try: {_RUN_WITH[Path(name).suffix]} {_quoted(target / name)}")
    if not chosen:
        say(f"Copied {len(runnable)} examples to {target}.")


def _folder() -> Path:
    """A wheel holds them inside the package, and a checkout beside `src`."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package / "examples", package.parents[1] / "examples"):
        if folder.is_dir():
            return folder
    raise LinkworkError("This copy of Linkwork has no examples. Install it again.")


def _summary(text: str) -> str:
    """The first sentence of the comment or docstring that an example begins with."""
    opening = re.sub(r'^(<\?.*?\?>\s*)?("""|<!--|#)', "", text).replace("\n#", "\n")
    return " ".join(re.split(r'(?<=\.)\s|"""|-->', opening.strip(), maxsplit=1)[0].split())


def _named(name: str, runnable: list[str]) -> list[str]:
    found = [each for each in runnable if name.lower() in (each, Path(each).stem)]
    if not found:
        hint = checks.suggestion(name, dict.fromkeys(Path(each).stem for each in runnable))
        raise ModelError(f"There is no example {name!r}. {hint}")
    return found


def _with_companions(chosen: list[str], files: dict[str, bytes]) -> list[str]:
    """And the files that they name, such as a script's model or a model's meshes."""
    needed = list(dict.fromkeys(chosen))
    for name in needed:
        words = set(re.findall(rb"[\w-]+(?:\.\w+)+", files[name]))
        needed += [
            each for each in files if Path(each).name.encode() in words and each not in needed
        ]
    return needed


def _copy(files: dict[Path, bytes], force: bool) -> None:
    try:
        for path, content in files.items():
            if path.is_dir() or (not force and path.exists() and path.read_bytes() != content):
                remedy = "Choose another folder with --to" + ", or give --force" * path.is_file()
                raise ModelError(f"{str(path)!r} is there already, and differs. {remedy}.")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as stream:
                stream.buffer.write(content)
    except OSError as error:
        raise ModelError(f"Cannot write {error.filename!r}: {error.strerror}.") from None


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
