"""The predictions that the gold lacks, as a session for blind judging."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast

from msgspec import UNSET
from msgspec.structs import replace

from adjudica.analyses.score.event_account import EventResults
from adjudica.analyses.score.false_positives import FalsePositive, MatchState
from adjudica.base.database import connect
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input, item_id
from adjudica.base.progress import Progress
from adjudica.io.common.events import EventContext
from adjudica.io.events.reading import missing_text_error
from adjudica.io.options import ReadOptions
from adjudica.model.corpus import Annotations, DocumentRecord
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.sampling.roles import RolePool, pool_roles
from adjudica.sampling.scan import Scan, event_signature
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team
from adjudica.session.records import Item
from adjudica.tasks.events.build.create import Design, attach_inputs, create_from_pool
from adjudica.tasks.events.key import (
    AgainstGold,
    EventKey,
    GoldPrecision,
    ScoredSystem,
    UnmatchedValues,
)
from adjudica.tasks.events.kind import RoleClaim
from adjudica.text.passages import with_spans

SUBSET = "predictions that the gold does not match in full"


@dataclasses.dataclass(frozen=True)
class JudgingRequest:
    """The session to make."""

    path: Path
    team: Team
    design: Design
    seed: int | None


@dataclasses.dataclass(frozen=True)
class ScoredEvents:
    """What a session is made from."""

    results: EventResults
    gold: Annotations
    systems: Sequence[Annotations]
    unmatched: Mapping[str, Sequence[FalsePositive]]
    documents: Mapping[str, Document]
    model: str | None
    """The spaCy model of the matcher, if it has one."""


def create_judging(
    judging: JudgingRequest,
    scored: ScoredEvents,
    options: ReadOptions,
    ontology: Ontology | None,
    inputs: Sequence[Input],
    sources: Iterable[object],
    progress: Progress,
) -> CreatedSession:
    """Make a session of the systems' false positives, with the scores that its verdicts correct.

    It keeps a copy of those of the `sources` that are in memory.
    """
    if not any(scored.unmatched.values()):
        problem = "There is nothing to judge: every prediction matches the gold, or repeats one."
        raise InputError(problem, remedy="Leave out --session.")
    with open_unmatched(scored, options, ontology, progress) as pool:

        def add_scores(batch: Batch) -> Batch:
            key, results = cast(EventKey, batch.key), scored.results
            systems = scored_systems(scored, pool, key, batch.items)
            against = AgainstGold(results.measure, results.matcher, systems, scored.model or UNSET)
            batch = dataclasses.replace(batch, key=replace(key, against_gold=against))
            return attach_inputs(batch, inputs, sources, 1)

        return create_from_pool(
            judging.path,
            pool,
            judging.team,
            subset=SUBSET,
            design=judging.design,
            seed=judging.seed,
            finished=add_scores,
        )


@contextmanager
def open_unmatched(
    scored: ScoredEvents, options: ReadOptions, ontology: Ontology | None, progress: Progress
) -> Iterator[RolePool]:
    """Pool the systems' false positives."""
    # What the options leave out is gone already.
    plain, scans = ReadOptions(legacy_inputs=options.legacy_inputs), list[Scan]()
    for side in [s for s in scored.systems if scored.unmatched[s.name]] or scored.systems:
        read = partial(_read_records, _records(scored.unmatched[side.name], side, scored.gold))
        context = EventContext(plain.layout(side.name), options=plain)
        scans.append(Scan(len(scans), side.path, read, context, {}, 1).run(None, progress))
    with connect() as connection:
        pool = pool_roles(connection, scans, plain, ontology, scored.documents, progress)
        yield dataclasses.replace(pool, options=options)


def scored_systems(
    scored: ScoredEvents, pool: RolePool, key: EventKey, items: Iterable[Item]
) -> dict[str, ScoredSystem]:
    """Return each system's scores, with what is unmatched in each of its drawn `items`."""
    ids = {scan.system: _item_ids(scan, key.seed) for scan in pool.files}
    shown = {item.id: cast(RoleClaim, item.content).event for item in items}
    drawn = {name: {i: shown[i] for i in system.items} for name, system in key.systems.items()}
    return {
        name: _scored_system(scored, name, ids.get(name, ()), drawn.get(name, {}), pool.ontology)
        for name in scored.unmatched
    }


