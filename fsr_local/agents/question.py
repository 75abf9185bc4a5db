"""What a question asks for, as far as its wording shows."""

import re

from fsr_local.text.terms import terms

_ASKING = r"(?:what|which|who|when|where|why|how|is|are|does|do|can|should|как|почему|какие|что|когда)\b"
_CLAUSES = re.compile(
    rf"[?？;；]\s*|,\s+(?:and\s+|и\s+|а\s+)?(?={_ASKING})"
    r"|\s+and\s+(?=(?:what|why|how|(?:when|where|which) (?:is|are|does|do|can|should))\b)",
    re.I,
)
_LIST = re.compile(r",\s*(?:and\s+|or\s+)?|\s+(?:and|or|with|to|vs\.?|versus|и)\s+|[、，]", re.I)
_COMPARISONS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\bhow do(?:es)? (?P<items>.+?) (?:compare|differ)\b(?: (?:to|with|from) (?P<more>.+))?",
        r"\b(?:compare|contrast|comparison of|сравни\w*) (?P<items>.+)",
        r"\b(?:differences?|choose|trade-?offs?) between (?P<items>.+)",
        r"(?P<items>.+ (?:vs\.?|versus) .+)",
    )
]
PRONOUN = re.compile(r"\b(?:it|its|they|them|their)\b")
_SETTING = re.compile(r"\s+(?:in|for|on|as|when|by|regarding)\s+|[:?;]|(?<!\bvs)\.(?:\s|$)")


def asked_parts(question: str, language: str) -> list[str]:
    """The separate things that it asks, each in the asker's own words."""
    lead, colon, rest = question.replace("：", ": ").partition(": ")
    if not colon or "?" in lead:
        parts = _CLAUSES.split(question)
        if len(parts) > 1 and re.match(r"(?:in|for|on|with|if|given|as)\b[^?]*?,", question, re.I):
            parts[:2] = [", ".join(parts[:2])]
    else:
        parts = _CLAUSES.split(rest) if re.match(_ASKING, rest, re.I) else _LIST.split(rest.rstrip("?？."))
    return [part.strip(" ,.") for part in parts if terms(part, language)] or [question]


def in_context(part: str, question: str, language: str) -> str:
    """A part as a question of its own, with the opening words that it leans on."""
    lead = re.split(r"[:：]\s*", _CLAUSES.split(question)[0])[0].strip()
    alone = lead in part or len(terms(part, language)) >= 4 or len(asked_parts(question, language)) == 1
    text = part if alone else f"{lead}: {part}"
    return text[0].upper() + text[1:] + "?" * ("?" in question)


def parts_of(question: str, language: str) -> list[str]:
    """Each part as a question of its own, as far as that can be done without a model."""
    return [in_context(part, question, language) for part in asked_parts(question, language)]


def leans_on(part: str, question: str) -> bool:
    """Whether a part is a clause that says "it" or "they" for something that the rest names."""
    own = re.match(_ASKING, part, re.I) and PRONOUN.search(part) and not question.startswith(part)
    return bool(own) and not compared(question)


def names_in(question: str) -> list[str]:
    """Its words that look like names: with a capital inside the sentence, or with no vowel."""
    return re.findall(r"(?<=[\w,] )[A-Z][A-Za-z]+\b|\b[b-df-hj-np-tv-xz]{3,}\b", question)


def compared(question: str) -> list[str]:
    """The things that it asks to have compared, if any."""
    for pattern in _COMPARISONS:
        if found := pattern.search(question):
            lists = [_SETTING.split(text)[0] for text in found.groups() if text]
            items = [item.strip() for text in lists for item in _LIST.split(text) if item.strip()]
            if 2 <= len(items) <= 5 and all(len(item.split()) <= 4 for item in items):
                return items
    return []


def about(side: str, question: str) -> str:
    """A question on several things, asked of one of them."""
    _, colon, part = question.partition(": ")
    narrowed, count = re.subn(r"\b(?:each|they)\b", lambda _: side, part if colon else question)
    return narrowed if count and colon else f"{side}: {part or question}"
