"""The ReAct loop that both agents run on."""

import json
import threading
import time
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from fsr_local.agents.schemas import words
from fsr_local.llm.engine import Engine, Message, Request, Schema

_MOST_REFUSALS = 3
# Tokens for a chat template's marks around one message.
_MESSAGE_OVERHEAD = 12


class RefusedError(Exception):
    """A call was well formed but cannot be carried out. The model is told why."""


@dataclass(frozen=True)
class Tool:
    """A function that returns an observation, and the values that its arguments may take right now."""

    run: Callable[..., str]
    arguments: dict[str, Schema] = field(default_factory=dict)
    repeatable: bool = False


class Episode(ABC):
    """One short task, begun with a fresh context. It ends when it offers no more tools."""

    prompt: str
    steps: int
    reply_tokens = 120
    thinks = False
    remembers = True
    """Whether a step sees the earlier ones. A small model is slowed by them, and copies its own mistakes."""
    finished = False

    @abstractmethod
    def opening(self) -> str: ...

    @abstractmethod
    def tools(self) -> list[Tool]: ...

    def finish(self) -> str:
        self.finished = True
        return "Done."


@dataclass
class Loop:
    engine: Engine
    record: Callable[[dict[str, Any]], None]
    _turn: threading.Lock = field(default_factory=threading.Lock)
    """Held by an episode except while it waits for the model, so that tools never run at the same time."""

    def run_all(self, episodes: Sequence[Episode]) -> None:
        """Run independent episodes, as many at once as the engine can serve."""
        if self.engine.width == 1:
            for episode in episodes:
                self.run(episode)
            return
        with ThreadPoolExecutor(self.engine.width) as threads:
            list(threads.map(self.run, episodes))

    def run(self, episode: Episode) -> None:
        with self._turn:
            self._run(episode)

    def _ask(self, request: Request) -> dict[str, Any] | None:
        self._turn.release()
        try:
            return self.engine.complete(request)
        finally:
            self._turn.acquire()

    def _run(self, episode: Episode) -> None:
        messages = [Message("user", episode.opening())]
        made: list[dict[str, Any]] = []
        refusals = 0
        for _ in range(episode.steps):
            tools = {} if episode.finished else {tool.run.__name__: tool for tool in episode.tools()}
            if refusals == _MOST_REFUSALS or tools.keys() <= {"finish"}:
                return
            started = time.perf_counter()
            schema = _schema(tools, episode.thinks)
            preamble = _preamble(episode.prompt)
            shown = self._fit(preamble, messages, episode.reply_tokens)
            if not (reply := self._ask(Request(preamble, shown, schema, episode.reply_tokens))):
                return
            call = {key: value for key, value in reply.items() if key != "thought"}
            tool = tools[call["tool"]]
            try:
                if call in made and not tool.repeatable:
                    raise RefusedError("You already made that call.")
                made.append(call)
                observation = tool.run(**{name: call[name] for name in tool.arguments})
            except RefusedError as error:
                refusals += 1
                observation = f"Refused. {error}"
            step = {"episode": episode.prompt, "saw": messages[-1].content, "offered": list(tools)}
            self.record(step | {"call": reply, "seconds": round(time.perf_counter() - started, 2)})
            said = Message("assistant", json.dumps(reply, ensure_ascii=False))
            earlier = [*messages, said] if episode.remembers else []
            messages = [*earlier, Message("user", observation)]

    def _fit(self, preamble: tuple[Message, ...], messages: list[Message], reply: int) -> tuple[Message, ...]:
        """The opening and the latest steps that the context has room for. An overlong message is cut."""

        def size(some: list[Message]) -> int:
            return sum(self.engine.count(message.content) + _MESSAGE_OVERHEAD for message in some)

        # A reply that reaches its cap may take as many tokens again to close.
        room = self.engine.context - size(list(preamble)) - 2 * reply
        while size(messages) > room and len(messages) > 3:
            # Half at a time, since whatever follows a cut must be read again.
            del messages[1 : 1 + 2 * max(1, len(messages) // 4)]
        while size(messages) > room:
            index = max(range(len(messages)), key=lambda i: len(messages[i].content))
            long = messages[index]
            messages[index] = Message(long.role, long.content[: len(long.content) * 3 // 4])
        return tuple(messages)


def _schema(tools: dict[str, Tool], thinks: bool) -> Schema:
    choices = []
    for name, tool in tools.items():
        fields = ({"thought": words(90)} if thinks else {}) | {"tool": {"const": name}} | tool.arguments
        choices.append(
            {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        )
    return {"anyOf": choices}


@cache
def _preamble(name: str) -> tuple[Message, ...]:
    """An episode's instructions and worked examples. They never vary, so an engine reads them only once."""
    prompt = tomllib.loads((files(__package__) / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
    messages = [Message("system", prompt["system"].strip())]
    for example in prompt["example"]:
        messages += [
            Message("user", example["saw"].strip()),
            Message("assistant", json.dumps(example["call"])),
        ]
    return tuple(messages)
