"""Turns text into tokens, stems, bags of terms and passages."""
