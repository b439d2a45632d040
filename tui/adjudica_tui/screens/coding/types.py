"""Choosing an event's type by search, with its guideline in sight."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult

from adjudica.base.lookup import Lookup
from adjudica.model.ontology import Code
from adjudica.tasks.coding.kind import EventCoding
from adjudica_tui.screens.picker import ListPicker
from adjudica_tui.views.coding import guideline
from adjudica_tui.widgets.bars import Panel, plain


class TypePicker(ListPicker):
    """Names come first, then the types whose guideline has the words."""

    ROWS: ClassVar[int] = 5

    def __init__(
        self,
        kind: EventCoding,
        types: Sequence[Code],
        recent: Sequence[str],
        then: Callable[[str], object],
    ) -> None:
        names = [kind.named(each.code) for each in types]
        super().__init__("Which type?", names, lambda place: then(types[place].code))
        self._guidelines = [guideline(kind, each.code) for each in types]
        own = zip(types, self._guidelines, strict=True)
        self._by_guideline = Lookup([text if code.code == code.top else "" for code, text in own])
        places = {each.code: place for place, each in enumerate(types)}
        self._recent = [places[code] for code in recent if code in places]
        self._guideline = Panel(id="type-guideline")

    def compose_rest(self) -> ComposeResult:
        yield from (*super().compose_rest(), self._guideline)

    def find(self, query: str) -> Sequence[int]:
        named, words = super().find(query), query.casefold().split()
        if not words:
            return list(dict.fromkeys([*self._recent, *named]))

        def is_inside_a_word(place: int) -> bool:
            return not all(f" {word}" in f" {self.label(place).casefold()}" for word in words)

        described = [] if query.strip().isdecimal() else self._by_guideline.find(query)
        return list(dict.fromkeys([*sorted(named, key=is_inside_a_word), *described]))

    def action_move(self, by: int) -> None:
        super().action_move(by)
        self._guideline.show(
            plain(self._guidelines[self._found[self._cursor]] if self._found else "")
        )
