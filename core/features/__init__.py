"""Measurements and descriptors of one outlined valve."""
