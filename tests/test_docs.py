import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

import fsr_local as fsr
from fsr_local.cli import main
from tests.agents.scripted import folder

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def test_the_command_reference_is_up_to_date():
    made = runpy.run_path(str(ROOT / "scripts/commands.py"))["reference"]()
    assert made == (ROOT / "docs/commands.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", blocks(ROOT / "docs/python.md", "python"), ids=["research", "cancel"])
def test_the_python_examples_run(example, tmp_path, models, monkeypatch, capsys):
    # The examples name no model, and the one for tests is never chosen unasked.
    from fsr_local.llm import catalogue, choice

    monkeypatch.setattr(choice, "_best", lambda *arguments: catalogue.MODELS["smollm2-135m"])
    monkeypatch.chdir(tmp_path)
    folder(tmp_path / "papers")
    exec(example, {})
    assert "batter" in capsys.readouterr().out


def test_every_public_name_is_documented():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in fsr.__all__ if not (getattr(fsr, name) and f"{name}(" in page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    for line in re.findall(r"^(?:scripts/)?fsr (.*)", "".join(blocks(page, "sh")), re.M):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context("fsr", words)
