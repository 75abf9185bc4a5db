"""The report's sources as BibTeX."""

import re
from urllib.parse import quote

from fsr_local.formats.paper import Paper

# BibTeX counts braces even after a backslash, so they are written as commands.
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)


def bibtex(paper: Paper) -> str:
    """One entry for each source, keyed by the number of its first reference."""
    entries: dict[tuple[str, str], str] = {}
    for reference in paper.references:
        year = re.search(r"\b(?:1[5-9]|20)\d\d\b", reference.date)
        names = filter(None, re.split(r"\s*;\s*|\s+and\s+", reference.author))
        fields = {
            "title": _literal(reference.title or reference.label),
            # A name with several commas is a list, which BibTeX cannot take apart.
            "author": " and ".join(_literal(n) if n.count(",") > 1 else n.translate(_ESCAPES) for n in names),
            "year": year[0] if year else "",
            "url": quote(reference.url, safe="%/:?#[]@!$&'()*+,;="),
            "urldate": reference.fetched.translate(_ESCAPES),
            "note": "" if reference.url else reference.location.translate(_ESCAPES),
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.setdefault(
            (reference.location, fields["title"]), f"@misc{{fsr{reference.number},\n{body}}}\n"
        )
    return "\n".join(entries.values())


def _literal(text: str) -> str:
    return f"{{{text.translate(_ESCAPES)}}}"
