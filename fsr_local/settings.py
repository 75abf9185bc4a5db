"""What a piece of research is asked for with."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Any

from fsr_local.errors import UsageError

LONGEST_QUESTION = 2000
WORDS, ROUNDS = range(100, 20_001), range(1, 51)
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


@dataclass(frozen=True)
class Settings:
    """Each field is an option of `fsr research`. They are kept in the workspace for later runs."""

    question: str
    docs: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    words: int = 1500
    rounds: int = 3
    language: str = ""
    asked_in: str = ""
    """The question's language, which a run finds out. `language` is the report's."""
    model: str = ""
    offline: bool = False
    web: bool = False
    """Whether to use the web beside `docs`. Without `docs` it is always used."""
    search: str = "duckduckgo"
    region: str = ""
    since: str = ""
    site: list[str] = field(default_factory=list)
    allow_host: list[str] = field(default_factory=list)
    proxy: str = field(default="", repr=False)

    @property
    def uses_web(self) -> bool:
        return self.web or not self.docs

    @property
    def kiwix(self) -> bool:
        return self.search.lower().endswith(".zim")

    def checked(self) -> "Settings":
        """The same with the question on one line, or an error that names what is wrong."""
        usual = Settings("")
        for name in (each.name for each in fields(self)):
            value, kind = getattr(self, name), type(getattr(usual, name))
            if type(value) is not kind or (kind is list and not all(type(item) is str for item in value)):
                wanted = {list: "a list of texts", str: "text", int: "a whole number", bool: "true or false"}
                raise UsageError(f"{name} must be {wanted[kind]}.")
        for name, allowed in (("words", WORDS), ("rounds", ROUNDS)):
            if getattr(self, name) not in allowed:
                raise UsageError(f"{name} must be from {allowed[0]} to {allowed[-1]:,}.")
        if not re.fullmatch("([a-z]{2})?", self.language):
            raise UsageError(f"{self.language!r} is not a language code. Give two letters, such as de or zh.")
        if not re.fullmatch("([a-z]{2}-[a-z]{2,3})?", self.region):
            raise UsageError(
                f"{self.region!r} is not a region. Give a country and a language, such as de-de."
            )
        if self.since and self.since not in DAYS:
            raise UsageError(f"since must be one of: {', '.join(DAYS)}.")
        if self.proxy and not re.fullmatch(r"(?:https?|socks5h?)://(?:\S+@)?[^\s/@]+/?", self.proxy):
            raise UsageError(
                "The proxy is not an address such as http://host:3128 or socks5://127.0.0.1:9050."
            )
        for host in self.site + self.allow_host:
            if not re.fullmatch(r"(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?", host):
                raise UsageError(f"{host!r} is not a host. Give a bare name, such as example.org.")
        return replace(self, question=one_question(self.question))

    def updated(self, **changes: Any) -> "Settings":
        """With those changes that are not None."""
        return replace(
            self, **{name: value for name, value in changes.items() if value is not None}
        ).checked()

    def without_secrets(self) -> "Settings":
        return replace(self, proxy=re.sub(r"//.*@", "//", self.proxy))


def one_question(text: str) -> str:
    if len(text) > LONGEST_QUESTION:
        raise UsageError(f"The question has more than {LONGEST_QUESTION} characters. Shorten it.")
    if not any(map(str.isalnum, text)):
        raise UsageError("The question is empty. Say what to research, in quotation marks.")
    return " ".join(text.encode(errors="replace").decode().split())
