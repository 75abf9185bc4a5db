"""The knowledge base: notes that quote their sources, in a folder for each topic."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fsr_local.library import Source
from fsr_local.text.markdown import escape, front_matter, split_front_matter, unescape
from fsr_local.text.sentences import one_line
from fsr_local.workspace.evidence import Evidence, Span, span_at
from fsr_local.workspace.files import KNOWLEDGE, SOURCES, Origin, Workspace
from fsr_local.workspace.names import free_name
from fsr_local.workspace.sources import Archive, title_of

_QUOTATION = re.compile(r"((?:^>.*\n)+)([^>]*(?:(?<!\n)>[^>]*)*)", re.M)
_LINK = re.compile(rf"""(?<!\\)\]\((?:\.\./)*({SOURCES}/[^)#"\s]+)[^)"]*(?:"(\d{{1,12}})-(\d{{1,12}})")?\)""")


@dataclass(frozen=True)
class Note:
    """`headline` says what the evidence shows. It is empty when no such sentence passed the check."""

    path: str
    question: str
    headline: str
    evidence: tuple[Evidence, ...]
    origin: Origin = "private"
    round: int = 1
    unfounded: tuple[str, ...] = ()
    """Quotations that stand in no source they link to. They are not evidence."""

    @property
    def topic(self) -> str:
        return str(PurePosixPath(self.path).parent)


class KnowledgeBase:
    def __init__(self, workspace: Workspace, archive: Archive) -> None:
        self._workspace = workspace
        self._archive = archive
        loaded = (self.parse(path, workspace.read(path)) for path in workspace.list(KNOWLEDGE))
        self.notes = {note.path: note for note in sorted(loaded, key=lambda note: note.round)}

    @property
    def evidence(self) -> list[Evidence]:
        return [evidence for note in self.notes.values() for evidence in note.evidence]

    @property
    def topics(self) -> dict[str, list[Note]]:
        topics: dict[str, list[Note]] = {}
        for note in self.notes.values():
            if note.evidence:
                topics.setdefault(note.topic, []).append(note)
        return topics

    def of(self, origin: Origin) -> list[Note]:
        return [note for note in self.notes.values() if note.origin == origin and note.evidence]

    def answering(self, question: str) -> list[Note]:
        return [note for note in self.notes.values() if note.question == question and note.evidence]

    def new_path(self, topic_question: str, title: str) -> str:
        """A name for a note, in the folder of the topic that began with that question."""
        exists = self._workspace.exists
        if earlier := self.answering(topic_question):
            folder = earlier[0].topic
        else:
            folder = f"{KNOWLEDGE}/" + free_name(topic_question, lambda name: exists(f"{KNOWLEDGE}/{name}"))
        return f"{folder}/" + free_name(title, lambda name: exists(f"{folder}/{name}.md")) + ".md"

    def save(self, note: Note) -> None:
        """Write the note, after the sources that it links to."""
        up = "../" * note.path.count("/")
        parts = [f"# {escape(note.question)}", escape(note.headline)]
        for evidence in note.evidence:
            links = "".join(f"\n- {self._link(span, note.origin, up)}" for span in evidence.spans)
            parts.append(f"> {escape(evidence.text)}\n{links}")
        header = front_matter({"origin": note.origin, "round": str(note.round)})
        self._workspace.write(note.path, header + "\n\n".join(filter(None, parts)) + "\n")
        self.notes[note.path] = note

    def parse(self, path: str, markdown: str) -> Note:
        fields, body = split_front_matter(markdown)
        evidence, unfounded = [], []
        for quotation, links in _QUOTATION.findall(body + "\n"):
            words = unescape(one_line(re.sub(r"^>", "", quotation, flags=re.M)))
            if spans := self._locate(words, links):
                evidence.append(Evidence(spans[0].text, spans))
            else:
                unfounded.append(words)
        top = [line.strip() for line in re.split(r"^>", body, maxsplit=1, flags=re.M)[0].split("\n")]
        question = next((line.lstrip("# ") for line in top if line.startswith("#")), PurePosixPath(path).stem)
        headline = next((line for line in top if line and not line.startswith("#")), "")
        origin: Origin = "web" if fields.get("origin") == "web" else "private"
        number = int(fields["round"]) if fields.get("round", "").isdecimal() else 1
        return Note(
            path, unescape(question), unescape(headline), tuple(evidence), origin, number, tuple(unfounded)
        )

    def _link(self, span: Span, origin: Origin, up: str) -> str:
        copy, place = self._archive.keep(span.source, origin), span.place
        label = dict.fromkeys([title_of(span.source), *place.headings[-1:], place.page, span.source.date])
        target = f'{up}{copy.path}#L{copy.line_of(place.start)} "{place.start}-{place.end}"'
        return f"[{escape(', '.join(filter(None, label)))}]({target})"

    def _locate(self, words: str, links: str) -> tuple[Span, ...]:
        """The places that the links name. The first holds these words, wherever a person's edit left them."""
        spans: list[Span] = []
        for path, start, end in _LINK.findall(links):
            if copy := self._archive.copies.get(path):
                span = span_at(copy.source, int(start), int(end)) if start else None
                if span is None or not (spans or span.text == words):
                    span = _find(words, copy.source)
                spans += [span] if span else []
        return tuple(spans)


def _find(words: str, source: Source) -> Span | None:
    found = re.search(r"\s+".join(map(re.escape, words.split())), source.text)
    return span_at(source, *found.span()) if found else None
