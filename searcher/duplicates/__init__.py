"""Finds documents that repeat one another: as copies, in other words, or in part."""
