"""Time `fsr index` against markitdown on a folder of mixed files, assembled from the folders given.

python scripts/bench_readers.py --markitdown VENV/bin/python FOLDER...

VENV holds `markitdown[pdf,docx,pptx,xlsx]`. Both times include starting up. fsr builds its search index as
well; markitdown only converts, and writes nothing.
"""

import hashlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import zip_longest
from pathlib import Path

import click

SUFFIXES = (".csv", ".docx", ".epub", ".html", ".ipynb", ".md", ".pdf", ".pptx", ".py", ".txt", ".xlsx")
CONVERT = """
import pathlib, sys
from markitdown import MarkItDown
converter, failed = MarkItDown(), 0
for path in sorted(pathlib.Path(sys.argv[1]).iterdir())[int(sys.argv[2]) :: int(sys.argv[3])]:
    try:
        converter.convert(path)
    except Exception:
        failed += 1
print(failed, "failed")
"""


def assemble(sources: tuple[Path, ...], folder: Path, count: int) -> list[Path]:
    """Copy distinct files, taking each format in turn while it lasts."""
    by_suffix = defaultdict(list)
    for path in sorted(path for source in sources for path in source.rglob("*")):
        if path.suffix.lower() in SUFFIXES and path.is_file() and path.stat().st_size:
            by_suffix[path.suffix.lower()].append(path)
    for paths in by_suffix.values():
        random.Random(0).shuffle(paths)
    copies: dict[bytes, Path] = {}
    for path in (path for turn in zip_longest(*by_suffix.values()) for path in turn if path):
        if len(copies) == count:
            break
        digest = hashlib.sha256(path.read_bytes()).digest()
        if digest not in copies:
            copies[digest] = shutil.copyfile(path, folder / f"{len(copies):04}-{path.name}")
    return list(copies.values())


def timed(name: str, commands: list[list[str]], home: Path) -> float:
    """Run the commands side by side. Gives the seconds on the clock."""
    environment = os.environ | {"FSR_HOME": str(home), "ORT_DISABLE_TELEMETRY": "1"}
    before, began = os.times(), time.perf_counter()
    running = [
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        for command in commands
    ]
    outputs = [process.communicate()[0] for process in running]
    wall, after = time.perf_counter() - began, os.times()
    if any(process.returncode for process in running):
        raise click.ClickException(f"{name} failed. Run it alone to see why.")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    summary = "; ".join(output.splitlines()[-1].rpartition(": ")[2] for output in outputs)
    click.echo(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU ({summary})")
    return wall


@click.command(help=__doc__)
@click.argument("sources", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--markitdown", "python", required=True, type=click.Path(True), help="A Python that has it.")
@click.option("--files", default=1000, show_default=True, help="How many files to assemble.")
@click.option("--jobs", default=1, show_default=True, help="How many markitdown processes share the files.")
def main(sources: tuple[Path, ...], python: str, files: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "files"), Path(scratch, "home")
        folder.mkdir()
        paths = assemble(sources, folder, files)
        kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(p.suffix.lower() for p in paths).most_common())
        click.echo(f"{len(paths)} files, {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB: {kinds}")
        ours = timed("fsr index", [[sys.executable, "-m", "fsr_local", "index", str(folder)]], home)
        shares = [[python, "-c", CONVERT, str(folder), str(job), str(jobs)] for job in range(jobs)]
        theirs = timed("markitdown", shares, home)
    click.echo(f"fsr is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
