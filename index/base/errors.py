"""The errors that users are meant to read."""


class SearcherError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class DamagedFileError(SearcherError):
    """A file that we wrote is missing, or is no longer as we wrote it."""


class BusyError(SearcherError):
    """Another process is writing to the index. The same change may succeed later."""
