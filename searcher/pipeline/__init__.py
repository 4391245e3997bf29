"""A query from text to hits: retrieve, rerank, explain."""
