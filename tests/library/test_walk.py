import os
import sys
from pathlib import Path

import pytest

from fsr_local.errors import UsageError
from fsr_local.library.walk import Walk

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("text")


def walked(folder, *exclude):
    walk = Walk(folder, exclude, folder / "own")
    return sorted(Path(path).relative_to(folder).as_posix() for path, _ in walk), walk


def test_hidden_files_clutter_and_our_own_folders_are_left_out(tmp_path):
    make(tmp_path, ".env", ".git/config", "~$draft.docx", "Thumbs.db", "node_modules/a.js", "own/library.db")
    make(tmp_path, "old/.fsr/settings.json", "old/report.md", "me/.fsr/library.db", "me/NOTES", "a b.TXT")
    found, walk = walked(tmp_path)
    assert found == ["a b.TXT", "me/NOTES"]
    assert (walk.left_out, walk.skipped) == (8, [])


def test_the_nearest_gitignore_decides_and_exclude_overrules_it(tmp_path):
    make(tmp_path, "a.log", "a.md", "build/x.md", "sub/keep.log", "sub/b.log", "sub/a.md", "sub/too.log")
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf*.log\r\n!\r\nbad\\\r\n\xff\r\nbuild/\r\n/a.md\r\n")
    (tmp_path / "sub/.gitignore").write_text("!keep.log\n!too.log\n")
    assert walked(tmp_path, "too.*")[0] == ["sub/a.md", "sub/keep.log"]


def test_the_enclosing_repository_counts_unless_it_hides_the_whole_folder(tmp_path):
    make(tmp_path, ".git/HEAD", "docs/secret.txt", "docs/guide.txt", "data/a.txt", "raw/b.txt")
    (tmp_path / ".gitignore").write_text("docs/secret.txt\ndata/\nraw/*\n")
    assert [walked(tmp_path / name)[0] for name in ("docs", "data", "raw")] == [
        ["guide.txt"],
        ["a.txt"],
        ["b.txt"],
    ]


def test_a_malformed_exclude_is_refused(tmp_path):
    with pytest.raises(UsageError, match="--exclude"):
        walked(tmp_path, "bad\\")


@posix
def test_links_are_not_followed_and_pipes_not_opened(tmp_path):
    make(tmp_path, "docs/a.txt", "outside/secret.txt")
    docs = tmp_path / "docs"
    for name, target in {
        "loop": ".",
        "twin": "a.txt",
        "out": "../outside",
        "self": "self",
        "gone": "x",
    }.items():
        (docs / name).symlink_to(target)
    os.mkfifo(docs / "pipe")
    found, walk = walked(docs)
    assert found == ["a.txt"]
    reasons = {skipped.path.name: skipped.reason for skipped in walk.skipped}
    assert reasons.keys() == {"out", "self", "gone", "pipe"}
    assert "out of the folder" in reasons["out"]
