"""The `linkwork` command. Each verb has a file."""

from collections.abc import Sequence
from typing import Annotated

import typer

from linkwork.cli import check, compile, examples, plot, run, schema, sweep, view
from linkwork.cli.terminal import complain
from linkwork.errors import LinkworkError, ModelError

FAILED, BAD_INPUT = 1, 2

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.run)
app.command("check")(check.check)
app.command("sweep")(sweep.sweep)
app.command("view")(view.view)
app.command("plot")(plot.plot)
app.command("examples")(examples.examples)
app.command("schema")(schema.schema)
app.command("compile")(compile.compile_kernels)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"linkwork {version('linkwork')}")
        except PackageNotFoundError:
            print("linkwork (not installed, so of no known version)")
        raise typer.Exit


@app.callback()
def _linkwork(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Simulate rigid bodies that are held together by joints.

    Exit status: 0 done, 1 the run or a check failed, 2 bad input.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    try:
        app(arguments, prog_name="linkwork")
    except LinkworkError as error:
        complain(str(error))
        raise SystemExit(BAD_INPUT if isinstance(error, ModelError) else FAILED) from None
    except MemoryError:
        complain("Out of memory. Try a smaller model, or close other programs.")
        raise SystemExit(FAILED) from None
