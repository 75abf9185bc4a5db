import io
import zipfile

import pytest

from fsr_local.library.readers import UnreadableError, office, packages, read_bytes

OPEN = "http://schemas.openxmlformats.org"
RELATION = f"{OPEN}/officeDocument/2006/relationships"
SPACES = (
    f'xmlns:w="{OPEN}/wordprocessingml/2006/main" xmlns:p="{OPEN}/presentationml/2006/main" '
    f'xmlns:a="{OPEN}/drawingml/2006/main" xmlns:r="{RELATION}" xmlns="{OPEN}/spreadsheetml/2006/main"'
)


def relations(targets):
    entries = (
        f'<Relationship Id="r{n}" Type="{RELATION}/{k}" Target="{t}"/>' for n, (k, t) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OPEN}/package/2006/relationships">{"".join(entries)}</Relationships>'


def package(main, content, parts=()):
    """An Office file of a main part, and of others given as (kind, name, content)."""
    folder, name = main.split("/")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{OPEN}/package/2006/content-types"/>')
        archive.writestr("_rels/.rels", relations([("officeDocument", main)]))
        archive.writestr(
            "docProps/core.xml",
            '<c xmlns:dc="d" xmlns:dcterms="t"><dc:title>Cells &amp; cold</dc:title><dc:creator>A. Volta'
            "</dc:creator><dcterms:modified>2024-03-01T10:00:00Z</dcterms:modified></c>",
        )
        archive.writestr(main, content)
        archive.writestr(f"{folder}/_rels/{name}.rels", relations(part[:2] for part in parts))
        for _, name, content in parts:
            archive.writestr(f"{folder}/{name}", content)
    return data.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body):
    note = (
        f'<w:footnotes {SPACES}><w:footnote w:id="2"><w:p>{run("When new.")}</w:p></w:footnote></w:footnotes>'
    )
    content = f"<w:document {SPACES}><w:body>{body}</w:body></w:document>"
    return package("word/document.xml", content, [("footnotes", "footnotes.xml", note)])


def test_docx_has_changes_accepted_and_a_footnote_after_its_paragraph():
    changed = f"<w:del><w:r><w:delText>9</w:delText></w:r></w:del><w:ins>{run('12')}</w:ins>"
    note = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    body = f"<w:p>{run('It holds ')}{changed}{run(' volts.')}{note}</w:p><w:p>{run('# Next.')}</w:p>"
    document = read_bytes(docx(body), "REPORT.DOCX")
    assert document.text == "It holds 12 volts.\n\nWhen new.\n\n # Next."
    assert (document.title, document.author, document.date) == ("Cells & cold", "A. Volta", "2024-03-01")


def test_a_power_does_not_join_its_base():
    power = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>'
    assert read_bytes(docx(f"<w:p>{run(10)}{power}{run(' or 9')}</w:p>"), "a.docx").text == "10^3 or 9"


def test_a_docx_table_row_keeps_its_column_names():
    rows = (
        "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in row)
        for row in [("Cell", "Volts"), ("AA", 2)]
    )
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert read_bytes(docx(f"<w:tbl>{table}</w:tbl>"), "a.docx").text == "| Cell: AA | Volts: 2"


def test_slides_are_numbered_in_the_order_shown():
    def slide(text):
        shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        return f"<p:sld {SPACES}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"

    order = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in (2, 1, 0))
    slides = [("slide", f"slides/slide{n}.xml", slide(text)) for n, text in enumerate(["Last", "", "First"])]
    content = f"<p:presentation {SPACES}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"
    assert read_bytes(package("ppt/presentation.xml", content, slides), "a.pptx").text == (
        "<!-- slide 1 -->\n\nFirst\n\n<!-- slide 2 -->\n\n<!-- slide 3 -->\n\nLast"
    )


@pytest.mark.parametrize("large", [0, office.LARGE_WORKBOOK_BYTES])
def test_a_sheet_has_its_name_whatever_its_size(monkeypatch, large):
    monkeypatch.setattr(office, "LARGE_WORKBOOK_BYTES", large)
    names = "".join(
        f'<c r="{c}1" t="inlineStr"><is><t>{t}</t></is></c>' for c, t in [("A", "Cells"), ("B", "Cost")]
    )
    rows = f'<row r="1">{names}</row><row r="2"><c r="A2"><v>4</v></c><c r="B2"><v>2.5</v></c></row>'
    sheet = (
        "worksheet",
        "worksheets/sheet1.xml",
        f"<worksheet {SPACES}><sheetData>{rows}</sheetData></worksheet>",
    )
    content = f'<workbook {SPACES}><sheets><sheet name="R&amp;D" sheetId="1" r:id="r0"/></sheets></workbook>'
    assert read_bytes(package("xl/workbook.xml", content, [sheet]), "a.xlsx").text == (
        "<!-- sheet R&D -->\n\n| Cells: 4 | Cost: 2.5"
    )


def test_a_package_over_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(packages, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(UnreadableError, match="unpacks to more than"):
        read_bytes(docx(""), "a.docx")
