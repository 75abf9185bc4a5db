"""A model that follows a script, and a small folder for it to research."""

import json
import re

import jsonschema

import fsr_local as fsr
from fsr_local.api.engines import Given
from fsr_local.llm.engine import Usage
from fsr_local.settings import Settings

QUESTION = "How are lithium batteries recycled, and what are the risks of recycling them?"
DOCUMENTS = {
    "smelting.md": """# Recycling lithium batteries by smelting

Smelting recycles lithium batteries in a furnace heated to 1,400 degrees Celsius. Smelters recover \
cobalt and nickel from lithium batteries as a metal alloy. Battery smelting does not recover lithium, \
which ends up in the slag.

European smelters recycled 12% of spent lithium batteries in 2021. The slag from battery recycling is \
sold as an additive for concrete.
""",
    "leaching.md": """# Recycling lithium batteries by leaching

Leaching recycles lithium batteries by dissolving their shredded cathodes in sulphuric acid. Recycling \
plants then precipitate lithium carbonate from the acid solution with soda ash.

Before leaching, recyclers shred lithium batteries under nitrogen and sieve out a powder called black \
mass. Direct recycling restores the cathode crystals of lithium batteries without dissolving them.
""",
    "risks.md": """# Risks of battery recycling

Damaged lithium batteries may catch fire during transport to recycling plants. Burning electrolyte at \
battery recycling plants releases toxic hydrogen fluoride gas.

Workers who recycle lithium batteries risk inhaling cobalt dust from the shredders. Waste water from \
battery recycling can pollute rivers with sodium sulphate. Charged battery packs expose recycling \
workers to a risk of electric shock at 400 volts.
""",
}


def folder(root, documents=DOCUMENTS):
    root.mkdir(exist_ok=True)
    for name, text in documents.items():
        (root / name).write_text(text, encoding="utf-8")
    return root


def run(root, model=None, documents=DOCUMENTS, question=QUESTION, write=True, **settings):
    """Research in `root`/docs, or without documents on the web, into `root`/work."""
    docs = [str(folder(root / "docs", documents))] if documents else []
    settings = Settings(question, docs, **{"words": 300} | settings)
    return fsr.research(settings, root / "work", write=write, engines=Given(model or Scripted()))


def read(root, name="report.md"):
    return (root / "work" / name).read_text(encoding="utf-8")


def records(root, name):
    return [json.loads(line) for line in read(root, name).splitlines()]


def problems(root):
    findings = fsr.verify(root / "work")
    assert findings
    return [finding.problem for finding in findings if finding.problem]


class Scripted:
    """Keeps all evidence, and writes what `restate` makes of a source. `calls` are made first, once offered.

    As a real engine would, it gives only replies that the schema allows.
    """

    context, width = 2560, 1

    def __init__(
        self, restate=lambda source: f"Notably, {source[0].lower()}{source[1:]}", calls=(), large=False
    ):
        self.usage, self.requests = Usage(), []
        self.parameters = 4_000_000_000 if large else 1_000_000_000
        self._restate, self._calls, self._source = restate, list(calls), ""

    def count(self, text):
        return len(text) // 4

    def complete(self, request):
        self.requests.append(request)
        offered = {choice["properties"]["tool"]["const"]: choice for choice in request.schema["anyOf"]}
        saw = request.messages[-1].content
        self._source = next(iter(re.findall(r"^Source(?: \d)?: (.*)", saw, re.M)), self._source)
        name, choice = next(iter(offered.items()))
        name, choice = ("finish", offered["finish"]) if "finish" in offered else (name, choice)
        thought = {"thought": "Next."} if "thought" in choice["properties"] else {}
        if self._calls and self._allows(request, thought | self._calls[0]):
            return thought | self._calls.pop(0)
        fields = {key: self._value(key, schema, saw) for key, schema in choice["properties"].items()}
        reply = fields | thought | {"tool": name}
        if not self._allows(request, reply):
            reply["text"] = "Barred by the grammar."
        jsonschema.validate(reply, request.schema)
        return reply

    def _allows(self, request, reply):
        return jsonschema.Draft202012Validator(request.schema).is_valid(reply)

    def _value(self, key, schema, saw):
        match key:
            case "keep":
                return schema["items"]["enum"]
            case "cite":
                return [1]
            case "questions":
                return ["How does leaching with acid work?"] * schema["minItems"]
            case "question":
                return "What are the risks of recycling lithium batteries?"
            case "heading":
                return " ".join(saw.replace("<", "").split()[-5:]).rstrip("?？")
            case "text" if opening := re.match(
                r"\^(Overall, |In short, |\(\[\^[^]]*.*。\]\|)", schema["pattern"]
            ):
                return (
                    opening[1] * opening[1].endswith(" ")
                    + "lithium batteries are recycled by smelting and leaching."
                )
            case "text":
                return self._restate(self._source)
        return "Nothing."
