"""Finding a value in a JSON record by its key, or by a JMESPath expression."""

from collections.abc import Callable
from functools import cached_property
from math import isfinite
from typing import cast

from adjudica.formats.shared.cells import as_text, tidy
from adjudica.model.event import SCORE_WORDS


class Where:
    def __init__(self, stated: str) -> None:
        self.stated = stated

    def find(self, value: object) -> object:
        """A key comes first, as one such as `event type` is no expression."""
        if isinstance(value, dict) and (self.stated in value or self.stated.isidentifier()):
            return value.get(self.stated)
        if isinstance(value, list) and self.stated.isdecimal():
            return dict(enumerate(value, 1)).get(int(self.stated))
        try:
            return self._search(value) if self._search else None
        except (ValueError, TypeError):  # A function in it met a value of another type.
            return None

    @property
    def is_expression(self) -> bool:
        return self._search is not None

    @cached_property
    def _search(self) -> Callable[[object], object] | None:
        import jmespath

        try:
            return cast(Callable[[object], object], jmespath.compile(self.stated).search)
        except (ValueError, RecursionError):
            return None


def scalar(value: object) -> str | None:
    """One value as text, out of any lists that hold only it."""
    while isinstance(value, list) and len(value) == 1:
        [value] = value
    return None if isinstance(value, list | dict) else tidy(as_text(value))


def number(value: object) -> float | None:
    """A model's verdict is 1 or 0. None for such as "high": no event is lost for its score."""
    written = (scalar(value) or "").lower()
    try:
        found = float(SCORE_WORDS.get(written, written.removesuffix("%").replace(",", ".")))
    except ValueError:
        return None
    return found if isfinite(found) else None
