"""Mines a collection's key phrases, and finds them in a text."""
