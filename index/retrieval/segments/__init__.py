"""Immutable files of analysed documents, as memory-mapped arrays."""
