"""The errors that users are meant to read."""


class SearcherError(Exception):
    """A fault that the user can put right.

    Attributes:
        cause: What went wrong, without a full stop.
        remedy: What to do about it, or None. It may name a command or a flag.
    """

    def __init__(self, cause: str, remedy: str | None = None) -> None:
        super().__init__(cause if remedy is None else f"{cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


class DamagedFileError(SearcherError):
    """A file that we wrote is missing, or is no longer as we wrote it."""


class BusyError(SearcherError):
    """Another process is writing to the index. The same change may succeed later."""
