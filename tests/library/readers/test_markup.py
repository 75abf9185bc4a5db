import pytest

from fsr_local.library.readers import html, markdown, rst
from fsr_local.text.blocks import blocks


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("A *very* **[good](http://x/a_(b))**\ncell.![x](y.png)[^1]", "A very good cell."),
        (
            "Use `a_b_c * [d](e)` and snake_case_name, 2 * 3 * 4.",
            "Use a_b_c * [d](e) and snake_case_name, 2 * 3 * 4.",
        ),
        ("It costs ~~9~~ 8 &euro;\\* as [1][2] say.", "It costs 8 €* as [1][2] say."),
        ("[![ci](a.svg)](b)\n\n<!-- page 9 -->\n\n[b]: http://x", ""),
        ("Title\n=====\n\n## Part ##", "# Title\n\n## Part"),
        ("* one\n  more\n2) two\n- [x] done", "- one more\n\n2. two\n\n- done"),
        ("> Quoted\n> words.", "Quoted words."),
        ("| Cell | Volts |\n|---|--:|\n| `a\\|b` | 3.7 |", "| Cell: a|b | Volts: 3.7"),
        ("- item\n\n  ~~~py\n  # *x*\n  ~~~", "- item\n\n```py\n# *x*\n```"),
        ("Run:\n\n    a *b*\n\n    c", "Run:\n\n```\na *b*\n\nc\n```"),
        ("电池在冬天\n损失容量。", "电池在冬天损失容量。"),
    ],
)
def test_markdown(source, text):
    assert markdown.read(source).text == text


def test_markdown_metadata():
    document = markdown.read(
        '---\ntitle: "Cells"\nauthor: A. Volta\ndate: 2024-03-01T10:00\n---\n# Other\nText.'
    )
    assert (document.title, document.author, document.date) == ("Cells", "A. Volta", "2024-03-01")
    assert markdown.read("```\n# comment\n```\n# Cells\nText.").title == "Cells"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (":func:`~os.path.join` or :ref:`this\npage <x>`, :pep:`8` [1]_.", "join() or this page, PEP 8."),
        ("``*args``, *one*, `site <http://x>`_ and 2 * 3.", "*args, one, site and 2 * 3."),
        (
            "See Home_ for |v| and from_.\n\n.. _Home: http://x\n.. |v| replace:: 2.0",
            "See Home for 2.0 and from_.",
        ),
        (".. toctree::\n\n   a\n\n.. index:: x\n\n.. a comment\n   more\n\nKept.", "Kept."),
        (".. warning:: It is\n   hot.\n\n   Very.", "It is hot.\n\nVery."),
        (".. versionchanged:: 3.5\n   Added *x*.", "Changed in version 3.5: Added x."),
        (".. versionadded:: 3.9\n\nNext.", "New in version 3.9.\n\nNext."),
        ("Run::\n\n   a *b*\n     c\n\nDone.", "Run:\n\n```\na *b*\n  c\n```\n\nDone."),
        (".. code-block:: c\n   :linenos:\n\n   int a;", "```\nint a;\n```"),
        ("* one\n  more\n* two", "- one more\n\n- two"),
        ("anode\n   The negative side.", "anode: The negative side."),
        ("+---+---+\n| A | B |\n+===+===+\n| 1 | x |\n|   | y |\n+---+---+", "| A: 1 | B: x y"),
        ("=== ===\nA   B\n=== ===\n1   x\n    y\n=== ===\n", "| A: 1 | B: x y"),
        (".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n   * - 1\n     - x", "| A: 1 | B: x"),
        ('.. csv-table::\n   :header: A, B\n\n   1, "x, y"', "| A: 1 | B: x, y"),
    ],
)
def test_rst(source, text):
    assert rst.read(source).text == text


def test_an_rst_description_stands_under_its_object_and_no_further():
    document = rst.read(
        "Cells\n=====\n\n.. module:: power\n\n.. class:: Cell(volts=3)\n\n   A cell.\n\n"
        "   .. method:: drain\n\n      Empties it.\n\n   Cells are cheap.\n\nThe end."
    )
    assert document.title == "Cells"
    assert {
        document.text[block.start : block.end].strip(): block.headings for block in blocks(document.text)
    } == {
        "Cell(volts=3)": ("Cells", "power.Cell"),
        "A cell.": ("Cells", "power.Cell"),
        "Empties it.": ("Cells", "power.Cell", "power.Cell.drain"),
        "Cells are cheap.": ("Cells", "power.Cell"),
        "The end.": ("Cells",),
    }


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<nav>Home</nav><p>A <b>go</b>od cell.<span hidden>x</span><script>y</script>", "A good cell."),
        ("<div>Menu</div><main><h2>Part<a class=headerlink>¶</a></h2>Text</main>", "## Part\n\nText"),
        ("<p>10<sup>3</sup> cells in 2020<sup><a href=#n>4</a></sup>.", "10^3 cells in 2020."),
        ("<ul><li><p>one<li>two</ul>after", "- one\n\n- two\n\nafter"),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td><ul><li>p<li>q</ul><tr><td>r</table>",
            "| A: x | B: p; q\n| A: x | B: r",
        ),
        ("<table><tr><td><p>One.<p>Two.</table>", "One.\n\nTwo."),
        ("<nav>Home<main>Never closed.", "Never closed."),
    ],
)
def test_html(source, text):
    assert html.read(source.encode()).text == text


def test_a_saved_web_page_keeps_its_article_and_metadata():
    prose = "".join(
        f"<p>Cell number {n} kept its charge all through the long, cold winter.</p>" for n in range(9)
    )
    document = html.read(
        f"""<meta charset=koi8-r><meta property=og:title content="Да"><meta name=author content="A. Volta">
        <meta property=article:published_time content=2024-03-01><article>{prose}
        <figure><pre>charge(cell)\nwait()</pre></figure>
        <table><tr><th>Cell<th>Uses<tr><td>AA<td><ul><li>torches<li>clocks</ul></table></article>
        <div class=related><a href=/a>Ten more batteries</a></div><footer>© 2031</footer>""".encode("koi8_r")
    )
    assert (document.title, document.author, document.date) == ("Да", "A. Volta", "2024-03-01")
    assert "```\ncharge(cell)\nwait()\n```" in document.text
    assert document.text.endswith("| Cell: AA | Uses: torches; clocks")
