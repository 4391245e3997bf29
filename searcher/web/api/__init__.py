"""The public, stable routes under /api/v1. Each parses a request and calls the Python API."""
