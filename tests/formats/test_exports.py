import io
import json
import re

import docx
import pypdfium2
import pytest

import fsr_local as fsr
from fsr_local import extras, formats
from fsr_local.errors import FsrError, UsageError
from fsr_local.formats.paper import Block, Paper, Part, Reference, Sentence
from tests.agents.scripted import DOCUMENTS, run

MARKUP = '<img src=x onerror=alert(1)> #read("/x") \\input{y} $a_b$ *c* @d'


def text_of(data, to):
    if to == "pdf":
        return " ".join(
            " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)).split()
        )
    if to == "docx":
        return " ".join(docx.Document(io.BytesIO(data)).element.xpath("//w:t/text()"))
    return data.decode()


def paper(text, language="en"):
    cell = [Sentence(text, "finding", [1, 9])]
    blocks = [Block("paragraph", [[cell]]), Block("list", [[cell]]), Block("table", [[[], cell], [cell, []]])]
    return Paper(
        text, language, [Part(text, "body", blocks, {1: 2})], [Reference(1, text, text, text, location=text)]
    )


@pytest.mark.parametrize("to", formats.FORMATS)
def test_an_export_has_no_path_and_only_the_cited_words(tmp_path, models, to):
    secret = DOCUMENTS["smelting.md"].replace("Celsius. ", "Celsius. My salary is 90,000. ")
    run(tmp_path, documents=DOCUMENTS | {"smelting.md": secret})
    assert "My salary" in (tmp_path / "work/report.html").read_text(encoding="utf-8")
    text = text_of(fsr.export(tmp_path / "work", to).read_bytes(), to)
    assert "smelting.md" in text and "salary" not in text and tmp_path.name not in text
    assert to == "bib" or "1,400 degrees" in text


@pytest.mark.parametrize("to", ["pdf", "docx"])
@pytest.mark.parametrize(
    ("text", "language"), [(MARKUP, "en"), ("Печь нагрета.", "ru"), ("回收锂电池。", "zh")]
)
def test_any_text_comes_out_as_it_went_in(text, language, to):
    squeezed = re.sub(r"\s", "", text_of(formats.render(paper(text, language), to), to))
    assert squeezed.count(text.replace(" ", "")) >= 6


def test_markup_stays_text_in_html_and_bibtex():
    assert b"<img" not in formats.render(paper(MARKUP), "html")
    entry = formats.render(paper(MARKUP + " }"), "bib").decode()
    assert "\\input" not in entry and "\\$a\\_b\\$" in entry and entry.count("{") == entry.count("}")


def test_a_character_without_a_font_is_an_error():
    with pytest.raises(FsrError, match="Install a font"):
        formats.render(paper("\U000f0123"), "pdf")


def test_json_has_each_claim_as_it_now_stands_with_its_evidence(work):
    report = (work / "report.md").read_text(encoding="utf-8")
    (work / "report.md").write_text(report.replace("400 volts", "900 volts"), encoding="utf-8")
    data = json.loads(fsr.export(work, "json").read_bytes())
    claims = {claim["text"]: claim for claim in data["claims"]}
    (furnace,) = [claim for text, claim in claims.items() if "1,400" in text]
    assert furnace["evidence"][0]["words"].startswith("Smelting recycles lithium batteries in a furnace")
    assert data["references"][furnace["marks"][0] - 1]["location"] == "smelting.md"
    assert ["900 volts" in text for text, claim in claims.items() if claim["problem"]] == [True]


def test_an_export_replaces_no_file_of_the_workspace_and_names_a_missing_extra(work, monkeypatch):
    with pytest.raises(UsageError, match="own files"):
        fsr.export(work, "html", work / "report.md")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(FsrError, match=r'pip install "\.\[export\]"'):
        fsr.export(work, "pdf")
