"""The engine that asks model servers, through the OpenAI-style API that Ollama, vLLM and others share."""

import ipaddress
import json
import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import fastjsonschema
import httpx2

from fsr_local.errors import ModelError, UsageError
from fsr_local.events import Listener, Notice
from fsr_local.llm.engine import Message, Request, Schema, Usage, context_for

WAITS = (1.0, 4.0, 15.0)
# A server may load its model, or serve others, before it answers.
_TIMEOUT = httpx2.Timeout(300, connect=10)
_TEMPORARY = (408, 429, 500, 502, 503, 504)
_MOST_UNSOUND = 12
# A server reads its template's marks in any part of a prompt. With a space in it, a mark is text.
_MARK = re.compile(r"<(?=[|｜]|/?[\w.:-]{1,40}>|<SYS)|\[(?=/?[A-Z_]{3,20}\])")
_PROBE = {"type": "string", "pattern": r"^Yes, [^\x00-\x1f<\[\]\\?？]{1,9}$"}


@dataclass(eq=False)
class Server:
    """`--model` names one as URL or URL#model."""

    url: str
    model: str
    busy: int = 0
    last_used: float = 0
    takes_patterns: bool = True

    @classmethod
    def parse(cls, address: str) -> "Server":
        base, _, model = address.strip().partition("#")
        try:
            url = httpx2.URL(base)
        except httpx2.InvalidURL as error:
            raise UsageError("--model holds something that is not an address.") from error
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
            raise UsageError(
                "Give a server as http://host:port or http://host:port#model. A key goes in FSR_API_KEY."
            )
        return cls(base.rstrip("/") + "/v1" * (url.path == "/"), model)

    @property
    def is_local(self) -> bool:
        """Ollama passes the requests for its cloud models on."""
        return is_this_machine(httpx2.URL(self.url).host) and not re.search(r"[:-]cloud$", self.model)


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _BusyError(ModelError):
    """The server may answer later."""


