"""Run one report, to see where its time goes. Then give its prompts to plain `Llama` with GBNF."""

import argparse
import json
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evaluation import show
from llama_cpp import Llama, LlamaGrammar

import fsr_local as fsr
from fsr_local.llm import encoders
from fsr_local.llm.engine import Request
from fsr_local.llm.llama import LlamaEngine
from fsr_local.settings import Settings

seconds: Counter[str] = Counter()
requests: list[Request] = []


def clocked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        requests.extend(each for each in arguments if isinstance(each, Request))
        started = time.perf_counter()
        result = function(*arguments)
        seconds[name] += time.perf_counter() - started
        return result

    return run


def simplified(schema: Any) -> Any:
    """Without the patterns for text, which GBNF cannot take. That only makes its work lighter."""
    if isinstance(schema, dict):
        return {key: simplified(value) for key, value in schema.items() if key != "pattern"}
    return [simplified(each) for each in schema] if isinstance(schema, list) else schema


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", type=Path)
    options.add_argument("docs")
    options.add_argument("question")
    arguments = options.parse_args()
    LlamaEngine.__init__ = clocked("loading", LlamaEngine.__init__)
    LlamaEngine.complete = clocked("model", LlamaEngine.complete)
    encoders._Network._run = clocked("encoders", encoders._Network._run)
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(arguments.question, [arguments.docs], words=400, model=str(arguments.model))
        clocked("run", fsr.research)(settings, Path(folder))
    outside = 1 - (seconds["loading"] + seconds["model"] + seconds["encoders"]) / seconds["run"]
    show(**seconds, outside=outside, calls=len(requests))

    cores = os.cpu_count()
    plain = Llama(str(arguments.model), n_ctx=2560, n_threads=cores, n_threads_batch=cores, verbose=False)
    started = time.perf_counter()
    for request in requests:
        plain.create_chat_completion(
            [vars(message) for message in request.preamble + request.messages],
            grammar=LlamaGrammar.from_json_schema(json.dumps(simplified(request.schema)), verbose=False),
            temperature=0,
            max_tokens=request.max_tokens,
        )
    spent = time.perf_counter() - started
    show(plain=spent, speedup=spent / seconds["model"])


if __name__ == "__main__":
    main()
