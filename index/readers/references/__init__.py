"""Readers of the files that reference managers and bibliographic databases export."""
