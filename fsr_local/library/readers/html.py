"""HTML: the main content of a page."""

import re

from fsr_local.library.readers import markdown
from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.document import Document


def read(data: bytes) -> Document:
    import trafilatura

    declared = re.search(rb"charset=[\"']?([\w-]+)", data[:4096])
    text = decode(data, declared[1].decode() if declared else "")
    return markdown.read(trafilatura.extract(text, favor_recall=True, output_format="markdown") or "")
