"""How well a statement reads away from its source."""

import re

from fsr_local.text.sentences import sentences
from fsr_local.text.statements import detached, points
from fsr_local.workspace.evidence import Evidence

# Signs of a finite verb. A line with none is mostly the title of a paper or a page.
_VERB = re.compile(
    r"\b(?:is|are|was|were|ha[sd]|have|do|does|can|cannot|could|may|might|must|should|will|would|that|which"
    r"|(?:use|need|help|make|take|give|get|show|find|include|provide|offer|allow|enable|require|say)s?"
    r"|[a-z]+ed|[a-z]+(?:ates|izes|ifies|uces)|[a-z]+s (?:a|an|the|to|its|their))\b|n't"
)
# How a study was done says less than what it found.
_PROCEDURE = re.compile(
    r"\b(?:[Ww]e|were|was) (?:also )?(?:examined|conducted|investigated|calculated|measured|assessed"
    r"|analy[sz]ed|recruited|collected|documented|adjusted|converted|defined|randomi[sz]ed|gathered|searched"
    r"|followed|performed|included|enrolled|diagnosed|compared|divided)\b|\binclusion criteria\b"
)
_FRAGMENT = re.compile(
    r"(?:[A-Z][a-z]+ed|Returns?|[A-Z][a-z]+(?:ates|etes|ifies)|Sets|Shows|Uses|Provides)"
    r" (?:by|in|to|for|with|the|an?|if)\b"
    r"|(?:An?|The) \w+ (?:that|which|by which)\b[^,]*$|(?:Two|Three|One),|(?:One|That) (?:is|can)\b|\["
    r"|(?:What|How|Why|Perhaps|Instead|For another|Search for|Part of the)\b"
)
_LOCAL = re.compile(
    r"\bThe (?:first|second|third|next|last|solution|result|rest|change|problem)\b"
    r"|\b(?:that|either|both|each) (?:cases?|state|groups?)\b|\bin question\b"
    r"|\b(?:above|below|again|now|still)\b"
)
_GLUED = re.compile(
    r"[a-z](?:The|For|While|In|This)\b|[a-z][.:]-? ?\d\.|[a-z]:- |\b[a-z]+ [A-Z][a-z]+ (?:The|It's|That|Use) "
)
_OWN_VOICE = re.compile(r"\b(?:[Ww]e|[Oo]ur)\b")
# An author writes a section's first sentence for a reader who has read nothing else.
_HEADED = re.compile(r"(?:^|\n)#+ [^\n]+\n+$")
_ADVICE = re.compile(r"\b(?:can|may|should|must)\b")


def clarity(evidence: Evidence) -> float:
    """A logit, 0 for a plain sentence. See "Choosing evidence" in docs/figures.md for the weights."""
    span = evidence.spans[0]
    text, kind = detached(evidence.text), span.place.kind
    first, *more = sentences(text, span.source.language)
    before = span.source.text[max(0, span.place.start - 200) : span.place.start]
    english = span.source.language == "en"
    return (
        0.4 * bool(_ADVICE.search(text))
        + 0.7 * bool(kind == "paragraph" and _HEADED.search(before))
        - 0.7 * evidence.needs_subject
        - 0.6 * points(first)
        - 0.3 * bool(more)
        - 0.5 * (kind == "row")
        - 0.5 * (english and kind != "row" and not _VERB.search(text))
        - 0.4 * (english and len(text) < 70)
        - 0.5 * text.startswith("The ")
        - 0.3 * bool(_LOCAL.search(first))
        - 1.2 * bool(_PROCEDURE.search(first))
        - 0.8 * bool(_OWN_VOICE.search(text))
        - 1.5 * bool(_FRAGMENT.match(text) or _GLUED.search(text))
    )
