"""Which language a text is in."""

from collections.abc import Collection

_SAMPLES = 4
_SAMPLE_CHARACTERS = 400
# Words that only English uses much. Where they are this dense the classifier, which takes half a second
# to load, is not asked.
_ENGLISH = frozenset("the and that with this which what how why are from you does it".split())  # noqa: SIM905
_ENGLISH_SHARE = 0.08
# Head starts in log likelihood, which settle short texts and vanish beside the evidence of long ones.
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
    mostly_ascii = len(sample.encode(errors="replace")) <= 1.1 * len(sample)
    if mostly_ascii and sum(map(_ENGLISH.__contains__, words)) >= _ENGLISH_SHARE * len(words):
        return "en"

    import py3langid  # type: ignore[import-untyped]

    scores: dict[str, float] = {}
    for label, score in py3langid.rank(" ".join(word for word in words if any(map(str.isalpha, word)))):
        code = _STANDARD.get(label, label)
        if len(code) == 2:
            lead = _COMMON_LEAD * (code in _COMMON or code in among) + _HELD_LEAD * (code in among)
            scores.setdefault(code, score + lead + _ENGLISH_LEAD * (code == "en" and mostly_ascii))
    return max(scores, key=lambda code: (scores[code], code == "en"))


def _sample(text: str) -> str:
    """Stretches from all through the text, whose opening may be a licence or a foreign abstract."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    step = len(text) // _SAMPLES
    return " ".join(text[n * step : n * step + _SAMPLE_CHARACTERS] for n in range(_SAMPLES))
