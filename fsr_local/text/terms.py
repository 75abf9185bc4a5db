"""Words as search and comparison see them."""

import re

import Stemmer

_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_STEMMER = Stemmer.Stemmer("english")
_STOP = frozenset(
    "a an and are as at be been but by can could did do does for from had has have how i if in into is it its "
    "may might of on or should so such than that the their them then there these they this those to was we "
    "were what when where which who why will with would you your".split()
)


def terms(text: str, language: str = "en") -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return list(_STEMMER.stemWords([word for word in _WORD.findall(text.lower()) if word not in _STOP]))
