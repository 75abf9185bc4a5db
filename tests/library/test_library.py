import hashlib
import os
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from fsr_local.errors import LibraryError, UsageError
from fsr_local.events import Counted, Notice
from fsr_local.library import Library, readers, update


@pytest.fixture
def library():
    with Library() as opened:
        yield opened


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    write(folder / "a.md", "zebrafish")
    write(folder / "sub" / "b.md", "quokka")
    return folder


def write(file, word):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"This is the note that tells of {word}.", encoding="utf-8")


def found(library, query, *folders):
    return sorted(hit.path.name for hit in library.search(query, folders, 10, fuse=False))


def counts(indexed):
    return indexed.read, indexed.unchanged, indexed.removed


def test_only_changed_files_are_read_and_no_stale_text_stays(library, docs):
    events = []
    assert counts(library.update(docs, listener=events.append)) == (2, 0, 0)
    assert events == [Counted("Reading docs", done, 2) for done in range(3)]
    assert counts(library.update(docs)) == (0, 2, 0)
    write(docs / "a.md", "axolotl")
    (docs / "sub/b.md").unlink()
    assert counts(library.update(docs)) == (1, 0, 1)
    assert found(library, "zebrafish quokka", docs) == []
    assert found(library, "axolotl", docs) == ["a.md"]
    with closing(sqlite3.connect(library.file)) as db:
        db.execute("INSERT INTO ranking (ranking, rank) VALUES ('integrity-check', 1)")


def test_a_source_keeps_its_id_while_its_text_stands(library, docs):
    library.update(docs)
    [hit] = library.search("quokka", [docs], 5)
    os.utime(hit.path, (0, 0))
    assert counts(library.update(docs)) == (1, 1, 0)
    source = library.source(hit.source)
    assert (source.location, source.language, source.text[hit.start : hit.end]) == (
        str(hit.path),
        "en",
        hit.text,
    )
    assert source.hash == hashlib.sha256(source.text.encode()).hexdigest()
    write(hit.path, "something else")
    library.update(docs)
    with pytest.raises(LibraryError, match="changed"):
        library.source(hit.source)


def test_new_readers_read_everything_again(library, docs, monkeypatch):
    library.update(docs)
    monkeypatch.setattr(readers, "VERSION", "next")
    assert counts(library.update(docs)) == (2, 0, 0)


def test_a_run_sees_only_its_folders(library, docs):
    write(docs.with_name("docs2") / "c.md", "quokka twins")
    shutil.copy(docs / "a.md", docs / "sub/copy of a.md")
    library.update(docs.with_name("docs2"))
    library.update(docs)
    assert counts(library.update(docs / "sub")) == (0, 2, 0)
    assert found(library, "quokka zebrafish", docs) == ["a.md", "b.md"]
    assert found(library, "quokka zebrafish", docs / "sub") == ["b.md", "copy of a.md"]
    assert found(library, "quokka zebrafish", docs / "sub", docs) == ["b.md", "copy of a.md"]
    assert found(library, "quokka") == []


def test_an_exclusion_lasts_and_spares_a_folder_given_by_name(library, docs):
    library.update(docs)
    library.update(docs / "sub")
    assert counts(library.update(docs, exclude=["sub/"])) == (0, 1, 1)
    assert counts(library.update(docs)) == (0, 1, 0)
    assert found(library, "quokka", docs) == []
    assert found(library, "quokka", docs / "sub") == ["b.md"]


def test_an_unplugged_drive_keeps_its_index(library, docs):
    library.update(docs)
    away = docs.rename(docs.with_name("away"))
    with pytest.raises(UsageError, match="no folder"):
        library.update(docs)
    docs.mkdir()  # A bare mount point.
    events = []
    assert counts(library.update(docs, listener=events.append)) == (0, 0, 0)
    assert [type(event) for event in events] == [Notice]
    assert found(library, "quokka", docs) == []
    docs.rmdir()
    away.rename(docs)
    assert counts(library.update(docs)) == (0, 2, 0)
    assert found(library, "quokka", docs) == ["b.md"]


