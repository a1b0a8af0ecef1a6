"""Timings and accuracy figures. `python -m benchmarks DATA` runs them; see docs/benchmarks.md."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the program sets it
