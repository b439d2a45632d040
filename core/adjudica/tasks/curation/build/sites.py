"""Splitting annotators' spans into those that are agreed and the sites of disagreement."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, cast

from msgspec import to_builtins
from msgspec.structs import astuple, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.hashes import item_id, seeded_key
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.spans.alignment import split_long_sentences
from adjudica.model.document import Document
from adjudica.model.link import Annotation, Link, links_among, spans_among
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.session.batches import SET_ASIDE
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.tasks.curation.key import Accept, count_agreed, lone_documents
from adjudica.tasks.curation.kind import CurationKind, Site, Version
from adjudica.text.sentences import sentence_starts, sentences_around

Versions = Mapping[Version, Sequence[str]]
"""What annotators have at one site, each with who has it."""


GROUP = "sites"
CONTEXT_WIDTH = 240
"""Characters shown on either side of a site. Tag files often have no sentence breaks."""
BLOCK_SIZE = 100
"""Sites that go to one curator together. A longer document is shared out."""


AnnotatorSpans = Mapping[str, Mapping[str, Sequence[Annotation]]]
"""By annotator, then by each document that they finished."""


class SiteSplit(NamedTuple):
    """The agreed spans by document, the sites as items, and each item's annotators."""

    agreed: dict[str, Version]
    items: list[Item[Site]]
    owners: dict[str, Sequence[Sequence[str]]]


def split_sites(
    documents: Sequence[Document],
    marked: AnnotatorSpans,
    accept: Accept,
    kind: CurationKind,
    seed: int,
    progress: Progress,
) -> SiteSplit:
    """Find the agreed spans and the sites of every document."""
    split = SiteSplit({}, [], {})
    for number, document in enumerate(documents):
        progress("Finding the sites", number / len(documents))
        spans = {
            who: by_document[document.id]
            for who, by_document in marked.items()
            if document.id in by_document
        }
        split.agreed[document.id], sites = find_sites(spans, accept, kind)
        for item, names in site_items(document, sites, seed, kind.content_type):
            split.items.append(item)
            split.owners[item.id] = names
    return split


def find_sites(
    marked: Mapping[str, Sequence[Annotation]], accept: Accept, kind: CurationKind
) -> tuple[Version, list[Versions]]:
    """Return one document's agreed spans and links, and its sites in text order.

    `marked` has the spans and links of everyone who finished the document.
    """
    holders = {name: set(spans) for name, spans in marked.items()}
    counts = Counter(span for spans in holders.values() for span in spans)
    agreed = [span for span, count in counts.items() if count == len(marked)]
    sites: list[Versions] = []
    disputed = [span for span, count in counts.items() if count < len(marked)]
    for group in kind.groups(disputed, holders.values()):
        versions: dict[Version, list[str]] = {}
        for name, annotator_spans in holders.items():
            versions.setdefault(
                tuple(span for span in group if span in annotator_spans), []
            ).append(name)
        leading = max(versions, key=lambda version: len(versions[version]))
        if accept == "majority" and 2 * len(versions[leading]) > len(marked):
            agreed += leading
        else:
            sites.append(versions)
    return tuple(sorted(agreed)), sites


def site_items(
    document: Document, sites: Sequence[Versions], seed: int, site_type: type[Site] = Site
) -> Iterator[tuple[Item[Site], list[Sequence[str]]]]:
    """Yield an item for each site, with the annotators of each of its versions."""
    if not sites:
        return
    text, place = document.text, seeded_key(seed, "document", document.id)
    starts = sentence_starts(replace(document, parse=split_long_sentences(document.parse, text)))
    for number, owners in enumerate(sites):
        first, last = Site(0, tuple(owners), before="", after="").extent
        start, end = sentences_around(starts, len(text), first, last)
        start = max(start, _word_edge(text, first - CONTEXT_WIDTH))
        end = min(end, _word_edge(text, last + CONTEXT_WIDTH))
        earlier = starts[max(bisect_right(starts, start - 1) - 1, 0)]
        later = sentences_around(starts, len(text), end, end + 1)[1]
        spans = sorted({span for version in owners for span in version})
        name = item_id(seed, document.id, [*map(_identity, spans)])
        versions = sorted(owners, key=lambda v: seeded_key(seed, "version", name, to_builtins(v)))
        site = site_type(
            start,
            tuple(versions),
            before=text[max(earlier, _word_edge(text, start - CONTEXT_WIDTH)) : start].strip(),
            after=text[end : min(later, _word_edge(text, end + CONTEXT_WIDTH))].strip(),
        )
        block, shown = f"{place}-{number // BLOCK_SIZE}", text[start:end].rstrip()
        item = Item(name, GROUP, block, (place, first, name), document.id, shown, site)
        yield item, [owners[version] for version in versions]


def _identity(annotation: Annotation) -> object:
    """Return what an item's id is made from. That of a plain span is as in every release."""
    if isinstance(annotation, Link) or annotation.attributes:
        return to_builtins(annotation)
    ranges, label, _, *event = astuple(annotation)
    return to_builtins((ranges, label, *event))


def _word_edge(text: str, at: int) -> int:
    """Return the start of the next word if one is near, or else the offset itself."""
    at = max(0, min(at, len(text)))
    return (text.find(" ", at, at + 30) + 1 or at) if at else 0


def diagnose_lone_documents(marked: AnnotatorSpans, in_gold: bool) -> Iterator[Diagnostic]:
    """Say what becomes of the documents that only one annotator finished."""
    if lone := sorted(lone_documents(marked)):
        fate = "in the gold unchecked" if in_gold else "left out of the gold"
        yield Diagnostic(
            "lone-documents",
            f"Only one annotator finished {plural(len(lone), 'document')}, {fate}: "
            f"{listing(lone, 3)}.{'' if in_gold else ' --lone-documents takes them unchecked.'}",
            "--lone-documents",
        )


def creation_summary(
    session: Session, marked: AnnotatorSpans, set_aside: int, decided: int = 0
) -> Report:
    """Return the report of what was read and agreed, and how many sites are left to decide."""
    kind = cast(CurationKind, session.kind)
    work = {name: [*chain(*by_document.values())] for name, by_document in marked.items()}
    columns = ["Annotator", "Documents", f"{kind.noun.capitalize()}s"]
    columns += ["Links"] * any(map(links_among, work.values()))
    rows: list[list[Cell]] = [
        [name, len(marked[name]), len(spans_among(own)), len(links_among(own))]
        for name, own in work.items()
    ]
    left_out = plural(set_aside, "entry", "entries")
    note = (
        f"Reading left out {left_out}: see {session.batches[-1] / SET_ASIDE}" if set_aside else ""
    )
    table = Table("", columns, [row[: len(columns)] for row in rows], note)
    agreed = count_agreed(kind, marked)
    sites = len(session.items)
    text = f"{plural(agreed, kind.noun)} agreed, and {plural(sites - decided, 'site')} to decide."
    sections = [Section("Read", [table, Paragraph(text)])]
    return Report("", {"sites": {"agreed": agreed, "total": sites, "decided": decided}}, sections)
