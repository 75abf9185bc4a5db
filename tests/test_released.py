"""What each release wrote still opens. A release that changes a format adds a sample to released/."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.errors import LibraryError
from fsr_local.library import packs, pages, store
from fsr_local.workspace import files
from tests.agents.scripted import Scripted

RELEASED = Path(__file__).parent / "released"


def samples(kind, newest):
    return pytest.mark.parametrize(
        "sample", [RELEASED / f"{kind}-{n}.zip" for n in range(1, newest + 1)], ids=lambda path: path.stem
    )


@samples("workspace", files.FORMAT)
def test_a_workspace_verifies_exports_and_grows(sample, tmp_path, models):
    zipfile.ZipFile(sample).extractall(tmp_path)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    findings = fsr.verify(tmp_path)
    assert len(findings) > 8 and not any(finding.problem for finding in findings)
    assert fsr.status(tmp_path).report and "1,400" in fsr.export(tmp_path, "json").read_text(encoding="utf-8")
    assert fsr.resume(tmp_path, engines=Given(Scripted())).report.read_text(encoding="utf-8") == report
    (tmp_path / "report.md").write_text(
        report.replace("## References", "My remark.\n\n## References"), encoding="utf-8"
    )
    with (tmp_path / "outline.md").open("a") as outline:
        outline.write("- Operas in Venice\n")
    grown = fsr.resume(tmp_path, gather=False, engines=Given(Scripted())).report.read_text(encoding="utf-8")
    assert "My remark." in grown and "Operas in Venice" in grown
    assert [finding.sentence for finding in fsr.verify(tmp_path) if finding.problem] == ["My remark."]


@samples("library", store.FORMAT)
def test_a_library_keeps_its_folders_and_their_text(sample, home):
    zipfile.ZipFile(sample).extractall(home)
    assert [(each.documents, each.exclude) for each in fsr.holdings().folders] == [(3, ("*.tmp",))]
    assert "1,400" in fsr.search("furnace")[0].text


@samples("pages", pages.FORMAT)
def test_a_page_cache_keeps_its_pages(sample, home):
    zipfile.ZipFile(sample).extractall(home)
    assert fsr.search("furnace")[0].url.endswith("/smelting.md")


@samples("pack", packs.FORMAT)
def test_a_pack_unpacks(sample):
    packed = fsr.unpack(sample)
    assert (
        packed.pages == 3 and fsr.search("furnace")[0].url and fsr.search("furnace", packed.folders)[0].path
    )


def test_a_newer_page_cache_is_refused_untouched(home):
    with closing(sqlite3.connect(home / "pages.db")) as db:
        db.execute(f"PRAGMA user_version = {pages.FORMAT + 1}")
    before = (home / "pages.db").read_bytes()
    with pytest.raises(LibraryError, match="newer fsr"):
        fsr.holdings()
    assert (home / "pages.db").read_bytes() == before
