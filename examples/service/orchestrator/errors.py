"""The errors that callers are expected to handle."""


class RefusedError(Exception):
    """The call is not allowed now, and has changed nothing."""


class StorageError(Exception):
    """A write did not happen."""


class WriteConflictError(StorageError):
    """Another writer got to the row first: read it again and retry."""
