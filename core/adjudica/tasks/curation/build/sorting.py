"""All documents' agreed spans and sites, and what a user is told of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from adjudica.base.errors import listing
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.model.document import Document
from adjudica.model.span import Span
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.session.batches import SET_ASIDE
from adjudica.session.folder import Session
from adjudica.session.items import Item
from adjudica.tasks.curation.build.items import site_items
from adjudica.tasks.curation.build.sites import find_sites
from adjudica.tasks.curation.key import Accept
from adjudica.tasks.curation.kind import CurationKind, Site, Version

AnnotatorSpans = Mapping[str, Mapping[str, Sequence[Span]]]
"""By annotator, then by each document that they finished."""


class SiteSplit(NamedTuple):
    agreed: dict[str, Version]
    items: list[Item[Site]]
    owners: dict[str, Sequence[Sequence[str]]]


def sort_out(
    documents: Sequence[Document],
    marked: AnnotatorSpans,
    accept: Accept,
    kind: CurationKind,
    seed: int,
    progress: Progress,
) -> SiteSplit:
    found = SiteSplit({}, [], {})
    for number, document in enumerate(documents):
        progress("Finding the sites", number / len(documents))
        here = {who: own[document.id] for who, own in marked.items() if document.id in own}
        found.agreed[document.id], sites = find_sites(here, accept, kind)
        for item, names in site_items(document, sites, seed, kind.content_type):
            found.items.append(item)
            found.owners[item.id] = names
    return found


def lone_documents(marked: AnnotatorSpans, noun: str) -> Iterator[str]:
    finished = Counter(name for own in marked.values() for name in own)
    if lone := [name for name, count in finished.items() if count == 1]:
        yield (
            f"Only one annotator finished {counted(len(lone), 'document')}, whose {noun}s are "
            f"accepted as they are: {listing(lone, 3)}."
        )


def summary(session: Session, marked: AnnotatorSpans, set_aside: int) -> Report:
    kind = cast(CurationKind, session.kind)
    rows: list[list[Cell]] = [
        [name, len(own), sum(map(len, own.values()))] for name, own in marked.items()
    ]
    left_out = counted(set_aside, "entry", "entries")
    note = f"Reading left out {left_out}: see {session.batches[0] / SET_ASIDE}" if set_aside else ""
    table = Table("", ["Annotator", "Documents", f"{kind.noun.capitalize()}s"], rows, note)
    agreed = sum(len(each.spans) for each in kind.scheme.documents.values())
    sites = len(session.items)
    text = f"{counted(agreed, kind.noun)} agreed, and {counted(sites, 'site')} to decide."
    sections = [Section("Read", [table, Paragraph(text)])]
    return Report("", {"sites": {"agreed": agreed, "total": sites, "decided": 0}}, sections)
