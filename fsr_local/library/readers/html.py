"""HTML: the content of a page, without the site around it."""

import re
import warnings
from dataclasses import replace

from lxml import etree

from fsr_local.library.readers.decoding import decode
from fsr_local.library.readers.document import Document
from fsr_local.library.readers.html_text import Element, render, words
from fsr_local.library.readers.writing import first_heading, stated

_UNSEEN = ("script", "style", "template", "noscript", "svg", "iframe", "select", "button", "nav", "rt")
_STRUCK_OUT = ("del", "s", "strike")
_MAYBE_HIDDEN = etree.XPath("//*[@hidden or @style or @role] | //a[@class]")
_HIDDEN_STYLE = re.compile(r"display: *none|visibility: *hidden", re.I)
_MAIN = etree.XPath("//main | //*[@role='main']")
# What trafilatura calls HTML's elements.
_TAGS = {"list": "ul", "item": "li", "row": "tr", "cell": "td", "quote": "blockquote", "lb": "br"}


def read(data: bytes, *, fetched: bool = False) -> Document:
    """A page that was `fetched` from a site is searched for its article and its date."""
    declared = re.search(rb"(?:charset|encoding)=[\"']?([\w-]+)", data[:4096])
    page = _parse(decode(data, declared[1].decode() if declared else ""))
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): tag.get("content", "")
        for tag in page.iter("meta")
    }

    def field(*names: str) -> str:
        return next(filter(None, map(meta.get, names)), "")

    metadata = stated(
        field("citation_title", "og:title", "dc.title") or page.findtext(".//title") or "",
        field("citation_author", "author", "dc.creator"),
        field("citation_publication_date", "citation_date", "article:published_time", "date", "dc.date"),
    )
    if fetched and not metadata.date:
        from htmldate import find_date

        # The extensive search takes a footer's year for the date.
        metadata = replace(
            metadata, date=find_date(etree.tostring(page), extensive_search=False, original_date=True) or ""
        )
    from_a_site = fetched or "og:title" in meta or bool(page.xpath("//script[contains(@src, '//')]"))
    _clean(page)
    main = _MAIN(page)
    content = main[0] if len(main) == 1 else page
    text = (_article(page) if from_a_site else "") or render(content)
    return replace(metadata, text=text, title=metadata.title or first_heading(text))


def whole(markup: str) -> str:
    """All the text that the markup shows."""
    page = _parse(markup)
    _clean(page)
    return render(page)


def _parse(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(markup.encode(errors="replace"), parser)
    return etree.Element("html") if page is None else page


def _clean(page: Element) -> None:
    for element in _MAYBE_HIDDEN(page):
        if element.tag not in ("html", "body") and (
            element.get("hidden") not in (None, "until-found")
            or _HIDDEN_STYLE.search(element.get("style", ""))
            or element.get("role") in ("navigation", "search", "doc-noteref")
            or element.get("class") in ("headerlink", "anchor")
        ):
            element.tag = "template"
    # An element that was never closed holds the rest of the page.
    for main in page.iter("main", "body"):
        for element in main.iterancestors(*_UNSEEN, *_STRUCK_OUT):
            element.tag = "div"
    # A footnote's mark would stick to the number before it, and so would an exponent.
    for element in page.xpath("//sup[a or parent::a]"):
        element.clear(keep_tail=True)
    for element in page.iter("sup"):
        if re.fullmatch(r"[-−]?\d+", element.text or ""):
            element.text = f"^{element.text}"
    etree.strip_tags(page, "sup", "sub")
    etree.strip_elements(page, "title", *_UNSEEN, *_STRUCK_OUT, with_tail=False)


def _article(page: Element) -> str:
    """The text of a page saved from the web, where teasers, comments and banners crowd the article."""
    # urllib3 complains that trafilatura's downloader, which is never used, cannot speak SOCKS.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    # trafilatura drops these elements with the listings and notes in them, and lists in table cells.
    for element in page.xpath("//figure[.//pre or .//table] | //aside[.//pre or contains(@class, 'note')]"):
        element.tag = "div"
    for entry in page.xpath("//td//li"):
        entry.tail = "; " if entry.getnext() is not None else " "
    for element in page.xpath("//td//ul | //td//ol | //td//li"):
        element.tag = "span"
    # It takes a listing for a quotation unless it is marked as code.
    for listing in list(page.iter("pre")):
        text = re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", "", words(listing))
        listing.clear(keep_tail=True)
        etree.SubElement(listing, "code").text = text
    found = trafilatura.bare_extraction(
        etree.tostring(page, method="html", encoding="unicode"), include_comments=False, fast=True
    )
    if not isinstance(found, trafilatura.settings.Document):
        return ""
    for element in found.body.iter("head", "code", *_TAGS):
        if element.tag == "head":
            element.tag = element.get("rend", "h3")
        elif element.tag == "code":
            element.tag = "pre" if element.getparent() is found.body or "\n" in words(element) else "code"
        else:
            element.tag = "th" if element.get("role") == "head" else _TAGS[element.tag]
    return render(found.body)
