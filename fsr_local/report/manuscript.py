"""The report while it is being written. A part that a person has edited stays as they left it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from fsr_local.errors import WorkspaceError
from fsr_local.events import Listener, Notice
from fsr_local.report import layout
from fsr_local.report.claims import Claim, read_claims, write_claims
from fsr_local.report.labels import labels_for
from fsr_local.report.layout import TABLE, TAKEAWAYS, Citations, Parts
from fsr_local.text.markdown import escape
from fsr_local.workspace.files import REPORT, Workspace
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive

_RECORD = ".fsr/written.json"


@dataclass
class _Record:
    """Digests of what was last written.

    `reports` and each of `parts` hold the one before too, in case a run is killed between two writes.
    """

    topics: dict[str, str] = field(default_factory=dict)
    reports: list[str] = field(default_factory=list)
    """Only those in which no person had a hand."""
    parts: dict[str, list[str]] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    """The headings that report.md has had. One that it now lacks was deleted by a person."""


class Manuscript:
    def __init__(self, workspace: Workspace, archive: Archive, listener: Listener) -> None:
        self._workspace, self._archive, self._listener = workspace, archive, listener
        self._settings = workspace.settings
        self.claims = [claim for claim in read_claims(workspace, archive) if claim.evidence]
        self._saved = {claim.text for claim in self.claims}
        self._told: set[str] = set()
        try:
            self._record = _Record(**json.loads(workspace.read(_RECORD) or "{}"))
        except (ValueError, TypeError) as error:
            raise WorkspaceError(f"{workspace.root / _RECORD} is damaged. Delete it.") from error

    @property
    def seen(self) -> dict[str, str]:
        """A digest of each topic's evidence, as of the last outline."""
        return self._record.topics

    def part(self, section: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.section == section]

    def standing(self, section: str) -> list[Claim]:
        """Those of its claims that no person has changed or deleted."""
        theirs = self._edits(self._workspace.read(REPORT)).get(self._heading(section))
        return [claim for claim in self.part(section) if theirs is None or escape(claim.text) in theirs]

    def is_edited(self, section: str) -> bool:
        return self._heading(section) in self._edits(self._workspace.read(REPORT))

    def put(self, section: str, claims: Sequence[Claim]) -> None:
        others = [claim for claim in self.claims if claim.section != section]
        self.claims = others + [replace(claim, section=section) for claim in claims]

    def changed(self, knowledge: KnowledgeBase) -> set[str]:
        return {topic for topic, digest in _digests(knowledge).items() if self.seen.get(topic) != digest}

    def note(self, knowledge: KnowledgeBase) -> None:
        self._record.topics = _digests(knowledge)
        self._keep_record()

    def is_stale(self, headings: Sequence[str]) -> bool:
        """Whether report.md is missing, or its sections are not the outline's."""
        return self._in_order(headings) != self.claims or not self._workspace.exists(REPORT)

    def save(self, headings: Sequence[str], unanswered: Sequence[str]) -> None:
        """Write report.md, then claims.jsonl."""
        workspace, record, language = self._workspace, self._record, self._settings.language
        self.claims = self._in_order(headings)
        old = workspace.read(REPORT)
        before, edits, listing = layout.parts_of(old), self._edits(old), labels_for(language).references
        citations = Citations(self._archive, language, old if edits else "")
        ours = layout.lay_out(self._settings.question, self.claims, unanswered, citations, language)
        parts = _merged(ours, before, {h: self._extended(h, text, citations) for h, text in edits.items()})
        cited = "\n".join(text for heading, text in parts.items() if heading != listing)
        ours[listing] = citations.references(cited)
        parts.pop(listing, None)
        parts[listing] = _listed(edits.get(listing, ""), ours[listing], layout.joined(parts))
        new = layout.joined(parts)
        for heading in ours.keys() - edits.keys():
            record.parts[heading] = [_digest(before.get(heading, "")), _digest(ours[heading])]
        record.reports = [] if edits else [_digest(old), _digest(new)]
        record.shown = [heading for heading in record.shown if heading in parts or heading in edits]
        self._keep_record()
        workspace.write(REPORT, new)
        write_claims(workspace, self._archive, self.claims)
        record.shown = list(dict.fromkeys([*record.shown, *ours]))
        self._keep_record()
        self._saved = {claim.text for claim in self.claims}
        for heading in sorted(edits.keys() - self._told - {"", listing}):
            self._listener(Notice(f"Your edits to “{heading}” are kept."))
        self._told |= edits.keys()

    def _edits(self, report: str) -> Parts:
        """The parts that are not as they were written. A deleted one is empty."""
        record = self._record
        if not report or _digest(report) in record.reports:
            return {}
        parts = layout.parts_of(report)
        changed = {h: text for h, text in parts.items() if _digest(text) not in record.parts.get(h, ())}
        return dict.fromkeys([heading for heading in record.shown if heading not in parts], "") | changed

    def _extended(self, heading: str, theirs: str, citations: Citations) -> str:
        """A person's text for a section, and after it what has been written for that section since."""
        new = [
            citations.mark(claim)
            for claim in self.claims
            if claim.section not in (TAKEAWAYS, TABLE)
            and self._heading(claim.section) == heading
            and claim.text not in self._saved
            and escape(claim.text) not in theirs
        ]
        return f"{theirs}\n\n{' '.join(new)}".strip()

    def _heading(self, section: str) -> str:
        return layout.heading_of(section, self._settings.language)

    def _in_order(self, headings: Sequence[str]) -> list[Claim]:
        return [claim for part in dict.fromkeys([TAKEAWAYS, TABLE, *headings]) for claim in self.part(part)]

    def _keep_record(self) -> None:
        self._workspace.write(_RECORD, json.dumps(asdict(self._record)))


def _merged(ours: Parts, before: Parts, edits: Parts) -> Parts:
    """Our order, with each part of a person's own after the part that it followed."""
    order, last = list(ours), ""
    for heading in before:
        if heading in edits and heading not in order:
            order.insert(order.index(last) + 1, heading)
        last = heading if heading in order else last
    merged = ours | edits
    return {heading: merged[heading] for heading in order if merged[heading] or heading in before}


def _listed(theirs: str, ours: str, body: str) -> str:
    """A person's list of references, and then those of ours that neither it nor the body lists."""
    listed = {number for number, _ in layout.REFERENCE.findall(f"{theirs}\n{body}")}
    new = [found[0] for found in layout.REFERENCE.finditer(ours) if found[1] not in listed]
    return "\n\n".join([theirs, *new]).strip()


def _digests(knowledge: KnowledgeBase) -> dict[str, str]:
    return {
        topic: _digest("\n".join(sorted(item.text for note in notes for item in note.evidence)))
        for topic, notes in knowledge.topics.items()
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
