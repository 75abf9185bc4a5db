import pytest

from fsr_local.agents.liberties import liberty
from fsr_local.text.terms import terms

SOURCE = (
    "In most cases the pump moves cold water from the lower tank to the boiler when max_level is reached."
)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (SOURCE.replace("moves", "sends"), ""),
        (SOURCE.replace("the pump", "the heating pump"), ""),
        (SOURCE.replace("cold ", ""), "leaves something out"),
        (SOURCE.replace("cold", "cold, salty"), "adds something"),
        (SOURCE.replace("when", "until"), "condition"),
        ("The pump moves cold water from the lower tank to the boiler at max_level.", "drops a hedge"),
        (
            "In most cases the pump moves cold water from the lower tank to the boiler.",
            "leaves out max_level",
        ),
        ("In most cases the pump should move cold water to the boiler at max_level.", 'no "should"'),
        ("The boiler may move cold water from the lower tank when max_level is reached.", "another subject"),
        ("The pump may reach max_level when the boiler tank moves lower cold water.", "rearranges"),
    ],
)
def test_liberties(text, reason):
    found = liberty(text, SOURCE, "Heating", terms)
    assert reason in found and bool(found) == bool(reason)
