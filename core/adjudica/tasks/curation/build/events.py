"""Making a session of the places where annotators' events differ."""

from pathlib import Path
from typing import cast

from msgspec.structs import replace

from adjudica.base.keyed import new_seed
from adjudica.base.progress import Progress, silent
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.tasks.curation.build.event_reading import EventSources, read_annotators
from adjudica.tasks.curation.build.sorting import lone_documents, sort_out, summary
from adjudica.tasks.curation.event_kind import AgreedEvents, EventCuration, EventScheme
from adjudica.tasks.curation.key import Accept, CurationSettings, EventCurationKey, InputCopies
from adjudica.tasks.curation.kind import PlacedEvent


def create_event_curation(
    path: Path,
    sources: EventSources,
    team: Team,
    accept: Accept = "unanimous",
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Accept the agreed events, and make an item of every other site."""
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    read, options = read_annotators(sources, progress), sources.options
    documents, scheme = read.corpus.documents, EventScheme((), {}, read.coding.ontology)
    marked = {
        who: {name: tuple(sorted({*map(PlacedEvent.of, events)})) for name, events in own.items()}
        for who, own in read.events.items()
    }
    found = sort_out(documents, marked, accept, EventCuration(scheme), seed, progress)
    agreed = {
        name: AgreedEvents(len(item.text), cast(tuple[PlacedEvent], found.agreed[name]), item)
        for name, item in read.readings().items()
    }
    key = EventCurationKey(
        settings=CurationSettings(
            accept,
            (),
            dict(options.columns),
            None,
            None,
            None,
            options.encoding,
            tuple(options.sheets),
            options.missing,
        ),
        inputs=sources.inputs(),
        seed=seed,
        documents=documents,
        marked=marked,
        owners=found.owners,
        copies=InputCopies({}, (), None),
        corpus=replace(read.corpus, documents=()),
    )
    texts = {each.id: each.text for each in documents}
    unused = ("file", "line", "reason"), [(str(file), *rest) for file, *rest in read.rejected]
    batch = Batch(found.items, texts, key, set_aside=unused, to_read=texts)
    session = create_session(path, EventCuration(replace(scheme, documents=agreed)), batch, team)
    warnings = [*read.notices, *lone_documents(marked, "event")]
    return CreatedSession(session, summary(session, marked, len(read.rejected)), warnings)
