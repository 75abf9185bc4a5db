import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.text.blocks import blocks
from fsr_local.text.statements import statements, tidy


def said(text):
    return [tidy(text, each) for each in statements(text, list(blocks(text)), "en")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin helps. It causes ulcers.", ["Aspirin helps.", "Aspirin helps. It causes ulcers."]),
        ("Other side effects include insomnia.", []),
        ("Salt corrodes steel [3, 4] (Lee et al., 2020).", ["Salt corrodes steel."]),
        ("Read sys.argv[1] in the range [1, 5].", ["Read sys.argv[1] in the range [1, 5]."]),
        (
            "Two causes are known:\n\n- salt\n- trucks",
            ["Two causes are known: salt; trucks", "salt", "trucks"],
        ),
    ],
)
def test_statements_stand_alone(text, expected):
    assert said(text) == expected


@given(st.lists(st.sampled_from(["\n", "\n\n", "- ", "# ", "```", "| ", ":", ". ", "It ", "Word ", "[1]"])))
def test_statements_lie_within_the_text_in_order(parts):
    text = "".join(parts)
    found = list(statements(text, list(blocks(text)), "en"))
    assert all(0 <= each.start < each.end <= len(text) for each in found)
    assert [each.start for each in found] == sorted(each.start for each in found)
