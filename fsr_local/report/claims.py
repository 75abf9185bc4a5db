"""The sentences of a report, each with the evidence that it rests on."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

from fsr_local.errors import WorkspaceError
from fsr_local.report.check import Checker, Verdict
from fsr_local.text.statements import detached
from fsr_local.workspace.evidence import Evidence, Span, span_at
from fsr_local.workspace.files import CLAIMS, Workspace
from fsr_local.workspace.sources import Archive

Kind = Literal["finding", "quotation", "conclusion"]
Outcome = Literal["passed", "rewritten", "replaced"]


@dataclass(frozen=True)
class Claim:
    """`section` is a heading of the outline, or one of the parts that `layout` names.

    In a table, `row` and `column` name the cell.
    """

    text: str
    kind: Kind
    check: Outcome
    evidence: tuple[Evidence, ...]
    section: str = ""
    paragraph: int = 0
    row: str = ""
    column: str = ""


def quotation(evidence: Evidence) -> str:
    """The evidence in its own words, after its subject where they need it."""
    return _label(evidence.subject) * evidence.needs_subject + f"“{detached(evidence.text)}”"


def with_subject(text: str, evidence: Evidence) -> str:
    """A restatement of the evidence, after its subject if it too leaves that unsaid."""
    unsaid = evidence.needs_subject and replace(evidence, text=text).needs_subject
    return _label(evidence.subject) * unsaid + text


def alone(claim: Claim) -> Claim:
    """The claim as it must read with no sentence before it to name its subject."""
    first = claim.evidence[0]
    if claim.kind == "conclusion":
        return claim
    text = (
        quotation(first) if claim.kind == "quotation" else with_subject(unlabelled(claim.text, first), first)
    )
    return replace(claim, text=text)


def unlabelled(text: str, evidence: Evidence) -> str:
    """The text without the subject or heading that stands before it."""
    for label in filter(None, [evidence.subject, *evidence.spans[0].place.headings]):
        if text.startswith(opening := _label(label.rstrip(":：")[:160])):
            return text.removeprefix(opening)
    return text


def _label(subject: str) -> str:
    return subject.rstrip(".") + (" " if subject.endswith("?") else ": ")


def judge(
    checker: Checker, text: str, evidence: tuple[Evidence, ...], *, conclusion: bool = False
) -> Verdict:
    text = unlabelled(text, evidence[0]) if evidence else text
    if any(text in (f"“{item.text}”", f"“{detached(item.text)}”") for item in evidence):
        return Verdict(True, "", 1.0)
    context = "\n".join(dict.fromkeys(item.context for item in evidence))
    return checker.check(text, [item.text for item in evidence], context=context, conclusion=conclusion)


def write_claims(workspace: Workspace, archive: Archive, claims: list[Claim]) -> None:
    lines = []
    for claim in claims:
        record = {key: value for key, value in vars(claim).items() if key != "evidence" and value != ""}
        record["spans"] = [
            _record(archive, span) | {"evidence": number}
            for number, evidence in enumerate(claim.evidence)
            for span in evidence.spans
        ]
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    workspace.write(CLAIMS, "".join(lines))


def _record(archive: Archive, span: Span) -> dict[str, Any]:
    copy, place = archive.copy_of(span.source), span.place
    where = {"source": copy.path, "sha256": span.source.hash, "start": place.start, "end": place.end}
    return where | {"page": place.page, "origin": copy.origin}


def read_claims(workspace: Workspace, archive: Archive) -> list[Claim]:
    """The claims on record. A span whose source is gone or altered is left out of its claim."""
    claims = []
    for number, line in enumerate(workspace.read(CLAIMS).split("\n"), 1):
        try:
            claims += [_claim(json.loads(line), archive)] if line.strip() else []
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise WorkspaceError(
                f"Line {number} of {workspace.root / CLAIMS} is damaged. Delete that line."
            ) from error
    return claims


def _claim(record: dict[str, Any], archive: Archive) -> Claim:
    groups: dict[int, list[Span]] = {}
    for place in record.pop("spans"):
        copy = archive.copies.get(place["source"])
        intact = copy and copy.source.hash == place["sha256"]
        if copy and intact and (span := span_at(copy.source, place["start"], place["end"])):
            groups.setdefault(place["evidence"], []).append(span)
    return Claim(evidence=tuple(Evidence(spans[0].text, tuple(spans)) for spans in groups.values()), **record)
