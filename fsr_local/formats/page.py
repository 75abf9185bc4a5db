"""The report as one HTML file that loads nothing."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from fsr_local.formats.paper import Paper
from fsr_local.formats.words import words_for
from fsr_local.report.labels import labels_for


def page(paper: Paper) -> str:
    return templates().get_template("report.html").render(paper=paper)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "asset": asset,
        "digest": digest,
        "labels_for": labels_for,
        "words_for": words_for,
    }
    return environment


def asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def digest(code: str) -> str:
    """How a content security policy names the one script or style that a page may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
