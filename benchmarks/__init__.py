"""Linkwork beside other engines, in one run: `python -m benchmarks [group ...]`."""

import os

# Each library reads its thread count once, when it is first imported.
for _library in ("OPENBLAS", "OMP", "MKL", "RAYON"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