def test_a_file_or_a_workspace_is_no_folder_of_documents(library, docs):
    (docs / ".fsr").mkdir()
    with pytest.raises(UsageError, match="is a file"):
        library.update(docs / "a.md")
    with pytest.raises(UsageError, match="is a workspace"):
        library.update(docs)
    assert library.folders() == []


def test_an_interrupted_update_keeps_its_finished_batches(library, docs, monkeypatch):
    def interrupt(event):
        if event.done == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(update, "_BATCH_PASSAGES", 1)
    with pytest.raises(KeyboardInterrupt):
        library.update(docs, listener=interrupt)
    assert counts(library.update(docs)) == (1, 1, 0)


def test_each_bad_pdf_is_named_on_every_run(library, tmp_path, evaluation):
    files = evaluation / "formats" / "files"
    shutil.copy(files / "pypdf-crazyones-pdfa.pdf", tmp_path / "good.PDF")
    shutil.copy(files / "pypdf-libreoffice-writer-password.pdf", tmp_path / "locked.pdf")
    (tmp_path / "truncated.pdf").write_bytes((tmp_path / "good.PDF").read_bytes()[:300])
    (tmp_path / "empty.pdf").touch()
    shutil.copy(files / "unstructured-loremipsum-flat.pdf", tmp_path / "scanned.pdf")
    first = library.update(tmp_path)
    reasons = {skipped.path.stem: skipped.reason for skipped in first.skipped}
    assert reasons.keys() - {"scanned"} == {"locked", "truncated", "empty"}
    assert "scanned" in reasons or first.read == 2  # Where OCR is installed.
    assert len(set(reasons.values())) == len(reasons)
    assert library.update(tmp_path).skipped == first.skipped
    assert [hit.page for hit in library.search("crazy misfits", [tmp_path], 1)] == ["page 1"]
    assert library.update(tmp_path, passwords=["openpassword"]).read == 1
    assert len(library.update(tmp_path).skipped) == len(reasons) - 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_and_python_files_are_only_documents(library, tmp_path, monkeypatch):
    names = [os.fsdecode(b"caf\xe9.txt"), "a\nb '%_*.txt", "pickle.py"]
    for name in names:
        write(tmp_path / name, f"quokka {name!a}")
    monkeypatch.chdir(tmp_path)
    library.update(tmp_path)
    assert found(library, "quokka", tmp_path) == sorted(names)
    assert library.update(tmp_path).unchanged == 3


def test_forgotten_text_is_gone_from_the_disk(library, docs, home, tmp_path):
    write(docs / "sub/xylophone.md", "wombat")
    library.update(docs)
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    [hit] = library.search("quokka", [docs], 5)
    library.lend(str(hit.path), workspace)
    library.lend(str(hit.path), tmp_path / "deleted workspace")
    write(hit.path, "numbat")
    library.update(docs)
    with Library() as other:
        gone = library.forget(docs / "sub")
        assert found(other, "zebrafish numbat", docs) == ["a.md"]
        stored = b"".join(file.read_bytes() for file in home.iterdir() if not file.name.endswith("-shm"))
    assert (gone.documents, gone.workspaces, gone.within) == (2, (workspace,), docs)
    assert b"zebrafish" in stored
    assert not [word for word in (b"uokka", b"umbat", b"ombat", b"ylophon") if word in stored]
    assert hit.path.exists()
    library.forget(docs)
    with pytest.raises(UsageError, match="holds nothing"):
        library.forget(docs)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_only_the_owner_can_read_the_library(docs, tmp_path):
    with Library(tmp_path / "new") as library:
        library.update(docs)
        files = [library.file.parent, *library.file.parent.iterdir()]
        assert {file.stat().st_mode & 0o077 for file in files} == {0}


def test_a_newer_library_is_refused_untouched(home):
    file = home / "library.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    content = file.read_bytes()
    with pytest.raises(LibraryError, match="newer"):
        Library()
    assert file.read_bytes() == content


def test_several_runs_at_once(docs):
    def run(_):
        with Library() as library:
            library.update(docs)
            return [
                Path(library.source(hit.source).location).name for hit in library.search("quokka", [docs], 5)
            ]

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(run, range(4))) == [["b.md"]] * 4
