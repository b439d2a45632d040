"""An event's type, trigger and numbered arguments, in as few rows as there is room for."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, zip_longest
from typing import NamedTuple

from textual.content import Content

from adjudica.base.text import counted
from adjudica.model.event import Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.tasks.events.kind import numbered_arguments
from adjudica_tui.views.role_text import NUMBER, WRONG, labels
from adjudica_tui.views.view import FIRST, SECOND
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.lines import shortened

_ABSENT, _WARNING = "not in the text", "italic $text-warning"
_ALL, _GAP, _NARROWEST_COLUMN = 10_000, 2, 28


class _ClaimLayout(NamedTuple):
    columns: int
    in_text: int = _ALL
    """Lines for a value that the passage shows too."""
    other: int = _ALL
    """Lines for one that only the claim shows."""

    @property
    def terse(self) -> bool:
        return self.in_text < _ALL


_SHORTENINGS = [(_ALL, _ALL), (2, _ALL), (1, _ALL), (1, 2), (1, 1)]
_LAYOUTS = [_ClaimLayout(columns, *lines) for lines in _SHORTENINGS for columns in (1, 2)]
"""The best first."""


class RoleClaimText:
    def __init__(self, event: Event, ontology: Ontology, wrong: Collection[int] = ()) -> None:
        self._event, self._ontology, self._wrong = event, ontology, wrong
        self._arguments = numbered_arguments(event)
        self._labels = labels(len(self._arguments))

    def whole(self, width: int = _ALL) -> list[Content]:
        return [*shortened(self._heading, width, _ALL), *self._columns(width, _ClaimLayout(1))]

    def fitted(self, width: int, rows: int, most: int, whole_key: str) -> list[Content]:
        """In `rows` if that hides nothing but words of the passage, and else in up to `most`."""
        heading = shortened(self._heading, width, max(most // 3, 1))
        widest = 2 if width >= 2 * _NARROWEST_COLUMN else 1
        cut = len(heading) < len(shortened(self._heading, width, _ALL))

        @cache
        def lines(layout: _ClaimLayout, shown: int = _ALL) -> list[Content]:
            left_out = len(self._arguments) - shown
            footer = [self._footer(whole_key, layout, left_out)] if cut or layout.terse else []
            return [
                *heading,
                *self._columns(width, layout, shown),
                *(line.truncate(width, ellipsis=True) for line in footer),
            ]

        layouts = [each for each in _LAYOUTS if each.columns <= widest]
        for layout in (each for each in layouts if each.other == _ALL):
            if len(self._arguments) >= rows * layout.columns:
                continue
            if len(found := lines(layout)) <= rows:
                return found
        readable = [lines(each) for each in layouts if not each.terse or each == _ClaimLayout(1, 1)]
        for found in chain([min(readable, key=len)], map(lines, layouts)):
            if len(found) <= most:
                return found
        return lines(_ClaimLayout(widest, 1, 1), max(most - len(heading) - 1, 1) * widest)

    @property
    def _heading(self) -> Content:
        event, code = self._event, self._ontology.find(self._event.type)
        parts = [plain(event.type or "An event", "bold")]
        if code and code.label.casefold() != event.type.casefold():
            parts = [plain(code.label, "bold"), plain(event.type, "dim")]
        parts += [plain(f"+{each}", "bold $text-warning") for each in event.modifiers]
        if event.trigger:
            parts.append(plain(f"«{event.trigger.text}»", SECOND))
            parts += [] if event.trigger.span else [plain(f"({_ABSENT})", _WARNING)]
        if not self._arguments:
            parts.append(plain("(no arguments)", "italic"))
        return Content("  ") + Content("  ").join(parts)

    def _columns(self, width: int, layout: _ClaimLayout, shown: int = _ALL) -> list[Content]:
        width = (width - _GAP * (layout.columns - 1)) // layout.columns
        arguments = self._arguments[:shown]
        role = min(max((plain(each.role).cell_length for each in arguments), default=0), width // 2)
        cells = [self._cell(place, width, role, layout) for place in range(len(arguments))]
        if layout.columns == 1:
            return list(chain(*cells))
        sizes = list(map(len, cells))
        split = min(range(len(cells), -1, -1), key=lambda at: max(sum(sizes[:at]), sum(sizes[at:])))
        pairs = zip_longest(chain(*cells[:split]), chain(*cells[split:]), fillvalue=Content())
        return [left.truncate(width + _GAP, pad=True) + right for left, right in pairs]

    def _cell(self, place: int, width: int, role_width: int, layout: _ClaimLayout) -> list[Content]:
        argument, is_wrong, terse = self._arguments[place], place + 1 in self._wrong, layout.terse
        most = layout.in_text if argument.span and not argument.nested else layout.other
        number = Content.assemble(
            ("✗ " if is_wrong else "  ", "bold $text-error"), (self._labels[place], NUMBER), " "
        )
        roles = shortened(
            plain(argument.role, "bold $text-error" if is_wrong else ""),
            role_width,
            1 if terse else _ALL,
        )
        value = _value(argument, WRONG if is_wrong else FIRST if argument.span else "bold")
        if not argument.span:
            value = (
                plain("*", _WARNING) + value
                if terse
                else value + " " + plain(f"({_ABSENT})", _WARNING)
            )
        values = shortened(value, max(width - len(number) - role_width - _GAP, 4), most)
        return [
            (Content(" " * len(number)) if row else number)
            + role.truncate(role_width + _GAP, pad=True)
            + text
            for row, (role, text) in enumerate(zip_longest(roles, values, fillvalue=Content()))
        ]

    def _footer(self, key: str, layout: _ClaimLayout, left_out: int) -> Content:
        parts = [Content.assemble((key, "bold $text-accent"), (" shows the whole claim", "dim"))]
        if left_out > 0:
            marked = [
                self._labels[n - 1] for n in sorted(self._wrong) if n > len(self._labels) - left_out
            ]
            more = counted(left_out, "more argument") + f" (✗ {', '.join(marked)})" * bool(marked)
            parts.insert(0, plain(more, "bold $text-warning"))
        if layout.terse and not all(each.span for each in self._arguments):
            parts.append(plain(f"* {_ABSENT}", _WARNING))
        return Content("  ") + Content(" · ").join(parts)


def _value(argument: Argument, style: str) -> Content:
    if argument.nested:
        said = plain(f"{argument.text} " * bool(argument.text)).stylize(
            style, 0, len(argument.text)
        )
        return said + plain(f"→ {_nested(argument.nested)}")
    value = plain(" ".join(argument.text.split()), style)
    if argument.mention and argument.mention != argument.text:
        return value + plain(f" “{argument.mention}”")
    return value


def _nested(event: Event) -> str:
    def parts() -> Iterator[str]:
        for each in numbered_arguments(event):
            inner = f" → {_nested(each.nested)}" if each.nested else ""
            yield f"{each.role}: {each.text}{inner}"

    name = " +".join([event.type, *event.modifiers])
    return f"{name}({', '.join(parts())})" if event.arguments else name
