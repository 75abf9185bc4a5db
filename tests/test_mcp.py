"""The official client drives the server over stdio, on the real 135M model."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

import fsr_local as fsr
from fsr_local.api.engines import Given
from tests.agents.scripted import DOCUMENTS, QUESTION, Scripted, folder


def test_a_whole_run_and_no_reach_beyond_the_folders(tmp_path, models):
    docs = folder(tmp_path / "docs")
    other = folder(tmp_path / "docs-private", {"a.md": DOCUMENTS["risks.md"].replace("toxic", "zebra")})
    foreign = fsr.research(
        fsr.Settings(QUESTION, [str(other)], words=100), engines=Given(Scripted())
    ).workspace
    (foreign_hit, *_) = fsr.search("zebra")
    arguments = ["-m", "fsr_local", "mcp", "--docs", str(docs), "--model", "smollm2-135m", "--offline"]

    async def drive():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                assert not result.is_error, result.content
                return result.structured_content.get("result", result.structured_content)

            (hit, *_) = await call("search", query="furnace")
            assert "1,400" in (await call("read_source", source=hit["source"], start=hit["start"]))["text"]
            assert await call("search", query="zebra") == []
            started = await call("start_research", question=QUESTION, words=100, rounds=1)
            while (state := await call("follow_research", **started))["phase"] in ("waiting", "running"):
                pass
            assert state["phase"] == "done" and "## References" in state["report"]
            assert "[1]" in await call("ask", question="What may catch fire during transport?", **started)
            assert [each["workspace"] for each in await call("list_research")] == [started["workspace"]]
            for tool, given in [
                ("read_source", {"source": foreign_hit.source}),
                ("follow_research", {"workspace": foreign.name}),
                ("ask", {"workspace": foreign.name, "question": "What gas is released?"}),
                ("follow_research", {"workspace": str(foreign)}),
            ]:
                refused = await client.call_tool(tool, given)
                assert refused.is_error and "zebra" not in str(refused.content)

    asyncio.run(drive())
