"""A corpus: documents, with what each annotator or system found in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.text import plural
from adjudica.model.document import Document
from adjudica.model.event import TRIPLE_ROLES, Event
from adjudica.model.ontology import Ontology
from adjudica.model.parse import Parse
from adjudica.model.span import Span

Key = TypeVar("Key")


class FinishedDocuments(Struct, frozen=True, omit_defaults=True):
    """The documents that one person has finished in a session. Sessions store these fields."""

    documents: Sequence[Document]
    """The documents, also those with no annotation. With events, a parse's token is a sentence."""
    targeted: Mapping[str, tuple[str, ...]] = {}
    """The top-level codes of each document that was not read for all."""
    ontology: Ontology | None = None
    is_whole: bool = False
    """Whether the texts are known to hold every sentence that was read."""
    sentence_base: int | None = None
    """What the documents' file called a first sentence, or None if they came uncut."""


def merge_coverage(corpora: Collection[FinishedDocuments]) -> FinishedDocuments:
    """Return all their documents without events, each read for the union of their codes."""
    documents, codes_read = {}, defaultdict(list)
    for corpus in corpora:
        for document in corpus.documents:
            documents[document.id] = replace(document, events=())
            codes_read[document.id].append(corpus.targeted.get(document.id, ()))
    return FinishedDocuments(
        list(documents.values()),
        {
            name: tuple(sorted(set().union(*codes)))
            for name, codes in codes_read.items()
            if all(codes)
        },
        next((corpus.ontology for corpus in corpora if corpus.ontology), None),
        bool(corpora) and all(corpus.is_whole for corpus in corpora),
        min(
            (corpus.sentence_base for corpus in corpora if corpus.sentence_base is not None),
            default=None,
        ),
    )


class Rejected(NamedTuple):
    """A record, or an event or span of one, that cannot be used, and why."""

    path: Path
    line: int | None
    reason: str


@dataclass
class AnswerLog:
    """A system's answers, where it is a language model, and those that could not be read."""

    records: int = 0
    has_text: bool = False
    """Whether any record has its events as the model wrote them. Each then counts as an answer."""
    unreadable: list[Rejected] = field(default_factory=list)
    continued: int = 0
    """How many answers have other events beside the value that was taken."""

    def add(self, other: "AnswerLog") -> None:
        """Take in the log of another of the system's files."""
        self.records += other.records
        self.has_text |= other.has_text
        self.unreadable += other.unreadable
        self.continued += other.continued

    @property
    def total(self) -> int:
        """The number of answers."""
        return self.records if self.has_text else 0

    def count(self, is_text: bool, fault: Rejected | None) -> None:
        """Count one record, with the fault of its answer if it has one."""
        self.records += 1
        self.has_text |= is_text
        if fault:
            self.unreadable.append(fault)

    def diagnostics(self, name: str) -> Iterator[Diagnostic]:
        """Yield the notices of what was not read."""
        answers = plural(self.total, "answer")
        if count := len(self.unreadable):
            path, line, reason = self.unreadable[0]
            kinds = Counter(answer.reason.partition(":")[0] for answer in self.unreadable)
            causes = ", ".join(f"{kind}: {n:,}" for kind, n in kinds.most_common())
            yield Diagnostic(
                "unreadable-answers",
                f"{name}: {count:,} of {answers} ({count / self.total:.1%}) could not be read in "
                f"full ({causes}), and only their complete events count. The first is in "
                f"{path}{f', line {line}' if line else ''} ({reason}).",
            )
        if self.continued:
            yield Diagnostic(
                "continued-answers",
                f"{name}: in {self.continued:,} of {answers}, more events stand beside the JSON "
                "value that was taken, and are not read. "
                "For several events, ask the model for one list.",
            )


class DocumentRecord(Struct, frozen=True, gc=False):
    """A document, or a window or sentence of one, with its events.

    Spans count code points of the document's text, which is as a person would read it. That text
    is empty where the file has none, and its `parse` has the sentences where the file gives them.
    With no text, spans are as the file states them, and nothing has checked them.
    """

    document: Document
    place: int
    """Its position in the input, which increases and is the same on every reading."""
    path: Path
    line: int | None
    sentence_number: int | None = None
    """The sentence's number, as the file states it."""
    is_row: bool = False
    """Whether its file has a record for each event, and so repeats a text that has several."""
    written: Mapping[Event, Event] | None = None
    """Each event that was detokenised for reading, as the file has it."""


