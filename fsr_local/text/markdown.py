"""Text inside the Markdown files that fsr writes."""

import json
import re
from collections.abc import Mapping

_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+-]|(?<=^\d)[.)](?= )")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_FRONT = re.compile(r"---\n((?:\w+:[^\n]*\n)*)---\n")


def escape(text: str) -> str:
    """The text on one line, such that no part of it is a link, an image, a tag or a citation mark."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(r"\1", markdown)


def plain(markdown: str) -> str:
    """The words of one paragraph, without the emphasis or links that a person may have given them."""
    if not re.search(r"[*_`\[]", _ESCAPED.sub("", markdown)):
        return unescape(markdown)
    from markdown_it import MarkdownIt

    (inline,) = MarkdownIt("js-default").parseInline(markdown)
    return "".join(token.content for token in inline.children or ())


def front_matter(fields: Mapping[str, str]) -> str:
    """A YAML header. JSON's strings are YAML's too, so any value is safe."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items() if value)
    return f"---\n{''.join(lines)}---\n"


def split_front_matter(markdown: str) -> tuple[dict[str, str], str]:
    """The header's fields and the rest. Editors drop the quotation marks of simple values."""
    found = _FRONT.match(markdown)
    if not found:
        return {}, markdown
    fields = {}
    for line in found[1].split("\n")[:-1]:
        key, _, value = line.partition(":")
        try:
            fields[key] = str(json.loads(value))
        except ValueError:
            fields[key] = value.strip()
    return fields, markdown[found.end() :]
