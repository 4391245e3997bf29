"""Readers of XML and JSON: a known export gives its records, and any other file its text."""
