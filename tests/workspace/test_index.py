import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.errors import UsageError, WorkspaceError
from fsr_local.workspace.index import FileIndex, Line, Page

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")


@pytest.fixture
def index(tmp_path):
    with closing(FileIndex(tmp_path)) as index:
        yield index


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_bytes(text.encode())


def places(lines):
    return [f"{line.path}:{line.number}" for line in lines]


def pages(index, path, chars):
    start = (1, 0)
    while start:
        yield (page := index.read(path, *start, chars=chars))
        start = page.next


@pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
@pytest.mark.parametrize("ignore_case", [False, True])
def test_same_lines_as_ripgrep(tmp_path, index, ignore_case):
    words = ["cell", "Cells", "батарея", "БАТАРЕИ", "电池", "电池回收", "STRAẞE", "straße", "ΟΔΟΣ", "οδος"]
    words += ["İstanbul", "3.10", "3x10", '"AND"', "٣٤", "a\0bcd", "\n", "\n", "\n\n", "\r\n", "\f", "\u2028"]
    for seed in range(len(words)):
        draw = random.Random(seed)
        text = " ".join(draw.choices([*draw.sample(words, 4), "\n"], k=seed * 150))
        write(tmp_path, f"sources/{seed:02}.md", "\ufeff" * (seed % 2) + text)
    patterns = ["", "^$", "^ $", "cell $", r"\bcell\b", "Cells?", "батаре[яи]", r"\w{7}", "电池", "池回收"]
    patterns += ["straße", "οδοσ|3.10", "istanbul", r"3\.10", '"AND"', r"\d\d\s", r"\p{Han}{3}", "bcd"]
    patterns += [r"cell\s+cell", "^[^c]*$", "(?x) c e l l", "(?i)CELLS", "[[:upper:]]{4}", "^cell"]
    for pattern in patterns:
        command = ["rg", "--no-config", "-an", "--sort=path", "--path-separator=/", *["-i"] * ignore_case]
        output = subprocess.run([*command, "-e", pattern, "sources"], cwd=tmp_path, capture_output=True)
        expected = [line.removesuffix("\r") for line in output.stdout.decode().split("\n")[:-1]]
        found = index.grep(pattern, ignore_case=ignore_case)
        assert [f"{line.path}:{line.number}:{line.text}" for line in found] == expected, pattern


def test_grep_in_some_paths(tmp_path, index):
    for path in ("b.md", "a.md", "notes/c.md"):
        write(tmp_path, path, "one\ntwo")
    assert places(index.grep("two", ["notes/c.md", "a.md", "gone.md"])) == ["a.md:2", "notes/c.md:2"]
    assert not list(index.grep("two", []))


def test_bad_pattern_fails_at_the_call(index):
    with pytest.raises(UsageError):
        index.grep("(")


def test_nothing_is_done_until_it_is_needed(tmp_path, index):
    write(tmp_path, "a.md", "text")
    index.refresh()
    index.update("a.md")
    assert not (tmp_path / ".fsr").exists()


def test_update_is_believed_even_if_size_and_time_are_unchanged(tmp_path, index):
    write(tmp_path, "a.md", "old")
    assert places(index.grep("old")) == ["a.md:1"]
    time = (tmp_path / "a.md").stat().st_mtime_ns
    write(tmp_path, "a.md", "new")
    os.utime(tmp_path / "a.md", ns=(time, time))
    index.update("a.md")
    assert places(index.grep("old|new")) == places(index.grep("new")) == ["a.md:1"]
    (tmp_path / "a.md").unlink()
    index.update("a.md")
    assert not list(index.grep("new"))


def test_follows_a_persons_edits(tmp_path, index):
    for path in ("edited.md", "kept.md", "removed.md"):
        write(tmp_path, path, "word")
    assert len(list(index.grep("word"))) == 3
    write(tmp_path, "edited.md", "first\nword")
    write(tmp_path, "added.md", "word")
    (tmp_path / "removed.md").unlink()
    assert index.read("edited.md", chars=99).total_lines == 2
    index.refresh()
    assert places(index.grep("word")) == ["added.md:1", "edited.md:2", "kept.md:1"]


