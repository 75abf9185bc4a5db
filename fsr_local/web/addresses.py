"""What an address says: where it leads, whether that is public, and what kind of page it is."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import httpx2

_LONGEST = 2000
_TRACKING = re.compile(
    r"(?:utm_\w+|[fg]clid|fbclid|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id|mkt_tok"
    r"|_hsenc|_hsmi|_ga|_gl|ref_src)(?:=|$)",
    re.I,
)
_LOCAL_NAME = re.compile(r"^[^.]+$|\.(?:localhost|local|localdomain|internal|lan|home\.arpa)$")
# IPv6 addresses that stand for the IPv4 address in their last 32 bits.
_WRAPPERS = [ipaddress.IPv6Network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]
_KINDS = {
    "reprint": r"(?:^|\.)(?:msn\.com|(?:news|finance)\.yahoo\.com|aol\.com|flipboard\.com)/",
    "paper": r"(?:^|\.)(?:(?:a|bio|med)rxiv\.org|doi\.org|ncbi\.nlm\.nih\.gov|aclanthology\.org)/"
    r"|/doi/|/10\.\d{4,5}/",
    "official": r"^[^/]*\.(?:gov|mil|int|edu|europa\.eu|(?:gov|gouv|go|ac|edu)\.[a-z]{2})/",
    "encyclopedia": r"(?:^|\.)(?:wikipedia\.org|britannica\.com)/",
    "forum": r"(?:^|\.)(?:reddit|quora|stackexchange|stackoverflow)\.com/"
    r"|^(?:forums?|community)\.|/forums?/",
    "documentation": r"^(?:docs?|developer)\.|\.readthedocs\.io/|/(?:docs|manual)/",
    "blog": r"^blog\.|(?:^|\.)(?:medium|substack|wordpress|blogspot)\.com/|/blog/",
}


def clean(url: str, base: str = "") -> str:
    """The address, as seen from `base`, without its fragment and tracking. Nothing, if it is unfit."""
    try:
        # Only with its scheme in lower case does an address lose its :443.
        parsed = httpx2.URL(str(httpx2.URL(urljoin(base, url.strip()))))
        if (
            parsed.scheme not in ("http", "https")
            or not parsed.host
            or parsed.userinfo
            or len(url) > _LONGEST
        ):
            return ""
        path, _, query = parsed.raw_path.decode().partition("?")
        kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
        cleaned = f"{parsed.scheme}://{parsed.netloc.decode()}{path}{'?' * bool(kept)}{kept}"
        return cleaned if urlsplit(cleaned).port != 0 else ""
    except (httpx2.InvalidURL, ValueError):
        return ""


def named_in(text: str) -> list[str]:
    """The addresses in a text, without the punctuation after them."""
    found = (url.rstrip(".,;:!?") for url in re.findall(r"https?://[^\s<>\"]+", text))
    balanced = (url[:-1] if url.count(")") > url.count("(") and url[-1] == ")" else url for url in found)
    return list(filter(None, map(clean, balanced)))


def host_of(url: str) -> str:
    """With its port, if it names one."""
    return urlsplit(url).netloc


def is_named(url: str, hosts: Iterable[str]) -> bool:
    host = host_of(url)
    return not {host, re.sub(r":\d+$", "", host)}.isdisjoint(map(str.lower, hosts))


def is_on(url: str, sites: Iterable[str]) -> bool:
    """Whether it is on one of the sites, or on a subdomain."""
    return any(is_named(url, [site]) or host_of(url).endswith(f".{site.lower()}") for site in sites)


def looks_private(host: str) -> bool:
    """Whether a name or number is seen to be private without asking a name server."""
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 127.1 and 0x7f000001 are numbers too.
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(_LOCAL_NAME.search(host.rstrip(".")))
    if isinstance(address, ipaddress.IPv6Address):
        wrapped = any(address in network for network in _WRAPPERS)
        address = ipaddress.IPv4Address(address.packed[-4:]) if wrapped else address.sixtofour or address
    return not address.is_global or address.is_multicast


def kind_of(url: str, canonical: str = "") -> str:
    """A page that names another site's as its canonical address is a reprint."""
    if canonical and _site(canonical) != _site(url):
        return "reprint"
    place = url.partition("://")[2]
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, place)), "web page")


def _site(url: str) -> str:
    """The last two labels, or three under a suffix such as co.uk."""
    found = re.search(r"[^.]+\.(?:(?:com?|org|net|ac|gov|edu)\.)?[^.]+$", host_of(url))
    return found[0] if found else host_of(url)
