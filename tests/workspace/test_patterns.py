import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsr_local.errors import UsageError
from fsr_local.workspace.patterns import Pattern, fold

ATOMS = [
    "abc",
    "bca",
    "a",
    "ß",
    "K",
    r"\.",
    r"\x61",
    r"\pL",
    r"\p{Ll}",
    "[a|)]",
    "[]a]",
    "[^]c]",
    "[[a]b]",
    ".",
]
patterns = st.recursive(
    st.sampled_from([*ATOMS, "^", r"\b", r"\A", "(?i)", "(?x)", " ", "(?-m)$"]),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.builds(str.format, st.sampled_from(["{}|{}", "({}|{})", "(?i:{}){}"]), inner, inner)
        | st.builds("{}c{}".format, inner, st.sampled_from(["?", "*", "+?", "{0}", "{0,2}"]))
    ),
    max_leaves=6,
)
words = st.sampled_from(["abc", "ABC", "bca", "ab", "a", "c", "ẞ", "ß", "k", "\u212a", ".", " "])
lines = st.lists(st.lists(words, max_size=5).map("".join), min_size=10, max_size=20)


@settings(max_examples=300)
@given(patterns, lines, st.booleans())
def test_no_shortcut_loses_a_line(source, lines, ignore_case):
    pattern = Pattern(source, ignore_case=ignore_case)
    matching = [line for line in lines if list(pattern.matches(line))]
    assert [line for _, line in pattern.matches("\n".join(lines))] == matching
    if query := pattern.trigram_query():
        branches = [re.findall('"(...)"', branch) for branch in query.split(" OR ")]
        for line in matching:
            assert any(all(trigram in fold(line) for trigram in branch) for branch in branches)


@given(st.text(st.characters(exclude_characters="\n", codec="utf-8")) | st.text("\\.+*?()|[]{}^$#&-~<> \t"))
def test_fixed_text_finds_itself(text):
    assert list(Pattern(text, fixed=True).matches(f"x{text}x")) == [(0, f"x{text}x")]


@pytest.mark.parametrize(
    ("source", "query"),
    [
        (r"\bCell\b", '("cel" AND "ell")'),
        (r"cats?\s+(big|small) [a-z]+dog|3\.1", '("cat" AND "dog") OR ("3.1")'),
        ("cat|ox", None),
    ],
)
def test_trigram_query(source, query):
    assert Pattern(source).trigram_query() == query


@pytest.mark.parametrize("source", ["(", "*a", "[z-a]", r"(a)\1", "(?=a)", "\\", "(a{1000}){1000}", "\udcff"])
def test_bad_pattern_gets_one_line(source):
    with pytest.raises(UsageError, match=r"\ABad pattern: .+\Z"):
        Pattern(source)


def test_nested_repeats_do_not_backtrack():
    assert not list(Pattern("^(a+)+$").matches("a" * 100_000 + "b"))


def test_search_stops_once_its_time_is_spent(monkeypatch):
    monkeypatch.setattr("fsr_local.workspace.patterns.MAX_SECONDS", 0)
    pattern = Pattern("a")
    assert pattern.matches("a\n" * 1000)
    with pytest.raises(UsageError, match="too slow"):
        pattern.matches("a")
