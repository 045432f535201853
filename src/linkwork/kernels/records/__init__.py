"""The layout of all state, declared once for kernels and for Python."""
