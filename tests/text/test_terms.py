import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.text.terms import terms


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Recycled batteries", "the recycling of a battery"),
        ("en", "café ﬁle", "CAFE file"),
        ("en", "Kenya’s co\u00adoperation", "Kenya cooperation"),
        ("en", "IL2 H₂O", "IL-2 H2O"),
        ("en", "in 2019¹", "2019 1"),
        ("en", "батареи", "батарея"),
        ("ru", "батареи ёлки", "Батарея елка"),
        ("ru", "the batteries", "battery"),
        ("de", "die Häuser der Straße", "Haus Strasse"),
        ("fr", "l'été", "ete"),
        ("es", "canciones", "canción"),
        ("ar", "الكِتَاب ٢٠٢٠", "كتاب 2020"),
        ("ar", "والبطاريات", "بطارية"),
        ("he", "שָׁלוֹם", "שלום"),
        ("ja", "ﾊﾞｯﾃﾘｰ", "バッテリー"),
    ],
)
def test_forms_of_a_word_meet(language, one, other):
    assert terms(one, language) == terms(other, language) != []


def test_names_numbers_and_negations_survive():
    assert terms("C++ is not C# or C, in 3.10.") == ["c++", "not", "c#", "c", "3.10"]


def test_unspaced_scripts_are_cut_into_pairs():
    assert terms("回收电池，用Python", "zh") == ["回收", "收电", "电池", "池", "用", "python"]


def test_hindi_marks_do_not_split_a_word():
    assert len(terms("हिन्दी किताब", "hi")) == 2


@given(st.text(st.characters()), st.text(), st.sampled_from(["en", "ru", "zh", "ar", "tr", "xx"]))
def test_any_text_gives_terms_that_can_be_quoted(one, other, language):
    found = terms(f"{one} {other}", language)
    assert found == terms(one, language) + terms(other, language)
    assert not any('"' in term or "\0" in term for term in found)
