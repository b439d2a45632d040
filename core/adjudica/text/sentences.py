"""Sentence splitting by rule, for text that no parser has seen.

The fingerprints in stored sessions rest on it, and on `wrapping` from format 3 on.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from adjudica.model.document import Document
from adjudica.model.span import Range
from adjudica.text.wrapping import unwrap

ABBREVIATIONS = (
    "Mr|Ms|Dr|St|Mt|Lt|No|vs",
    "Mrs|Gen|Col|Maj|Sgt|Adm|Sen|Rep|Gov|Rev|Jan|Feb|Aug|Sep|Oct|Nov|Dec",
    "Prof|Capt|Sept",
)
"""Words whose full stop ends no sentence, grouped by length as a look-behind needs."""

_WHOLE_WORD = "".join(rf"(?<!(?<![\w'’])(?i:{word})\.)" for word in (r"[^\W\d]", *ABBREVIATIONS))
# One class of characters in front lets the engine skip from stop to stop.
_BREAK = re.compile(
    rf"""[.!?…。！？\n] (?: (?<=[.!?…]) {_WHOLE_WORD} ["'”’»)\]]* \s+
    | (?<=[。！？]) [。！？]* [”」]? \s* | (?<=\n) \s* ) (?=\S)""",
    re.VERBOSE,
)


def sentence_starts(document: Document, legacy: bool = False) -> Sequence[int]:
    """Return the offset of each sentence, from the parse if there is one. The first is 0.

    By the `legacy` rule of format 2, a wrapped line ends a sentence if a capital follows.
    """
    if not (parse := document.parse).starts:
        return _starts_by_rule(document.text, legacy)
    places = range(1, len(parse.starts))
    return [0, *(parse.starts[n] for n in places if parse.sentences[n] != parse.sentences[n - 1])]


@lru_cache(maxsize=8)  # A document's events are placed one after another.
def _starts_by_rule(text: str, legacy: bool) -> tuple[int, ...]:
    starts = [0]
    for gap in _BREAK.finditer(text if legacy else unwrap(text)):
        start = gap.end()
        if not text[start].islower() or _ends_before_lower_case(gap):
            starts.append(start)
    return tuple(starts)


def sentence_numbers(document: Document) -> dict[int, int]:
    """Return each sentence's number by its start offset. Numbers, a parse's too, count from 1."""
    parse, starts = document.parse, sentence_starts(document)
    numbers = dict.fromkeys(parse.sentences) if parse.starts else range(1, len(starts) + 1)
    return dict(zip(starts, numbers, strict=True))


def sentences_around(starts: Sequence[int], length: int, start: int, end: int) -> Range:
    """Widen a range of a text of this length to whole sentences."""
    following = bisect_right(starts, max(start, end - 1))
    stop = starts[following] if following < len(starts) else length
    return starts[bisect_right(starts, start) - 1], stop


def _ends_before_lower_case(gap: re.Match[str]) -> bool:
    """Accept only a blank line, or a full stop in a text that has no capitals."""
    return gap[0].count("\n") > 1 or (gap[0][0] != "\n" and gap.string[:2000].islower())
