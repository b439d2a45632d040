"""The gold's files and each system's, read into records by document."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.io.common.events import EventContext, EventRecord, Rejected
from adjudica.io.events.reading import event_format, listed_file, read_events
from adjudica.model.document import Document
from adjudica.model.event import Event
from adjudica.model.ontology import Ontology, name_key
from adjudica.sampling.intake import Reason
from adjudica.sampling.options import DOCUMENTS, EventOptions, Systems
from adjudica.sampling.roles.loading import excluded_types
from adjudica.sampling.roles.scan import Scan
from adjudica.text.passages import passage_of
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts


@dataclass
class Side:
    """The gold, or one system. Sentence numbers count from 1."""

    name: str
    paths: list[Path] = field(default_factory=list)
    documents: dict[str, list[EventRecord]] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    set_aside: Counter[str] = field(default_factory=Counter)
    """Events that the options leave out, by reason."""
    notices: list[str] = field(default_factory=list)
    lacked_text: bool = False

    def records(self) -> Iterator[EventRecord]:
        return (record for own in self.documents.values() for record in own)

    def events(self) -> Iterator[Event]:
        return (event for record in self.records() for event in record.document.events)


def read_sides(
    gold: Systems,
    systems: Systems,
    options: EventOptions,
    documents: Mapping[str, Document],
    ontology: Ontology | None,
    progress: Progress,
) -> tuple[Side, list[Side]]:
    _check_names(gold, systems)
    options.check([*gold, *systems])
    read = partial(_read, options=options, documents=documents, progress=progress)
    golds = [read(name, paths, "gold") for name, paths in gold.items()]
    sides = [_joined(golds), *(read(name, paths, "system") for name, paths in systems.items())]
    _check_used({**gold, **systems}, options, sides)
    if options.exclude_codes:
        written = Counter(event.type for side in sides for event in side.events())
        excluded = excluded_types(options.exclude_codes, written, ontology)
        for side in sides:
            _narrow(side, Reason.EXCLUDED, partial(_of_other_types, excluded))
    for side in sides if options.first_sentences else ():
        _narrow(side, Reason.TOO_LATE, partial(_early, options.first_sentences or 0))
    return sides[0], sides[1:]


def _read(
    name: str,
    paths: Sequence[Path],
    kind: Literal["system", "gold"],
    *,
    options: EventOptions,
    documents: Mapping[str, Document],
    progress: Progress,
) -> Side:
    side, layout = Side(name, list(paths)), options.layout(name, kind)
    for path in paths:
        progress(f"Reading {path.name}", None)
        read = partial(read_events, path)
        context = EventContext(layout)
        records = list(read(context))
        base = options.base_of(name)
        base = int(all(r.sentence_number != 0 for r in records)) if base is None else base
        scan = Scan(0, name, path, read, layout, documents, base)
        for record in records:
            document, number = record.document, record.sentence_number
            if not document.text.strip():
                side.lacked_text = True
                document = scan.with_text(replace(record, document=replace(document, text="")))[0]
            number = None if number is None else number + 1 - base
            own = replace(record, document=document, sentence_number=number)
            side.documents.setdefault(document.id, []).append(own)
        side.rejected += context.rejected
        side.notices += context.notices
    return side


def _joined(golds: Sequence[Side]) -> Side:
    """Several names are parts of one gold. Two opinions of a document would count twice."""
    whole = Side(" + ".join(side.name for side in golds))
    for number, side in enumerate(golds):
        for other in golds[:number]:
            if shared := sorted(side.documents.keys() & other.documents.keys()):
                raise InputError(
                    f"The golds {other.name} and {side.name} both have {listing(shared, 3)}.",
                    remedy="Score against one at a time. Files that are one person's work go "
                    "under one name.",
                )
        whole.paths += side.paths
        whole.documents |= side.documents
        whole.rejected += side.rejected
        whole.notices += side.notices
        whole.lacked_text |= side.lacked_text
    return whole


def _narrow(side: Side, reason: Reason, kept: Callable[[EventRecord], Iterable[Event]]) -> None:
    for records in side.documents.values():
        for number, record in enumerate(records):
            events = tuple(kept(record))
            if lost := len(record.document.events) - len(events):
                side.set_aside[reason.value] += lost
                records[number] = replace(record, document=replace(record.document, events=events))


def _of_other_types(excluded: set[str], record: EventRecord) -> Iterator[Event]:
    return (event for event in record.document.events if name_key(event.type) not in excluded)


def _early(most: int, record: EventRecord) -> Iterator[Event]:
    document, number = record.document, record.sentence_number
    text, starts = Searchable(document.text), sentence_starts(document)
    for event in document.events:
        if number is None and not (event.trigger and document.text):
            raise InputError(
                "--first-sentences cannot tell in which sentence this event stands.",
                path=record.path,
                line=record.line,
                remedy="It needs a sentence number, or a trigger and a text. Leave the option out.",
            )
        if bisect_right(starts, passage_of(event, text, starts)[0]) + (number or 1) - 1 <= most:
            yield event


def _check_names(gold: Systems, systems: Systems) -> None:
    for given, what in ((gold, "gold"), (systems, "system")):
        if not given or not all(given.values()):
            raise InputError(f"There is no {what} to score.", remedy=f"Give --{what} NAME=PATH.")
    if both := [name for name in systems if name in gold]:
        raise InputError(
            f"{both[0]!r} names both the gold and a system.",
            remedy="Give each a name of its own. They may be the same file.",
        )


def _check_used(files: Systems, options: EventOptions, sides: Sequence[Side]) -> None:
    """Refuse an option that changed nothing."""
    numbered = (record.sentence_number is not None for s in sides for record in s.records())
    if options.sentence_bases and not any(numbered):
        raise InputError("--sentence-base: no input numbers its sentences.", remedy="Leave it out.")
    if options.document_columns() and not options.documents:
        raise InputError(f"--column {DOCUMENTS}:FIELD goes with --documents.")
    columns = (key for key in options.columns if not key.startswith(f"{DOCUMENTS}:"))
    given = [("--each", owner) for owner in options.each]
    given += [("--role", key.rpartition(":")[0]) for key in options.roles]
    given += [("--column", key.rpartition(":")[0]) for key in columns if not key.endswith("doc_id")]
    for option, owner in dict.fromkeys(given):
        paths = [(n, path) for n, own in files.items() for path in own if owner in ("", n)]
        forms = [event_format(listed_file(path), options.layout(name)) for name, path in paths]
        if all(forms) and forms[0]:
            raise InputError(
                f"{option} finds nothing in this file, which reads as {forms[0].name}.",
                path=paths[0][1],
                remedy=f"Leave it out, or see the paths with: adjudica inspect {paths[0][1]}",
            )
