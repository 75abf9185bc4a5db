"""Research a topic through a search engine and a site on loopback, then offline with both stopped."""

import os
import sys
from html import escape
from pathlib import Path

from evaluation import Evaluation, fsr, parser, show, timed

from fsr_local import verify
from fsr_local.library import Library

sys.path.append(str(Path(__file__).parent.parent))
from tests.web.loopback import Site

RESULTS_A_PAGE = 10


def page(file: Path) -> str:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in file.read_text(encoding="utf-8").splitlines())
    return f"<html><body><nav><a href='/'>Home</a></nav><article>{paragraphs}</article></body></html>"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("task")
    options.add_argument("question", help="a new one, for the second offline run")
    arguments = options.parse_args()
    evaluation = Evaluation(arguments)
    task = evaluation.tasks[arguments.task]
    routes = {f"/{file.name}": page(file) for file in task.docs.iterdir()}
    with Library() as library, Site(routes) as site:

        def search(request: object) -> dict[str, object]:
            """Pages by their best passage under BM25, as SearXNG would list them."""
            hits = library.search(request.query["q"], [task.docs], 400, fuse=False)
            urls = list(dict.fromkeys(f"{site.url}/{hit.path.name}" for hit in hits))
            start = RESULTS_A_PAGE * (int(request.query["pageno"]) - 1)
            return {"results": [{"url": url} for url in urls[start : start + RESULTS_A_PAGE]]}

        routes["/search"] = search
        os.environ["FSR_HOME"] = str(evaluation.out / "web" / task.id / "home")
        run(
            evaluation,
            task,
            "online",
            task.labels["question"],
            "--search",
            site.url,
            "--allow-host",
            site.host,
        )
        show(searches=sum("/search" in path for path in site.requests), requests=len(site.requests))
    run(evaluation, task, "offline", task.labels["question"], "--offline")
    run(evaluation, task, "new", arguments.question, "--offline", "--words", "300")


def run(evaluation: Evaluation, task: object, name: str, question: str, *options: str) -> None:
    folder = evaluation.out / "web" / task.id / name
    asked = [question, "--words", str(task.labels["words"]), "--workspace", str(folder), *options]
    seconds = timed(fsr("research", *asked))
    figures = evaluation.score(task, (folder / "report.md").read_text(encoding="utf-8"))
    show(run=name, seconds=seconds, **figures, unverified=sum(bool(each.problem) for each in verify(folder)))


if __name__ == "__main__":
    main()
