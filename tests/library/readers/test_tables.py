import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from fsr_local.library.readers.tables import read_csv, sheet
from fsr_local.text.sentences import one_line

CELLS = st.text('ab1,;"\n ', min_size=1, max_size=6).map(lambda text: f"x{text}")


@given(st.sampled_from(",;\t"), st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_each_value_follows_its_column_name(delimiter, rows):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([("Cell", "Note"), *rows])
    assert read_csv(file.getvalue()).text.split("\n") == [
        f"| Cell: {one_line(cell)} | Note: {one_line(note)}" for cell, note in rows
    ]


def test_tables_under_one_another_have_their_own_names():
    rows = [
        ["Costs", ""],
        ["Cell", "2023"],
        ["AA", "4"],
        ["", ""],
        ["Weights", ""],
        ["Cell", "Grams"],
        ["AA", "23"],
    ]
    assert sheet(rows) == "Costs\n\n| Cell: AA | 2023: 4\n\nWeights\n\n| Cell: AA | Grams: 23"


def test_numbers_are_not_taken_for_names():
    assert read_csv("AA,1.5\nPP3,9").text == "| AA | 1.5\n| PP3 | 9"
