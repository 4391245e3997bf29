"""Helpers for arrays, files, processes, progress and errors, which know nothing about search."""
