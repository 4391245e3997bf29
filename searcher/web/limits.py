"""How much one request may ask. Larger jobs belong on the command line."""

MB = 1_000_000

MAX_BODY_BYTES = 100 * MB
"""A PDF full of pictures, or tens of thousands of documents to add."""

MAX_QUERY_CHARACTERS = 5_000_000
"""The longest novels have about three million."""

MAX_TOP = 1_000
"""The depth of a TREC run."""

MAX_EXAMPLES = 10_000
"""Of `like`, and of `unlike`: every decision of a large screening."""

MAX_NAME_CHARACTERS = 10_000
"""An id, a file name, a label or a filter."""

MAX_CLUSTERS = 1_000

MAX_ADDED_DOCUMENTS = 50_000
"""In one request, bad records included."""

MAX_ADDED_CHARACTERS = 200 * MB
"""What one compressed upload may unpack to."""

MAX_ROWS = 200_000
"""Of a table to download, and of the labels in one change."""

MAX_DOWNLOAD_BYTES = 300 * MB
"""Of a table, which is made in memory."""
