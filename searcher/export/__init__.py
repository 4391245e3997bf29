"""Writes results as files: tables for spreadsheets, and neighbours for a site or a graph."""
