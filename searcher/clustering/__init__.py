"""Grouping a collection, and naming and drawing the groups."""
