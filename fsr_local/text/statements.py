"""The statements of a document: sentences, table rows and code that can be read on their own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from fsr_local.text.blocks import Block
from fsr_local.text.sentences import one_line, sentence_spans

_AUTHOR_YEAR = r"[^()]*(?:et\ al\.?|[A-Z][^\W\d]+,|&\s*[A-Z][^\W\d]+)\s*,?\s*(?:19|20)\d\d[a-z]?"
_NUMBERS = r"\[\^?[1-9]\d{0,2}(?:\s*[,–-]\s*\d{1,3})*\]"
# Brackets stay where they may be a value or an index, as in "the range [1, 5]" and "sys.argv[1]".
_CITATION = re.compile(
    rf"""(?P<kept>`[^`]*`|(?:\b(?:range|interval|list|returns|in|to|is|of|as|by|from|and|or)\ |[=]\ ?
                 |\b\w{{1,4}}|[._]\w+){_NUMBERS})
    |\s*{_NUMBERS}(?:\s*[,–-]?\s*{_NUMBERS})*|\s*\({_AUTHOR_YEAR}\)|\s*\[{_AUTHOR_YEAR}\]""",
    re.X,
)
# Markdown that someone saved as plain text.
_DECORATION = re.compile(
    r"""^(?:[-•]|\#+)\ |(?<=:\ )-\ (?=\*\*)|(?<![\w*])\*\*(\w[^*]*?[^\s*])\*\*(?![\w*])
    |^\*\*\w[^*]*\*\*(?=[A-Z])|^TL;?DR:\ |(?<=[a-z]{3}\.)\d\.$
    |^(?:BACKGROUND|CONTEXT|OBJECTIVE|PURPOSE|AIM|METHOD|RESULT|FINDING|CONCLUSION)S?:?\ (?=[A-Z\d])""",
    re.X,
)
_LOOSE = re.compile(r"\s+(?=[,.;:!?](?:\s|$)|n't\b|'s\b)")
# Openings that lean on the sentence before.
_LEANING = re.compile(
    r"""\W*(?:(?:Also|Thus|So|Yet|Instead|Then|Hence),?\ )?
    (?:(?:(?:In|For|With|By|To\ \w+|Because\ of|Despite
       |(?:All|Some|Many|Most|One|Each|Both)\ of|If|When|While)\ )?
       (?:this|these|those|such|they|them|their|its|he|she|his|her|it(?=,))\b
       (?!\ (?:paper|work|study|article|survey)\b)
      |it\b(?!\ (?:is|'s)\ (?:\w+\ ){1,2}(?:to|that)\b)|that\ (?:is|means|way|can|code)|in\ turn\b
      |the\ (?:latter|former|same|other)\b
      |(?:other|another|both|otherwise|here)\b
      |(?:он|она|оно|они|это|этот|эта|эти|его|её|их)\b|[这它他她其该])""",
    re.X | re.I,
)
_POINTING = re.compile(
    r"""\b(?:this|these|those|such|the\ (?:same|above|latter|former|proposed))\b
        (?!\ (?:as|paper|work|study|article|who)\b)
    |^(?:\S+\ ){1,2}(?:they|them|he|she|his|her)\b
    |\b(?:instead|also|too|either)\b""",
    re.X | re.I,
)
_UNNAMED = re.compile(
    r"(?:(?:[\w ]{3,20}: |[^,.]{3,70}, )?[Tt]he|Another) (?:most )?"
    r"(?!(?:\w+ly|more|less|study|authors|researchers|law)\b)[a-z]+ "
    r"(?:[a-z]+ed|[a-z]+[^s]s|is|are|was|were|should|can|may|will|has)\b(?! (?:of|in|for|that|is|are)\b)"
)
# Ties a sentence to the one before it in its source, which in a report is another.
_CONNECTIVE = re.compile(
    r"(?:However|Also|Thus|Hence|Moreover|Furthermore|Additionally|Finally|Therefore|Consequently|Similarly|So"
    r"|Nevertheless|Nonetheless|Besides|Conversely|Indeed|Alternatively|(?:First|Second|Third)(?:ly)?|Now"
    r"|In (?:addition|contrast|conclusion|particular|fact|essence|other words|summary)"
    r"|On the (?:other hand|contrary)|For (?:example|instance)|As a result), "
    r"|(?:And|But) |(?:Please n|N)ote that "
)
_BULLET = re.compile(r"(?:([:.;,])|(?<=\S))[ ]*\n\s*(?:[-*+•]|\d{1,3}[.)])[ ]+")
_FENCED = re.compile(r"^```.*\n((?s:.*?))\s*(?:^```|\Z)", re.M)
_CHUNK = re.compile(r"\S[^\n]*(?:\n[^\S\n]*\S[^\n]*){0,7}")
# The characters that a sentence may take together with the list or code that it introduces.
_JOINED = 380


@dataclass(frozen=True, slots=True)
class Statement(Block):
    """`lead` is the sentence that introduces the list that it stands in."""

    lead: str = ""


def tidy(text: str, block: Block) -> str:
    """The block's words on one line, without the source's own citation marks."""
    words = text[block.start : block.end]
    if block.kind == "code":
        return one_line(words)
    if block.kind == "row":
        return one_line(words.strip("| ").replace(" | ", "; "))
    words = _BULLET.sub(lambda found: (found[1] or ";") + " ", _FENCED.sub(r"`\1`", words))
    words = _DECORATION.sub(r"\1", _CITATION.sub(r"\g<kept>", one_line(words)))
    return _LOOSE.sub("", words)


def detached(sentence: str) -> str:
    """The sentence without an opening such as "However,"."""
    found = _CONNECTIVE.match(sentence)
    rest = sentence[found.end() :] if found else sentence
    # A name from code keeps its case.
    plain = re.match(r"[a-z'-]+[ ,]", rest) and "`" not in rest
    return rest[0].upper() + rest[1:] if found and plain else rest


def leans(sentence: str) -> bool:
    """Whether the sentence opens by pointing back at another."""
    return bool(_LEANING.match(detached(sentence)))


def points(sentence: str) -> bool:
    """Whether any of its words seem to point at something outside it."""
    return bool(_POINTING.search(sentence)) or unnamed(sentence)


def unnamed(sentence: str) -> bool:
    """Whether its subject is a bare "the dataset" or "the method", which could be taken for any other."""
    return bool(_UNNAMED.match(sentence))


def statements(text: str, blocks: Sequence[Block], language: str) -> Iterator[Statement]:
    """Those of consecutive blocks, in order. One may overlap the one before."""
    lead = ""
    for index, block in enumerate(blocks):
        lead = lead if block.kind == "item" else ""
        whole = Statement(block.kind, block.start, block.end, block.headings, block.page, lead)
        if block.kind == "row":
            yield whole
        elif block.kind == "code":
            chunks = _CHUNK.finditer(text, block.start, block.end)
            yield from (replace(whole, start=chunk.start(), end=chunk.end()) for chunk in chunks)
        else:
            for statement in _sentences(text, whole, language):
                if (
                    statement.end == block.end
                    and block.kind == "paragraph"
                    and _opens(text, blocks[index : index + 2])
                ):
                    lead = tidy(text, statement)
                    statement = replace(statement, end=_introduced(statement, blocks[index + 1 : index + 12]))
                yield statement


def _opens(text: str, pair: Sequence[Block]) -> bool:
    """Whether the first block introduces the second: by a colon, or by running on into a list."""
    last = text[pair[0].end - 1]
    return last in ":：" or (last.islower() and pair[-1].kind == "item")


def _sentences(text: str, block: Statement, language: str) -> Iterator[Statement]:
    """A sentence that leans on the one before comes with it, or not at all."""
    support = None
    for first, last in sentence_spans(text[block.start : block.end], language):
        start, end = block.start + first, block.start + last
        if not leans(text[start:end]):
            support = start
        elif support is None:
            continue
        else:
            start, support = support, None
        yield replace(block, start=start, end=end)


def _introduced(lead: Statement, following: Sequence[Block]) -> int:
    """Where the list or code after a colon ends, if all of it is short enough to stay with its lead."""
    code = [block for block in following[:1] if block.kind == "code"]
    parts = code or list(takewhile(lambda block: block.kind == "item", following))
    fits = parts and parts[-1].end - lead.start <= _JOINED and parts[-1].headings == lead.headings
    return parts[-1].end if fits else lead.end
