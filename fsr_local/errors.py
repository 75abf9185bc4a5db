"""Every failure that fsr expects. A message is one line that names the cause and the remedy."""

import errno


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


class DamagedIndexError(LibraryError):
    """The library's index was damaged and has been emptied. The work can be tried again."""


class WebError(FsrError):
    """The web cannot be searched."""


class NoResultsError(WebError):
    """The search engine answers, but lists nothing."""

    exit_code = 3


class CancelledError(FsrError):
    """The caller stopped the work. What was finished is kept."""

    exit_code = 130


class WorkspaceError(FsrError):
    """A workspace cannot be opened or changed."""


def explained(error: Exception) -> str:
    """One line for the user, whatever went wrong."""
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = (
            "Free some space and try again: finished work is kept."
            if full
            else "Check the path and your access."
        )
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}. {remedy}"
    return str(error) if isinstance(error, FsrError) else f"A fault in fsr: {error!r}"
