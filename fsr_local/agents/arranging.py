"""Which evidence goes where in a section or a table."""

from collections.abc import Sequence

from fsr_local.agents.clarity import clarity
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.pool import labelled
from fsr_local.agents.question import about
from fsr_local.agents.sifting import specificity
from fsr_local.report.claims import Claim
from fsr_local.workspace.evidence import Evidence

_PARAGRAPH = 5
# A restatement by the reference model is this much of its source's length.
_SHRINK = 0.9
_CELL_WORDS = 28
_CELL_ANSWERS = -3.0
_COLUMNS = 3
_CLEAR = 0.1
# In logits of the reranker, which alone favours what merely echoes the question.
_SPECIFIC, _ALONE, _CENTRAL = 6, 3, 15


def length(text: str) -> float:
    """In words. Where a script has no spaces, two characters count as one."""
    unspaced = sum("\u2e80" <= character <= "\u9fff" for character in text)
    return len(text.split()) + unspaced / 2


def expected(evidence: Sequence[Evidence]) -> float:
    return _SHRINK * sum(length(item.text) for item in evidence)


def paragraphs(evidence: Sequence[Evidence], words: float, meaning: Meaning) -> list[list[Evidence]]:
    """The first of the evidence that fits into so many words, in an order that reads well."""
    chosen: list[Evidence] = []
    for item in evidence:
        if len(chosen) < 2 or expected(chosen) + expected([item]) / 2 <= words:
            chosen.append(item)
    made: list[list[Evidence]] = []
    for run in _runs(_chain(chosen, meaning)):
        if made and len(made[-1]) + len(run) <= _PARAGRAPH:
            made[-1] += run
        else:
            made += [run[start : start + _PARAGRAPH + 1] for start in range(0, len(run), _PARAGRAPH + 1)]
    if len(made) > 1 and len(made[-1]) == 1:
        made[-2:] = [made[-2] + made[-1]]
    return made


def _chain(evidence: list[Evidence], meaning: Meaning) -> list[Evidence]:
    """The most general first, then always the closest to the last. Sides of a dispute end up together."""
    if not evidence:
        return []
    texts = [labelled(item) for item in evidence]
    closeness = meaning.closeness(texts, texts)
    order = [int((closeness.mean(axis=1) + [_CLEAR * clarity(item) for item in evidence]).argmax())]
    while left := [i for i in range(len(evidence)) if i not in order]:
        order.append(max(left, key=lambda i: closeness[order[-1], i]))
    return [evidence[i] for i in order]


def _runs(evidence: list[Evidence]) -> list[list[Evidence]]:
    """What stood together in a source stays together, in its author's order: each explains the next."""
    runs: list[list[Evidence]] = []
    for item in evidence:
        if run := next((run for run in runs if run[0].stands_with(item)), None):
            run.append(item)
        else:
            runs.append([item])
    return [sorted(run, key=lambda item: item.spans[0].place.start) for run in runs]


def answering(question: str, claims: Sequence[Claim], meaning: Meaning) -> list[Claim]:
    """The claims, with those first that answer the question most plainly and speak for the rest."""
    if not claims:
        return []
    texts, asked = [claim.text for claim in claims], meaning.terms(question)
    scores = meaning.answers(question, texts) + _CENTRAL * meaning.closeness(texts, texts).mean(axis=1)
    scores += [
        _SPECIFIC * specificity(claim.evidence[0], asked)
        + _ALONE * clarity(claim.evidence[0])
        - len(claim.text) / 80
        for claim in claims
    ]
    ranked = [claims[i] for i in (-scores).argsort(kind="stable")]
    # A table's row sums nothing up.
    return sorted(ranked, key=lambda claim: claim.evidence[0].spans[0].place.kind == "row")


def cells(
    sides: Sequence[str], aspects: Sequence[str], evidence: Sequence[Evidence], meaning: Meaning
) -> list[tuple[str, str, Evidence]]:
    """For each thing compared and each aspect, the short evidence on that thing which answers it best."""
    table: list[tuple[str, str, Evidence]] = []
    for aspect in aspects:
        column: list[tuple[str, str, Evidence]] = []
        for side in sides:
            used = [item for _, _, item in table + column]
            fitting = [
                item
                for item in evidence
                if item not in used
                and length(item.text) <= _CELL_WORDS
                and _first_named(item, sides, meaning) == side
            ]
            answers = meaning.answers(about(side, aspect), [labelled(item) for item in fitting])
            if fitting and answers.max() > _CELL_ANSWERS:
                column.append((side, aspect, fitting[int(answers.argmax())]))
        if len(column) > 1 and len({aspect for _, aspect, _ in table}) < _COLUMNS:
            table += column
    return table


def _first_named(evidence: Evidence, sides: Sequence[str], meaning: Meaning) -> str:
    words = labelled(evidence).split()
    for end in range(1, len(words) + 1):
        said = meaning.terms(" ".join(words[:end]))
        if named := [side for side in sides if meaning.terms(side) <= said]:
            return named[0]
    return ""
