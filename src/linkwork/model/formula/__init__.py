"""The expression language of motions and of formulas in model files."""

from linkwork.model.formula.programs import compile_motion, evaluate_constant

__all__ = ["compile_motion", "evaluate_constant"]
