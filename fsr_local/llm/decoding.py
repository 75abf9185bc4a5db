"""Greedy decoding under a JSON Schema, in as few passes through the model as possible."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from fsr_local.errors import ModelError
from fsr_local.llm.engine import Schema

Logits = NDArray[np.float32]

# llama.cpp multiplies four tokens at a time on a CPU, so a pass is filled up to a multiple of four.
_PASS = 4
_LONGEST_MATCH = 6
_CLOSERS = ('"', "]", "}", ".", ",")


class Network(Protocol):
    """The model's weights and its cache of the tokens read so far."""

    can_rewind: bool

    def advance(self, tokens: Sequence[int], outputs: int) -> Logits:
        """Read the tokens, and give the logits that follow each of the last `outputs` of them."""

    def rewind(self, count: int) -> None:
        """Forget the last tokens read."""


def decode(
    network: Network, guide: LLTokenizer, schema: Schema, prompt: Sequence[int], unread: int, max_tokens: int
) -> list[int]:
    """The tokens of a reply. The network has read all but the last `unread` tokens of the prompt.

    Tokens that the schema forces are never sampled, and tokens guessed from the prompt are tested in the
    same pass. After `max_tokens` the reply is closed as soon as the schema allows.
    """
    matcher = _matcher(guide, schema)
    history = list(prompt)
    pending = history[len(history) - unread :]
    while not matcher.is_stopped():
        spent = len(history) - len(prompt) >= max_tokens
        certain = matcher.compute_ff_tokens() or (_closer(matcher, guide) if spent else [])
        if certain:
            matcher.consume_tokens(certain)
            history += certain
            pending += certain
            continue
        draft = _draft(history, len(pending)) if network.can_rewind and not spent else []
        draft = draft[: matcher.validate_tokens(draft)]
        accepted = 0
        for logits in network.advance(pending + draft, len(draft) + 1):
            token = _best_allowed(matcher, logits)
            matcher.consume_token(token)
            history.append(token)
            if accepted == len(draft) or token != draft[accepted] or matcher.is_stopped():
                break
            accepted += 1
        network.rewind(len(draft) - accepted)
        pending = history[-1:]
    if matcher.is_error():
        raise ModelError(f"The grammar for a tool call failed: {matcher.get_error().splitlines()[0]}")
    return history[len(prompt) :]


def _matcher(guide: LLTokenizer, schema: Schema) -> LLMatcher:
    grammar = LLMatcher.grammar_from_json_schema(
        schema,
        overrides={
            "item_separator": ", ",
            "key_separator": ": ",
            "whitespace_flexible": False,
            "json_allowed_escapes": '"\\',
        },
    )
    return LLMatcher(guide, grammar, log_level=0)


def _best_allowed(matcher: LLMatcher, logits: Logits) -> int:
    best = int(logits.argmax())
    if matcher.validate_tokens([best]):
        return best
    # The mask costs a walk through the vocabulary, so it is made only when the model's choice is refused.
    allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), dtype=np.uint8))
    return int(allowed[logits[allowed].argmax()])


def _closer(matcher: LLMatcher, guide: LLTokenizer) -> list[int]:
    candidates = (guide.greedy_tokenize(closer) for closer in _CLOSERS)
    return next((tokens for tokens in candidates if matcher.validate_tokens(tokens)), [])


def _draft(history: list[int], pending: int) -> list[int]:
    """Guess the next tokens: what followed the latest of the longest earlier matches of the last tokens."""
    tokens = np.array(history)
    ends = np.flatnonzero(tokens[:-1] == tokens[-1])
    length = 1
    while length < _LONGEST_MATCH:
        longer = ends[(ends >= length) & (tokens[ends - length] == tokens[-1 - length])]
        if not longer.size:
            break
        ends, length = longer, length + 1
    # A full pass costs as much as two single tokens. A guess from one token, or a longer one, does not pay.
    if not ends.size or length == pending == 1:
        return []
    start = int(ends[-1]) + 1
    return history[start : start + -pending % _PASS]