@posix
def test_covers_only_plain_visible_markdown(tmp_path):
    root = tmp_path / "workspace"
    for path in ("workspace/a.md", "workspace/.hidden/a.md", "workspace/a.txt", "outside/a.md"):
        write(tmp_path, path, "word")
    (root / "link.md").symlink_to(tmp_path / "outside/a.md")
    (root / "linked").symlink_to(tmp_path / "outside")
    (root / "loop.md").symlink_to("loop.md")
    (root / "folder.md").mkdir()
    refused = [".hidden/a.md", "a.txt", "link.md", "linked/a.md", "loop.md", "folder.md", "../outside/a.md"]
    with closing(FileIndex(root)) as index:
        for path in [*refused, str(tmp_path / "outside/a.md"), "", "gone.md", "a\0.md", "\udcff.md"]:
            index.update(path)
            with pytest.raises(UsageError, match="no Markdown file"):
                index.read(path, chars=9)
        assert places(index.grep("word")) == ["a.md:1"]
        assert {file.stat().st_mode & 0o777 for file in (root / ".fsr").iterdir()} == {0o600}


@pytest.mark.parametrize("damage", ["header", "pages", "PRAGMA user_version = 99", "DROP TABLE texts"])
def test_damaged_index_is_rebuilt(tmp_path, index, damage):
    write(tmp_path, "a.md", "word\n" * 5000)
    expected = list(index.grep("word"))
    index.close()
    file = tmp_path / ".fsr" / "index.db"
    if damage in ("header", "pages"):
        data, kept = file.read_bytes(), 0 if damage == "header" else 4096
        file.write_bytes(data[:kept] + b"x" * (len(data) - kept))
    else:
        with closing(sqlite3.connect(file)) as db:
            db.execute(damage)
    with closing(FileIndex(tmp_path)) as reopened:
        assert list(reopened.grep("word")) == expected


def test_no_place_for_the_index(tmp_path, index):
    write(tmp_path, ".fsr", "")
    with pytest.raises(WorkspaceError, match="Cannot index"):
        index.grep("word")


def test_pages_end_at_whole_lines(tmp_path, index):
    write(tmp_path, "a.md", "one\r\ntwo\r\nthree\r\n")
    assert index.read("a.md", chars=9) == Page([Line("a.md", 1, "one"), Line("a.md", 2, "two")], (3, 0), 3)
    assert index.read("a.md", 3, 2, chars=9) == Page([Line("a.md", 3, "ree")], None, 3)
    assert index.read("a.md", 10**30, chars=9) == Page([], None, 3)
    with pytest.raises(UsageError):
        index.read("a.md", 0, chars=9)


def test_two_megabyte_line_is_paged(tmp_path, index):
    long = "wörd " * 400_000 + "needle"
    write(tmp_path, "a.md", f"{long}\nend")
    parts = [line for page in pages(index, "a.md", 50_000) for line in page.lines]
    assert max(len(line.text) for line in parts) == 50_000
    assert "".join(line.text for line in parts) == long + "end"
    assert places(index.grep("d needle$")) == ["a.md:1"]


@given(st.lists(st.tuples(st.text("aé \0\f", max_size=3), st.integers(0, 1500))), st.integers(100, 5000))
def test_pages_add_up_to_the_file(tmp_path_factory, runs, chars):
    root, lines = tmp_path_factory.mktemp("pages"), [text * times for text, times in runs]
    write(root, "a.md", "".join(line + "\n" for line in lines))
    read = {}
    with closing(FileIndex(root)) as index:
        for page in pages(index, "a.md", chars):
            assert page.total_lines == len(lines)
            assert len("\n".join(line.text for line in page.lines)) <= chars
            for line in page.lines:
                read[line.number] = read.get(line.number, "") + line.text
    assert read == dict(enumerate(lines, 1))
