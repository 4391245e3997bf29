"""Screens the records of a review: which to read next, what was decided, and when to stop."""
