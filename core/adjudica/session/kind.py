"""What a kind of task supplies. Judging, review and the store need nothing else of it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic

from msgspec import Struct
from typing_extensions import TypeVar

from adjudica.base.errors import InputError, listing
from adjudica.session.records import Answer, Content, Item
from adjudica.text.edits import TextEdit

C = TypeVar("C", bound=Content, default=Any)
A = TypeVar("A", bound=Answer, default=Any)

ImportRow = Mapping[str, str | None]
"""A row of an imported table."""


class Empty(Struct, frozen=True):
    """The reference or the options of a kind that has none."""


class Kind(ABC, Generic[C, A]):
    """A kind of task, generic in what its items ask and in what its judges answer."""

    name: ClassVar[str]
    content_type: type[C]
    answer_type: type[A]
    reference_type: ClassVar[type[Struct]] = Empty
    options_type: ClassVar[type[Struct]] = Empty
    verdicts: ClassVar[tuple[str, ...]]
    credited: ClassVar[str | None] = None
    """The verdict that earns credit, in a kind that gives any."""
    details: ClassVar[tuple[str, ...]] = ()
    """The fields of an answer, beside verdict and note, that are exported and imported."""
    also_imported: ClassVar[tuple[str, ...]] = ()
    joins_parts: ClassVar[bool] = False
    """Whether parts make up the answer, so that an import replaces them and an item is long."""
    has_categories: ClassVar[bool] = True
    """Whether answers fall into a few classes, on which kappa and its kin mean something."""
    is_described: ClassVar[bool] = False
    """Whether another session can find an item by its columns, so that decisions go with them."""
    group_noun: ClassVar[str] = "group"

    def __init__(self, reference: Struct | None = None, options: Struct | None = None) -> None:
        self.reference, self.options = reference or Empty(), options or Empty()

    @abstractmethod
    def columns(self, item: Item[C]) -> Mapping[str, object]:
        """Return an item's blind columns, beside its id, document and text."""

    def last_columns(self, item: Item[C]) -> Mapping[str, object]:
        """Return the columns that end an exported row, so that no released column moves."""
        return {}

    @abstractmethod
    def fits(self, item: Item[C]) -> bool:
        """Return whether an item from another session can be shown in this one."""

    def is_verdict(self, word: str) -> bool:
        return word in self.verdicts

    def expand_yes_no(self, item: Item[C], yes: bool, cells: ImportRow) -> ImportRow:
        """Return the cells that an imported yes or no stands for, or raise InputError."""
        return {"verdict": self.verdicts[0 if yes else 1]}

    def parse(self, cells: ImportRow) -> A:
        """Read the verdict and details of an imported row, or raise InputError."""
        verdict = "-".join(str(cells["verdict"]).lower().replace("_", " ").split())
        if verdict not in self.verdicts:
            remedy = f"Use one of {listing(self.verdicts)}, or yes or no."
            raise InputError(f"{cells['verdict']!r} is no verdict.", remedy=remedy)
        return self.answer_type(verdict)

    def validate(self, item: Item[C], answer: A) -> A:
        """Return an answer made elsewhere with its details in order, or raise InputError."""
        return answer

    def finished(self, answer: A) -> bool:
        """Return whether an answer decides its item. Until then, the item stays in the queue."""
        return answer.verdict is not None

    def merge_parts(self, answer: A, parts: Sequence[tuple[str, A]]) -> A:
        """Add to an answer the named parts that were saved on their own, in order of name."""
        return answer

    def document_of(self, item: Item[C], answer: A) -> str:
        """Return the document in which an answer's offsets count."""
        return item.doc_id

    def carry(self, answer: A, edits: Sequence[TextEdit], asked: Sequence[Item[C]]) -> A:
        """Return what still holds of an answer that was given in an earlier edition.

        Its document has had these `edits` since, if any, and now has the items `asked`.
        """
        return answer

    def part_name(self, answer: A) -> str | None:
        """Return the name of a part, in a kind that names parts by what they hold."""
        return None

    def canonical(self, item: Item[C], answer: A) -> Hashable | None:
        """Return what two judges must share to agree. None stays out of agreement and credit."""
        return answer.verdict

    def category(self, canonical: Hashable) -> Hashable:
        """Return what the agreement coefficients compare, which may be coarser than `canonical`."""
        return canonical

    @property
    def categories(self) -> Sequence[Hashable]:
        """The categories that chance agreement counts on, even if nobody has used them."""
        return self.verdicts[:2]

    def credit(self, item: Item[C], answers: Iterable[A]) -> float | None:
        """Return the share of the answers that earn credit, or None if none counts."""
        verdicts = [
            answer.verdict for answer in answers if self.canonical(item, answer) is not None
        ]
        return verdicts.count(self.credited) / len(verdicts) if verdicts and self.credited else None

    def cell(self, value: object) -> object:
        """Return a detail of an answer in the form that an import reads."""
        return ";".join(map(str, value)) if isinstance(value, tuple) else value

    def title(self, group: str) -> str:
        """Return a group's name for display."""
        return group.capitalize()

    def describe_item(self, item: Item[C]) -> str:
        """Say in one line what an item asks about its text."""
        cells = self.columns(item).items()
        return " · ".join(
            f"{name}: {value}" for name, value in cells if isinstance(value, str) and value
        )

    def describe(self, item: Item[C], answer: A) -> str:
        """Describe an answer's verdict and details in a few words."""
        return (answer.verdict or "undecided").replace("-", " ")


Kinds = Mapping[str, type[Kind]]
"""The kinds of task, by the name that a session stores."""


def ranges_fit(item: Item, ranges: Iterable[tuple[int, int]]) -> bool:
    """Return whether all the ranges lie within an item's text."""
    return all(0 <= offset <= len(item.text) for pair in ranges for offset in pair)
