"""A record of a file."""

Record = tuple[int, object]
"""The line on which a record starts, and its parsed value or the `UnreadableError` that it gave."""
