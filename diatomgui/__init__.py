"""Outline, measure and name diatom valves."""

__version__ = "0.1.0"
