"""Source code and notebooks."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fsr_local.library.readers import markdown
from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.readers.writing import fenced, first_heading, heading, joined

SUFFIXES = """
bash bat c cc cfg clj cmake conf cpp cs css cxx dart el erl ex f90 go gradle h hpp hs ini java jl js json
jsonl jsx kt lua m mjs ml php pl proto ps1 py pyi r rb rs scala sh sql swift tf toml ts tsx vue xml yaml
yml zig zsh
"""

# A definition at the left margin, with the comments and decorators above it.
_DEFINITION = re.compile(
    r"""(?:\A|(?<=\n\n))(?:(?:[@#]|//|/\*|[ ]\*).*\n)*+
    (?:(?:export|default|pub(?:\(\w+\))?|public|private|abstract|final|async)[ ])*
    (?:def|class|fn|func(?:[ ]\([^)\n]*\))?|function|interface|struct|enum|trait)[ ]+(\w+)""",
    re.X,
)


def read(text: str, language: str) -> Document:
    """Fenced code, each top-level definition under its name, so that a citation can point to it."""
    parts, start = [], 0
    for found in _DEFINITION.finditer(text):
        parts += [fenced(text[start : found.start()], language), heading(2, found[1])]
        start = found.start()
    return Document(joined([*parts, fenced(text[start:], language)]))


def read_notebook(text: str) -> Document:
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata", {})
        language = re.sub(r"\W", "", metadata.get("language_info", {}).get("name", ""))
        content = joined(part for cell in notebook["cells"] for part in _cell(cell, language))
        # JSON can spell control characters and halves of surrogate pairs.
        content = decode(content.encode(errors="replace"))
        authors = ", ".join(
            author["name"] for author in metadata.get("authors", ()) if isinstance(author, dict)
        )
        return Document(content, str(metadata.get("title") or first_heading(content)), authors)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UnreadableError("a damaged or very old notebook; save it again in Jupyter") from error


def _cell(cell: dict[str, Any], language: str) -> Iterator[str]:
    source = "".join(cell.get("source", ""))
    yield markdown.read(source).text if cell["cell_type"] == "markdown" else fenced(source, language)
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "text/markdown" in data:
            yield markdown.read("".join(data["text/markdown"])).text
        elif not any(kind.startswith("image/") for kind in data):
            yield fenced("".join(output.get("text") or data.get("text/plain", "")))
