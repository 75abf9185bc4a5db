import gguf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr_local.llm.header import declared_languages


def written(path, languages):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tags(["general.languages", "fr"])
    writer.add_array("general.numbers", [1, 2, 3])
    writer.add_bool("general.flag", True)
    writer.add_languages(languages)
    writer.add_token_list(["token"] * 10)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


@pytest.mark.parametrize(
    ("languages", "expected"),
    [(["en", "zh-CN"], {"en", "zh"}), ([], None), (["en", "multilingual"], None), (["deu"], None)],
)
def test_only_plain_language_codes_are_believed(tmp_path, languages, expected):
    assert declared_languages(written(tmp_path / "m.gguf", languages)) == expected


def test_a_damaged_header_never_raises(tmp_path):
    path = written(tmp_path / "m.gguf", ["en"])
    whole = path.read_bytes()

    @given(st.integers(4, len(whole)), st.binary(max_size=12), st.booleans())
    def check(place, noise, cut):
        path.write_bytes(whole[:place] + noise + (b"" if cut else whole[place + len(noise) :]))
        assert all(len(code) == 2 for code in declared_languages(path) or ())

    check()
