"""The limits on one request. Larger jobs belong on the command line."""

MB = 1_000_000

MAX_BODY_BYTES = 100 * MB  # enough for a PDF full of pictures, or tens of thousands of documents
MAX_QUERY_CHARACTERS = 5_000_000  # the longest novels have about three million
MAX_TOP = 1_000  # the depth of a TREC run
MAX_EXAMPLES = 10_000  # in each of `like` and `unlike`: every decision of a large screening
MAX_NAME_CHARACTERS = 10_000  # in an id, a file name, a label or a filter
MAX_CLUSTERS = 1_000
MAX_CARDS = 200  # on one page of a listing
MAX_ADDED_DOCUMENTS = 50_000  # bad records count too
MAX_ADDED_CHARACTERS = 200 * MB  # what one compressed upload may unpack to
MAX_ROWS = 200_000  # in a table to download, or in one change of labels
MAX_DOWNLOAD_BYTES = 300 * MB  # a download is built in memory
