"""Brings back the labels and ratings that people typed into a table of results."""
