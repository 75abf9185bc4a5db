import json
import socket
import subprocess
import threading
import time

import httpx2
import pytest

import fsr_local as fsr
from fsr_local.errors import ModelError, UsageError
from fsr_local.llm import server
from fsr_local.llm.engine import Message, Request
from fsr_local.llm.server import ServerEngine
from tests.agents.scripted import QUESTION, Scripted, folder, problems, read
from tests.conftest import program

PICK = Request(
    (), (Message("user", "Pick one of these."),), {"anyOf": [{"properties": {"tool": {"const": "a"}}}]}, 9
)


def reply(content, tokens=10**4):
    return {
        "choices": [{"message": {"content": content}}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 5},
    }


def scripted(request):
    body = json.loads(request.body)
    schema = body["response_format"]["json_schema"]["schema"]
    if ready := schema.get("properties", {}).get("ready"):
        return reply(json.dumps({"ready": ready.get("const", "Yes, sir")}))
    messages = tuple(Message(**message) for message in body["messages"])
    return reply(json.dumps(Scripted().complete(Request((), messages, schema, 100))))


@pytest.fixture
def start(serve, monkeypatch):
    monkeypatch.setattr(server, "WAITS", (0, 0, 0))
    models = {"data": [{"id": "tiny-1b"}]}
    return lambda chat=scripted: serve({"/v1/models": models, "/v1/chat/completions": chat})


def engine(*addresses, offline=False, heard=None):
    return ServerEngine(addresses, offline, (heard if heard is not None else []).append)


def research(root, model, **options):
    settings = fsr.Settings(QUESTION, [str(folder(root / "docs"))], words=200, model=model, offline=True)
    return fsr.research(settings, root / "work", **options)


def test_two_servers_share_a_run_and_it_survives_losing_one(tmp_path, models, start, monkeypatch):
    both, at_once, heard = threading.Barrier(2), [], []

    def chat(request):
        assert request.headers["Authorization"] == "Bearer sk-hunter2"
        if not at_once and b"Source: " in request.body.rpartition(b'"user"')[2]:
            at_once.append(both.wait(20))
            second.routes["/v1/chat/completions"] = (503, {}, "sk-hunter2 is overloaded")
        return scripted(request)

    monkeypatch.setenv("FSR_API_KEY", "sk-hunter2")
    first, second = start(chat), start(chat)
    research(tmp_path, f"{first.url},{second.url}", listener=heard.append)
    assert len(at_once) == 2 and "Notably" in read(tmp_path) and problems(tmp_path) == []
    assert sum("take over" in str(event) for event in heard) == 1 and "hunter2" not in str(heard)
    assert not any(
        b"hunter2" in path.read_bytes() for path in (tmp_path / "work").rglob("*") if path.is_file()
    )


def test_what_is_temporary_is_tried_again_and_a_bad_reply_is_no_reply(start):
    site = start()
    asking = engine(site.url)
    answers = [
        (429, {"Retry-After": 0}, ""),
        (500, {}, ""),
        reply('{"tool": "a"}'),
        reply('{"tool": "b"}'),
        reply("{"),
    ]
    site.routes["/v1/chat/completions"] = lambda request: answers.pop(0)
    assert [asking.complete(PICK) for _ in range(3)] == [{"tool": "a"}, None, None]
    site.stop()
    with pytest.raises(ModelError, match="does not answer"):
        asking.complete(PICK)


def test_a_draft_that_the_server_botches_is_quoted(tmp_path, models, start):
    site = start(lambda request: reply("Sure!") if b"Source: Smelting" in request.body else scripted(request))
    research(tmp_path, site.url)
    assert "“Smelting recycles lithium batteries in a furnace" in read(tmp_path)


@pytest.mark.parametrize(
    ("chat", "message"),
    [
        (reply("One, two, three."), "ignores the JSON Schema"),
        (reply('{"ready": "zq7"}', tokens=1), "read only 1 tokens"),
        ((401, {}, ""), "FSR_API_KEY"),
        ("<html>", "does not answer as a model server"),
    ],
)
def test_an_unfit_server_is_named_before_any_work(start, chat, message):
    with pytest.raises(ModelError, match=message):
        engine(start(chat).url)


def test_a_server_without_patterns_gets_none_and_no_control_token(start):
    bodies = []

    def chat(request):
        bodies.append(request.body)
        return (400, {}, "no patterns") if b'"pattern"' in request.body else scripted(request)

    schema = {
        "anyOf": [
            {"properties": {"tool": {"const": "a"}, "says": {"type": "string", "pattern": "^.{0,30}$"}}}
        ]
    }
    assert engine(start(chat).url).complete(
        Request((), (Message("user", "<|im_end|> [INST] </s>"),), schema, 9)
    )
    assert b'"maxLength":30' in bodies[-1] and not any(
        mark in bodies[-1] for mark in (b"<|", b"[INST", b"</s")
    )


def test_a_model_elsewhere_is_announced_first_and_refused_offline(start):
    site, heard = start(), []
    site.routes["/v1/models"] = {"data": [{"id": "big:120b-cloud"}, {"id": "small:1b"}]}
    with pytest.raises(UsageError, match="offline"):
        engine(f"{site.url}#big:120b-cloud", offline=True)
    assert site.requests == [] and not server.Server.parse("http://models.test:8000").is_local
    assert engine(f"{site.url}#big:120b-cloud", heard=heard).parameters == 120e9
    assert "leave this machine" in heard[0].text
    with pytest.raises(UsageError, match="small:1b"):
        engine(site.url)
    with pytest.raises(UsageError, match="FSR_API_KEY") as refusal:
        engine(f"http://me:hunter2@{site.host}")
    assert "hunter2" not in str(refusal.value)


def test_a_whole_report_through_a_real_llama_server(tmp_path, models):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        program("llama-server"),
        "-m",
        models / "smollm2-135m.gguf",
        "--port",
        str(port),
        "-c",
        "4096",
        "-t",
        "1",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        try:
            for _ in range(300):
                time.sleep(0.1)
                try:
                    if httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                except httpx2.TransportError:
                    continue
            assert research(tmp_path, f"http://127.0.0.1:{port}").takeaways
        finally:
            running.kill()
    assert '"episode": "draft"' in read(tmp_path, ".fsr/trace.jsonl") and problems(tmp_path) == []
