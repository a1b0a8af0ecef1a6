"""Frozen records: what a project holds."""

from diatomgui.core.model.project import Edit, Project
from diatomgui.core.model.records import (
    Description,
    Determination,
    Dismissal,
    Measures,
    Prediction,
    Record,
    Sample,
    Setting,
    Slide,
    Specimen,
    Survey,
    Tally,
    Taxon,
    Training,
    pack_outline,
)

__all__ = [
    "Description",
    "Determination",
    "Dismissal",
    "Edit",
    "Measures",
    "Prediction",
    "Project",
    "Record",
    "Sample",
    "Setting",
    "Slide",
    "Specimen",
    "Survey",
    "Tally",
    "Taxon",
    "Training",
    "pack_outline",
]
