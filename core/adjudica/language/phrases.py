"""The phrases that a coder is offered around a word."""

import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from adjudica.base.progress import Progress
from adjudica.model.span import Range

_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def phrases_in(
    texts: Mapping[str, str], parser: str | Path | None, progress: Progress
) -> dict[str, list[Range]]:
    """`parser` is a spaCy model or a folder of parses. Names are found without either."""
    found: dict[str, list[Range]] = {}
    if isinstance(parser, Path):
        from adjudica.language.stored import stored_phrases

        found = stored_phrases(parser, texts, progress)
    elif parser:
        progress(f"Loading {parser}", None)
        from adjudica.language.pipeline import phrases

        for name, own in phrases(parser, texts):
            found[name] = own
            progress("Parsing", len(found) / len(texts))
    return {name: sorted(found.get(name) or _names(text)) for name, text in texts.items()}


def _names(text: str) -> list[Range]:
    """Runs of words with capitals, which only a space divides."""
    names: list[Range] = []
    for is_name, words in groupby(_WORD.finditer(text), lambda word: word[0][0].isupper()):
        for word in words if is_name else ():
            start, end = word.span()
            if names and text[names[-1][1] : start] == " ":
                start = names.pop()[0]
            names.append((start, end))
    return names
