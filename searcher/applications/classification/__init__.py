"""Labelling by nearest neighbours."""
