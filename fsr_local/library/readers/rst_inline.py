"""The words that reStructuredText's inline markup shows."""

import re
from collections.abc import Mapping

# Spans are bounded, so that a paragraph full of unclosed marks still takes linear time.
_INLINE = re.compile(
    r"""(?=[`:*\\\[|_-])(?:
     ``(?P<literal>.{1,500}?)``(?!`)
    |(?::(?P<role>[\w:+.-]{1,40}):|(?<!\w)_?)`(?P<interpreted>[^\s`][^`]{0,500})`(?:__?|:\w+:)?
    |(?<![0-9A-Za-z*])(?P<stars>\*\*?+)(?P<starred>[^\s*),'"](?:\\.|[^*\\]){0,500}+)(?<!\s)(?P=stars)
    |\\(?P<escaped>.)
    |\|(?P<substitution>[^\s|][^|]{0,60})\|_{0,2}
    |(?P<dash>(?<!-)---(?!-))
    |(?<=[^\W_]|\])_(?=[\s.,;:)]|$)(?P<reference>))""",
    re.X,
)
_FOOTNOTE = re.compile(r"(?:\\? )?\[(?:[\d*]+|#[\w-]*)\]_")
_MARKED = re.compile(r"[`*\\|_]|---")
_NUMBERED = {"pep": "PEP ", "rfc": "RFC ", "issue": "issue ", "gh": "issue "}
_SPANS = ("cspan", "rspan")


def shown(text: str, substitutions: Mapping[str, str], targets: frozenset[str]) -> str:
    """One line of text without markup. `targets` are the names that `name_` may refer to."""

    def replace(found: re.Match[str]) -> str:
        match found.lastgroup:
            case "literal":
                return found["literal"]
            case "interpreted":
                return _interpreted((found["role"] or "").lower(), found["interpreted"])
            case "starred":
                return _INLINE.sub(replace, found["starred"])
            case "escaped":
                return found["escaped"].strip()
            case "substitution":
                return substitutions.get(found["substitution"], found[0])
            case "dash":
                return "—"
            case "reference":
                name = re.split(r"[\s(]", found.string[max(0, found.start() - 60) : found.start()])[-1]
                return "" if name.lower() in targets or name.endswith("]") else "_"
        return ""

    if not _MARKED.search(text):
        return text
    return _INLINE.sub(replace, _FOOTNOTE.sub("", text) if "]_" in text else text)


def _interpreted(role: str, text: str) -> str:
    if role in _SPANS:
        return ""
    if text.endswith(">") and "<" in text and role not in ("code", "math", "samp"):
        label, _, target = text[:-1].rpartition("<")
        return label.strip() or target
    if role in _NUMBERED:
        return _NUMBERED[role] + text.partition("#")[0]
    if role and text.startswith("~"):
        text = text[1:].rpartition(".")[2]
    if role.endswith(("func", "meth")):
        return text.lstrip("!.").removesuffix("()") + "()"
    return text.removeprefix("!") if role else text
