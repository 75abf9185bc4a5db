import pytest

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.errors import NoEvidenceError
from tests.agents.scripted import DOCUMENTS, Scripted, read, records, run

pytestmark = pytest.mark.usefixtures("models")

RECIPES = {
    "bread.md": "# Bread\n\nKnead the dough for ten minutes, then leave it to rise overnight.",
    "fish.md": "# Fish\n\nDip the cod in beer batter and fry it. Battery hens lay paler eggs than "
    "hens that roam. Recycling stale loaves as crumbs gives fried fish a crisp coat.",
}


def notes(root):
    return "".join(path.read_text(encoding="utf-8") for path in (root / "work/knowledge_base").rglob("*.md"))


def observations(root):
    return [step["saw"] for step in records(root, ".fsr/trace.jsonl")]


def test_every_part_of_the_question_is_worked_and_logged(tmp_path):
    result = run(tmp_path, write=False)
    todos = read(tmp_path, "todos.md")
    assert "- [COMPLETE] How are lithium batteries recycled?" in todos
    assert "What are the risks of recycling lithium batteries? (private)" in todos
    assert "PENDING" not in todos
    assert "Every note cites a source: yes" in read(tmp_path, "logs.md")
    assert "knowledge_base/" in read(tmp_path, "index.md")
    assert "hydrogen fluoride" in notes(tmp_path)
    assert (result.report, result.sources) == (None, 3)


@pytest.mark.parametrize(
    "documents", [{"bread.md": RECIPES["bread.md"]}, RECIPES], ids=["unrelated", "shared words"]
)
def test_a_folder_on_another_subject_gives_no_report_and_no_workspace(tmp_path, documents):
    with pytest.raises(NoEvidenceError, match="Nothing relevant"):
        run(tmp_path, documents=documents, question="What are the methods of battery recycling?")
    assert not (tmp_path / "work").exists()


def test_a_part_without_evidence_is_named_as_open(tmp_path):
    run(tmp_path, question="How are lithium batteries recycled? Which composers wrote operas in Venice?")
    opened = read(tmp_path).partition("## Open questions")[2]
    assert "Which composers wrote operas in Venice?" in opened


def test_contents_and_references_are_no_evidence(tmp_path):
    contents = "".join(
        f"{n}. How lithium batteries are recycled in Zone{n} ........ {n}\n" for n in range(1, 9)
    )
    cited = "".join(
        f"Zimmer, A. ({1990 + n}). Lithium batteries are recycled in open pits. Waste, {n}(2), 1-9.\n\n"
        for n in range(30)
    )
    run(
        tmp_path,
        documents=DOCUMENTS | {"paper.txt": f"{contents}\n{DOCUMENTS['risks.md']}\n{cited}"},
        write=False,
    )
    assert "hydrogen fluoride" in notes(tmp_path)
    assert not any(word in notes(tmp_path) for word in ("Zone", "Zimmer", "open pits"))


def test_reprints_merge_and_disputes_keep_both_sides(tmp_path):
    reprint = "# News\n\nSmelting recycles lithium batteries in a furnace heated to 1,400 degrees Celsius."
    rival = "# Survey\n\nEuropean smelters recycled 35% of spent lithium batteries in 2021."
    run(tmp_path, documents=DOCUMENTS | {"news.md": reprint, "survey.md": rival}, words=500)
    claims = [claim for claim in records(tmp_path, "claims.jsonl") if claim["section"] != "(takeaways)"]
    (furnace,) = [claim for claim in claims if "1,400" in claim["text"]]
    assert len({span["source"] for span in furnace["spans"]}) == 2
    assert "12%" in read(tmp_path) and "35%" in read(tmp_path)


@pytest.mark.parametrize("query", ["string", "?", "How are lithium batteries recycled?"])
def test_a_placeholder_or_repeated_query_is_refused(tmp_path, query):
    run(tmp_path, Scripted(calls=[{"tool": "search", "query": query}], large=True), write=False)
    assert any(saw.startswith("Refused.") for saw in observations(tmp_path))
    assert "1,400 degrees" in notes(tmp_path)


def test_the_model_decides_what_is_kept(tmp_path):
    run(tmp_path, Scripted(calls=[{"tool": "note", "keep": [2, 3, 4, 5, 6, 7, 2]}]), rounds=1, write=False)
    step = next(step for step in records(tmp_path, ".fsr/trace.jsonl") if step["episode"] == "gather")
    first, second = (line.rpartition(": ")[2] for line in step["saw"].split("\n")[1:3])
    assert first not in notes(tmp_path) and second in notes(tmp_path)


def test_file_tools_read_and_edit_the_plan(tmp_path):
    calls = [
        {"tool": "grep", "pattern": "furnace"},
        {"tool": "ls", "folder": "sources"},
        {"tool": "read_file", "path": "todos.md", "line": 1},
        {"tool": "insert", "line": 4, "text": "- What happens to the slag from smelting?"},
    ]
    run(tmp_path, Scripted(calls=calls, large=True), rounds=1, write=False)
    saw = "\n".join(observations(tmp_path))
    assert "sources/recycling-lithium-batteries-by-smelting.md:" in saw
    assert "todos.md, lines 1 to" in saw
    assert "[COMPLETE] What happens to the slag from smelting?" in read(tmp_path, "todos.md")


def test_a_todo_that_a_person_adds_is_worked(tmp_path):
    run(tmp_path, words=100, rounds=1, write=False)
    assert "concrete" not in notes(tmp_path)
    with (tmp_path / "work/todos.md").open("a") as todos:
        todos.write("- What is the slag sold for?\n")
    fsr.resume(tmp_path / "work", engines=Given(Scripted()))
    assert "concrete" in notes(tmp_path)


def test_a_fact_deep_in_one_long_line_is_found_and_no_prompt_overflows(tmp_path):
    filler = "The committee met again and adjourned without a vote. " * 20_000
    fact = "Robots recycle lithium batteries by unscrewing 200 packs an hour. "
    model = Scripted()
    run(tmp_path, model, DOCUMENTS | {"long.txt": filler + fact + filler}, words=500)
    assert "200 packs" in read(tmp_path)
    for request in model.requests:
        size = sum(model.count(message.content) for message in request.preamble + request.messages)
        assert size + request.max_tokens < model.context
