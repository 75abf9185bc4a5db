"""Which language a text is in."""


def language_of(text: str) -> str:
    """The ISO 639-1 code of the text's language."""
    import py3langid

    return str(py3langid.classify(text[:2000])[0])
