"""Finding the JSON in a language model's answer, among its thoughts, remarks and code fences.

This module decides where a value begins and ends, and json-repair mends the syntax within it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple, cast

from adjudica.base import limits
from adjudica.io.common.events import UnreadableError
from adjudica.io.common.json_records import parse_built, parse_cell, parse_value

CUT_OFF, REFUSED, FAILED, EMPTY = "cut off", "refused", "failed", "empty"
NO_VALUE = "no JSON that fits"
"""What can be wrong with an answer. A fault is one of these five, and perhaps some detail."""

_THOUGHTS = re.compile(r"(?is).*</think(?:ing)?>")
_OPEN_THOUGHT = re.compile(r"(?i)<think(?:ing)?>")
_OPENING = re.compile(r"\s*(?:```\w*\s*)?")
_VALUE_START = re.compile(r"""\[\s*(?:[\[\]{("'“]|//|\Z)|\{\s*(?:["'“}]|\w+\s*:|//|\Z)""")
_TOKEN = re.compile(
    r"[\[\]{}]|```"
    r'|(?<!\\)"(?:[^"\\\n]|\\.)*+"'
    r"""|(?<![\w'"\\])'(?:[^'\\\n]|\\.|'(?=\w)){0,500}+'"""
)
"""A bracket, a fence, or a string in which neither counts. The bound keeps stray quotes cheap."""
_MARKER = r"(?:[-*•]|\d+[.)]|[#* ]*+(?i:event|triplet?|relation) #?\d+[:.*]*)"
"""What opens an entry of a list in prose, as "-", "2." or "**Event 2:**" does."""
_BETWEEN_OBJECTS = re.compile(
    rf"[ \t`]*[,\r\n][\s,]*+(?:(?:```\s*+)?{_MARKER}\s*+(?:```\w*\s*+|`)?)?"
)
_BETWEEN_FENCES = re.compile(r"[\s,]*+```(?:(?!```).)*+```\w*\s*", re.DOTALL)
_REPLACES = re.compile(
    r"(?i)\b(?:correct\w*|revis\w+|updated?|fix(?:ed)?|refined?|improved|better|actually|wait|oops"
    r"|sorry|instead|rather|mistake\w*|wrong|incorrect\w*|error|should|reconsider\w*|on reflection"
    r"|second thoughts?|answer|final(?! (?:event|triple|relation))|example|alternative\w*"
    r"|(?:text|input)(?=:))\b"
)
"""Words by which a model takes back what it wrote, or goes on to something else."""
_PROVISIONAL = re.compile(
    r"(?i)\b(?:draft|first (?:attempt|try|pass|guess)|example|template|schema)\b"
    r"[^`\n]*\s*```\w*\s*\Z"
)
"""The words before a fence that holds no answer yet."""
_LEAD_CHARACTERS = 200
_ROW = re.compile(rf"""(?m)^[ \t]*+(?:{_MARKER}[ \t]*+)?([\[(][ \t]*+["'].*)""")
"""A line that opens a list or a tuple of strings."""
_END_OF_SENTENCE = re.compile(r"[`*. \t]*(?:[\r\n]|\Z)|[ \t]*(?:#|//)")
_QUOTED_CHARACTERS = 40

Fits = Callable[[object], bool]


class Answer(NamedTuple):
    """What a model's answer holds."""

    value: object = None
    """The JSON value, or None if there is none. Of one that was cut off, its complete items."""
    fault: str | None = None
    has_more: bool = False
    """Whether other values that fit, and may be no drafts, are passed over."""


class _Candidate(NamedTuple):
    start: int
    end: int
    value: object
    is_whole: bool = True


def read_answer(text: str, fits: Fits = lambda _: True) -> Answer:
    """Return the list or object that a model gave as its answer.

    `fits` says whether a value is of the kind that was asked for. One that opens the answer is
    taken, as models ramble on afterwards. Otherwise the last is, as they draft before they answer.
    """
    thoughts = _THOUGHTS.match(text)
    start = thoughts.end() if thoughts else 0
    unfinished = _OPEN_THOUGHT.search(text, start)
    body = text[: unfinished.start()] if unfinished else text
    start = opening.end() if (opening := _OPENING.match(body, start)) else start
    candidates = list(_with_runs_joined(body, _candidates(body, start), fits))
    fitting = [c for c in candidates if c.value is not None and fits(c.value)]
    if fitting and (first := fitting[0]).start == start:
        has_more = any(other.value and other.value != first.value for other in fitting)
        return Answer(first.value, None if first.is_whole else _cut_off(text), has_more)
    if last := next((c for c in reversed(fitting) if not _is_aside(body, c)), None):
        # A list is a whole answer. Of single objects, an earlier one may be a part of it.
        taken = last.value if isinstance(last.value, list) else [last.value]
        has_more = body[last.start] == "{" and any(
            body[c.start] == "{" and c is not last and c.value not in taken for c in fitting
        )
        has_more |= any(c.value and _goes_on(body, c, last) for c in fitting if c.end <= last.start)
        return Answer(last.value, None if last.is_whole else _cut_off(text), has_more)
    if (rows := _read_rows(text, body[start:])).value and fits(rows.value):
        return rows
    if unfinished or not all(candidate.is_whole for candidate in candidates):
        return Answer(fault=_cut_off(text))
    if not (rest := body[start:].strip()):
        return Answer(fault=EMPTY)
    return Answer(fault=f"{NO_VALUE}: it begins {quote_start(rest)}")


def _read_rows(text: str, body: str) -> Answer:
    """Read lists or tuples that stand one on each line, with no list around them."""
    rows = [row.rstrip(",.; \t\r") for row in _ROW.findall(body)]
    is_cut = bool(rows) and not rows[-1].endswith((")", "]"))
    values = [parse_cell(f"[{row}]") for row in rows[: len(rows) - is_cut]]
    if not all(isinstance(value, list) for value in values):
        return Answer()
    return Answer([*chain(*cast(list[list[object]], values))], _cut_off(text) if is_cut else None)


def quote_start(text: str) -> str:
    """Return the first words of a text, in quotes and on one line."""
    return repr(text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS))


def _cut_off(text: str) -> str:
    text = text.rstrip()
    line, ending = text.count("\n") + 1, text[-_QUOTED_CHARACTERS:]
    return f"{CUT_OFF}: it ends on its line {line:,}, with {ending!r}"


def _is_aside(text: str, candidate: _Candidate) -> bool:
    """Say whether a value is an empty one inside a remark, as in "I give [] if there are none"."""
    return not candidate.value and not _END_OF_SENTENCE.match(text, candidate.end)


def _candidates(text: str, position: int) -> Iterator[_Candidate]:
    """Yield each outermost list or object from a position on."""
    with suppress(UnreadableError):  # Most answers are JSON and nothing else.
        if isinstance(value := parse_value(text[position:]), list | dict):
            yield _Candidate(position, len(text), value)
            return
    while match := _VALUE_START.search(text, position):
        start = match.start()
        position, complete_end, is_whole = _extent(text, start)
        value = _mended(text[start:complete_end]) if complete_end > start else None
        yield _Candidate(start, position, value, is_whole)


def _extent(text: str, start: int) -> tuple[int, int, bool]:
    """Return where a value ends, where its complete part does, and whether it was finished.

    The complete part of one that was cut off ends with the last whole item of its outermost list.
    """
    depth, list_depth, complete_end = 0, 0, start
    for token in _TOKEN.finditer(text, start):
        if token[0] == "```":  # The model closed its fence, and only forgot a bracket.
            return token.start(), token.start(), True
        if token[0] in "[{":
            depth += 1
            list_depth = list_depth or (depth if token[0] == "[" else 0)
        elif token[0] in "]}":
            depth -= 1
            if not depth:
                return token.end(), token.end(), True
            if depth <= list_depth:
                complete_end = token.end()
            if depth < list_depth:
                list_depth = 0
    return len(text), complete_end, False


def _mended(piece: str) -> object:
    """Parse a piece of JSON, however it is quoted and punctuated. Return None if that fails."""
    with suppress(UnreadableError):
        return parse_value(piece)
    with suppress(UnreadableError):  # It may have been encoded twice.
        return parse_value(str(parse_value(f'"{piece}"')))
    if isinstance(literal := parse_cell(piece), list | dict):  # Far quicker than mending.
        return literal
    import json_repair

    strays = _TOKEN.sub("", piece).count('\\"')
    if len(piece) <= limits.MENDED_CHARACTERS and strays <= limits.MENDED_QUOTES:
        with suppress(UnreadableError, ValueError, RecursionError):
            value = parse_built(json_repair.loads(piece, skip_json_loads=True))
            return value if isinstance(value, list | dict) else None
    return None


def _with_runs_joined(
    text: str, candidates: Iterator[_Candidate], fits: Fits
) -> Iterator[_Candidate]:
    """Join objects that follow each other, perhaps under numbers, if the list of them fits."""
    run: list[_Candidate] = []
    for candidate in candidates:
        follows = run and _goes_on(text, run[-1], candidate)
        if not (follows and text[run[-1].start] == text[candidate.start] == "{"):
            yield from _joined(run, fits)
            run = []
        run.append(candidate)
    yield from _joined(run, fits)


def _goes_on(text: str, before: _Candidate, after: _Candidate) -> bool:
    """Say whether a value adds to the one before. In fences, any prose may stand between them."""
    gap = text[before.end : after.start]
    if _BETWEEN_OBJECTS.fullmatch(gap):
        return True
    lead = text[max(0, before.start - _LEAD_CHARACTERS) : before.start]
    is_replaced = _REPLACES.search(gap) or _PROVISIONAL.search(lead) or before.value == after.value
    return bool(_BETWEEN_FENCES.fullmatch(gap)) and not is_replaced


def _joined(run: list[_Candidate], fits: Fits) -> list[_Candidate]:
    values = [candidate.value for candidate in run if candidate.is_whole]
    if len(run) > 1 and fits(values):
        return [_Candidate(run[0].start, run[-1].end, values, run[-1].is_whole)]
    return run
