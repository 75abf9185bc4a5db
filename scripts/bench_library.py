"""Measure the library: ranking quality, indexing speed, and growth with size.

python scripts/bench_library.py scifact FOLDER    (corpus.jsonl, queries.jsonl, qrels.tsv)
python scripts/bench_library.py xquad FOLDER      (xquad.<language>.json)
python scripts/bench_library.py speed FOLDER      (text files)
python scripts/bench_library.py scale FOLDER --documents 100000
"""

import contextlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import click
import psutil

from fsr_local.library import Library
from fsr_local.text.language import language_of

FOLDER = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
DOCUMENT_BYTES = 10_000


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


def records(file: Path) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(folder: Path, texts: dict[str, str]) -> Path:
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def run(home: Path, *arguments: object) -> tuple[float, float, float]:
    """Run a module. Returns its seconds, its CPU seconds, and the peak megabytes of all its processes."""
    before, began, peak = sum(os.times()[2:4]), time.perf_counter(), 0
    command = [sys.executable, "-m", *map(str, arguments)]
    environment = os.environ | {"FSR_HOME": str(home)}
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(subprocess.run, command, env=environment, capture_output=True, check=True)
        while wait([running], timeout=0.25).not_done:
            with contextlib.suppress(psutil.Error):
                processes = psutil.Process().children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in processes))
        running.result()
    return time.perf_counter() - began, sum(os.times()[2:4]) - before, peak / 1e6


@main.command()
@FOLDER
@click.pass_obj
def scifact(scratch: Path, folder: Path) -> None:
    """nDCG@10 over abstracts, each ranked by its best passage."""
    corpus = records(folder / "corpus.jsonl")
    docs = write(scratch / "docs", {f"{d['_id']}.md": f"# {d['title']}\n\n{d['text']}" for d in corpus})
    queries = {query["_id"]: query["text"] for query in records(folder / "queries.jsonl")}
    relevant = defaultdict(set)
    for line in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        query, document, _ = line.split("\t")
        relevant[query].add(document)
    with Library(scratch / "home") as library:
        library.update(docs)
        for fuse in (False, True):
            scores = []
            for query, right in relevant.items():
                hits = library.search(queries[query], [docs], 30, fuse=fuse)
                top = list(dict.fromkeys(hit.path.stem for hit in hits))[:10]
                gain = sum(1 / math.log2(rank) for rank, name in enumerate(top, 2) if name in right)
                scores.append(gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(right), 10))))
            print(f"{'fused' if fuse else 'BM25'}: nDCG@10 {statistics.mean(scores):.3f}")


@main.command()
@FOLDER
@click.option("--fuse", is_flag=True, help="Use the encoders that are on disk.")
@click.pass_obj
def xquad(scratch: Path, folder: Path, fuse: bool) -> None:
    """How often a question's paragraph is in the top five passages, and its language is told right."""
    for file in sorted(folder.glob("xquad.*.json")):
        language = file.suffixes[0][1:]
        articles = json.loads(file.read_text(encoding="utf-8"))["data"]
        paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
        # A file's name counts as its title, so it must not be a number that a question might hold.
        named = {f"{n + 10**8}.txt": paragraph for n, paragraph in enumerate(paragraphs)}
        docs = write(scratch / language, {name: paragraph["context"] for name, paragraph in named.items()})
        questions = [(name, qa["question"]) for name, paragraph in named.items() for qa in paragraph["qas"]]
        with Library(scratch / "home") as library:
            library.update(docs)
            found = statistics.mean(
                name in [hit.path.name for hit in library.search(question, [docs], 5, fuse=fuse)]
                for name, question in questions
            )
        told = statistics.mean(language_of(question) == language for _, question in questions)
        print(f"{language}: top five {found:.3f}, language of the question alone {told:.3f}")


@main.command()
@FOLDER
@click.option("--repeats", default=3)
@click.pass_obj
def speed(scratch: Path, folder: Path, repeats: int) -> None:
    """`fsr index`, first and again, beside sqlite-utils' plain import with FTS. Medians."""
    times = defaultdict(list)
    for n in range(repeats):
        home, plain = scratch / f"home{n}", scratch / f"plain{n}.db"
        insert = run(home, "sqlite_utils", "insert-files", plain, "files", folder, "--text", "--silent")
        enable = run(home, "sqlite_utils", "enable-fts", plain, "files", "content_text")
        times["sqlite-utils"].append((insert[0] + enable[0], insert[1] + enable[1]))
        times["first"].append(run(home, "fsr_local", "index", folder)[:2])
        times["again"].append(run(home, "fsr_local", "index", folder)[:2])
    seconds = {}
    for name, runs in times.items():
        seconds[name], cpu = map(statistics.median, zip(*runs, strict=True))
        print(f"{name}: {seconds[name]:.2f} s ({cpu:.2f} s of CPU)")
    print(f"first / sqlite-utils: {seconds['first'] / seconds['sqlite-utils']:.2f}")
    print(f"again / first: {seconds['again'] / seconds['first']:.3f}")


@main.command()
@FOLDER
@click.option("--documents", default=10_000, help="How many of 10 kB; a tenth as many is run first.")
@click.pass_obj
def scale(scratch: Path, folder: Path, documents: int) -> None:
    """Index and search documents made of paragraphs drawn from the folder's text files."""
    texts = (file.read_text(encoding="utf-8", errors="replace") for file in sorted(folder.rglob("*.txt")))
    paragraphs = [part for text in texts for part in text.split("\n\n") if 100 < len(part) < 1000]
    chance = random.Random(0)
    each = round(DOCUMENT_BYTES / statistics.mean(map(len, paragraphs)))
    queries = [" ".join(paragraph.split()[:10]) for paragraph in chance.sample(paragraphs, 20)]
    for count in (documents // 10, documents):
        docs, home = scratch / f"docs{count}", scratch / f"home{count}"
        for start in range(0, count, 100):
            names = (f"{n}.txt" for n in range(start, min(start + 100, count)))
            write(docs / str(start), {name: "\n\n".join(chance.sample(paragraphs, each)) for name in names})
        size = sum(file.stat().st_size for file in docs.rglob("*.txt")) / 1e6
        seconds, cpu, peak = run(home, "fsr_local", "index", docs)
        again = run(home, "fsr_local", "index", docs)[0]
        print(f"{count:,} documents, {size:.0f} MB: {seconds:.1f} s ({cpu:.1f} s of CPU), peak {peak:.0f} MB")
        with Library(home) as library:
            print(f"  again {again:.2f} s, library {library.file.stat().st_size / 1e6:.0f} MB")
            for fuse in (False, True):
                waits = []
                for query in queries:
                    began = time.perf_counter()
                    library.search(query, [docs], 10, fuse=fuse)
                    waits.append(time.perf_counter() - began)
                name = "fused" if fuse else "BM25"
                print(f"  {name} search: median {statistics.median(waits):.3f} s, slowest {max(waits):.3f} s")


if __name__ == "__main__":
    main()
