"""Candidate retrieval: Whoosh's term search, vector search, and the fusion of their hits."""
