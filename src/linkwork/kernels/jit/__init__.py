"""The kernel toolchain: the only package that touches Numba and llvmlite."""
