"""Takes a query from its text to its hits."""
