"""The report as a PDF, set by typst."""

import json
from dataclasses import asdict

import typst

from fsr_local.errors import FsrError
from fsr_local.formats.page import asset
from fsr_local.formats.paper import Paper
from fsr_local.formats.words import words_for
from fsr_local.report.labels import labels_for


def pdf(paper: Paper) -> bytes:
    labels, words = labels_for(paper.language)._asdict(), words_for(paper.language)._asdict()
    data = json.dumps({"paper": asdict(paper), "labels": labels, "words": words})
    try:
        # Only under PDF/A is a character without a font an error, and not an empty box.
        return typst.compile(asset("report.typ").encode(), sys_inputs={"data": data}, pdf_standards="a-2b")
    except typst.TypstError as error:
        raise FsrError(
            f"The PDF cannot be set: {str(error).splitlines()[0]}. Install a font for that script, such as "
            "Noto (on Debian: fonts-noto-cjk), or export as docx or html."
        ) from error