class ServerEngine:
    """Each request goes to the server with the least to do. One that is lost leaves its work to the rest."""

    def __init__(self, addresses: Sequence[str], offline: bool, listener: Listener) -> None:
        self._servers = [Server.parse(address) for address in addresses]
        self.listener, self._offline, self._key = listener, offline, os.environ.get("FSR_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("FSR_API_KEY holds characters that a key cannot have.")
        self.usage, self.width = Usage(), len(self._servers)
        self._turn, self._unsound, self._told = threading.Lock(), 0, set[Server]()
        for server in self._servers:
            self._disclose(server)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # Text for a server of the user's own must not pass through a proxy that is set for the web.
        self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT, trust_env=False)
        sizes = []
        try:
            for server in list(self._servers):
                try:
                    sizes.append(self._meet(server))
                except _BusyError as error:
                    self._lose(server, error)
        except BaseException:
            self.close()
            raise
        self.parameters = min(parameters for parameters, _ in sizes)
        self.context = min(context_for(self.parameters), *(context for _, context in sizes))

    def count(self, text: str) -> int:
        """An estimate from above, since the API does not tokenize."""
        return len(text.encode()) // 3 + 1

    def complete(self, request: Request) -> dict[str, Any] | None:
        while True:
            with self._turn:
                server = min(self._servers, key=lambda each: (each.busy, each.last_used))
                server.busy, server.last_used = server.busy + 1, time.monotonic()
            try:
                reply = self._ask(server, request)
            except _BusyError as error:
                self._lose(server, error)
                continue
            finally:
                with self._turn:
                    server.busy -= 1
            self._unsound = 0 if reply else self._unsound + 1
            if self._unsound >= _MOST_UNSOUND:
                raise _ignores_schema(server)
            return reply

    def close(self) -> None:
        self._client.close()

    def _disclose(self, server: Server) -> None:
        if server.is_local or server in self._told:
            return
        if self._offline:
            raise UsageError(f"The model at {server.url} is not on this machine, and the run is offline.")
        self._told.add(server)
        self.listener(
            Notice(f"The question and text from your sources leave this machine, for {server.url}.")
        )

    def _meet(self, server: Server) -> tuple[int, int]:
        """Settle which model to ask, see that it obeys a schema, and give its parameters and context."""
        try:
            models = {entry["id"]: entry for entry in self._call(server, "models")["data"] or ()}
        except (KeyError, TypeError) as error:
            raise _not_a_server(server) from error
        if not server.model and len(models) == 1:
            (server.model,) = models
        if not (entry := models.get(server.model) or models.get(f"{server.model}:latest")):
            names = ", ".join(map(str, models))[:500] or "none"
            raise UsageError(f"Name a model that the server has, as {server.url}#NAME. It has: {names}.")
        self._disclose(server)
        schema = {"type": "object", "properties": {"ready": _PROBE}, "required": ["ready"]}
        probe = Request(
            (), (Message("user", "Count to three."),), schema | {"additionalProperties": False}, 40
        )
        try:
            server.takes_patterns = bool(self._ask(server, probe))
        except _BusyError:
            raise
        except ModelError:
            server.takes_patterns = False
        plain = Request((), probe.messages, probe.schema | {"properties": {"ready": {"const": "zq7"}}}, 40)
        if not (server.takes_patterns or self._ask(server, plain)):
            raise _ignores_schema(server)
        meta = entry.get("meta") or {}
        named = re.findall(r"(?<![\w.])(\d+(?:\.\d+)?)b\b", server.model.lower().replace("_", "-"))
        parameters = meta.get("n_params") or int(max(map(float, named), default=0) * 1e9)
        return parameters, meta.get("n_ctx") or entry.get("max_model_len") or context_for(parameters)

    def _ask(self, server: Server, request: Request) -> dict[str, Any] | None:
        messages = [
            {"role": message.role, "content": _MARK.sub(r"\g<0> ", message.content)}
            for message in request.preamble + request.messages
        ]
        schema = {"name": "call", "strict": True, "schema": _portable(request.schema, server.takes_patterns)}
        body = {"model": server.model, "messages": messages, "temperature": 0}
        # A server cannot close a reply at its cap, so the cap is generous. The schema bounds the length.
        body |= {
            "max_tokens": 3 * request.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        started = time.perf_counter()
        answer = self._call(server, "chat/completions", body)
        try:
            content, usage = answer["choices"][0]["message"]["content"], answer.get("usage") or {}
        except (LookupError, TypeError) as error:
            raise _not_a_server(server) from error
        read, words = (
            usage.get("prompt_tokens") or 0,
            sum(len(message["content"].split()) for message in messages),
        )
        if 0 < read < words:
            raise ModelError(
                f"{server.url} read only {read} tokens of a prompt of {words} words. Give its model a "
                "context of 4,096 tokens; for Ollama, set OLLAMA_CONTEXT_LENGTH."
            )
        self.usage.read += read
        self.usage.written += usage.get("completion_tokens") or 0
        self.usage.writing_seconds += time.perf_counter() - started
        try:
            reply: dict[str, Any] = fastjsonschema.validate(request.schema, json.loads(content))
        except (ValueError, TypeError):
            return None
        return reply

    def _call(self, server: Server, path: str, body: object = None) -> Any:
        # With others to turn to, one more try is enough.
        waits = list(WAITS[: 1 if self._servers[1:] else None])
        while True:
            wait = ""
            try:
                answer = self._client.request("POST" if body else "GET", f"{server.url}/{path}", json=body)
                if answer.is_success:
                    return answer.json()
                said = " ".join((answer.text.replace(self._key, "***") if self._key else answer.text).split())
                trouble, wait = (
                    f"answers HTTP {answer.status_code}: {said[:300]}",
                    answer.headers.get("Retry-After", ""),
                )
                if answer.status_code in (401, 403):
                    raise ModelError(
                        f"{server.url} refuses the key (HTTP {answer.status_code}). Set FSR_API_KEY."
                    )
                if answer.status_code not in _TEMPORARY:
                    raise ModelError(f"{server.url} {trouble}")
            except httpx2.RequestError as error:
                trouble = f"does not answer ({type(error).__name__})"
            except ValueError as error:
                raise _not_a_server(server) from error
            if not waits:
                raise _BusyError(f"{server.url} {trouble}.")
            time.sleep(max(waits.pop(0), min(int(wait), 60) if wait.isdecimal() else 0))

    def _lose(self, server: Server, error: _BusyError) -> None:
        with self._turn:
            if self._servers == [server]:
                raise ModelError(f"{error} Start it, and try again: finished work is kept.") from error
            if server in self._servers:
                self._servers.remove(server)
                self.listener(Notice(f"{error} The other servers take over."))


def _portable(schema: Any, patterns: bool) -> Any:
    """Servers match a pattern against the raw JSON, where a quotation mark ends the string."""
    if isinstance(schema, list):
        return [_portable(each, patterns) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") != "string" or "pattern" not in schema:
        return {key: _portable(value, patterns) for key, value in schema.items()}
    longest = int(re.findall(r"(\d+)\}", schema["pattern"])[-1])
    limit: Schema = (
        {"pattern": schema["pattern"].replace("[^", '[^"')} if patterns else {"maxLength": longest}
    )
    return {"type": "string"} | limit


def _not_a_server(server: Server) -> ModelError:
    return ModelError(f"{server.url} does not answer as a model server does. Check the address and its path.")


def _ignores_schema(server: Server) -> ModelError:
    return ModelError(
        f"{server.url} ignores the JSON Schema, or {server.model} thinks before it answers. "
        "Upgrade the server, or use an instruction model without thinking."
    )
