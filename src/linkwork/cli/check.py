"""`linkwork check`."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from linkwork import formats
from linkwork.cli import options
from linkwork.cli.running import noting_warnings, play
from linkwork.cli.terminal import say
from linkwork.errors import SimulationError

if TYPE_CHECKING:
    from linkwork.analysis import Findings

MOST_SHOWN = 12  # of one code


def check(
    context: typer.Context,
    model: options.Model,
    run: Annotated[
        bool, typer.Option("--run", help="Simulate it too, and check the results.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    end_time: options.EndTime = None,
    step: options.Step = None,
    output_step: options.OutputStep = None,
    assignments: options.Assignments = None,
    fixed_base: options.FixedBase = None,
    geometry: options.Geometry = True,
    repair_inertia: options.RepairInertia = False,
    packages: options.Packages = None,
    keyframe: options.Keyframe = None,
) -> None:
    """Report a model's freedoms, redundant joints and likely slips, and test its references."""
    from linkwork.analysis.findings import ERROR, WARNING, Finding, Findings
    from linkwork.analysis.references import Observer, references
    from linkwork.analysis.review import inspect

    with noting_warnings() as notes:
        world = options.load(context, **({"lenient": True} if formats.is_yaml(model) else {}))
        if run:
            options.check_end_time(world, model)
        static, observer, more = inspect(world, []), Observer(world) if run else None, []
        if observer and (failure := play(world, observer.take)):
            if not isinstance(failure, SimulationError):
                raise failure
            more.append(Finding(ERROR, "run_failed", "", str(failure)))
        more += references(world, observer)
    more += [Finding(WARNING, "note", "", note) for note in notes]
    counts = static.degrees_of_freedom, static.redundant_constraints
    found = Findings([*static, *more], *counts, static.redundant_joints)
    passed = all(finding.level != ERROR for finding in found)
    (_print_json if as_json else _print_text)(world._settings.name or model.stem, found, passed)
    if not passed:
        raise typer.Exit(1)


def _print_json(name: str, found: "Findings", passed: bool) -> None:
    report = {
        "model": name,
        "passed": passed,
        "degrees_of_freedom": found.degrees_of_freedom,
        "redundant_constraints": found.redundant_constraints,
        "redundant_joints": [joint.name for joint in found.redundant_joints],
        "findings": [finding._asdict() for finding in found],
    }
    print(json.dumps(report, indent=2))


def _print_text(name: str, found: "Findings", passed: bool) -> None:
    from linkwork.analysis.findings import ERROR, WARNING, counted

    levels = Counter(finding.level for finding in found)
    tally = ", ".join(counted(levels[level], level) for level in (ERROR, WARNING))
    say(f"{name}: {'passed' if passed else 'failed'}, with {tally}")
    totals, shown = Counter(finding[:2] for finding in found), Counter[tuple[str, str]]()
    for level, code, _, message in found:
        shown[level, code] += 1
        if shown[level, code] == MOST_SHOWN + 1:
            message = f"and {totals[level, code] - MOST_SHOWN} more, which --json lists"
        if shown[level, code] <= MOST_SHOWN + 1:
            say(f"  {level:<9}{code:<22}{message}")
