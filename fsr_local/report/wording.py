"""A text as the check reads it: words with their stems, cues, clauses and numbers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from fsr_local.report.lexicon import HAN, Lexicon, lexicon
from fsr_local.text.terms import terms

CITATION_MARK = re.compile(r" ?\[ ?\d{1,4}(?: ?[,;–-] ?\d{1,4})* ?\]")
_LETTER = rf"[^\W\d_{HAN}]"
_TOKEN = re.compile(
    rf"""(?P<number>(?:(?<![^\s(=:`{HAN}])(?<!\d[ ])-)?
        (?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)*)
    |(?P<han>[{HAN}])
    |(?P<word>_*{_LETTER}[^\W{HAN}]*(?:\+\+|\#)?)
    |(?P<sign>[%$€£₽°×<>~])
    |(?P<stop>[.!?](?=[ ]+[A-ZА-Я])|[。!?](?=[{HAN}]))
    |(?P<pause>[,;:()|—–]|[ ]-+[ ])""",
    re.X,
)
_REWRITES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"\b(?:ca ?n't|cannot)", "can not"),
        (r"\bwo ?n't", "will not"),
        (r" ?n't\b", " not"),
        (r"\b(non)-", r"\1"),
        (r"'(?:s|re|ve|ll|d|m)\b", ""),
        (r":[a-z]+:(?=`)", ""),  # A reStructuredText role.
        (r"\bu\.s\.(?:a\.)?|\b(?-i:US)\b(?!\$)", "USA"),
        (r"百分之([\d.零一二三四五六七八九十百]+)", r"\1%"),
    ]
]
_SPACED_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_LOOKALIKES = str.maketrans("‘’“”„«»「」−ёЁ", '\'\'"""""""-еЕ')
_LONGEST_PHRASE = 4
_CURRENCIES = frozenset("$€£")
_FUNCTIONAL = frozenset(
    "filler negation hedge limit condition cause joint coordinator passive anaphor about".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stem: str
    tags: frozenset[str]
    sentence: int
    clause: int
    content: bool = False
    name: bool = False
    value: str = ""
    unit: str = ""

    def tagged(self, kind: str) -> set[str]:
        """What follows `kind:` in its tags."""
        return {tag.partition(":")[2] for tag in self.tags if tag.startswith(kind + ":")}

    def has(self, *cues: str) -> bool:
        return not self.tags.isdisjoint(cues)

    @property
    def meanings(self) -> set[str]:
        """Two words match when they share one of these."""
        return {self.stem, *(tag for tag in self.tags if tag.startswith(("sense:", "pole:", "unit:")))}


def plain(text: str) -> str:
    """The text on one line, with one spelling of each quotation mark, digit and ligature."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).split())


def tidy(text: str) -> str:
    """Plain text without citation marks or contractions."""
    text = CITATION_MARK.sub("", plain(text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def read(texts: Sequence[str], language: str) -> list[Word]:
    """The words of several texts. No sentence or clause runs from one text into the next."""
    known = lexicon(language)
    words: list[Word] = []
    sentence = clause = 0
    for text in map(tidy, texts):
        if known.decimal_comma:
            text = _DECIMAL_COMMA.sub(".", _SPACED_THOUSANDS.sub("", text))
        opening = True
        for kind, token, tags in _tokens(text, known):
            sentence += kind == "stop"
            clause += kind in ("stop", "pause") or "joint" in tags
            if kind in ("stop", "pause") and not tags:
                opening = kind == "stop" or token in ":|"
                continue
            words.append(_word(kind, token, tags, language, opening, sentence, clause))
            opening = False
        sentence += 1
        clause += 1
    return _with_units(_join_numbers(words))


def _tokens(text: str, known: Lexicon) -> Iterator[tuple[str, str, frozenset[str]]]:
    found = list(_TOKEN.finditer(text))
    lower = [token[0].lower() for token in found]
    at = 0
    while at < len(found):
        sizes = range(min(_LONGEST_PHRASE, len(found) - at), 1, -1)
        size = next((size for size in sizes if known.phrase(lower[at : at + size])), 1)
        tags = known.phrase(lower[at : at + size]) if size > 1 else known.word(lower[at])
        if token := text[found[at].start() : found[at + size - 1].end()]:
            yield found[at].lastgroup or "", token, tags
        at += size


def _word(
    kind: str, text: str, tags: frozenset[str], language: str, opening: bool, sentence: int, clause: int
) -> Word:
    if kind == "number":
        value = re.sub(r"^0+(?=\d)|\.0+$", "", re.sub(r"^\.", "0.", text.replace(",", "")))
        return Word(text, value, tags, sentence, clause, content=True, value=value)
    name = kind == "word" and " " not in text and _is_name(text, opening)
    if name and text != "NOT" and text.lower() in ("may", "it", "who", "no", "none"):
        return Word(text, text, frozenset(), sentence, clause, content=True, name=True)
    stem = _stem(text.lower(), language) if kind == "word" else text
    content = bool(stem) and tags.isdisjoint(_FUNCTIONAL)
    return Word(text, stem or text.lower(), tags, sentence, clause, content, name and content)


def _is_name(text: str, opening: bool) -> bool:
    """Whether capitals, digits or underscores mark it as a name. A sentence's first capital tells nothing."""
    return not text.isalpha() or text[1:] != text[1:].lower() or (text[0].isupper() and not opening)


@lru_cache(maxsize=20_000)
def _stem(word: str, language: str) -> str:
    word = word.rstrip("_") if word[0] != "_" else word
    if not word.replace(" ", "").isalpha():
        return word
    return " ".join(terms(word, language if not word.isascii() else "en"))


def _join_numbers(words: list[Word]) -> list[Word]:
    """Makes one word of `twenty five`, `1.5 million` or `三百五十`."""
    joined: list[Word] = []
    parts: list[Decimal] = []
    for word in words:
        scale = next(map(Decimal, word.tagged("scale")), None)
        spelled = next(map(Decimal, word.tagged("value")), None)
        if parts and joined[-1].clause != word.clause:
            parts = []
        if scale is not None and parts and len(joined[-1].text) < 40:
            smaller = sum(part for part in parts if part < scale or len(parts) == 1)
            parts = [part for part in parts if part >= scale and len(parts) > 1] + [(smaller or 1) * scale]
        elif spelled is not None and parts and joined[-1].tags and parts[-1] % 10 == 0 and spelled < 10:
            parts.append(spelled)
        else:
            digits = Decimal(word.value) if re.fullmatch(r"-?\d{1,18}(\.\d+)?", word.value) else None
            parts = [first for first in (digits, spelled, scale) if first is not None][:1]
            value = word.value or (str(parts[0]) if parts else "")
            joined.append(replace(word, value=value, stem=value, name=False) if value else word)
            continue
        value = f"{sum(parts, Decimal()).normalize():f}"
        text = joined[-1].text + " " * word.text.isascii() + word.text
        joined[-1] = replace(joined[-1], text=text, stem=value, value=value, tags=word.tags, content=True)
    return joined


def _with_units(words: list[Word]) -> list[Word]:
    for at in reversed(range(len(words))):
        word = words[at]
        if not word.value:
            continue
        after = [other for other in words[at + 1 : at + 3] if other.sentence == word.sentence]
        if at and words[at - 1].text in _CURRENCIES:
            unit = words[at - 1].text
        elif after and after[0].value:  # The first number of a range shares the unit of the second.
            unit = after[0].unit
        elif len(after) == 2 and after[0].has("coordinator") and after[1].value:
            unit = after[1].unit
        else:
            unit = (
                min(after[0].tagged("unit"), default="") if after and after[0].clause == word.clause else ""
            )
        words[at] = replace(word, unit=unit)
    return words
