"""Similarity measures, which score pairs of analysed documents."""
