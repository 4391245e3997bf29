"""Rows under a header: CSV and TSV files, and spreadsheets."""
