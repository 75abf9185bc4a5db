"""The user's folders and cached pages, read once and kept searchable."""

from fsr_local.library.library import Library
from fsr_local.library.records import Folder, Forgotten, Hit, Indexed, Skipped, Source

__all__ = ["Folder", "Forgotten", "Hit", "Indexed", "Library", "Skipped", "Source"]
