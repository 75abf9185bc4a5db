import pytest

from fsr_local.library.readers import read_bytes
from fsr_local.library.readers.decoding import decode

RUSSIAN = "Батарея теряет ёмкость зимой, но весной всё возвращается.\nЭто проверили трижды."
CHINESE = "电池在冬天会损失容量，但是到了春天就会恢复。\n我们已经检查了三次。"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(
            (name, RUSSIAN)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251", "koi8_r")
        ),
        ("gb18030", CHINESE),
        ("utf-16-le", CHINESE),
        ("cp1252", "A bateria não perde capacidade no verão.\nA medição foi repetida três vezes."),
        ("cp1250", "Baterie v zimě ztrácí část své kapacity.\nMěření jsme třikrát opakovali."),
        ("cp932", "電池は冬になると容量が減ります。\n三回確認しました。"),
        ("iso2022_jp", "電池は冬になると容量が減ります。\n三回確認しました。"),
    ],
)
def test_encodings_and_line_ends(encoding, text, ending):
    assert read_bytes(text.replace("\n", ending).encode(encoding), "a.txt").text == text


def test_a_stray_byte_does_not_spoil_utf8():
    assert decode(RUSSIAN.encode() + b"\xff") == RUSSIAN + "\ufffd"


def test_legacy_text_a_megabyte_in_is_found():
    assert decode(b"plain line\n" * 100_000 + RUSSIAN.encode("cp1251")).endswith(RUSSIAN)


def test_a_declared_encoding_counts_unless_the_bytes_are_utf8():
    assert decode("да".encode("koi8_r"), "KOI8-R") == decode("да".encode(), "KOI8-R") == "да"
    assert decode("5 €".encode("cp1252"), "iso-8859-1") == "5 €"
    assert decode(RUSSIAN.encode("cp1251"), "hex") == RUSSIAN


def test_terminal_colours_are_removed():
    assert decode(b"\x1b[31mfailed\x1b[0m\x07") == "failed"
