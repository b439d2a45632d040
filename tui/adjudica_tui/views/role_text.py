"""An event's words marked in its passage, by signs that need neither colour nor underlining."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from textual.content import Content, Span

from adjudica.base.text import printable_lines
from adjudica.model.event import Event
from adjudica.model.span import Range
from adjudica.tasks.events.kind import numbered_arguments
from adjudica_tui.views.view import FIRST, SECOND
from adjudica_tui.widgets.excerpt import MarkedContent, MarkPosition

WRONG = "bold strike $text-error"
NUMBER = "bold $text-accent"
TRIGGER = "trigger"

_SPACE = re.compile(r"\s\s+|[^\S ]")


class _NamedRange(NamedTuple):
    start: int
    end: int
    names: tuple[str, ...]
    """The numbers of the arguments that stand exactly here, or the trigger."""

    @property
    def is_trigger(self) -> bool:
        return self.names == (TRIGGER,)

    def crosses(self, other: "_Mark") -> bool:
        first, second = sorted((self, other))
        return first.start < second.start < first.end < second.end


def labels(count: int) -> list[str]:
    """All of one length, so that the keys of one number never begin another."""
    return [str(number).zfill(len(str(count))) for number in range(1, count + 1)]


def marked_text(
    text: str, event: Event, wrong: Collection[int] = (), context: int | None = None
) -> MarkedContent:
    """With `context`, no more than so many characters are kept on each side of a mark."""
    numbers = labels(len(numbered_arguments(event)))
    marks = _marks(event, numbers)
    cuts = sorted({0, len(text), *(offset for mark in marks for offset in mark[:2])})
    shown, starts, ends = "", {}, {}
    for cut, following in pairwise([*cuts, len(text)]):
        for mark in (mark for mark in reversed(marks) if mark.end == cut):
            shown += _closing(mark, marks)
            ends[mark] = len(shown)
        for mark in (mark for mark in marks if mark.start == cut):
            starts[mark] = len(shown)
            shown += _opening(mark)
        piece = _flowing(text[cut:following])
        if context and not any(mark.start <= cut < mark.end for mark in marks):
            piece = _elided(
                piece, context * (cut > 0 or not marks), context * (following < len(text))
            )
        shown += piece
    struck = {numbers[number - 1] for number in wrong}
    spans = [span for m in marks for span in _styles(m, starts[m], ends[m], struck)]
    places = [MarkPosition(name, starts[mark], ends[mark]) for mark in marks for name in mark.names]
    return MarkedContent(
        Content(shown, spans), sorted(places, key=lambda p: (p.name != TRIGGER, p))
    )


def _marks(event: Event, numbers: list[str]) -> list[_NamedRange]:
    """The outermost first. A span with gaps has a mark for each of its parts."""
    found: dict[Range, list[str]] = defaultdict(list)
    for number, argument in zip(numbers, numbered_arguments(event), strict=True):
        for place in argument.span.ranges if argument.span else ():
            found[place].append(number)
    marks = [_NamedRange(*place, tuple(names)) for place, names in found.items()]
    if event.trigger and event.trigger.span:
        marks += [_NamedRange(*place, (TRIGGER,)) for place in event.trigger.span.ranges]
    filled = (mark for mark in marks if mark.start < mark.end)
    return sorted(filled, key=lambda mark: (mark.start, -mark.end, mark.is_trigger))


def _opening(mark: _NamedRange) -> str:
    return "«" if mark.is_trigger else f"[{','.join(mark.names)}:"


def _closing(mark: _NamedRange, marks: list[_NamedRange]) -> str:
    """Where two arguments overlap in part, a bare bracket would seem to close the other."""
    if mark.is_trigger:
        return "»"
    crossed = any(mark.crosses(other) for other in marks if not other.is_trigger)
    return f":{','.join(mark.names)}]" if crossed else "]"


def _styles(mark: _NamedRange, start: int, end: int, struck: set[str]) -> list[Span]:
    if mark.is_trigger:
        return [Span(start, end, SECOND)]
    if struck.issuperset(mark.names):
        return [Span(start, end, WRONG)]
    return [Span(start, end, FIRST), Span(start, start + len(_opening(mark)), NUMBER)]


def _flowing(text: str) -> str:
    """Keep paragraphs, but not the line breaks of a text that was wrapped for another width."""
    if text.isprintable() and "  " not in text:
        return text
    return printable_lines(_SPACE.sub(lambda gap: "\n" if gap[0].count("\n") > 1 else " ", text))


def _elided(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail + 20:
        return text
    start, end = text[:head].rpartition(" ")[0], text[len(text) - tail :].partition(" ")[2]
    return f"{start}{' ' * bool(head)}…{' ' * bool(tail)}{end}"
