"""Measures the sentence check.

    python scripts/bench_check.py tests/report/sentences/*-held-out.txt --claims FOLDER

A sentence file has cases parted by blank lines. In a case, `= ` starts the context and `> ` a piece of
evidence. Each other line is `kind: sentence`, or `kind: old => new` for a change planted in the evidence and
in each faithful sentence that has `old`. Kinds `faithful` and `conclusion` should pass, and no other.
The file's name starts with its language. FOLDER holds `wice.jsonl` and `scifact.jsonl`.
"""

import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from fsr_local.llm.encoders import Entailer
from fsr_local.report.check import Checker, Verdict


@dataclass(frozen=True)
class Case:
    kind: str
    sentence: str
    evidence: list[str]
    context: str

    @property
    def sound(self) -> bool:
        return self.kind in ("faithful", "conclusion")

    def judged_by(self, checker: Checker) -> Verdict:
        conclusion = self.kind in ("conclusion", "overreach")
        return checker.check(self.sentence, self.evidence, context=self.context, conclusion=conclusion)


def cases(file: Path) -> Iterator[Case]:
    for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = [line.split(" ", 1) for line in block.splitlines()]
        evidence = [text for mark, text in lines if mark == ">"]
        context = " ".join(text for mark, text in lines if mark == "=")
        sound = evidence + [text for mark, text in lines if mark == "faithful:"]
        for mark, text in lines:
            if mark.endswith(":"):
                old, planted, new = text.partition(" => ")
                changed = [base.replace(old, new, 1) for base in sound if old in base] if planted else [text]
                yield from (Case(mark[:-1], sentence, evidence, context) for sentence in changed)


def measure_sentences(file: Path, entailer: Entailer | None, misses: bool) -> None:
    checker = Checker(entailer, file.name.partition("-")[0])
    right = defaultdict(list)
    start = time.process_time()
    for case in cases(file):
        verdict = case.judged_by(checker)
        right[case.kind].append(verdict.ok == case.sound)
        if misses and verdict.ok != case.sound:
            print(f"  {case.kind}: {case.sentence} ({verdict.reason or 'passed'}, {verdict.support:.2f})")
    each = (time.process_time() - start) / sum(map(len, right.values()))
    counts = ", ".join(f"{kind} {sum(found)}/{len(found)}" for kind, found in sorted(right.items()))
    print(f"{file.name}: judged right: {counts}; {each * 1000:.1f} ms of CPU a sentence")


def labelled_claims(file: Path) -> list[list[dict[str, Any]]]:
    """Each claim's rows in a seeded order. WiCE gives a claim three rows, of which the best counts."""
    claims = defaultdict(list)
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        claims[row["meta"]["id"] if "meta" in row else number].append(row)
    return random.Random(0).sample(list(claims.values()), len(claims))


def auroc(scores: list[float], supported: list[bool]) -> float:
    values, labels = np.array(scores), np.array(supported)
    return float((np.sign(values[labels, None] - values[~labels]).mean() + 1) / 2)


def measure_claims(file: Path, entailer: Entailer | None, sample: int) -> None:
    checker = Checker(entailer, "en")
    claims = labelled_claims(file)[:sample]
    scores = [max(checker.check(row["claim"], row["evidence"]).support for row in rows) for rows in claims]
    supported = [rows[0]["label"] in ("supported", "SUPPORT") for rows in claims]
    print(f"{file.name}: AUROC {auroc(scores, supported):.3f} on {len(claims)} claims")


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--claims", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sample", default=150, help="Claims to take from each set.")
@click.option("--rules-only", is_flag=True, help="Leave out the entailment model.")
@click.option("--misses", is_flag=True, help="Print each sentence that is judged wrongly.")
def main(files: tuple[Path, ...], claims: Path | None, sample: int, rules_only: bool, misses: bool) -> None:
    entailer = None if rules_only else Entailer.load()
    if entailer is None and not rules_only:
        raise click.ClickException("The entailment model is missing. Run `fsr models pull entailer-en`.")
    for file in files:
        measure_sentences(file, entailer, misses)
    for name in ("wice.jsonl", "scifact.jsonl") if claims else ():
        measure_claims(Path(claims or "", name), entailer, sample)


if __name__ == "__main__":
    main()
