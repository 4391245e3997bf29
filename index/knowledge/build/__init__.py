"""The builder that compiles MediaWiki dumps into a knowledge base."""