def _read_records(records: Sequence[DocumentRecord], _: EventContext) -> Sequence[DocumentRecord]:
    return records


def _records(
    unmatched: Sequence[FalsePositive], system: Annotations, gold: Annotations
) -> list[DocumentRecord]:
    """Return the documents' texts, which give a judge context, and a record for each event."""
    names = dict.fromkeys(event.aligned.record.document.id for event in unmatched)
    texts = (record for name in names for record in system.documents[name] if record.document.text)
    records = [replace(record, document=replace(record.document, events=())) for record in texts]
    records += [_record(event, gold) for event in unmatched]
    return [replace(record, place=place) for place, record in enumerate(records)]


def _record(unmatched: FalsePositive, gold: Annotations) -> DocumentRecord:
    """Return a record of this event alone.

    Where the system has no text, the judge reads the gold's.
    """
    record, event = unmatched.aligned.record, unmatched.aligned.event
    document = record.document
    if not document.text:
        records = gold.documents[document.id]
        same = [r for r in records if r.sentence_number == record.sentence_number]
        texts = dict.fromkeys(r.document.text for r in same or records if r.document.text)
        if not texts:
            raise missing_text_error(record.path)
        document = Document(document.id, "\n\n".join(texts))
        spans = [
            p.span if p.span and _has_words_at(document, p.span.extent, p.text) else None
            for p in event.parts
        ]
        event = with_spans(event, spans)
    return replace(record, document=replace(document, events=(event,)))


def _has_words_at(document: Document, extent: tuple[int, int], words: str) -> bool:
    return document.text[slice(*extent)] == words


def _item_ids(scan: Scan, seed: int) -> list[str]:
    """Return the item that each event of the scan would be."""
    fingerprints = (scan.fingerprints[at : at + 8] for at in range(0, len(scan.fingerprints), 8))
    return [item_id(seed, int.from_bytes(fingerprint, "little")) for fingerprint in fingerprints]


def _scored_system(
    scored: ScoredEvents,
    name: str,
    ids: Sequence[str],
    shown: Mapping[str, Event],
    ontology: Ontology,
) -> ScoredSystem:
    scores = scored.results.systems[name]
    heads, arguments = Counter[str](), Counter[str]()
    items: dict[str, UnmatchedValues] = {}
    for item, event in zip(ids, scored.unmatched[name], strict=True):
        code = ontology.code(event.aligned.event.type)
        assert code
        head = int(event.states[0] == MatchState.FALSE_POSITIVE)
        heads[code.stratum] += head
        arguments[code.stratum] += event.states[1:].count(MatchState.FALSE_POSITIVE)
        if item in shown:
            # Events that differ only in their offsets are one item, whose verdict is for them all.
            before = items.get(item, UnmatchedValues(0, ()))
            numbers = (*before.arguments, *_argument_numbers(event, shown[item]))
            items[item] = UnmatchedValues(before.heads + head, tuple(sorted(numbers)))
    if scored.results.measure == "template":
        heads += arguments
    first, second = scores.main, scores.argument
    return ScoredSystem(
        GoldPrecision(first.precision, first.matched, dict(+heads)),
        GoldPrecision(second.precision, second.matched, dict(+arguments)),
        items,
    )


def _argument_numbers(unmatched: FalsePositive, shown: Event) -> Iterator[int]:
    """Yield the numbers under which a judge sees the unmatched arguments."""
    aligned, states = unmatched
    numbers = {
        _argument_key(argument): number for number, argument in enumerate(shown.arguments, 1)
    }
    for index, state in zip(aligned.arguments, states[1:], strict=True):
        if state == MatchState.FALSE_POSITIVE:
            yield numbers[_argument_key(aligned.event.arguments[index])]


def _argument_key(argument: Argument) -> str:
    """An item shows the gaps in a span as dots."""
    return event_signature(Event("", (argument,))).replace("…", "")
