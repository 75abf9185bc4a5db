"""The process that reads files. It takes jobs on standard input and answers on standard output."""

import faulthandler
import hashlib
import json
import os
import pickle
import sys
from pathlib import Path

from fsr_local.library.passages import passages
from fsr_local.library.readers.document import Document, UnreadableError
from fsr_local.library.store import PassageRow, Reading
from fsr_local.text.language import language_of
from fsr_local.text.terms import term_line

# Every passage repeats its title and headings, so a runaway one must not multiply the document.
_LONGEST_LABEL = 300


def prepare(document: Document, name: str) -> Reading:
    """All that the library keeps of a document. `name` stands in for a missing title."""
    text = _encodable(document.text)
    title = _encodable(document.title or name)[:_LONGEST_LABEL]
    language = language_of(text)
    rows: list[PassageRow] = []
    end = 0
    above: tuple[str, ...] | None = None
    for passage in passages(text, language):
        if passage.headings != above:
            above = passage.headings
            labels = [heading[:_LONGEST_LABEL] for heading in above]
            headings = json.dumps(labels, ensure_ascii=False)
            context = term_line(" ".join(dict.fromkeys([title, *labels])), language)
        body = text[passage.start : passage.end]
        page = passage.page[:_LONGEST_LABEL]
        rows.append(
            (
                passage.start,
                text[end : passage.start],
                body,
                headings,
                page,
                context,
                term_line(body, language),
            )
        )
        end = passage.end
    if not rows:
        raise UnreadableError("holds no text")
    digest = hashlib.sha256(text.encode()).hexdigest()
    author, date = _encodable(document.author), _encodable(document.date)
    return Reading(
        "", title, author, date, digest, language, text[end:], rows, _encodable("; ".join(document.gaps))
    )


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not reach the answers.
    read, passwords = pickle.load(sys.stdin.buffer)
    reading = Reading()  # The first answer says that the process is up.
    while True:
        pickle.dump(reading, answers)
        answers.flush()
        name, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread: it ends a parser stuck in native code, even if the parent is gone.
        faulthandler.dump_traceback_later(seconds, exit=True)
        path = Path(name)
        try:
            reading = prepare(read(path, passwords), path.stem)
        except UnreadableError as error:
            # A file that is in use, or on a drive that faltered, is worth another try next time.
            reading = Reading(_encodable(str(error)), lasting=not isinstance(error.__cause__, OSError))
        except Exception as error:  # noqa: BLE001 - Whatever a parser raises costs this file alone.
            reading = Reading(_encodable(f"its reader failed with {error!r}")[:_LONGEST_LABEL])
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
