"""Downloads one file from a Hugging Face hub.

The hub's own client is not used, because it starts an interrupted download over.
"""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import httpx2

from fsr_local.errors import ModelError
from fsr_local.events import Counted, Listener

_REFUSALS = {401, 403, 404, 410, 451}
# A mirror may fetch the whole file before it sends the first byte.
_TIMEOUT = httpx2.Timeout(300, connect=15)


class RefusedError(ModelError):
    """The hub answers, but will not give this file."""


@dataclass(frozen=True)
class _Offer:
    """`digest` is a large file's SHA-256, a small one's git hash, or empty where a mirror gives neither."""

    size: int
    digest: str


def download(repository: str, file: str, folder: Path, listener: Listener) -> Path:
    """Fetch the file into `folder`, going on from an earlier attempt. It gets its name only once checked."""
    target = folder / Path(file).name
    if target.is_file():
        return target
    endpoint = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url = f"{endpoint.rstrip('/')}/{repository}/resolve/main/{file}"
    label = f"{repository}/{file}"
    headers = {"Accept-Encoding": "identity", "User-Agent": "fsr-local"}
    try:
        with httpx2.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True) as client:
            offer = _ask(client, url, label)
            # Named after its content, so that the rest of a newer file is never added to an older one.
            part = folder / f"{target.name}.{offer.size}-{offer.digest[:16]}.part"
            part.touch()
            require_space(folder, offer.size - part.stat().st_size)
            while (had := part.stat().st_size) < offer.size:
                try:
                    _append(client, url, part, offer, target.name, listener)
                except httpx2.TransportError:
                    if part.stat().st_size <= had:
                        raise
                if part.stat().st_size <= had:
                    raise ModelError(f"The hub sends only a part of {label}. Try again later.")
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        if status in _REFUSALS:
            remedy = "Pick another model, or set HF_ENDPOINT to another hub."
            raise RefusedError(f"The hub refuses {label} (HTTP {status}). {remedy}") from error
        raise ModelError(f"The hub failed on {label} (HTTP {status}). Try again later.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ModelError(
            f"Cannot download {label} ({str(error) or type(error).__name__}). "
            "Check the connection and HF_ENDPOINT, then try again: the download resumes."
        ) from error
    if not _matches(part, offer):
        part.unlink()
        raise ModelError(f"{label} arrived damaged and was deleted. Try again.")
    return part.replace(target)


def require_space(folder: Path, size: int) -> None:
    """Refuse work that would fill the disk."""
    if (free := shutil.disk_usage(folder).free) < size:
        raise ModelError(
            f"The model needs {size / 1e9:.1f} GB of disk space and {free / 1e9:.1f} GB are free. "
            "Free some, or set FSR_MODELS to a folder on another disk."
        )


def _ask(client: httpx2.Client, url: str, label: str) -> _Offer:
    answer = client.head(url).raise_for_status()
    # The hub's redirect gives the file's hash. The ETag of the storage that it points to is another number.
    first = (answer.history or [answer])[0].headers
    size = first.get("X-Linked-Size") or answer.headers.get("Content-Length", "")
    if not size.isdecimal() or "text/html" in answer.headers.get("Content-Type", ""):
        raise ModelError(f"The answer for {label} is not a model's file. Check the network and HF_ENDPOINT.")
    tag = first.get("X-Linked-ETag") or first.get("ETag", "")
    digest = re.fullmatch(r'(?:W/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?', tag)
    return _Offer(int(size), digest[1] if digest else "")


def _append(
    client: httpx2.Client, url: str, part: Path, offer: _Offer, label: str, listener: Listener
) -> None:
    had = part.stat().st_size
    with client.stream("GET", url, headers={"Range": f"bytes={had}-"} if had else None) as answer:
        answer.raise_for_status()
        with part.open("ab" if answer.status_code == 206 else "wb") as file:
            for chunk in answer.iter_bytes():
                file.write(chunk)
                if file.tell() > offer.size:
                    return
                listener(Counted(label, file.tell(), offer.size))


def _matches(part: Path, offer: _Offer) -> bool:
    if part.stat().st_size != offer.size:
        return False
    start = hashlib.sha1(b"blob %d\0" % offer.size) if len(offer.digest) == 40 else hashlib.sha256()
    with part.open("rb") as file:
        return not offer.digest or hashlib.file_digest(file, lambda: start).hexdigest() == offer.digest
