"""Words as search and comparison see them."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache
from operator import add

import regex  # type: ignore[import-untyped]
import Stemmer  # type: ignore[import-not-found]

from fsr_local.text.stopwords import STOPWORDS

# Scripts with no spaces between words, and Hangul, which glues its particles on, are cut into pairs.
# The last character also stands alone, so that every character begins some term.
_PAIRED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
PAIRED = regex.compile(_PAIRED)
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_PAIRED}]"
# Digits are parted from letters, so IL2 finds IL-2: 0.698 against 0.691 nDCG@10 on SciFact.
_WORD = r"\d+(?:\.\d+)*|{0}(?:\+\+|\#)(?!{0})|{0}+(?:'[st](?!{0}))?"
_ASCII_WORDS = re.compile(_WORD.format("[a-z]"))
_WORDS = regex.compile(rf"(?V1)({_PAIRED}+)|({_WORD.format(_LETTER)})")
# Accents and the optional vowel signs of Arabic and Hebrew. Other marks, as in Hindi, are letters.
_ACCENTS = regex.compile(r"(?V1)[[\u0300-\u036f\u0591-\u06ff]&&\p{Mn}]")
_UNSEEN = regex.compile(r"[\p{Cf}\u0640]")
_PLAIN_LETTERS = str.maketrans("ıłøđ", "ilod")
# Snowball stems an Arabic noun differently with and without its article or plural ending, so those go first.
_ARABIC_AFFIXES = re.compile("^(?:[وبكف]?ال|و?لل)?(.{3,}?)(?:ات|ون|ين|ة)?$")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
# Set apart, or a footnote mark would turn 2019¹ into 20191.
_SMALL_NUMBER = regex.compile(r"\p{No}+")

_PARTING = bytes(set(string.punctuation.encode()) - set(b".+#'"))
_TO_CHUNKS = bytes.maketrans(
    string.ascii_uppercase.encode() + _PARTING, string.ascii_lowercase.encode() + b" " * len(_PARTING)
)

# For each script, the languages that can be stemmed. The first serves for a word of that script that
# strays into a text of another, so English names in a Russian manual are found from an English question.
_STEMMED = {
    "LATIN": ("en", *"ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr sv tr".split()),  # noqa: SIM905
    "CYRILLIC": ("ru", "sr"),
    "ARABIC": ("ar", "fa"),
    "DEVANAGARI": ("hi", "ne"),
    "GREEK": ("el",),
    "ARMENIAN": ("hy",),
    "TAMIL": ("ta",),
}
_REMEMBERED_CHUNKS = 200_000
_REMEMBERED_BYTES = 40


def terms(text: str, language: str = "en") -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return term_line(text, language).split()


def term_line(text: str, language: str = "en") -> str:
    """The same terms, parted by spaces."""
    chunks = text.encode(errors="replace").translate(_TO_CHUNKS).split()
    return "".join(map(_vocabulary(language).__getitem__, chunks))


class _Vocabulary(dict[bytes, str]):
    """The terms of each chunk of text, worked out once: most words of any corpus are repeats."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stop = STOPWORDS["en"] if language not in _STEMMED["LATIN"] else frozenset()
        self._stop |= STOPWORDS.get(language, frozenset())

    def __missing__(self, chunk: bytes) -> str:
        text = chunk.decode()
        line = ""
        if chunk.isalpha():
            line = self._term(text, "LATIN")
        elif chunk.isascii():
            for word in _ASCII_WORDS.findall(text):
                line += self._term(word, "LATIN")
        else:
            text = _SMALL_NUMBER.sub(r" \g<0> ", _UNSEEN.sub("", text))
            text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
            for run, word in _WORDS.findall(_FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)):
                if run:
                    line += " ".join([*map(add, run, run[1:]), run[-1], ""])
                else:
                    line += self._term(word, unicodedata.name(word[0], "").partition(" ")[0])
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        if len(chunk) <= _REMEMBERED_BYTES:
            self[chunk] = line
        return line

    def _term(self, word: str, script: str) -> str:
        word = word.removesuffix("'s")
        if word in self._stop:
            return ""
        if languages := _STEMMED.get(script):
            language = self._language if self._language in languages else languages[0]
            word = _stem(word, language)
        word = _unaccented(word)
        return word and word + " "


def _stem(word: str, language: str) -> str:
    if language == "ar":
        word = _ARABIC_AFFIXES.sub(r"\1", _unaccented(word))
    stem: Callable[[str], str] = _stemmer(language).stemWord
    # Russian's rules stop at different places for forms of one noun (батарея, батареи). So do French and
    # Spanish ones when a word is typed without its accents. A second pass evens that out.
    return stem(word) if language == "en" else stem(_unaccented(stem(word)))


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


_vocabulary = cache(_Vocabulary)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
