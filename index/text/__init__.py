"""Text as tokens, stems, bags and passages."""
