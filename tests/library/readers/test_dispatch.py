import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.library.readers import UnreadableError, dispatch, ocr, read, read_bytes
from fsr_local.text.blocks import blocks
from fsr_local.text.sentences import one_line

PIECES = [
    *(
        "\n",
        "\n\n",
        " ",
        "   ",
        "\t",
        "word",
        "电池",
        "12",
        "*",
        "**",
        "`",
        "``",
        "```",
        "_",
        "|",
        "-",
        "- ",
        "# ",
        ":",
    ),
    *(
        "::",
        ".. ",
        ".. note::",
        ".. function:: f(x)",
        ".. versionchanged::",
        ".. list-table::",
        ".. csv-table::",
    ),
    *(
        "====",
        "== ==",
        "+--+",
        "* - ",
        ">",
        ">>>",
        "[",
        "](",
        ")",
        "<!--",
        "-->",
        '"',
        ",",
        "\\",
        "---\n",
        "\x0c",
    ),
    *(
        "<table>",
        "<tr>",
        "<td colspan=2>",
        "<th rowspan=3>",
        "<li>",
        "<pre>",
        "<h1>",
        "</p>",
        "<sup>",
        "<br>",
    ),
    *("<main>", "<script src=//x></script>", "From: ", "Subject: =?utf-8?b?", "Date: ", "From a b\n"),
    *("Content-Type: multipart/mixed; boundary=b\n", "--b\n", "Content-Type: message/rfc822\n", "; name="),
]
NAMES = [
    f"a.{suffix}"
    for suffix in ("txt", "md", "rst", "html", "csv", "ipynb", "py", "eml", "mbox", "docx", "pdf")
]


@pytest.mark.parametrize("name", NAMES)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join).map(str.encode) | st.binary(max_size=60))
def test_any_content_gives_text_or_a_reason(name, data):
    try:
        document = read_bytes(data, name)
    except UnreadableError as error:
        assert str(error)
    else:
        assert document.text.strip()
        assert not {"\r", "\0"} & set(document.text.encode().decode())


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_plain_text_keeps_its_lines_and_opens_no_structure(text):
    text = f"start\n{text}"
    result = read_bytes(text.encode(), "a.txt").text
    assert [line.lstrip() for line in result.split("\n")] == [line.lstrip() for line in text.split("\n")]
    assert all(b.kind in ("paragraph", "item") and not b.headings and not b.page for b in blocks(result))


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("NOTES.MD", b"A **bold** step.", "A bold step."),
        ("page.rst.txt", b"A ``plain`` step.", "A plain step."),
        ("README", b"A **bold** step.", "A **bold** step."),
        ("saved", b"<!DOCTYPE html><p>A step.", "A step."),
        ("export.doc", b"<html><p>A step.", "A step."),
        ("letter", rb"{\rtf1 A step.}", "A step."),
        (
            "1042",
            b"Subject: Hi\nFrom: a@b.example\nMIME-Version: 1.0\n\nA step.",
            "# Hi\n\n| From: a@b.example\n\nA step.",
        ),
        ("build", b"#!/bin/sh\nmake\n", "```\n#!/bin/sh\nmake\n```"),
    ],
)
def test_the_format_is_found_whatever_the_name(name, content, text):
    assert read_bytes(content, name).text == text


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", b"", "an empty file"),
        ("a.txt", b" \n\n", "holds no text"),
        ("a.txt", random.Random(0).randbytes(3000), "not text"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "damaged or truncated"),
        ("a.docx", b"PK\x03\x04half", "damaged or truncated"),
        ("a.zip", b"PK\x03\x04", "unpack it"),
        ("a.ipynb", b'{"cells": [1]}', "save it again"),
        ("id_ed25519", b"-----BEGIN OPENSSH PRIVATE KEY-----\n", "a private key"),
    ],
    ids=range(8),
)
def test_a_file_without_text_gets_its_reason(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableError, match=reason):
        read(tmp_path / name)


def test_a_missing_or_oversized_file_gets_its_reason(tmp_path, monkeypatch):
    with pytest.raises(UnreadableError, match="cannot be opened"):
        read(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_bytes(b"eleven byte")
    monkeypatch.setattr(dispatch, "MAX_FILE_BYTES", 10)
    with pytest.raises(UnreadableError, match="larger than the limit"):
        read(tmp_path / "a.txt")


def test_public_samples_yield_their_text_or_the_right_reason(evaluation, monkeypatch):
    monkeypatch.setattr(ocr, "INSTALLED", False)
    for line in (evaluation / "formats" / "gold.jsonl").read_text(encoding="utf-8").splitlines():
        gold = json.loads(line)
        path = evaluation / "formats" / "files" / gold["file"]
        if gold.get("needs_ocr") or gold.get("password"):
            with pytest.raises(UnreadableError, match="--password" if gold.get("password") else r"\[ocr\]"):
                read(path)
        if not gold.get("needs_ocr"):
            text = one_line(read(path, ["wrong", gold.get("password", "")]).text)
            assert [words for words in gold["must_contain"] if words not in text] == [], path.name
