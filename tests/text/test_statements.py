import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.text.blocks import blocks
from fsr_local.text.statements import statements, tidy, unnamed


def said(text):
    return [tidy(text, each) for each in statements(text, list(blocks(text)), "en")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin helps. It causes ulcers.", ["Aspirin helps.", "Aspirin helps. It causes ulcers."]),
        ("The set, made by Katz et al. [3], is large.", ["The set, made by Katz et al., is large."]),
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


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The dataset includes test cases.", True),
        ("To ease training, the dataset was split by files.", True),
        ("The GIL is a lock.", False),
        ("The main causes of cracks are trucks.", False),
        ("The researchers found more cracks in winter.", False),
    ],
)
def test_a_bare_subject_is_noticed(sentence, expected):
    assert unnamed(sentence) == expected
