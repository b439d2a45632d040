"""Making a session of the places where annotators differ."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from adjudica.base.errors import listing
from adjudica.base.keyed import new_seed
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.formats.spans.annotations import Annotations
from adjudica.matching.corpus import Sources, parses_of, read_sources, shared_texts
from adjudica.model.document import Document
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import Made, Team, check_new, create_session
from adjudica.session.folder import Session
from adjudica.tasks.curation.build.copies import copies_of
from adjudica.tasks.curation.build.items import site_items
from adjudica.tasks.curation.build.sites import find_sites
from adjudica.tasks.curation.key import Accept, CurationKey, Settings
from adjudica.tasks.curation.kind import Agreed, Curation, Scheme


def create_curation_session(
    path: Path,
    sources: Sources,
    team: Team,
    *,
    accept: Accept = "unanimous",
    seed: int | None = None,
    progress: Progress = silent,
) -> Made:
    """Accept the agreed spans, and make an item of every other site."""
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    read = read_sources(sources, progress)
    shared = shared_texts(read)
    # Curation needs no parser. One that is asked for gives the sentences, and an export's tokens.
    parses = parses_of(sources, read, read.texts, progress)[0] if sources.parser else read.parses
    documents = [
        Document(name, text, parses[name]) if name in parses else Document(name, text)
        for name, text in read.texts.items()
    ]
    agreed, items, owners = {}, [], {}
    for number, document in enumerate(documents):
        progress("Finding the sites", number / len(documents))
        marked = {who: own[document.id] for who, own in read.spans.items() if document.id in own}
        spans, sites = find_sites(marked, accept)
        agreed[document.id] = Agreed(len(document.text), spans)
        for item, names in site_items(document, sites, seed):
            items.append(item)
            owners[item.id] = names
    copies, files = copies_of(sources, read)
    options = sources.options
    key = CurationKey(
        settings=Settings(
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
        owners=owners,
        copies=copies,
    )
    labels = Counter(s.label for own in read.spans.values() for each in own.values() for s in each)
    scheme = Scheme(sorted(labels, key=lambda label: (-labels[label], label)), agreed)
    unused = ("file", "line", "reason"), [(str(path), *rest) for path, *rest in read.set_aside]
    batch = Batch(items, read.texts, key, files, set_aside=unused, to_read=read.texts)
    session = create_session(path, Curation(scheme), batch, team)
    warnings = [*read.notices, *_doubts(read, shared)]
    return Made(session, _summary(read, scheme, session), warnings)


def _doubts(read: Annotations, shared: Mapping[str, str]) -> Iterator[str]:
    if lone := [name for name in read.texts if name not in shared]:
        yield (
            f"Only one annotator finished {counted(len(lone), 'document')}, whose spans are "
            f"accepted as they are: {listing(lone, 3)}."
        )


def _summary(read: Annotations, scheme: Scheme, session: Session) -> Report:
    rows: list[list[Cell]] = [
        [name, len(own), sum(map(len, own.values()))] for name, own in read.spans.items()
    ]
    left_out = counted(len(read.set_aside), "entry", "entries")
    note = f"Reading left out {left_out}: see {session.batches[0] / SET_ASIDE}"
    table = Table("", ["Annotator", "Documents", "Spans"], rows, note if read.set_aside else "")
    agreed, sites = sum(len(each.spans) for each in scheme.documents.values()), len(session.items)
    text = f"{counted(agreed, 'span')} agreed, and {counted(sites, 'site')} to decide."
    sections = [Section("Read", [table, Paragraph(text)])]
    return Report("", {"sites": {"agreed": agreed, "total": sites, "decided": 0}}, sections)
