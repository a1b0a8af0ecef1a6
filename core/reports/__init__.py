"""Counts, tables, outline formats, plates and sample reports."""
