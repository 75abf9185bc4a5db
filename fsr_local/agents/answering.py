"""A short answer to a follow-up question, from a workspace's sources."""

from fsr_local.agents.drafting import draft
from fsr_local.agents.meaning import Meaning
from fsr_local.agents.pool import ON_POINT_ANSWER, Pool, labelled
from fsr_local.agents.searching import in_sources
from fsr_local.agents.study import Study
from fsr_local.report.claims import Claim
from fsr_local.workspace.evidence import Evidence
from fsr_local.workspace.sources import Archive

_PASSAGES, _WEIGHED, _SENTENCES = 12, 40, 3
# A sentence this many logits behind the best one answers some other question.
_LAG = 3.0


def evidence_for(question: str, archive: Archive, language: str) -> list[Evidence]:
    """The few statements that answer it best. No language model is needed to find that there are none."""
    meaning = Meaning(language)
    pool = Pool(question, [], _SENTENCES, in_sources(archive, meaning), meaning)
    pool.search(question, _PASSAGES)
    found = [find.evidence for find, _ in sorted(pool.weighed(), key=lambda pair: -pair[1])[:_WEIGHED]]
    answers = meaning.answers(question, [labelled(e) if e.needs_subject else e.text for e in found])
    least = max(ON_POINT_ANSWER, answers.max(initial=0) - _LAG)
    chosen: list[Evidence] = []
    for index in (-answers).argsort():
        if answers[index] > least and not any(map(found[index].overlaps, chosen)):
            chosen.append(found[index])
    return chosen[:_SENTENCES]


def write_answer(study: Study, evidence: list[Evidence]) -> list[Claim]:
    return draft(study, [evidence], [])
