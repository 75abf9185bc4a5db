"""Time the workspace's grep against ripgrep, and the last page of a large source against the first.

The workspace is made of the text files under TEXTS, repeated up to the size asked for. The literals are
seeded draws from words that are on one line of TEXTS, so each is found once per repeat.
"""

import itertools
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from fsr_local.workspace.index import FileIndex

EXPRESSIONS = [r"\bdead ?lock(s|ed)?\b", r"(?i)power\s+loss|brownout", r"\d{4}-\d\d-\d\d", r"\p{Han}{30}"]


def milliseconds(work: Callable[[], object], runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def compare(index: FileIndex, root: Path, pattern: str) -> tuple[float, float]:
    """Our time and ripgrep's, after a check that both find the same lines."""
    command = ["rg", "--no-config", "-an", "--path-separator=/", "-e", pattern, "sources"]

    def ripgrep() -> bytes:
        return subprocess.run(command, cwd=root, capture_output=True).stdout

    expected = {tuple(line.split(":")[:2]) for line in ripgrep().decode().split("\n")[:-1]}
    if {(line.path, str(line.number)) for line in index.grep(pattern)} != expected:
        raise click.ClickException(f"{pattern} finds other lines than ripgrep does")
    return milliseconds(lambda: list(index.grep(pattern))), milliseconds(ripgrep)


def time_grep(root: Path, texts: list[bytes], size: int) -> None:
    (root / "sources").mkdir()
    written = 0
    for number, text in enumerate(itertools.cycle(texts)):
        written += (root / "sources" / f"{number}.md").write_bytes(text)
        if written >= size:
            break
    counts = Counter(word for text in texts[: number + 1] for word in re.findall(rb"[A-Za-z]{8,}", text))
    rare = random.Random(0).sample([word.decode() for word, count in counts.items() if count == 1], 30)
    with closing(FileIndex(root)) as index:
        first = milliseconds(lambda: list(index.grep(rare[0])), runs=1)
        print(f"{written / 1e6:.0f} MB in {number + 1} files; the first grep indexes it in {first:.0f} ms")
        times = [compare(index, root, word) for word in rare]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        ratios = sorted(theirs / ours for ours, theirs in times)
        print(f"{len(rare)} rare literals: median {ours:.2f} ms, ripgrep {theirs:.1f} ms")
        print(f"  times as fast: median {statistics.median(ratios):.1f}, worst {ratios[0]:.1f}")
        for pattern in EXPRESSIONS:
            print("{}: {:.1f} ms, ripgrep {:.1f} ms".format(pattern, *compare(index, root, pattern)))
    with closing(FileIndex(root)) as index:
        again = milliseconds(lambda: list(index.grep(rare[0])), runs=1)
        print(f"first grep after reopening, which checks every file's time: {again:.0f} ms")
    print(f"index size: {(root / '.fsr' / 'index.db').stat().st_size / written:.2f} times the text")


def time_pages(root: Path, texts: list[bytes], size: int) -> None:
    with (root / "large.md").open("wb") as file:
        while file.tell() < size:
            file.write(b"".join(texts)[: size - file.tell()])
    with closing(FileIndex(root)) as index:
        read = partial(index.read, "large.md", chars=4000)
        print(f"{size / 1e6:.0f} MB source: the first read splits it in {milliseconds(read, runs=1):.0f} ms")
        last = read().total_lines
        while last > 1 and read(last - 1).next is None:
            last -= 1
        for name, line in (("first", 1), ("last", last)):
            taken = milliseconds(partial(read, line), runs=200)
            print(f"  {name} page, {len(read(line).lines)} lines: {taken:.3f} ms")


@click.command(help=__doc__)
@click.argument("texts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--megabytes", default=200, help="The workspace's size; the large source is a quarter of it.")
def main(texts: Path, megabytes: int) -> None:
    files = sorted(file for file in texts.rglob("*") if file.suffix in (".md", ".rst", ".txt"))
    contents = [file.read_bytes() for file in files]
    if not any(contents):
        raise click.UsageError(f"{texts} holds no .md, .rst or .txt file with text.")
    for measure, size in ((time_grep, megabytes * 10**6), (time_pages, megabytes * 10**6 // 4)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), contents, size)


if __name__ == "__main__":
    main()
