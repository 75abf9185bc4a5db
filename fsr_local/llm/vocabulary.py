"""From messages to tokens, by the model's own chat template. Text never becomes a control token."""

import ctypes
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import jinja2
import llama_cpp
from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab

from fsr_local.errors import ModelError
from fsr_local.llm.engine import Message

_SLOT = re.compile("\ue000(\\d+)\ue001")
_OPEN_THOUGHT = re.compile(r"<think>\s*$")


class Vocabulary:
    def __init__(self, model: llama_cpp.llama_model_p, template: str | None = None) -> None:
        vocab = llama_cpp.llama_model_get_vocab(model)
        assert vocab is not None
        self._vocab = vocab
        self.size = llama_cpp.llama_vocab_n_tokens(vocab)
        self._specials = self._find_specials()
        longest_first = sorted(self._specials, key=len, reverse=True)
        self._special = re.compile("(" + "|".join(map(re.escape, longest_first)) + ")")
        own = llama_cpp.llama_model_chat_template(model, None)
        self._formatter = Jinja2ChatFormatter(
            template or (own.decode() if own else CHATML_CHAT_TEMPLATE),
            eos_token=self._name(llama_cpp.llama_vocab_eos(vocab)),
            bos_token=self._name(llama_cpp.llama_vocab_bos(vocab)),
        )
        # An episode sends its earlier messages again at every step.
        self.plain = lru_cache(maxsize=256)(self._plain)

    @cached_property
    def guide(self) -> LLTokenizer:
        """The same vocabulary, for grammars. Slices only speed up masks, which we seldom compute."""
        return lltokenizer_from_vocab(self._vocab, slices=[])

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        """The tokens of a conversation, up to where the model's answer starts."""
        tokens: list[int] = []
        for index, part in enumerate(self._special.split(self._skeleton(messages))):
            if index % 2:
                tokens.append(self._specials[part])
            else:
                tokens += self.plain(_SLOT.sub(lambda slot: messages[int(slot[1])].content.strip(), part))
        start = llama_cpp.llama_vocab_bos(self._vocab)
        if llama_cpp.llama_vocab_get_add_bos(self._vocab) and tokens[0] != start:
            tokens.insert(0, start)
        return tokens

    def _skeleton(self, messages: Sequence[Message]) -> str:
        """The rendered template, with a numbered slot where each message's text belongs."""
        turns = [{"role": m.role, "content": f"\ue000{i}\ue001"} for i, m in enumerate(messages)]
        try:
            text = self._render(turns)
        except ModelError:
            if messages[0].role != "system":
                raise
            # Some templates, such as Gemma 2's, have no system role.
            joined = {"role": "user", "content": turns[0]["content"] + "\n\n" + turns[1]["content"]}
            text = self._render([joined, *turns[2:]])
        return text + "</think>\n\n" if _OPEN_THOUGHT.search(text) else text

    def _render(self, turns: list[dict[str, str]]) -> str:
        try:
            return self._formatter(messages=turns, enable_thinking=False, thinking=False).prompt  # type: ignore[arg-type]
        except (ValueError, jinja2.TemplateError) as error:
            raise ModelError(f"The model's chat template failed ({error}). Try another model.") from error

    def _plain(self, text: str) -> tuple[int, ...]:
        # llama.cpp finds tokens such as <think> even in plain text, so cut each after its first character.
        cuts = [0, *(found.start() + 1 for found in self._special.finditer(text)), len(text)]
        tokens: list[int] = []
        for start, end in pairwise(cuts):
            data = text[start:end].encode(errors="replace")
            found = (llama_cpp.llama_token * (len(data) + 2))()
            count = llama_cpp.llama_tokenize(self._vocab, data, len(data), found, len(found), False, False)
            tokens += found[:count]
        return tuple(tokens)

    def _find_specials(self) -> dict[str, int]:
        specials = {}
        marked = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
        for token in range(self.size):
            if (kind := llama_cpp.llama_vocab_get_attr(self._vocab, token)) & marked:
                name = self._name(token)
                # Runs of spaces are user-defined tokens in some vocabularies, and are ordinary text.
                if len(name) > 1 and (kind & llama_cpp.LLAMA_TOKEN_ATTR_CONTROL or name[0] in "<["):
                    specials[name] = token
        return specials

    def _name(self, token: int) -> str:
        if token < 0:
            return ""
        buffer = ctypes.create_string_buffer(256)
        length = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[:length].decode(errors="replace")
