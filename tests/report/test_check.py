from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.llm.encoders import Entailer
from fsr_local.report.check import Checker, can_judge
from scripts.bench_check import auroc, cases

SENTENCES = Path(__file__).parent / "sentences"
TRIAL = "In the Oslo trial, the drug may cut pain by 12% [3], but it does n't help children."


def check(sentence, *evidence, language="en", **options):
    return Checker(None, language).check(sentence, evidence, **options)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("The drug may cut pain by 21%.", "the number 21 is not in the source"),
        ("The drug may cut pain by 12 days.", "the source gives 12 in another unit"),
        ("In the Bergen trial, the drug may cut pain.", "the name Bergen is not in the source"),
        ("The drug does help children.", 'the source says "not help"'),
        ("The drug may not cut pain.", 'the source has no "not" there'),
        ("The drug cuts pain by 12%.", 'the source qualifies this with "may"'),
        ("The drug may raise pain by 12%.", 'the source says "cut", not "raise"'),
        ('The drug may "cure pain".', 'the quotation "cure pain" is not in the source'),
        ("Penguins swim.", "it shares no words with the source"),
        ("The drug may cut pain. " * 100, "it is too long to be one sentence"),
    ],
)
def test_a_fault_is_named(sentence, reason):
    verdict = check(sentence, TRIAL)
    assert (verdict.ok, verdict.reason) == (False, reason)


@pytest.mark.parametrize(
    "sentence",
    [TRIAL, "However, the drug may reduce pain by twelve percent.", "The drug does not help children."],
)
def test_a_restatement_passes_without_a_model(sentence):
    assert check(sentence, TRIAL).ok


def test_nothing_passes_without_evidence():
    assert check('"Anything."').reason == "it cites no evidence"


def test_context_lends_a_subject_but_no_number():
    context = "Python 3.11. It has 200 modules."
    assert check("Python 3.11 starts faster.", "It starts faster.", context=context).ok
    assert not check("Python 3.11 starts faster.", "It starts faster.").ok
    assert not check("Python starts 200 modules faster.", "It starts faster.", context=context).ok


def test_a_quotation_is_of_whole_words_and_numbers():
    assert check("“The drug may cut pain by 12%”.", TRIAL).ok
    assert not check('"safe for children"', "It is unsafe for children.").ok
    assert not check('"It grew by 12"', "It grew by 12.5 points.").ok


def test_an_index_is_not_taken_for_a_citation_mark():
    assert not check("The script name is in argv[1].", "The script name is in argv[0].").ok


def test_only_a_quotation_passes_in_other_languages():
    source = "Der Zug fährt nicht am Sonntag."
    assert [can_judge(code) for code in ("en", "ru", "zh", "de", "../en")] == [True] * 3 + [False] * 2
    assert check(f"„{source}“", source, language="de").ok
    assert not check("Der Zug fährt am Sonntag.", source, language="de").ok


def test_a_verbatim_sentence_never_reaches_the_model():
    class Absent:
        def judge(self, pairs):
            raise AssertionError(pairs)

    assert Checker(Absent(), "en").check("In addition, cats purr.", ["Cats purr [2] loudly."]).support == 1


@pytest.mark.parametrize("file", sorted(SENTENCES.glob("*.txt")), ids=lambda file: file.stem)
def test_errors_are_rejected_and_paraphrases_kept(file, request):
    language = file.name.partition("-")[0]
    checker = Checker(
        Entailer.load(request.getfixturevalue("models")) if language == "en" else None, language
    )
    passed = {True: [], False: []}
    for case in cases(file):
        passed[case.sound].append(case.judged_by(checker).ok)
    assert sum(passed[False]) <= 0.05 * len(passed[False])
    assert sum(passed[True]) >= (0.85 if language == "en" else 0.7) * len(passed[True])


def test_auroc_counts_a_tie_as_half():
    assert auroc([0.9, 0.5, 0.5, 0.1], [True, True, False, False]) == 0.875


WORDS = (
    "not no may if who than because and but it by to less more Oslo X_1 $ % 1 -2 3.1.4 1,000 million two "
    "about cut rose associated believe , . ( \" ' [1] не тыс 1,5 不 十 万 一 电 。 ٣ ² \ud800"
)
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join)


@given(TEXTS, st.lists(TEXTS, max_size=3), TEXTS, st.sampled_from(["en", "ru", "zh"]), st.booleans())
def test_any_text_gets_a_verdict(sentence, evidence, context, language, conclusion):
    verdict = check(sentence, *evidence, language=language, context=context, conclusion=conclusion)
    assert 0 <= verdict.support <= 1
    assert verdict.ok != bool(verdict.reason)


@given(TEXTS, st.sampled_from(["en", "zh", "de"]))
def test_an_exact_quotation_always_passes(text, language):
    source = f"Word {text}"
    assert check(f'"{source}"', source, language=language).ok
