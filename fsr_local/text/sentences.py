"""Where sentences begin and end."""

import re

import sentencex

# A line break ends a sentence when the line is closed, in title case or too short to have been wrapped,
# and the next line does not carry on in lower case. Any other line break is a wrap.
_HARD_BREAK = re.compile(
    r"""(?:[.!?:。！？]["”’')\]]*|^[^\n]{0,45}[^\s,;-]
        |^(?:(?:[^\sa-zа-я]\S*+|[a-z]{1,4})\ ){3,16}[A-Z]\S*+(?<![,;-]))
    [\ \t]*\n(?![\ \t]*[a-zа-я(`])""",
    re.M | re.X,
)


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The offsets of each sentence of one paragraph, without the space around it."""
    spans: list[tuple[int, int]] = []
    start = 0
    for end in [*(found.end() for found in _HARD_BREAK.finditer(text)), len(text)]:
        line = text[start:end].replace("\n", " ")
        at = 0
        for sentence in filter(None, map(str.strip, sentencex.segment(language, line))):
            at = line.index(sentence, at) + len(sentence)
            first = start + at - len(sentence)
            # A dot with no space after it is inside a name, such as concurrent.futures.Future.
            in_name = spans and spans[-1][1] == first and text[first - 1] == "." and sentence[0].isascii()
            # No sentence ends at a comma, as in "Katz et al. [3], who".
            if in_name or (spans and "," in (text[spans[-1][1] - 1], sentence[0])):
                first = spans.pop()[0]
            spans.append((first, start + at))
        start = end
    return spans


def sentences(text: str, language: str = "en") -> list[str]:
    return [one_line(text[start:end]) for start, end in sentence_spans(text, language)]


def one_line(text: str) -> str:
    return " ".join(text.split())
