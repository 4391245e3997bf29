"""The routes under /api/v1, which are public and stable. Each parses, calls, and answers."""
