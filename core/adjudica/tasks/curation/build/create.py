"""Making a session of the places where annotators differ."""

from collections import Counter
from pathlib import Path

from adjudica.base.keyed import new_seed
from adjudica.base.progress import Progress, silent
from adjudica.matching.corpus import SpanSources, parses_of, read_sources, shared_texts
from adjudica.model.document import Document
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.tasks.curation.build.copies import copies_of
from adjudica.tasks.curation.build.sorting import lone_documents, sort_out, summary
from adjudica.tasks.curation.key import Accept, CurationKey, CurationSettings
from adjudica.tasks.curation.kind import AgreedSpans, CurationKind, CurationScheme


def create_curation_session(
    path: Path,
    sources: SpanSources,
    team: Team,
    accept: Accept = "unanimous",
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Accept the agreed spans, and make an item of every other site."""
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    read = read_sources(sources, progress)
    shared_texts(read)
    # Curation needs no parser. One that is asked for gives the sentences, and an export's tokens.
    parses = parses_of(sources, read, read.texts, progress)[0] if sources.parser else read.parses
    documents = [
        Document(name, text, parses[name]) if name in parses else Document(name, text)
        for name, text in read.texts.items()
    ]
    found = sort_out(
        documents, read.spans, accept, CurationKind(CurationScheme((), {})), seed, progress
    )
    copies, files = copies_of(sources, read)
    options = sources.options
    key = CurationKey(
        settings=CurationSettings(
            accept,
            list(options.labels),
            dict(options.columns),
            options.layer,
            options.feature,
            sources.settings().model if sources.parser else None,
            sources.encoding,
            tuple(sources.sheets),
            sources.missing,
        ),
        inputs=sources.inputs(),
        seed=seed,
        documents=documents,
        marked={who: {n: tuple(s) for n, s in own.items()} for who, own in read.spans.items()},
        owners=found.owners,
        copies=copies,
    )
    labels = Counter(s.label for own in read.spans.values() for each in own.values() for s in each)
    agreed = {each.id: AgreedSpans(len(each.text), found.agreed[each.id]) for each in documents}
    scheme = CurationScheme(sorted(labels, key=lambda label: (-labels[label], label)), agreed)
    unused = ("file", "line", "reason"), [(str(path), *rest) for path, *rest in read.set_aside]
    batch = Batch(found.items, read.texts, key, files, set_aside=unused, to_read=read.texts)
    session = create_session(path, CurationKind(scheme), batch, team)
    warnings = [*read.notices, *lone_documents(read.spans, "span")]
    return CreatedSession(session, summary(session, read.spans, len(read.set_aside)), warnings)
