"""From a query to candidates: Whoosh's side of the index, vector search, and their fusion."""
