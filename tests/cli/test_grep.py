import json

import pytest
from click.testing import CliRunner

from fsr_local.cli import main


@pytest.fixture
def grep(tmp_path):
    (tmp_path / ".fsr").mkdir()
    (tmp_path / ".fsr" / "format").write_text("1")
    (tmp_path / "report.md").write_text("# Title\nC++ and β\x1b[2J\n", encoding="utf-8")
    return lambda *arguments: CliRunner().invoke(main, ["grep", *arguments, str(tmp_path)])


def test_prints_path_line_and_harmless_text(grep):
    result = grep("-iF", "c++ AND")
    assert (result.exit_code, result.stdout) == (0, "report.md:2:C++ and β [2J\n")


def test_json_keeps_the_text_exact(grep):
    assert json.loads(grep("--json", "β").stdout) == {
        "path": "report.md",
        "line": 2,
        "text": "C++ and β\x1b[2J",
    }


def test_no_match_is_a_quiet_failure(grep):
    result = grep("absent")
    assert (result.exit_code, result.output) == (1, "")


def test_bad_pattern(grep):
    result = grep("(a")
    assert result.exit_code == 2
    assert result.stderr.startswith("Bad pattern: unclosed group.")


def test_leaves_a_folder_that_is_no_workspace_alone(tmp_path):
    result = CliRunner().invoke(main, ["grep", "a", str(tmp_path)])
    assert result.exit_code == 2
    assert "not a workspace" in result.stderr
    assert not list(tmp_path.iterdir())
