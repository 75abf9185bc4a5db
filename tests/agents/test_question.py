import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.agents.question import asked_parts, compared, in_context


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("salt and pepper in baking", ["salt and pepper in baking"]),
        ("Why do bridges fail, and how are they mended?", ["Why do bridges fail", "how are they mended"]),
        ("In Norway, why do bridges fail? Who pays?", ["In Norway, why do bridges fail", "Who pays"]),
        ("Steel bridges: cost, lifespan and upkeep", ["cost", "lifespan", "upkeep"]),
    ],
)
def test_parts(question, parts):
    assert asked_parts(question, "en") == parts


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("Compare steel, timber and concrete for bridges", ["steel", "timber", "concrete"]),
        ("How does steel differ from timber?", ["steel", "timber"]),
        ("rye vs. wheat", ["rye", "wheat"]),
        ("Why do steel and timber rot?", []),
    ],
)
def test_compared(question, sides):
    assert compared(question) == sides


@given(
    st.lists(st.sampled_from([*"?:,;. \\", "why ", "and ", "vs ", "compare ", "steel", "电池"])).map("".join)
)
def test_any_question_has_parts_that_come_from_it(question):
    question += "x"
    for part in asked_parts(question, "en"):
        assert part.lower() in in_context(part, question, "en").lower()
        assert all(word.strip(",") in question for word in part.split())
