import json
from email.message import EmailMessage

import pytest
from click.testing import CliRunner

from fsr_local.cli import main


def fsr(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_index_search_list_and_forget(tmp_path):
    (tmp_path / "a.md").write_text("# Cells\n\nThis is the cell that holds cobalt.", encoding="utf-8")
    (tmp_path / "secret.md").write_text("More cobalt.")
    (tmp_path / "empty.txt").touch()
    skipped, summary = fsr("index", tmp_path, "--exclude", "secret.*").stdout.splitlines()
    assert skipped.startswith(f"Skipped {tmp_path / 'empty.txt'}: ")
    assert summary.endswith("1 read, 0 unchanged, 0 removed, 1 skipped, 1 hidden or excluded")

    assert "a.md · Cells" in fsr("search", "cobalt").stdout
    hit = json.loads(fsr("search", "cobalt", "--docs", tmp_path, "--json").stdout)
    assert (hit["path"], hit["page"]) == (str(tmp_path / "a.md"), "")
    assert hit["text"].endswith("cobalt.") and hit["score"] > 0
    assert fsr("search", '"').exit_code == 3

    assert fsr("library", "list").stdout == f"{tmp_path}: 1 document, 1 skipped, excluding secret.*\n"
    assert fsr("library", "forget", tmp_path).stdout.startswith("Forgot 1 document ")
    assert fsr("library", "list", "--json").stdout == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ["index", "mistyped"],
        ["search", "cobalt", "--docs", "mistyped"],
        ["search", "cobalt"],
        ["search", " "],
        ["library", "forget", "mistyped"],
    ],
)
def test_bad_input_gets_one_line(arguments):
    result = fsr(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_a_part_that_gave_no_text_is_named_on_every_run(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.org", "Cells"
    mail.set_content("The report on cobalt is attached.")
    mail.add_attachment(b"%PDF-1.4 cut", maintype="application", subtype="pdf", filename="half.pdf")
    (tmp_path / "a.eml").write_bytes(mail.as_bytes())
    for _ in range(2):
        assert f"part of {tmp_path / 'a.eml'}: attachment half.pdf: " in fsr("index", tmp_path).stdout
