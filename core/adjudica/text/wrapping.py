"""Telling a line that was wrapped in mid-sentence from a headline or an entry in a list."""

import re
from collections.abc import Iterator
from itertools import pairwise

_WIDEST = 132
"""Nobody wraps text at a greater width than this."""
_NARROWEST = 60
"""A line this long that fills its text's width was wrapped, whatever its words."""
_FULL = 0.85
"""Wrapping by hand, or in a proportional font, leaves a ragged edge."""

_ARTICLES = "a|an|the"
_LINKS = (
    f"{_ARTICLES}|of|in|on|at|to|by|for|from|with|into|between|against|and|or|but|that|as|than"
    "|his|her|its|their|de|la|el|le|les|het|een|van|en|der|die|das|und"
)
_PRONOUNS = "he|she|it|they|we|this|these|there"

_STOP = re.compile(r"""[.!?…。！？]["'”’»」)\]]*$""")
_INITIAL = re.compile(r"\b\w\.$")
_INNER_STOP = re.compile(r"""\w\w\w[.!?]["'”’»)\]]* |[。！？].""")
_OPEN_END = re.compile(rf"(?:[,;(，、]|\w-|\b(?:{_LINKS}|Mr\.|Mrs\.|Ms\.|Dr\.))$")
_OPENER = re.compile(rf"(?=[A-Z])(?i:{_LINKS}|{_PRONOUNS}) [a-z]|[-*•–] |\d{{1,2}}[.)] ")
_PROSE = re.compile(rf"\b(?i:{_ARTICLES}|was|were|has|have|had)\b")
_FIRST_WORD = re.compile(r"\S{1,12}")


def unwrap(text: str, joiner: str = " ") -> str:
    """Put a `joiner` of one character in place of each line break that is within a sentence."""
    if "\n" not in text:
        return text
    first, *rest = lines = text.split("\n")
    wraps = _wraps([line.strip() for line in lines])
    return first + "".join(
        (joiner if wrap else "\n") + line for wrap, line in zip(wraps, rest, strict=True)
    )


def _wraps(lines: list[str]) -> Iterator[bool]:
    """Say of each line but the last whether it goes on in the next."""
    width = max((len(line) for line in lines if len(line) <= _WIDEST), default=0)
    pairs = list(pairwise(lines))
    is_wrapped = any(_goes_on(line, below) for line, below in pairs)
    continued = False
    for line, below in pairs:
        if not (line and below):
            continued = False
        elif _goes_on(line, below) or below[0].islower():
            continued = is_wrapped
        elif (
            _STOP.search(line[-12:])
            or line[-1] == ":"
            or _OPENER.match(below)
            or max(len(line), len(below)) > _WIDEST
            or not _is_full(line, below, width)
        ):
            continued = False
        elif continued or _INNER_STOP.search(line):
            continued = True  # A headline has a line to itself.
        else:
            is_prose = is_wrapped or len(line) >= _NARROWEST or bool(_PROSE.search(line))
            continued = is_prose and not _is_title(line, below)
        yield continued


def _goes_on(line: str, below: str) -> bool:
    """Return whether the words alone show that a sentence runs from one line to the next."""
    if not (line and below) or _OPENER.match(below):
        return False
    line = line[-12:]  # These patterns would otherwise be tried all along a paragraph.
    is_open = not _STOP.search(line) or bool(_INITIAL.search(line))
    return bool(_OPEN_END.search(line)) or (below[0].islower() and is_open)


def _is_full(line: str, below: str, width: int) -> bool:
    """Return whether the next word would hardly have fitted on the line."""
    word = _FIRST_WORD.match(below)
    return len(line) + 1 + (word.end() if word else 0) > _FULL * width


def _is_title(line: str, below: str) -> bool:
    """Return whether a line has a headline's capitals, which the text below it has not."""
    words = [word for word in line.split() if len(word) > 3]
    return not below.isupper() and any(map(str.isupper, line)) and not any(map(str.islower, words))
