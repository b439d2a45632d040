"""The report of a curation session, and its exports."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from functools import partial
from pathlib import Path
from typing import Literal

from adjudica.base.errors import SessionError
from adjudica.base.text import plural
from adjudica.compare.events import EventScores
from adjudica.compare.report import METRICS, prf_cells
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.model.document import Document
from adjudica.model.estimate import Estimate
from adjudica.model.link import Annotation, Link, links_among, spans_among
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import describe_estimate, proportions_plot
from adjudica.session.folder import Session
from adjudica.session.results import ExportRow, ExportTable, Results
from adjudica.stats.prf import PRF
from adjudica.tasks.curation.export import cut_links_note, write_gold_corpus
from adjudica.tasks.curation.gold import GoldEntry
from adjudica.tasks.curation.key import CurationKey, EventCurationKey, count_agreed, curation_key
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.curation.scores import (
    CurationStudy,
    GoldCorpus,
    against_gold,
    bare_spans,
    corpus_of,
    corrections,
    event_scoring,
    faults,
    is_structured,
    kind_of,
    links_as_spans,
    upheld_shares,
)
from adjudica.tasks.curation.structure import has_structure

_MARKED = {
    "span": ["start", "end", "label", "text", "ranges"],
    "event": ["type", "trigger", "arguments", "modifiers"],
}
_CORRECTION = ["annotator", "doc_id", "start", "end", "fault", "had", "gold", "context"]
_CONTEXT = 60


def _version_owners(session: Session) -> dict[str, ExportRow]:
    owners = curation_key(session).owners
    return {item: {"annotators": names} for item, names in owners.items()}


def provenance(study: CurationStudy, with_lone: bool = False) -> ExportTable:
    return _provenance_table(study, corpus_of(study, with_lone))


def _provenance_table(study: CurationStudy, corpus: GoldCorpus) -> ExportTable:
    columns = ["doc_id", *_MARKED[kind_of(study).noun], "basis", "annotators", "decided_by", "item"]
    columns += ["attributes", "links"] * any(
        has_structure(corpus.annotations(d)) for d in corpus.gold
    )
    rows = [{name: row.get(name) for name in columns} for row in _origin_rows(study, corpus)]
    return ExportTable(
        columns, rows, " ".join(filter(None, [_left_out(corpus), lone_note(corpus)]))
    )


def correction_list(study: CurationStudy) -> ExportTable:
    key, corpus = curation_key(study.session), corpus_of(study)
    texts = {document.id: document.text for document in key.documents}
    kind, rows = kind_of(study), []
    for annotator, name, fault, had, gold in corrections(study.session, corpus):
        text, edges = texts[name], [edge for span in (*had, *gold) for edge in span.extent]
        start, end = min(edges), max(edges)
        context = " ".join(text[max(start - _CONTEXT, 0) : end + _CONTEXT].split())
        versions = (
            "; ".join(kind.describe_in_table(span, text) for span in version)
            for version in (had, gold)
        )
        cells = annotator, name, start, end, fault, *versions, context
        rows.append(dict(zip(_CORRECTION, cells, strict=True)))
    return ExportTable(_CORRECTION, rows, _left_out(corpus))


def still_open(corpus: GoldCorpus) -> str:
    """Say in words what keeps the gold from being finished."""
    counts = {
        plural(len(corpus.undecided), "undecided site"): corpus.undecided,
        f"{plural(len(corpus.disputed), 'site')} without the ruling it needs": corpus.disputed,
        f"{plural(len(corpus.clashes), 'pair')} of overlapping additions": corpus.clashes,
    }
    return " and ".join(words for words, pending in counts.items() if pending)


def _left_out(corpus: GoldCorpus) -> str:
    return "" if corpus.is_whole else f"Left out: {still_open(corpus)}."


def lone_note(corpus: GoldCorpus) -> str:
    """Say what became of the documents that only one annotator finished."""
    if not corpus.lone:
        return ""
    start = f"Only one annotator finished {plural(len(corpus.lone), 'document')}"
    kept = len(corpus.lone & corpus.gold.keys())
    if kept == len(corpus.lone):
        return f"{start}, in the gold with no second opinion and in nobody's scores."
    but = f" but for {kept:,} that a curator changed" if kept else ""
    return (
        f"{start}, left out of the scores, and of the gold{but}. "
        "`export --lone-documents` adds them unchecked."
    )


def _origin_rows(study: CurationStudy, corpus: GoldCorpus) -> Iterator[ExportRow]:
    """Yield a row for each span. A link is listed with its trigger, or its first end."""
    key, kind = curation_key(study.session), kind_of(study)
    rulers = {ruling.item: ruling.who for ruling in study.rulings}

    def row(
        settled: GoldEntry, document: Document, marked: Mapping[str, Set[Annotation]]
    ) -> ExportRow:
        item = settled.item and settled.item.id
        holders = [who for who, own in marked.items() if settled.annotation in own]
        curators = [*study.touched[item].answers] if item else [*settled.by]
        return kind.row(settled.annotation, lambda span: span.words(document.text)) | {
            "basis": _basis(settled, len(holders), len(marked)),
            "annotators": holders,
            "decided_by": [rulers[item]] if item and study.touched[item].ruling else curators,
            "item": item,
        }

    for document in (document for document in key.documents if document.id in corpus.gold):
        name, links = document.id, defaultdict(list)
        marked = {who: {*work[name]} for who, work in key.marked.items() if name in work}
        rows = {entry.annotation: row(entry, document, marked) for entry in corpus.gold[name]}
        for link in links_among(rows):
            links[link.spans[0]].append(rows[link])
        for span in spans_among(rows):
            yield {**rows[span], "doc_id": name, "links": links.get(span)}


def _basis(settled: GoldEntry, holders: int, annotators: int) -> str:
    if settled.basis == "site":
        return "chosen" if holders else "edited"
    if settled.basis == "added" or holders == annotators > 1:
        return settled.basis
    return "majority" if annotators > 1 else "only annotator"


_SAME = {"span": "its offsets and label", "event": "its type and every argument, with offsets"}
_FLATTERING = (
    "These scores flatter: the gold was made from the annotators' own {noun}s, and what all of "
    "them missed or got wrong alike is mostly still in it. A match needs {same}."
)
_ACCEPTED = {
    "unanimous": "Each {noun} was accepted if all who finished its document, two at least, gave "
    "{same}.",
    "majority": "Each {noun} was accepted if all who finished its document, two at least, gave "
    "{same}, "
    "and a version of a site if more than half of them had it.",
}
_GROUPED = {
    "span": "The other spans were grouped by overlap into sites.",
    "event": "The other events were grouped into sites, at most one from each annotator: those "
    "with overlapping triggers or, without triggers, with the same fillers, or with a related "
    "type and one filler in common.",
}
_STRUCTURE = (
    "A span was accepted only if its attributes were the same too, and a link only if all had it "
    "between accepted spans. A link was decided with its spans, unless that made the site too "
    "large for a screen."
)
_METHODS = (
    "A curator saw each site in its sentence, "
    "with the versions unnamed and shuffled. A site is decided by its ruling, or else by its "
    "curators if they agree. An annotator is scored on the documents that they and another "
    f"finished. {INTERVAL_METHOD}"
)


def score(study: CurationStudy, preview: bool = False) -> Report:
    """Report on the gold and its annotators. A `preview` waits for no matching of events."""
    key, corpus = curation_key(study.session), corpus_of(study)
    kind = kind_of(study)
    words = {"noun": kind.noun, "same": _SAME[kind.noun]}
    scores, shares = (
        against_gold(study.session, corpus, bare_spans),
        upheld_shares(study.session, corpus),
    )
    fault_counts = Counter(
        (correction.annotator, correction.fault)
        for correction in corrections(study.session, corpus)
    )
    by_fault = {
        name: {fault: fault_counts[name, fault] for fault in faults(study.session)}
        for name in scores
    }
    sites = _count_sites(study, corpus)
    rows: list[list[Cell]] = [[name, *prf_cells(scores[name])] for name in scores]
    tables: list[Block] = [
        Table(
            "Against the gold",
            ["Annotator", *METRICS],
            rows,
            _FLATTERING.format(**words),
        ),
        Table(
            "At the decided sites",
            ["Annotator", "Their version stands"],
            [[name, EstimateCell(share)] for name, share in shares.items()],
        ),
        Table(
            "Corrections",
            ["Annotator", *map(str.capitalize, faults(study.session))],
            [[name, *counts.values()] for name, counts in by_fault.items()],
            "`adjudica export SESSION corrections` lists them, to hand back.",
        ),
    ]
    data: dict[str, object] = {
        "sites": sites,
        "annotators": scores,
        "upheld": shares,
        "corrections": by_fault,
    }
    is_preview = False
    if isinstance(key, EventCurationKey) and corpus.is_whole:
        scoring = event_scoring(study.session, corpus)
        if is_preview := preview and not scoring.is_done:
            tables.insert(1, Paragraph("Scoring the parts of events against the gold…"))
        else:
            data["events"] = scoring.scores
            tables.insert(1, _parts_table(scoring.scores))
    work = (own for marked in key.marked.values() for own in marked.values())
    if is_structured(study.session) and any(map(links_among, work)):
        data["links"] = by_name = against_gold(study.session, corpus, links_as_spans)
        tables[1:1] = [_links_table(by_name)] * corpus.is_whole
    methods = [_ACCEPTED[key.settings.accept].format(**words), _GROUPED[kind.noun]]
    methods += [*[_STRUCTURE] * is_structured(study.session), _METHODS]
    lone = [lone_note(corpus)] if corpus.lone else []
    sections = [
        Section("Gold", list(_gold_blocks(key, corpus, sites, kind))),
        Section("Annotators", tables[not corpus.is_whole :]),
        Section("Methods", [Paragraph(" ".join([*methods, *lone]))]),
    ]
    summary = _summary(corpus, sites, kind, scores, shares)
    cut = cut_links_note(key, corpus) if corpus.is_whole else []
    summary = summary._replace(sentences=[*summary.sentences, *cut, *lone])
    return Report("Curation", data, sections, finding=summary, is_preview=is_preview)


def _links_table(scores: Mapping[str, PRF]) -> Table:
    rows: list[list[Cell]] = [[name, *prf_cells(score)] for name, score in scores.items()]
    note = "A match needs the label and every end, but no attribute. A chain counts by its steps."
    return Table("Links against the gold", ["Annotator", *METRICS], rows, note)


def _parts_table(scores: Mapping[str, EventScores]) -> Table:
    rows: list[list[Cell]] = [
        [name, title, *prf_cells(part)]
        for name, parts in scores.items()
        for title, part in (
            ("Triggers" if parts.trigger else "Templates", parts.main),
            ("Arguments", parts.argument),
        )
    ]
    note = "As `adjudica score events` matches them."
    return Table("Parts of events against the gold", ["Annotator", "", *METRICS], rows, note)


def _summary(
    corpus: GoldCorpus,
    sites: Mapping[str, int],
    kind: CurationKind,
    scores: Mapping[str, PRF],
    upheld: Mapping[str, Estimate],
) -> Summary:
    links = f" and {plural(sites['gold_links'], 'link')}" if "gold_links" in sites else ""
    size = f"{plural(sites['gold'], kind.noun)}{links} in {plural(len(corpus.gold), 'document')}"
    differed = plural(sites["total"], "site")
    agreed = plural(sites["agreed"], kind.noun) if links else f"{sites['agreed']:,}"
    work = f"The annotators agreed on {agreed}, and differed at {differed}."
    if not corpus.is_whole:
        waiting = f"Still open: {still_open(corpus)}. Annotators are scored once none is."
        chart = (
            proportions_plot("Sites at which their version stands", upheld)
            if corpus.chosen
            else None
        )
        return Summary([f"The gold so far has {size}.", work], waiting, chart)
    f1s = {name: annotator.f1 for name, annotator in scores.items()}
    against = "; ".join(f"{name} {describe_estimate(f1)}" for name, f1 in f1s.items())
    return Summary(
        [f"The gold is finished: {size}.", work, f"F1 against it: {against}."],
        "Those scores flatter, since the gold was made from the annotators' own work.",
        proportions_plot("F1 against the gold", f1s),
    )


def _count_sites(study: CurationStudy, corpus: GoldCorpus) -> dict[str, int]:
    items = study.items
    taken = [(version, item.content.versions) for item, version in corpus.chosen]
    gold = [entry for entries in corpus.gold.values() for entry in entries]
    spans = [entry for entry in gold if not isinstance(entry.annotation, Link)]
    counts = {
        "agreed": count_agreed(kind_of(study), curation_key(study.session).marked),
        "total": len(items),
        "decided": len(corpus.chosen),
        "disputed": len(corpus.disputed),
        "taken": sum(bool(spans) and spans in versions for spans, versions in taken),
        "dropped": sum(not spans for spans, _ in taken),
        "edited": sum(bool(spans) and spans not in versions for spans, versions in taken),
        "agreed_removed": corpus.removed,
        "added": sum(entry.basis == "added" for entry in spans),
        "gold": len(spans),
    }
    return counts | ({"gold_links": len(gold) - len(spans)} if gold != spans else {})


def _gold_blocks(
    key: CurationKey, corpus: GoldCorpus, sites: Mapping[str, int], kind: CurationKind
) -> Iterator[Block]:
    texts = {document.id: document.text for document in key.documents}
    for name, spans in corpus.clashes:
        both = " and ".join(f"“{kind.describe_in_table(span, texts[name])}”" for span in spans)
        remedy = "Have one of them removed, or remove it in `adjudica review`."
        place = f"{name}, at character {spans[0].extent[0]:,}"
        yield Paragraph(f"Different curators added {both} to {place}. {remedy}", warning=True)
    names = {
        "agreed": f"{kind.noun.capitalize()}s accepted as agreed",
        "agreed_removed": "- changed or removed since",
        "total": "Sites",
        "taken": "- a version taken",
        "dropped": f"- no {kind.noun}",
        "edited": "- edited",
        "added": f"{kind.noun.capitalize()}s added outside the sites",
    }
    yield Table("", ["", "Count"], [[words, sites[name]] for name, words in names.items()])


RESULTS = Results(
    score,
    preview=partial(score, preview=True),
    whose=_version_owners,
    gold=provenance,
    tables={"corrections": correction_list},
)


Unresolved = Literal["refuse", "drop"]


def write_gold(
    study: CurationStudy,
    path: Path,
    form: str | None,
    without: Collection[str],
    unresolved: Unresolved,
    with_lone: bool,
) -> tuple[ExportTable, list[str]]:
    """Write the gold corpus, and return where each span came from, with any notices.

    With no `form`, it goes into the session's own copies of the inputs.
    """
    corpus = corpus_of(study, with_lone)
    if not corpus.is_whole and unresolved == "refuse":
        raise SessionError(
            f"The gold is not finished. Still open: {still_open(corpus)}.",
            remedy="Settle them, or leave them out with --unresolved drop.",
        )
    notices = write_gold_corpus(study.session, corpus, path, form, without)
    return _provenance_table(study, corpus), notices
