"""Immutable files of analysed documents, and the Whoosh codec over them."""
