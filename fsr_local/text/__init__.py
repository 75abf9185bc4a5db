"""Sentences, terms, language and the structure of a document."""
