"""What a judge is asked, and what a judge answers. Each kind of task adds fields to both."""

from typing import Generic, Self

from msgspec import Struct
from msgspec.structs import replace
from typing_extensions import TypeVar


class Content(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rest of a question, beside its text."""

    before: str
    after: str


class _NoteAndFlag(Struct, frozen=True, kw_only=True, omit_defaults=True):
    note: str = ""
    flagged: bool = False


class Answer(_NoteAndFlag, frozen=True):
    """Everything that one person says of one item. None means not assessed."""

    verdict: str | None = None

    @property
    def judgment(self) -> Self:
        """The verdict and its details, without the remarks."""
        return replace(self, note="", flagged=False)


Asked = TypeVar("Asked", bound=Content, covariant=True, default=Content)
Said = TypeVar("Said", bound=Answer, covariant=True, default=Answer)


class Item(Struct, Generic[Asked], frozen=True, array_like=True):
    """One question, frozen and blind: a judge may see or hold all of it."""

    id: str
    group: str
    """What progress, agreement and training are broken down by, such as a stratum."""
    block: str
    """Items of one block share a primary judge."""
    order: tuple[int | str, ...]
    """Sorts into judging order, also among items added later."""
    doc_id: str
    text: str
    content: Asked


class Example(Struct, Generic[Asked, Said], frozen=True, array_like=True):
    """An adjudicated item, to practise on."""

    item: Item[Asked]
    answer: Said
