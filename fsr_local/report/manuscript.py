"""The report while it is being written, and what it was last written from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from fsr_local.events import Listener, Notice
from fsr_local.report.claims import Claim, read_claims, write_claims
from fsr_local.report.layout import TABLE, TAKEAWAYS, lay_out
from fsr_local.workspace.files import REPORT, Workspace
from fsr_local.workspace.names import free_name
from fsr_local.workspace.notes import KnowledgeBase
from fsr_local.workspace.sources import Archive

_RECORD = ".fsr/written.json"


class Manuscript:
    def __init__(self, workspace: Workspace, archive: Archive, listener: Listener) -> None:
        self._workspace, self._archive, self._listener = workspace, archive, listener
        self.claims = [claim for claim in read_claims(workspace, archive) if claim.evidence]
        record = json.loads(workspace.read(_RECORD) or "{}")
        self.seen: dict[str, str] = record.get("topics", {})
        """A digest of each topic's evidence, as of the last outline."""
        self._ours: list[str] = record.get("reports", [])

    def part(self, section: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.section == section]

    def put(self, section: str, claims: Sequence[Claim]) -> None:
        others = [claim for claim in self.claims if claim.section != section]
        self.claims = others + [replace(claim, section=section) for claim in claims]

    def changed(self, knowledge: KnowledgeBase) -> set[str]:
        return {topic for topic, digest in _digests(knowledge).items() if self.seen.get(topic) != digest}

    def note(self, knowledge: KnowledgeBase) -> None:
        self.seen = _digests(knowledge)
        self._record()

    def is_stale(self, headings: Sequence[str]) -> bool:
        """Whether report.md is missing, or its sections are not the outline's."""
        return self._in_order(headings) != self.claims or not self._workspace.exists(REPORT)

    def save(self, headings: Sequence[str], unanswered: Sequence[str]) -> None:
        """Write report.md and claims.jsonl. A report that a person edited is set aside, never overwritten."""
        workspace, settings = self._workspace, self._workspace.settings
        self.claims = self._in_order(headings)
        old = workspace.read(REPORT)
        if old and _digest(old) not in self._ours:
            name = free_name("report-edited", lambda name: workspace.exists(f"{name}.md")) + ".md"
            workspace.write(name, old)
            self._listener(Notice(f"Your edited report is kept as {workspace.root / name}."))
        new = lay_out(settings.question, self.claims, unanswered, self._archive, settings.language)
        # Both count as ours, so a run killed between these writes does not mistake either for an edit.
        self._ours = [_digest(old), _digest(new)]
        self._record()
        write_claims(workspace, self._archive, self.claims)
        workspace.write(REPORT, new)

    def _in_order(self, headings: Sequence[str]) -> list[Claim]:
        return [claim for part in dict.fromkeys([TAKEAWAYS, TABLE, *headings]) for claim in self.part(part)]

    def _record(self) -> None:
        self._workspace.write(_RECORD, json.dumps({"topics": self.seen, "reports": self._ours}))


def _digests(knowledge: KnowledgeBase) -> dict[str, str]:
    return {
        topic: _digest("\n".join(sorted(item.text for note in notes for item in note.evidence)))
        for topic, notes in knowledge.topics.items()
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
