"""Teaches Numba the words of `declare`. Only the build process imports this package."""

from linkwork.kernels.jit.lowering import compiler, gathering, lanes, memory, values, variables

__all__ = ["compiler", "gathering", "lanes", "memory", "values", "variables"]
