import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.report.wording import read


def numbers(text, language):
    return [(word.value, word.unit) for word in read([text], language) if word.value]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("twenty-five percent", "en", [("25", "%")]),
        ("$1.5 million", "en", [("1500000", "$")]),
        ("10 to 20 mg [12]", "en", [("10", "mg"), ("20", "mg")]),
        ("from -3 in 3.10", "en", [("-3", ""), ("3.10", "")]),
        ("p = .05", "en", [("0.05", "")]),
        ("12,5 процента из 23 000", "ru", [("12.5", "%"), ("23000", "")]),
        ("三万六千五百米", "zh", [("36500", "米")]),
        ("百分之十二", "zh", [("12", "%")]),
    ],
)
def test_numbers_are_read_with_their_units(text, language, expected):
    assert numbers(text, language) == expected


@given(st.integers(0, 10**12))
def test_separators_do_not_change_a_number(number):
    assert (
        numbers(f"{number:,}", "en") == numbers(f"{number:,}".replace(",", " "), "ru") == [(str(number), "")]
    )


def test_names_are_told_by_their_spelling():
    words = read(["Tests in May ran iOS with max_size. They may fail."], "en")
    assert [word.text for word in words if word.name] == ["May", "iOS", "max_size"]
