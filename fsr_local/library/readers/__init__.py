"""Turn a file of any supported format into text with its structure."""

from fsr_local.library.readers.dispatch import read, read_bytes
from fsr_local.library.readers.document import Document, UnreadableError

__all__ = ["VERSION", "Document", "UnreadableError", "read", "read_bytes"]

# Raise this whenever a reader's output changes, so that libraries read their files again.
VERSION = 4
