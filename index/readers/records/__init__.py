"""Readers of formats that hold many documents.

Each has `read(stream, context)`, which yields documents and a `Skipped` for each bad record, and
raises `UnreadableError` if the file as a whole fails.
"""
