"""Choosing an event's type by search. It is no dialog, which would cost each key ten times more."""

from collections.abc import Callable, Sequence

from textual.content import Content

from adjudica.base.lookup import Lookup
from adjudica.formats.subcodes import subcode_guideline
from adjudica.model.ontology import Code
from adjudica.tasks.coding.kind import EventCoding
from adjudica_tui.views.coding import guideline, rule
from adjudica_tui.widgets.bars import Hint, plain
from adjudica_tui.widgets.lines import shortened

KEYS: list[list[Hint]] = [
    [("a-z 0-9", "search names and guidelines"), ("↑ ↓", "choose"), ("enter", "pick")],
    [("escape", "cancel")],
]
_ROWS, _GUIDELINE_ROWS = 5, 4
_MOVES = {"up": -1, "down": 1, "pageup": -_ROWS, "pagedown": _ROWS}


class TypeSearch:
    """Names come first, then the types whose guideline has the words."""

    def __init__(
        self,
        kind: EventCoding,
        types: Sequence[Code],
        recent: Sequence[str],
        then: Callable[[str], object],
    ) -> None:
        self._kind, self._codes, self.then = kind, [each.code for each in types], then
        self._names = Lookup([*map(kind.named, self._codes)])
        self._guidelines = Lookup(
            [
                subcode_guideline(kind.ontology, t.code)
                if t.code != t.top
                else guideline(kind, t.code)
                for t in types
            ]
        )
        self._recent = [self._codes.index(code) for code in recent if code in self._codes]
        self._cursor = 0
        self._search("")

    @property
    def code(self) -> str | None:
        """The one under the cursor."""
        return self._codes[self._found[self._cursor]] if self._found else None

    def press(self, name: str) -> None:
        if name in _MOVES:
            self._cursor = max(0, min(self._cursor + _MOVES[name], len(self._found) - 1))
        elif name == "backspace":
            self._search(self._query[:-1])
        elif len(name) == 1:
            self._search(self._query + name)

    def rows(self, width: int) -> list[Content]:
        first = max(0, min(self._cursor - _ROWS // 2, len(self._found) - _ROWS))
        listed = [
            plain(f"> {self._names.names[place]}", "bold reverse")
            if row == self._cursor
            else plain(f"  {self._names.names[place]}")
            for row, place in enumerate(self._found[first : first + _ROWS], first)
        ] or [plain("  Nothing matches.", "dim")]
        told = plain(guideline(self._kind, self.code) if self.code else "", "dim")
        lines = [
            rule(plain(f"Which type? {self._query}▏", "bold"), "", width),
            *(each.truncate(width, ellipsis=True) for each in listed),
            *[Content()] * (_ROWS - len(listed)),
            *shortened(told, width, _GUIDELINE_ROWS),
        ]
        return lines + [Content()] * (1 + _ROWS + _GUIDELINE_ROWS - len(lines))

    def _search(self, query: str) -> None:
        words = query.casefold().split()

        def is_inside_a_word(place: int) -> bool:
            return not all(
                f" {word}" in f" {self._names.names[place].casefold()}" for word in words
            )

        named = sorted(self._names.find(query, len(self._codes)), key=is_inside_a_word)
        described = self._guidelines.find(query) if words and not query.strip().isdecimal() else ()
        found = dict.fromkeys([*(() if words else self._recent), *named, *described])
        self._query, self._found, self._cursor = query, list(found), 0
