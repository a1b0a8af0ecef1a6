"""Timings and accuracy figures. `python -m benchmarks DATA` runs them; see docs/benchmarks.md."""

from diatomgui.tuning import tune_interpreter

tune_interpreter()
