"""Every failure that fsr expects. A message is one line that names the cause and the remedy."""


class FsrError(Exception):
    """The work failed."""

    exit_code = 1


class UsageError(FsrError):
    """The request cannot be right as given."""

    exit_code = 2


class NoEvidenceError(FsrError):
    """The sources hold nothing that answers the question."""

    exit_code = 3


class ModelError(FsrError):
    """A model cannot be fetched, loaded or run."""


class LibraryError(FsrError):
    """The library cannot be opened or changed."""


class WorkspaceError(FsrError):
    """A workspace cannot be opened or changed."""
