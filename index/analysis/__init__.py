"""Analysis, which turns text into words, concepts and vectors."""
