import json

from fsr_local.library.readers import read_bytes


def test_a_definition_stands_under_its_name():
    assert read_bytes(b"import os\n\n\n@cache\ndef drain():\n    # all\n    pass\n", "a.py").text == (
        "```py\nimport os\n```\n\n## drain\n\n```py\n@cache\ndef drain():\n    # all\n    pass\n```"
    )


def test_a_notebook_has_its_prose_code_and_printed_results():
    outputs = [{"text": ["12\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Cells\n", "A *cold* test."]},
        {"cell_type": "code", "source": "print('```')", "outputs": outputs},
    ]
    document = read_bytes(json.dumps({"cells": cells}).encode(), "a.ipynb")
    assert document.title == "Cells"
    assert document.text == "# Cells\n\nA cold test.\n\n````\nprint('```')\n````\n\n```\n12\n```"
