"""Readers of tables: CSV and TSV files, and spreadsheets."""
