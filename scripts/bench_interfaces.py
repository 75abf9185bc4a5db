"""Time one question through each interface, with the command line before and after."""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2
from distributed import LocalCluster
from evaluation import fsr, show, timed
from mcp import Client, StdioServerParameters

PYTHON = (
    "import sys, fsr_local as f; f.research(f.Settings(sys.argv[1], sys.argv[2:3], words=int(sys.argv[3])))"
)


async def through_mcp(question: str, options: list[str]) -> None:
    command, *arguments = fsr("mcp", *options)
    async with Client(StdioServerParameters(command=command, args=arguments, env=dict(os.environ))) as client:
        started = (await client.call_tool("start_research", {"question": question})).structured_content
        state = {"phase": "running"}
        while state["phase"] != "done":
            state = (await client.call_tool("follow_research", started)).structured_content
            assert state["phase"] != "failed", state


def through_app(question: str, docs: str, options: list[str]) -> None:
    with subprocess.Popen(fsr("serve", *options), stdout=subprocess.PIPE, text=True) as app:
        url = app.stdout.readline().strip()
        with httpx2.Client(
            headers={"Origin": url.rsplit("/", 2)[0]}, trust_env=False, follow_redirects=True
        ) as client:
            page = client.post(f"{url}start", data={"question": question, "docs": docs})
            while "data-moving" in (shown := client.get(f"{page.url}/live").text):
                time.sleep(1)
        app.terminate()
    assert "Read the report" in shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs")
    parser.add_argument("question")
    parser.add_argument("--words", default="400")
    parser.add_argument("--server", help="the address of a model server with the same model")
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    options, out = ["--docs", given.docs, "--words", given.words], Path(tempfile.mkdtemp())
    (out / "questions").write_text(given.question, encoding="utf-8")
    batch = fsr("batch", str(out / "questions"), *options, "--out")
    timed(fsr("research", given.question, *options, "--words", "100"))
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        runs = {
            "cli": lambda: timed(fsr("research", given.question, *options)),
            "python": lambda: timed([sys.executable, "-c", PYTHON, given.question, given.docs, given.words]),
            "mcp": lambda: asyncio.run(through_mcp(given.question, options)),
            "app": lambda: through_app(given.question, given.docs, options),
            "batch": lambda: timed([*batch, str(out / "alone")]),
            "dask": lambda: timed([*batch, str(out / "dask"), "--scheduler", cluster.scheduler_address]),
            "server": lambda: timed(fsr("research", given.question, *options, "--model", given.server)),
        }
        for name in given.only or [*list(runs)[: None if given.server else -1], "cli"]:
            began = time.perf_counter()
            runs[name]()
            show(interface=name, seconds=time.perf_counter() - began)


if __name__ == "__main__":
    main()
