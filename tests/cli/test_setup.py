import json
import os
import pty
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner

from fsr_local.cli import main
from tests.agents.scripted import DOCUMENTS, QUESTION, folder
from tests.web.loopback import article


def fsr(*arguments, **options):
    return CliRunner().invoke(main, [*map(str, arguments)], prog_name="fsr", **options)


def test_the_config_gives_defaults_and_an_exclusion_is_never_dropped(tmp_path, home, models):
    config = 'model = "smollm2-135m"\nwords = 100\nrounds = 2\nexclude = ["risks.md"]\n'
    (home / "config.toml").write_text(config, encoding="utf-8-sig", newline="\r\n")
    docs, work = folder(tmp_path / "docs"), tmp_path / "work"
    assert (
        fsr(
            "gather", QUESTION, "--docs", docs, "--workspace", work, "--rounds", 1, "--exclude", "x"
        ).exit_code
        == 0
    )
    kept = json.loads((work / ".fsr/settings.json").read_text())
    assert (kept["words"], kept["rounds"], kept["exclude"]) == (100, 1, ["risks.md", "x"])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("ofline = true", "no setting 'ofline'"),
        ('offline = "yes"', "true or false"),
        ("words = ", "Invalid value"),
    ],
)
def test_a_wrong_config_is_never_passed_over(home, config, message):
    (home / "config.toml").write_text(config)
    done = fsr("research", QUESTION, "--offline")
    assert done.exit_code == 2 and message in done.stderr and "config.toml" in done.stderr


def test_doctor_names_what_is_missing_with_its_remedy():
    assert fsr("doctor").exit_code == 0
    done = fsr("doctor", "--offline")
    assert done.exit_code == 1 and "fsr models pull" in done.stdout


def test_doctor_times_the_model(models):
    done = fsr("doctor", "--offline", "--model", "smollm2-135m")
    assert done.exit_code == 0 and "min for 1,500 words" in done.stdout and "is on disk" in done.stdout


@pytest.mark.parametrize(
    ("typed", "offered"), [("fsr ver", "verify"), ("fsr ask w q --model gra", "granite-3b")]
)
def test_completion(typed, offered):
    asking = {"_FSR_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert fsr(env=asking).stdout == f"plain,{offered}\n"


def test_review_in_a_terminal_opens_the_editor(tmp_path, models):
    (editor := tmp_path / "editor").write_text('#!/bin/sh\necho "- What is the slag sold for?" > "$1"\n')
    editor.chmod(0o700)
    asked = [QUESTION, "--docs", folder(tmp_path / "docs"), "--words", "100", "--rounds", "1", "--review"]
    assert "needs a terminal" in fsr("gather", *asked).stderr
    keys, terminal = pty.openpty()
    os.write(keys, b"edit\nstart\n")
    command = [sys.executable, "-m", "fsr_local", "gather", *asked, "--workspace", tmp_path / "work"]
    environment = os.environ | {"VISUAL": str(editor), "FSR_MODEL": "smollm2-135m"}
    done = subprocess.run(
        command, stdin=terminal, capture_output=True, text=True, env=environment, check=True
    )
    assert "[PENDING] How are lithium batteries recycled?" in done.stderr
    assert (
        (tmp_path / "work/todos.md")
        .read_text()
        .endswith("\n- [COMPLETE] What is the slag sold for? (private)\n")
    )


def test_a_pack_leaves_out_what_the_config_excludes(tmp_path, home):
    (home / "config.toml").write_text('exclude = ["risks.md"]\n')
    assert fsr("library", "pack", tmp_path / "trip.zip", "--docs", folder(tmp_path / "docs")).exit_code == 0
    with zipfile.ZipFile(tmp_path / "trip.zip") as archive:
        names = archive.namelist()
    assert "folders/docs/smelting.md" in names and "folders/docs/risks.md" not in names


def test_cache_pack_unpack_and_forget(tmp_path, serve, monkeypatch):
    site = serve({"/docs/": article(DOCUMENTS["smelting.md"])})
    assert fsr("cache", f"{site.url}/gone").exit_code == 1
    assert fsr("cache", "--site", f"{site.url}/docs/").stdout == "1 page in the cache, 0 not read.\n"
    assert fsr("library", "pack", tmp_path / "trip.zip", site.url).stdout == "Packed 1 page.\n"
    monkeypatch.setenv("FSR_HOME", str(tmp_path / "elsewhere"))
    assert json.loads(fsr("library", "unpack", tmp_path / "trip.zip", "--json").stdout)["pages"] == 1
    assert fsr("library", "list", "--pages").stdout == f"{site.url}/docs/\n"
    hit = json.loads(fsr("search", "furnace", "--json").stdout)
    assert hit["url"] == f"{site.url}/docs/" and "path" not in hit
    assert "Forgot 1 document" in fsr("library", "forget", site.url).stdout
