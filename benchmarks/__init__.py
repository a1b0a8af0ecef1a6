"""Timings and accuracy figures. Each module runs with `python -m benchmarks.NAME DATA`."""
