"""Files to documents, documents to words, concepts and vectors, and those to candidates."""

from index.base.moved import register_moved_modules

register_moved_modules()