class EventShape(NamedTuple):
    """An event without its words. A million events have only a few."""

    type: str
    has_trigger: bool
    roles: tuple[str, ...]

    @property
    def is_triple(self) -> bool:
        return not self.has_trigger and self.roles == TRIPLE_ROLES


@dataclass
class Annotations:
    """The part of a corpus that is one annotator's or system's."""

    name: str
    path: Path
    """Its first input, for messages."""
    documents: dict[str, list[DocumentRecord]] = field(default_factory=dict)
    """Each document's records, in which sentences count from 1.

    A document in which nothing was found is here too. One that they never had is absent.
    """
    rejected: list[Rejected] = field(default_factory=list)
    answers: AnswerLog = field(default_factory=AnswerLog)
    excluded: Counter[str] = field(default_factory=Counter)
    """How many events the options leave out, by reason."""
    lacked_text: bool = False
    """Whether some record came without its text."""

    def records(self) -> Iterator[DocumentRecord]:
        """Iterate over the records of all documents."""
        return chain.from_iterable(self.documents.values())

    def events(self) -> Iterator[Event]:
        """Iterate over the events of all documents."""
        return chain.from_iterable(record.document.events for record in self.records())

    def count_events(self, key: Callable[[EventShape], Key]) -> Counter[Key]:
        """Count the events by something in their shapes. The documents may not change after."""
        counts: Counter[Key] = Counter()
        for shape, count in self._shapes.items():
            counts[key(shape)] += count
        return counts

    def count_types(self) -> Counter[str]:
        """Count the events of each type, as it is written."""
        return self.count_events(attrgetter("type"))

    def count_roles(self) -> Counter[str]:
        """Count the arguments in each role, as it is written."""
        counts: Counter[str] = Counter()
        for shape, count in self._shapes.items():
            for role in shape.roles:
                counts[role] += count
        return counts

    @cached_property
    def _shapes(self) -> dict[EventShape, int]:
        role = attrgetter("role")
        shapes = ((e.type, bool(e.trigger), tuple(map(role, e.arguments))) for e in self.events())
        return {EventShape(*shape): count for shape, count in Counter(shapes).items()}


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """What `load` makes of any inputs, whatever their formats."""

    annotators: Mapping[str, Annotations]
    documents: Mapping[str, Document]
    """The texts that all annotators share, with no spans or events.

    Spans always count in these. Events count in their own records' texts, and these are only
    the documents that were given apart or came with a session.
    """
    rejected: Sequence[Rejected]
    diagnostics: Sequence[Diagnostic]
    finished: FinishedDocuments = field(default_factory=lambda: FinishedDocuments(()))
    """What the sessions among the inputs know of their documents."""
    tokenised: Collection[str] = ()
    """The documents in which somebody's spans are made of their file's tokens."""

    @cached_property
    def texts(self) -> dict[str, str]:
        """The text of each document, by id."""
        return {doc_id: document.text for doc_id, document in self.documents.items()}

    @cached_property
    def parses(self) -> dict[str, Parse]:
        """The tokens of the documents whose files bring their own."""
        return {doc_id: d.parse for doc_id, d in self.documents.items() if d.parse.starts}

    @cached_property
    def annotated(self) -> dict[str, dict[str, Document]]:
        """Each annotator's documents by id, with their spans' attributes, links and notes."""
        return {
            name: {record.document.id: record.document for record in annotations.records()}
            for name, annotations in self.annotators.items()
        }

    @cached_property
    def spans(self) -> dict[str, dict[str, list[Span]]]:
        """The distinct spans without attributes, sorted, by annotator and then by document."""
        return {
            name: {
                doc_id: [*dict.fromkeys(span.bare for span in document.spans)]
                for doc_id, document in documents.items()
            }
            for name, documents in self.annotated.items()
        }
