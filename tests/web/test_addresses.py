import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.web.addresses import clean, is_on, kind_of, looks_private, named_in


@pytest.mark.parametrize(
    ("url", "cleaned"),
    [
        ("HTTPS://Example.org:443/a%20b?utm_source=x&id=7&fbclid=1#top", "https://example.org/a%20b?id=7"),
        ("http://example.org", "http://example.org/"),
        ("http://пример.example/я", "http://xn--e1afmkfd.example/%D1%8F"),
        ("file:///notes.txt", ""),
        ("javascript:alert(1)", ""),
        ("http://user:secret@example.org/", ""),
        ("http://example.org:99999/", ""),
    ],
)
def test_clean(url, cleaned):
    assert clean(url) == cleaned


@given(st.sampled_from(["http://", "https://a.example/", ""]), st.text("a1:/?#&=%@[]. \n\\я", max_size=20))
def test_cleaning_never_fails_and_is_done_once(start, rest):
    assert clean(cleaned := clean(start + rest)) == cleaned


@pytest.mark.parametrize(
    "host", ["localhost", "printer", "nas.local", "127.1", "0x7f000001", "10.0.0.1", "::1", "::ffff:10.0.0.1"]
)
def test_private_hosts_are_known_by_sight(host):
    assert looks_private(host)


def test_public_hosts_kinds_and_sites():
    assert not looks_private("example.org") and not looks_private("93.184.216.34")
    assert kind_of("https://arxiv.org/pdf/1") == "paper"
    assert kind_of("https://a.example/x", "https://b.example/x") == "reprint"
    assert kind_of("https://m.a.example/x", "https://www.a.example/x") == "web page"
    assert is_on("https://docs.a.example/", ["a.example"]) and not is_on(
        "https://nota.example/", ["a.example"]
    )
    assert named_in("See (https://a.example/b_(c)), or https://a.example/d.") == [
        "https://a.example/b_(c)",
        "https://a.example/d",
    ]
