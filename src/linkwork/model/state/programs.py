"""Compiled formulas in a manifest. It names their operations, whose numbers may change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.kernels.formulas.opcodes import Op, operands
from linkwork.kernels.formulas.splines import PIECE
from linkwork.kernels.jit.layout import Rows, allocate
from linkwork.kernels.records.formula import STACK_DEPTH, Instruction
from linkwork.model.state.codecs import NAME, Codec, Fields, array, expect, several
from linkwork.model.state.envelope import LaterFormat

if TYPE_CHECKING:
    from linkwork.model.state.reader import Reader
    from linkwork.model.state.writer import Writer

_FIELDS = Fields(operations=several(NAME), codes=array("<i8"), numbers=array("<f8"))


def _write(program: Rows, writer: Writer) -> dict[str, Any]:
    used, codes = np.unique(program["code"], return_inverse=True)
    names = [Op(code).name.lower() for code in used]
    values = {"operations": names, "codes": codes, "numbers": program["number"]}
    return _FIELDS.write(values, writer, dict.__getitem__)


def _read(entry: Any, reader: Reader) -> Rows:
    names, codes, numbers = _FIELDS.read(entry, reader).values()
    for name in names:
        if name.upper() not in Op.__members__:
            raise LaterFormat(f"a formula with the operation {name[:40]!r}")
    sound = 0 < len(codes) == len(numbers) and 0 <= codes.min() <= codes.max() < len(names)
    expect(sound, "an operation and a number for each instruction", entry)
    program = allocate(Instruction, len(codes))
    program["code"] = np.array([Op[name.upper()] for name in names])[codes]
    program["number"] = numbers
    _check(program, reader.rows["signals"].tolist())
    return program


def _check(program: Rows, signals: list[int]) -> None:
    """On every way through it, it has to go forward, keep within its stack and leave one result."""
    heights, end = {0: 0}, len(program)  # of the stack, at the instructions that can be reached
    for position, (code, number) in enumerate(program.tolist()):
        if position not in heights:
            continue
        height, after = heights.pop(position) - operands(code), position + 1
        expect(0 <= height < STACK_DEPTH, "a program that keeps within its stack", position)
        if code in (Op.POSITION, Op.RATE):
            expect(number in signals, "a program that reads signals", number)
        goals = [after]
        if code in (Op.SKIP, Op.SKIP_IF_ZERO, Op.SPLINE):
            expect(number.is_integer() and number >= (code == Op.SPLINE), "a count", number)
            beyond = after + int(number) * (PIECE if code == Op.SPLINE else 1)
            goals = [after, beyond] if code == Op.SKIP_IF_ZERO else [beyond]
        height += code > Op.SKIP_IF_ZERO
        for goal in goals:
            agrees = goal <= end and heights.setdefault(goal, height) == height
            expect(agrees, "a program whose branches meet", position)
    expect(heights == {end: 1}, "a program with one result", heights)


PROGRAM = Codec(_write, _read)
