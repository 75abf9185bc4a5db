import pytest

from fsr_local.text.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("alternative ADHD treatments", "en"),
        ("diabetes", "en"),
        ("β blockers", "en"),
        ("3.10", "en"),
        ("", "en"),
        ("bad \udcff name", "en"),
        ("Wer hat das Album The Wall geschrieben?", "de"),
        ("Comment recycler les batteries ?", "fr"),
        ("батареи", "ru"),
        ("Что такое asyncio?", "ru"),
        ("电池", "zh"),
        ("電池のリサイクル", "ja"),
        ("كيف يعاد تدوير البطاريات؟", "ar"),
    ],
)
def test_short_texts(text, language):
    assert language_of(text) == language


def test_the_documents_settle_doubt_but_do_not_overrule_evidence():
    assert language_of("電池", among=["ja"]) == "ja"
    assert language_of("電池", among=["zh"]) == "zh"
    assert language_of("Как перерабатывают батареи?", among=["en"]) == "ru"
    assert language_of("alternative ADHD treatments", among=["de"]) == "en"


def test_an_english_opening_does_not_decide():
    licence = "This is the licence that comes with the work, and you are bound by it. " * 6
    assert language_of(licence + "Die Batterien werden zerlegt und danach wieder verwendet. " * 200) == "de"
