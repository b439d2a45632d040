"""The supervisor's search among all items."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from adjudica.base.text import counted
from adjudica.session.items import Item
from adjudica.session.judging.review import searchable
from adjudica.session.study import Study
from adjudica_tui.screens.picker import Picker
from adjudica_tui.views.kinds import view_of
from adjudica_tui.views.roles import RoleView
from adjudica_tui.widgets.bars import StatusLine


class SearchPicker(Picker):
    ROWS: ClassVar[int] = 10

    def __init__(self, study: Study, open_item: Callable[[Item], object]) -> None:
        self._kind, self._open_item = study.session.kind, open_item
        self._view = view_of(self._kind)
        claim = "arguments, type" if isinstance(self._view, RoleView) else "actors, code"
        super().__init__(f"Find an item by its text, {claim}, id, judge, verdict or note")
        self._items = list(study.session.items.values())
        self._lookup = searchable(study)

    def on_mount(self) -> None:
        self.show_keys([("enter", "open")])
        self.restart()

    def find(self, query: str) -> Sequence[int]:
        found = self._lookup.find(query, most=len(self._items))
        self.query_one(StatusLine).say(counted(len(found), "item"))
        return found

    def label(self, place: int) -> str:
        item = self._items[place]
        columns = (str(value)[:20] for value in self._kind.columns(item).values() if value)
        claim = self._view.summary(item) or " · ".join(columns) or item.doc_id
        return f"{claim} │ {item.text[:400]}"

    def pick(self, place: int) -> None:
        self.app.pop_screen()
        self._open_item(self._items[place])
