"""An event with roles as text: its numbered arguments, and the same numbers in the passage."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple, Protocol

from textual.content import Content, Span

from adjudica.base.text import plural, printable_lines
from adjudica.model.event import Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.model.span import Range
from adjudica.tasks.events.kind import numbered_arguments
from adjudica_tui.views.view import PRIMARY_MARK, SECONDARY_MARK
from adjudica_tui.widgets.bars import button, plain
from adjudica_tui.widgets.excerpt import MarkedContent, MarkPosition, wrap_truncated

WRONG = "bold strike $text-error"
NUMBER = "bold $text-accent"
TRIGGER = "trigger"

_SPACE = re.compile(r"\s\s+|[^\S ]")

_ABSENT, ABSENT_STYLE = "not in the text", "italic $text-warning"
_ALL, _GAP, _NARROWEST_COLUMN = 10_000, 2, 28


class _NamedRange(NamedTuple):
    start: int
    end: int
    names: tuple[str, ...]
    """The numbers of the arguments that stand exactly here, or the trigger."""

    @property
    def is_trigger(self) -> bool:
        return self.names == (TRIGGER,)

    def crosses(self, other: "_NamedRange") -> bool:
        first, second = sorted((self, other))
        return first.start < second.start < first.end < second.end


def argument_numbers(count: int) -> list[str]:
    """Return the numbers of so many arguments, all of one length so that none begins another."""
    return [str(number).zfill(len(str(count))) for number in range(1, count + 1)]


def marking_button(text: Content, number: str) -> Content:
    """Return text on which a click marks or unmarks the argument with this number."""
    return button(text, *(f"digit_{digit}" for digit in number))


def bracket_event(
    text: str, event: Event, wrong: Collection[int] = (), context: int | None = None
) -> MarkedContent:
    """Return a text with an event's trigger and numbered arguments bracketed in it.

    With `context`, no more than so many characters are kept on each side of a mark.
    """
    numbers = argument_numbers(len(numbered_arguments(event)))
    marks = _marked_ranges(event, numbers)
    cuts = sorted({0, len(text), *(offset for mark in marks for offset in mark[:2])})
    shown, starts, ends = "", {}, {}
    for cut, following in pairwise([*cuts, len(text)]):
        for mark in (mark for mark in reversed(marks) if mark.end == cut):
            shown += _closing_bracket(mark, marks)
            ends[mark] = len(shown)
        for mark in (mark for mark in marks if mark.start == cut):
            starts[mark] = len(shown)
            shown += _opening_bracket(mark)
        piece = _reflow(text[cut:following])
        if context and not any(mark.start <= cut < mark.end for mark in marks):
            piece = _elide(
                piece, context * (cut > 0 or not marks), context * (following < len(text))
            )
        shown += piece
    struck = {numbers[number - 1] for number in wrong}
    spans = [span for m in marks for span in _styles(m, starts[m], ends[m], struck)]
    positions = [
        MarkPosition(name, starts[mark], ends[mark]) for mark in marks for name in mark.names
    ]
    return MarkedContent(
        Content(shown, spans), sorted(positions, key=lambda p: (p.name != TRIGGER, p))
    )


def _marked_ranges(event: Event, numbers: list[str]) -> list[_NamedRange]:
    """Return the ranges to bracket, the outermost first. A span with gaps has one for each part."""
    numbers_at: dict[Range, list[str]] = defaultdict(list)
    for number, argument in zip(numbers, numbered_arguments(event), strict=True):
        for extent in argument.span.ranges if argument.span else ():
            numbers_at[extent].append(number)
    marks = [_NamedRange(*extent, tuple(names)) for extent, names in numbers_at.items()]
    if event.trigger and event.trigger.span:
        marks += [_NamedRange(*extent, (TRIGGER,)) for extent in event.trigger.span.ranges]
    filled = (mark for mark in marks if mark.start < mark.end)
    return sorted(filled, key=lambda mark: (mark.start, -mark.end, mark.is_trigger))


def _opening_bracket(mark: _NamedRange) -> str:
    return "«" if mark.is_trigger else f"[{','.join(mark.names)}:"


def _closing_bracket(mark: _NamedRange, marks: list[_NamedRange]) -> str:
    """Return a closing bracket, numbered where a bare one would seem to close another argument."""
    if mark.is_trigger:
        return "»"
    crossed = any(mark.crosses(other) for other in marks if not other.is_trigger)
    return f":{','.join(mark.names)}]" if crossed else "]"


def _styles(mark: _NamedRange, start: int, end: int, struck: set[str]) -> list[Span]:
    if mark.is_trigger:
        return [Span(start, end, SECONDARY_MARK)]
    if struck.issuperset(mark.names):
        return [Span(start, end, WRONG)]
    return [
        Span(start, end, PRIMARY_MARK),
        Span(start, start + len(_opening_bracket(mark)), NUMBER),
    ]


def _reflow(text: str) -> str:
    """Keep paragraphs, but not the line breaks of a text that was wrapped for another width."""
    if text.isprintable() and "  " not in text:
        return text
    return printable_lines(_SPACE.sub(lambda gap: "\n" if gap[0].count("\n") > 1 else " ", text))


def _elide(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail + 20:
        return text
    start, end = text[:head].rpartition(" ")[0], text[len(text) - tail :].partition(" ")[2]
    return f"{start}{' ' * bool(head)}…{' ' * bool(tail)}{end}"


class ClaimText(Protocol):
    """A claim that can be laid out in the room that there is."""

    def whole(self, width: int = ...) -> list[Content]: ...

    def fit(self, width: int, rows: int, max_rows: int, whole_key: str) -> list[Content]: ...


class _ClaimLayout(NamedTuple):
    columns: int
    in_text: int = _ALL
    """The most lines for a value that the passage shows too."""
    other: int = _ALL
    """The most lines for a value that only the claim shows."""

    @property
    def terse(self) -> bool:
        return self.in_text < _ALL


_SHORTENINGS = [(_ALL, _ALL), (2, _ALL), (1, _ALL), (1, 2), (1, 1)]
_LAYOUTS = [_ClaimLayout(columns, *lines) for lines in _SHORTENINGS for columns in (1, 2)]
"""The layouts to try, the best first."""


class RoleClaimText:
    """An event's type, trigger and numbered arguments, in as few rows as there is room for."""

    def __init__(self, event: Event, ontology: Ontology, wrong: Collection[int] = ()) -> None:
        self._event, self._ontology, self._wrong = event, ontology, wrong
        self._arguments = numbered_arguments(event)
        self._labels = argument_numbers(len(self._arguments))

    def whole(self, width: int = _ALL) -> list[Content]:
        """Return all of the claim, in one column."""
        return [*wrap_truncated(self._heading, width, _ALL), *self._columns(width, _ClaimLayout(1))]

    def fit(self, width: int, rows: int, max_rows: int, whole_key: str) -> list[Content]:
        """Fit the claim in `rows` if that hides only words of the passage, else in `max_rows`."""
        heading = wrap_truncated(self._heading, width, max(max_rows // 3, 1))
        widest = 2 if width >= 2 * _NARROWEST_COLUMN else 1
        cut = len(heading) < len(wrap_truncated(self._heading, width, _ALL))

        @cache
        def lines(layout: _ClaimLayout, shown: int = _ALL) -> list[Content]:
            left_out = len(self._arguments) - shown
            footer = [self._footer(whole_key, layout, left_out)] if cut or layout.terse else []
            return [
                *heading,
                *self._columns(width, layout, shown),
                *(line.truncate(width, ellipsis=True) for line in footer),
            ]

        layouts = [layout for layout in _LAYOUTS if layout.columns <= widest]
        for layout in (option for option in layouts if option.other == _ALL):
            if len(self._arguments) >= rows * layout.columns:
                continue
            if len(candidate := lines(layout)) <= rows:
                return candidate
        readable = [
            lines(option) for option in layouts if not option.terse or option == _ClaimLayout(1, 1)
        ]
        for candidate in chain([min(readable, key=len)], map(lines, layouts)):
            if len(candidate) <= max_rows:
                return candidate
        return lines(_ClaimLayout(widest, 1, 1), max(max_rows - len(heading) - 1, 1) * widest)

    @property
    def _heading(self) -> Content:
        event, code = self._event, self._ontology.find(self._event.type)
        parts = [plain(event.type or "An event", "bold")]
        if code and code.label.casefold() != event.type.casefold():
            parts = [plain(code.label, "bold"), plain(event.type, "dim")]
        parts += [plain(f"+{modifier}", "bold $text-warning") for modifier in event.modifiers]
        if event.trigger:
            parts.append(plain(f"«{event.trigger.text}»", SECONDARY_MARK))
            parts += [] if event.trigger.span else [plain(f"({_ABSENT})", ABSENT_STYLE)]
        if not self._arguments:
            parts.append(plain("(no arguments)", "italic"))
        return Content("  ") + Content("  ").join(parts)

    def _columns(self, width: int, layout: _ClaimLayout, shown: int = _ALL) -> list[Content]:
        width = (width - _GAP * (layout.columns - 1)) // layout.columns
        arguments = self._arguments[:shown]
        role = min(
            max((plain(argument.role).cell_length for argument in arguments), default=0), width // 2
        )
        cells = [self._cell(index, width, role, layout) for index in range(len(arguments))]
        if layout.columns == 1:
            return list(chain(*cells))
        sizes = list(map(len, cells))
        split = min(range(len(cells), -1, -1), key=lambda at: max(sum(sizes[:at]), sum(sizes[at:])))
        pairs = zip_longest(chain(*cells[:split]), chain(*cells[split:]), fillvalue=Content())
        return [left.truncate(width + _GAP, pad=True) + right for left, right in pairs]

    def _cell(self, index: int, width: int, role_width: int, layout: _ClaimLayout) -> list[Content]:
        argument, is_wrong, terse = self._arguments[index], index + 1 in self._wrong, layout.terse
        max_lines = layout.in_text if argument.span and not argument.nested else layout.other
        number = Content.assemble(
            ("✗ " if is_wrong else "  ", "bold $text-error"), (self._labels[index], NUMBER), " "
        )
        roles = wrap_truncated(
            plain(argument.role, "bold $text-error" if is_wrong else ""),
            role_width,
            1 if terse else _ALL,
        )
        value = _argument_value(
            argument, WRONG if is_wrong else PRIMARY_MARK if argument.span else "bold"
        )
        if not argument.span:
            value = (
                plain("*", ABSENT_STYLE) + value
                if terse
                else value + " " + plain(f"({_ABSENT})", ABSENT_STYLE)
            )
        values = wrap_truncated(value, max(width - len(number) - role_width - _GAP, 4), max_lines)
        lines = (
            (Content(" " * len(number)) if row else number)
            + role.truncate(role_width + _GAP, pad=True)
            + text
            for row, (role, text) in enumerate(zip_longest(roles, values, fillvalue=Content()))
        )
        return [marking_button(line, self._labels[index]) for line in lines]

    def _footer(self, key: str, layout: _ClaimLayout, left_out: int) -> Content:
        parts = [Content.assemble((key, "bold $text-accent"), (" shows the whole claim", "dim"))]
        if left_out > 0:
            marked = [
                self._labels[n - 1] for n in sorted(self._wrong) if n > len(self._labels) - left_out
            ]
            hidden = plural(left_out, "more argument") + f" (✗ {', '.join(marked)})" * bool(marked)
            parts.insert(0, plain(hidden, "bold $text-warning"))
        if layout.terse and not all(argument.span for argument in self._arguments):
            parts.append(plain(f"* {_ABSENT}", ABSENT_STYLE))
        return Content("  ") + Content(" · ").join(parts)


def _argument_value(argument: Argument, style: str) -> Content:
    if argument.nested:
        words = plain(f"{argument.text} " * bool(argument.text)).stylize(
            style, 0, len(argument.text)
        )
        return words + plain(f"→ {_describe_nested(argument.nested)}")
    value = plain(" ".join(argument.text.split()), style)
    if argument.mention and argument.mention != argument.text:
        return value + plain(f" “{argument.mention}”")
    return value


def _describe_nested(event: Event) -> str:
    def parts() -> Iterator[str]:
        for argument in numbered_arguments(event):
            inner = f" → {_describe_nested(argument.nested)}" if argument.nested else ""
            yield f"{argument.role}: {argument.text}{inner}"

    name = " +".join([event.type, *event.modifiers])
    return f"{name}({', '.join(parts())})" if event.arguments else name
