"""A workspace's Markdown file as HTML that can load and run nothing."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from fsr_local.text.markdown import split_front_matter
from fsr_local.workspace.files import KNOWLEDGE, SOURCES

_LONGEST = 300_000
_OWN_FILE = re.compile(rf"(?:\.\./)*(?:{SOURCES}|{KNOWLEDGE})/[^:]*\.md(?:#L\d+)?")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_OWN_FILE.fullmatch(url))


def rendered(text: str, path: str) -> dict[str, Any]:
    """A source is shown line by line as it stands, so that a note's link can point into it."""
    if path.startswith(f"{SOURCES}/"):
        return {"lines": text[:_LONGEST].split("\n"), "html": "", "cut": len(text) > _LONGEST}
    html = _Markdown("js-default").disable("image").render(split_front_matter(text[:_LONGEST])[1])
    return {"lines": [], "html": Markup(html), "cut": len(text) > _LONGEST}
