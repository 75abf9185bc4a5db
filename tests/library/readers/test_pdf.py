import io
import socket

import pypdfium2
import pytest

from fsr_local.library.readers import UnreadableError, ocr, read_bytes
from fsr_local.text.blocks import blocks

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID FF> EI Q"


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {800 - y} Td ({text}) Tj ET\n"


def pdf(*pages, info=""):
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {info} >>",
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources {font} {contents} >>"
        )
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Info 3 0 R >>\n%%EOF".encode()


def lines(*texts, x=50, y=100):
    return "".join(at(x, y + 12 * n, text) for n, text in enumerate(texts))


def text_of(*pages):
    return read_bytes(pdf(*pages), "a.pdf").text.removeprefix("<!-- page 1 -->\n\n")


def test_a_fact_is_on_its_page_without_the_running_header_and_number():
    pages = [
        at(50, 40, "Acme annual report")
        + lines(f"Fact {n * n} holds.", "So it does.")
        + at(50, 760, f"Acme, page {n}")
        for n in range(1, 41)
    ]
    text = read_bytes(pdf(*pages), "download").text
    assert "Acme" not in text
    assert [block.page for block in blocks(text) if "Fact 1600" in text[block.start : block.end]] == [
        "page 40"
    ]


def test_headings_and_metadata():
    page = at(50, 60, "Cold cells", 18) + lines("They lose a fifth of their charge.")
    document = read_bytes(
        pdf(page, info="/Title (untitled) /Author (A. Volta) /CreationDate (D:20240301)"), "a.pdf"
    )
    assert (document.title, document.author, document.date) == ("Cold cells", "A. Volta", "2024-03-01")
    assert "# Cold cells\n\nThey lose" in document.text


def test_hyphenation_is_undone_but_a_compound_keeps_its_hyphen():
    page = lines("A real-time check of the bat-", "tery is not always the real-", "time check that it seems.")
    assert (
        text_of(page) == "A real-time check of the battery is not always the real-time check that it seems."
    )


def test_a_sentence_that_crosses_pages_stays_whole():
    first = lines(
        "The cells were kept in a cold room all winter,", "and when spring came round again they were"
    )
    assert text_of(first, lines("not damaged. All passed.")).endswith(
        "they were not damaged.\n\n<!-- page 2 -->\n\nAll passed."
    )


def test_columns_stored_line_by_line_are_read_one_after_the_other():
    left = [f"the left column goes on in line {n}" for n in range(5)]
    right = [f"the right column goes on in line {n}" for n in range(5)]
    page = "".join(at(50, 100 + 12 * n, left[n]) + at(230, 100 + 12 * n, right[n]) for n in range(5))
    assert text_of(page) == " ".join(left + right)


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 0 cm\n"])
def test_a_table_row_keeps_its_column_names(turn):
    rows = [("Cell", "Volts", "Grams"), ("AA", "1.5", "23"), ("PP3", "", "45")]
    cells = (at(50 + 90 * x, 300 + 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    assert text_of(turn + "".join(cells)) == "| Cell: AA | Volts: 1.5 | Grams: 23\n| Cell: PP3 | Grams: 45"


def test_raised_digits_do_not_join_the_number_before_them():
    def raised(digits):
        return f") Tj /F 7 Tf 4 Ts ({digits}) Tj /F 10 Tf 0 Ts ("

    assert text_of(at(50, 100, f"About 10{raised(3)} cells failed in 2020.{raised(4)} Others held.")) == (
        "About 10^3 cells failed in 2020. Others held."
    )


def test_scans_are_named_without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "INSTALLED", False)
    with pytest.raises(UnreadableError, match=r"a scan .*\[ocr\]"):
        text_of(PICTURE + "\n" + at(50, 780, "Scanned by Acme"))
    [gap] = read_bytes(pdf(lines("Typed."), PICTURE), "a.pdf").gaps
    assert "scanned pages without a text layer (2)" in gap


@pytest.mark.skipif(not ocr.INSTALLED, reason="needs the ocr extra")
@pytest.mark.parametrize("kind", ["PDF", "PNG"])
def test_ocr_reads_a_scan_without_a_connection(kind, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR opened a connection"))
    scan = io.BytesIO()
    page = pypdfium2.PdfDocument(pdf(at(50, 100, "The cell held 37 volts.", 20)))[0]
    page.render(scale=2, crop=(0, 600, 0, 0)).to_pil().save(scan, kind)
    assert "The cell held 37 volts." in read_bytes(scan.getvalue(), "scan").text
