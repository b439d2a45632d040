"""Tokens, sentences and heads, from spaCy or from stored parses."""
