"""Markdown, without its inline markup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from textwrap import dedent

from fsr_local.library.readers.document import Document
from fsr_local.library.readers.writing import (
    fenced,
    first_heading,
    heading,
    joined,
    paragraph,
    stated,
    table,
    unwrapped,
)

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n((?:[\w-]+ ?[:=].*\n)(?:.*\n){0,200}?)(?:\1|\.\.\.)(?:\n|\Z)")
_FIELD = re.compile(r"^(title|author|date) ?[:=] *[\"'\[]*([^\n|>].*?)[\"'\]]*$", re.M | re.I)
_QUOTE = re.compile(r"^ {0,3}(?:> ?)+(?:\[![A-Z]+\])?", re.M)
_BULLET = r"(?:[-*+]|\d{1,3}[.)])[ ]+"
_BLOCK = re.compile(
    rf"""^(?P<indent>[ ]*+)(?:
     (?P<fence>`{{3,}}+|~{{3,}}+)[ ]*(?P<language>[\w+#-]*+)[^\n`]*\n
     (?P<code>(?s:.*?))(?:^[ ]*(?P=fence)[`~ ]*$|\Z)
    |<!--(?s:.*?)(?:-->|\Z)|<(?P<tag>script|style)\b(?s:.*?)(?:</(?P=tag)>|\Z)
    |\[[^]^\n]+\]:[ ]+\S+(?:[ ]+["'(].*)?$
    |(?:[-*_][ ]*){{3,}}$
    |(?P<level>\#{{1,6}})[ ]+(?P<heading>.+)
    |(?P<table>[^|\n]*+\|.*+\n(?=.*\|)[ |:]*-[-| :]*$(?:\n.*\|.*)*)
    |(?P<title>(?!{_BULLET})\S.*)\n(?P<underline>=+|--+)[ ]*$
    |(?P<bullet>{_BULLET}(?:\[[ xX]\][ ])?|\[\^[^]\n]+\]:[ ]*)?
     (?P<prose>\S.*(?:\n[ ]*+(?!\#{{1,6}}[ ]|```|~~~|\||<!--|\[[^]\n]+\]:|---|{_BULLET})\S.*)*))""",
    re.M | re.X,
)
_INDENTED = re.compile(r"(?:[ ]{4}.*(?:\n|\Z)|[ ]*\n)+")
_TAGS = (
    "a|abbr|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|"
    "img|ins|kbd|li|mark|ol|p|picture|pre|s|samp|section|small|source|span|strong|sub|summary|sup|table|tbody|"
    "td|th|thead|tr|tt|u|ul|var|video"
)
_TARGET = r"(?:\((?:[^()]|\([^()]*\))*+\)|\[[^][]*\])"
# Spans are bounded, so that a paragraph full of unclosed marks still takes linear time.
_INLINE = re.compile(
    rf"""(?=[`\\!\[<*_~&])(?:
     (?P<ticks>`{{1,4}}+)(?P<code>.{{1,500}}?)(?P=ticks)
    |\\(?P<escaped>[!-/:-@\[-`{{-~])
    |!\[[^][]*\]{_TARGET}|!\[\[[^][]*\]\]|\[\^[^][]+\]
    |\[\[(?:[^][|]*\|)?(?P<wiki>[^][]+)\]\]
    |\[(?!\d+\]\[\d+\])(?P<link>(?:[^][]|\[[^][]*\])*+)\]{_TARGET}
    |<(?P<address>\w+://[^ <>]+|[^ <>@]+@[^ <>]+)>
    |(?P<tag></?(?i:{_TAGS})(?:[ ][^<>]*)?/?>|<!--.{{0,500}}?-->)
    |(?<![0-9A-Za-z*])(?P<stars>\*{{1,3}}+)(?P<starred>[^\s*].{{0,500}}?)(?<![\s*])(?P=stars)(?!\*)
    |(?<!\w)(?P<bars>_{{1,3}}+)(?P<barred>[^\s_].{{0,500}}?)(?<!\s)(?P=bars)(?!\w)
    |~~[^\s~][^~]*~~
    |(?P<entity>&\#?\w+;))""",
    re.X,
)


def read(text: str) -> Document:
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value.strip() for name, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    content = joined(_blocks(text.expandtabs(4)))
    metadata = stated(fields.get("title", ""), fields.get("author", ""), fields.get("date", ""))
    return replace(metadata, text=content, title=metadata.title or first_heading(content))


def _blocks(text: str) -> Iterator[str]:
    at, in_list = 0, False
    while found := _BLOCK.search(text, at):
        at = found.end()
        indent = len(found["indent"])
        in_list = bool(found["bullet"]) or (in_list and indent > 0)
        if found["fence"]:
            yield fenced(dedent(found["code"]), found["language"])
        elif (
            indent >= 4
            and not in_list
            and found[0][indent] != "<"
            and (code := _INDENTED.match(text, found.start()))
        ):
            at = code.end()
            yield fenced(dedent(code[0]))
        elif found["heading"]:
            yield heading(len(found["level"]), _inline(re.sub(r" (?:#+|\{#[\w-]+\})$", "", found["heading"])))
        elif found["title"]:
            yield heading(1 if found["underline"][0] == "=" else 2, _inline(found["title"]))
        elif found["table"]:
            names, _, *rows = map(_cells, found["table"].split("\n"))
            yield table(names, rows)
        elif found["prose"] and found["prose"][0] == ">" and not found["bullet"]:
            yield from _blocks(re.sub(r"(?m)^[ >]*>", "", _QUOTE.sub("", found["prose"])))
        elif found["prose"] and (words := paragraph(_inline(unwrapped(found["prose"].replace("\\\n", " "))))):
            number = re.match(r"\d+", found["bullet"] or "")
            yield f"{number[0]}. {words}" if number else f"- {words}" if found["bullet"] else words


def _cells(line: str) -> list[str]:
    line = line.strip().removeprefix("|").removesuffix("|")
    return [_inline(cell.replace("\\|", "|")) for cell in re.split(r"(?<!\\)\|", line)]


def _inline(text: str) -> str:
    return _INLINE.sub(_shown, text)


def _shown(found: re.Match[str]) -> str:
    match kind := found.lastgroup:
        case "code" | "escaped" | "wiki" | "address":
            return found[kind].strip()
        case "link" | "starred" | "barred":
            return _inline(found[kind])
        case "entity":
            return unescape(found[0])
        case "tag" if re.match(r"</?(?:br|p|li|t[dh]|div)\b", found[0]):
            return " "
    return ""
