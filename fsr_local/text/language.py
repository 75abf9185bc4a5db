"""Which language a text is in."""

import re
from collections.abc import Collection

_LETTER = re.compile(r"[^\W\d_]")
_SAMPLES = 4
_SAMPLE_CHARACTERS = 400
# Words that only English uses much. Where several occur, and this densely, the classifier, which takes half
# a second to load, is not asked.
_ENGLISH = frozenset("the and that with this which what how why are from you does it if not".split())  # noqa: SIM905
_ENGLISH_SHARE = 0.05
_ENGLISH_KINDS = 3
# Head starts in log likelihood, which settle short texts and vanish beside the evidence of long ones.
# On three keywords from XQuAD and SciFact questions they lift English from 68% right to 99%, and Russian
# from 85% to 96%; German stays at 78%, or 87% where the documents are German.
_ENGLISH_LEAD = 12.0
_HELD_LEAD = 8.0
_COMMON_LEAD = 8.0
_COMMON = frozenset("ar de en es fr hi it ja ko nl pl pt ru tr zh".split())  # noqa: SIM905
# The classifier tells some dialects from their written standard; search and the models do not.
_STANDARD = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "nb": "no", "nn": "no", "pcm": "en"}


def language_of(text: str, among: Collection[str] = ()) -> str:
    """The ISO 639-1 code of the text's language.

    A few words say little, so doubt goes to English and to `among`, the languages of the documents.
    """
    sample = _sample(text)
    words = sample.lower().split()
    plain = mostly_ascii(sample)
    english = list(filter(_ENGLISH.__contains__, words))
    if plain and len(set(english)) >= _ENGLISH_KINDS and len(english) >= _ENGLISH_SHARE * len(words):
        return "en"

    # Numbers and rules of dashes only mislead.
    sample = " ".join(filter(_LETTER.search, words))
    if not sample:
        return "en"

    import py3langid  # type: ignore[import-untyped]

    scores: dict[str, float] = {}
    for label, score in py3langid.rank(sample):
        code = _STANDARD.get(label, label)
        if len(code) == 2:
            lead = _COMMON_LEAD * (code in _COMMON or code in among) + _HELD_LEAD * (code in among)
            scores.setdefault(code, score + lead + _ENGLISH_LEAD * (code == "en" and plain))
    return max(scores, key=lambda code: (scores[code], code == "en"))


def mostly_ascii(text: str) -> bool:
    """True of English, dashes and curly quotes included, and false of other scripts."""
    return len(text.encode("ascii", errors="ignore")) >= 0.9 * len(text)


def _sample(text: str) -> str:
    """Stretches from all through the text, whose opening may be a licence or a foreign abstract."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    step = len(text) // _SAMPLES
    starts = range((step - _SAMPLE_CHARACTERS) // 2, _SAMPLES * step, step)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)
